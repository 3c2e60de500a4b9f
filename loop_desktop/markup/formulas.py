"""Finding TeX in Markdown without taking prices, shell variables or escaped brackets for it."""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from msgspec import Struct

from loop_desktop.host.patterns import lazy_pattern

_DOLLAR = lazy_pattern(r"(?<![A-Za-z0-9$])\$(?![\s$])((?:\\[^`\n]|[^\\$`\n])++)(?<!\s)\$(?![A-Za-z0-9_{($])")
_DOLLARS = lazy_pattern(r"(?<![A-Za-z0-9$])\$\$(?!\$)((?:\\[^`]|[^\\$`]|\$(?!\$))++)\$\$(?![A-Za-z0-9$])")
_PARENTHESES = lazy_pattern(r"\\\(((?:\\[^`()]|[^\\`])++)\\\)")
_BRACKETS = lazy_pattern(r"\\\[((?:\\[^`\[\]]|[^\\`])++)\\\]")
_LOOSE_DOLLAR = lazy_pattern(r"(?<!\$)\$(?!\$)((?:\\[^`\n]|[^\\$`\n])++)\$(?!\$)")
_COMMAND_NAMES = r"""[dt]?frac sqrt sum prod i*int lim infty partial nabla times cdot [cl]?dots div pm mp [lg]eq?
    neq? approx equiv sim propto to mapsto [lL]eftarrow [rR]ightarrow [lL]eftrightarrow uparrow downarrow implies
    iff in notin subset(?:eq)? cup cap forall exists circ degree math(?:bb|bf|cal|rm|it|sf) text(?=\{) operatorname
    hat(?=\{) vec bar(?=\{) overline left(?=[(\[]) log(?=[_(]) alpha beta [gG]amma [dD]elta (?:var)?epsilon [tT]heta
    [lL]ambda mu [pP]i rho [sS]igma tau [pP]hi chi [pP]si [oO]mega"""
_COMMAND = lazy_pattern(rf"\\(?:{'|'.join(_COMMAND_NAMES.split())})(?![A-Za-z])")
"""Commands that make a text plainly TeX, even where its dollars would pass for prices."""
_VARIABLE_AND_PATH = lazy_pattern(r"\{?[A-Za-z_][\w:]+\}?\\")
_BEGIN = lazy_pattern(
    r"\\begin\{((?:equation|align(?:at|ed)?|gather(?:ed)?|multline|eqnarray|split|cases|array|[pbBvV]?matrix)\*?)\}"
)
_SENTENCE = lazy_pattern(r"(?<![\\\w])[^\W\d_]{2,}(?: [^\W\d_]{2,}){2}|[$`]|^[#>|]|^[-*+] |^\d+[.)] |\*\*")
_MARKDOWN_START = lazy_pattern(r"[#>|]|[-*+] |\d+[.)] |```|~~~")
_LONGEST_LOOK_BACK = 40
_BRACKETED_WORDS = lazy_pattern(r"[\d,–-][\d,– -]*|[^\W\d_]{3,}(?:[ :-]+[^\W_]+)*|\.{3}|…")
_PRICES = lazy_pattern(
    r"\d[\d.,]*[kKM]?(?:[-–~/,，、]|[^\\{]*[\u3000-\u9fff\uff00-\uffef][^}]*|\*\*.*)|\{\w+\}[/:.-]?", re.S
)
_PID = lazy_pattern(r"\s+[A-Za-z]{2,}(?:[ ,]+[A-Za-z]+)*[ ,]*|\s*[,.)].*", re.S)
_OPENER = lazy_pattern(r"\$\$(?![$,.)]|\s+[A-Za-z]{2,} )|\\\[(?=$|[\s\\])")


class Formula(Struct, frozen=True):
    tex: str
    written: str
    """With its delimiters."""
    display: bool


def formula_at(source: str, start: int, end: int) -> Formula | None:
    for pattern, display, lookalike in (
        (_DOLLARS, True, _PID),
        (_DOLLAR, False, _PRICES),
        (_PARENTHESES, False, None),
        (_BRACKETS, True, _BRACKETED_WORDS),
    ):
        found = pattern.match(source, start, end)
        if found and found[1].strip() and not (lookalike and lookalike.fullmatch(found[1])):
            return Formula(found[1].strip(), found[0], display)
    if (found := _LOOSE_DOLLAR.match(source, start, end)) and _is_plainly_tex(
        found[1], source[found.end() : found.end() + 1]
    ):
        return Formula(found[1].strip(), found[0], False)
    if begin := _BEGIN.match(source, start, end):
        closer = _closer_of(begin)
        if (stop := source.find(closer, start, end)) > 0:
            written = source[start : stop + len(closer)]
            return Formula(written, written, True)
    return None


def _is_plainly_tex(inside: str, following: str) -> bool:
    """Judge dollars that have spaces within them, or that touch a word."""
    if inside[0].isspace() != inside[-1].isspace() or _VARIABLE_AND_PATH.match(inside):
        return False
    two_prices = inside[0].isdigit() and following.isdigit()
    return not two_prices and _COMMAND.search(inside) is not None


def _closer_of(begin: re.Match[str]) -> str:
    return rf"\end{{{begin[1]}}}"


def display_formula(source: str) -> Formula | None:
    """Return the displayed formula that is all of a paragraph, if there is one."""
    source = source.strip()
    formula = formula_at(source, 0, len(source)) if source.startswith(("$$", "\\[", "\\begin")) else None
    return formula if formula and formula.written == source else None


def inline_rule(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] in "$\\":
        formula = formula_at(state.src, state.pos, state.posMax)
    else:
        formula = None
    if not formula:
        return False
    if not silent:
        token = state.push("formula", "", 0)
        token.content = formula.written
        token.meta = {"formula": formula}
    state.pos += len(formula.written)
    return True


def block_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Keep a displayed formula's lines together, where `=` would make a heading and `- b` a list.

    The first line alone decides, and the line after a blank one whether it goes on, so later text never changes earlier
    blocks.
    """
    begins = state.bMarks[start] + state.tShift[start]
    if not state.src.startswith(("$$", "\\[", "\\begin"), begins) or state.is_code_block(start):
        return False
    first = _line(state, start)
    if begin := _BEGIN.match(first):
        closer = _closer_of(begin)
    else:
        closer = "$$" if first.startswith("$") else "\\]"
    closed = closer in first[2:]
    if not (display_formula(first) if closed else begin or _OPENER.match(first)):
        return False
    if not silent:
        _push_lines(state, start, start + 1 if closed else _end_of(state, start, end, closer))
    return True


def after_text_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Do the same for a formula whose opening `$$` ends a line of text."""
    first = _line(state, start)
    if not first.endswith(" $$") or first.count("$$") % 2 == 0 or first.count("`") % 2 or start + 1 >= end:
        return False
    if state.isEmpty(start + 1) or _MARKDOWN_START.match(_line(state, start + 1)) or _is_open_above(state, start):
        return False
    if not silent:
        _push_lines(state, start, _end_of(state, start, end, "$$"))
    return True


def _is_open_above(state: StateBlock, start: int) -> bool:
    """Tell whether the paragraph that a line is in has begun a formula, which that line's `$$` then closes."""
    above = range(start - 1, max(state.line, start - _LONGEST_LOOK_BACK) - 1, -1)
    return sum(_line(state, line).count("$$") for line in above) % 2 == 1


def _end_of(state: StateBlock, start: int, end: int, closer: str) -> int:
    """Return the line after a formula's last."""
    last = start
    for line in range(start + 1, end):
        if state.isEmpty(line):
            continue
        text = _line(state, line)
        if state.sCount[line] < state.blkIndent or text.startswith("```"):
            break
        if line > last + 1 and not _goes_on(text, closer):
            break
        last = line
        if closer in text:
            break
    return last + 1


def _goes_on(line: str, closer: str) -> bool:
    tex = re.sub(r"\\text\w*\{[^}]*\}", r"\\text", line.removesuffix(closer))
    return not tex or (re.search(r"[\\=^&]", tex) is not None and not _SENTENCE.search(tex))


def _push_lines(state: StateBlock, start: int, end: int) -> None:
    state.line = end
    state.push("formula_open", "math", 1).map = [start, end]
    state.push("inline", "", 0).content = "\n".join(_line(state, line) for line in range(start, end))
    state.push("formula_close", "math", -1)


def _line(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()
