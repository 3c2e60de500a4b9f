"""Finding TeX in Markdown without taking prices, shell variables or escaped brackets for it."""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from msgspec import Struct

_DOLLAR = re.compile(r"(?<![A-Za-z0-9$])\$(?![\s$])((?:\\[^`\n]|[^\\$`\n])++)(?<!\s)\$(?![A-Za-z0-9_{($])")
_DOLLARS = re.compile(r"(?<![A-Za-z0-9$])\$\$(?!\$)((?:\\[^`]|[^\\$`]|\$(?!\$))++)\$\$(?![A-Za-z0-9$])")
_PARENTHESES = re.compile(r"\\\(((?:\\[^`()]|[^\\`])++)\\\)")
_BRACKETS = re.compile(r"\\\[((?:\\[^`\[\]]|[^\\`])++)\\\]")
_BRACKETED_WORDS = re.compile(r"[\d,–-][\d,– -]*|[^\W\d_]{3,}(?:[ :-]+[^\W_]+)*|\.{3}|…")
_PRICES = re.compile(
    r"\d[\d.,]*[kKM]?(?:[-–~/,，、]|[^\\{]*[\u3000-\u9fff\uff00-\uffef][^}]*|\*\*.*)|\{\w+\}[/:.-]?", re.S
)
_PID = re.compile(r"\s+[A-Za-z]{2,}(?:[ ,]+[A-Za-z]+)*[ ,]*|\s*[,.)].*", re.S)
_OPENER = re.compile(r"\$\$(?![$,.)]|\s+[A-Za-z]{2,} )|\\\[(?=$|[\s\\])")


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
    return None


def display_formula(source: str) -> Formula | None:
    """Return the displayed formula that is all of a paragraph, if there is one."""
    source = source.strip()
    formula = formula_at(source, 0, len(source)) if source.startswith(("$$", "\\[")) else None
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

    The first line alone decides, and a blank line ends an unclosed one, so later text never changes earlier blocks.
    """
    if not state.src.startswith(("$$", "\\["), state.bMarks[start] + state.tShift[start]) or state.is_code_block(start):
        return False
    first = _line(state, start)
    closer = "$$" if first.startswith("$") else "\\]"
    closed = closer in first[2:]
    if not (display_formula(first) if closed else _OPENER.match(first)):
        return False
    if silent:
        return True
    lines = [first]
    while not closed and (line := start + len(lines)) < end:
        if state.isEmpty(line) or state.sCount[line] < state.blkIndent or _line(state, line).startswith("```"):
            break
        lines.append(_line(state, line))
        closed = closer in lines[-1]
    state.line = start + len(lines)
    state.push("formula_open", "math", 1).map = [start, state.line]
    state.push("inline", "", 0).content = "\n".join(lines)
    state.push("formula_close", "math", -1)
    return True


def _line(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()
