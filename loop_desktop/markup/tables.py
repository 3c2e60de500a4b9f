"""GFM tables that lose no cell: a pipe in code or a formula stays in its cell, and surplus cells join the last one."""

import re
from bisect import bisect_right
from itertools import accumulate

from markdown_it.rules_block import StateBlock

from loop_desktop.host.patterns import lazy_pattern
from loop_desktop.markup.blocks import Cells

_DELIMITER_ROW = lazy_pattern(r"(?!-[ \t])\|?[ \t]*:?-+:?[ \t]*(?:\|[ \t]*:?-+:?[ \t]*)*\|?")
_PIPE = lazy_pattern(r"\\[\\|]|\|")
_PIPE_OR_CODE = lazy_pattern(r"\\[\\|`]|(?<!`)`+|\|")
_BACKTICKS = lazy_pattern("`+")
_FORMULA = r"(?<![\w$])\$(?![\s\d])[^$`]+(?<![\s|])\$(?!\w)|\$(?![\s\d])[^$`]*\|[^$`]*[^\s$`]\|\$|\\\([^`]+?\\\)"
_PIPE_OR_FORMULA = lazy_pattern(f"{_FORMULA}|{_PIPE_OR_CODE.pattern}")
_FORMULA_OR_PIPE = lazy_pattern(rf"`+[^`]*`+|(?P<formula>{_FORMULA})|\\?\|")
_MOST_COLUMNS = 100


def table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A block rule that gives one `table` token, with its cells' sources in `meta`."""
    if start + 2 > end or state.sCount[start + 1] < state.blkIndent or state.is_code_block(start + 1):
        return False
    delimiters = _line(state, start + 1)
    if len(delimiters) < 2 or not _DELIMITER_ROW.fullmatch(delimiters):
        return False
    aligns = tuple(_alignment(cell) for cell in _split(delimiters, _PIPE))
    head = _line(state, start)
    if "|" not in head or state.is_code_block(start) or len(aligns) > _MOST_COLUMNS:
        return False
    if all(len(_split(head, pattern)) != len(aligns) for pattern in (_PIPE, _PIPE_OR_CODE)):
        return False
    if silent:
        return True
    rows = [_cells(head, len(aligns))]
    line = start + 2
    terminators = state.md.block.ruler.getRules("blockquote")
    # The list rule asks what it would interrupt.
    parent = state.parentType
    state.parentType = "table"
    while line < end and state.sCount[line] >= state.blkIndent and not state.is_code_block(line):
        text = _line(state, line)
        if not text or (text[0] != "|" and any(rule(state, line, end, True) for rule in terminators)):
            break
        rows.append(_cells(text, len(aligns)))
        line += 1
    token = state.push("table", "table", 0)
    token.map = [start, line]
    token.meta = {"rows": rows, "aligns": aligns}
    state.line = line
    state.parentType = parent
    return True


def _line(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].strip()


def _alignment(delimiter: str) -> str:
    if delimiter.endswith(":"):
        return "center" if delimiter.startswith(":") else "right"
    return "left"


def _pipes(line: str, pattern: re.Pattern[str]) -> list[int]:
    """A run of backticks hides all up to the next of its length. A pattern would search the line for each run."""
    if pattern is _PIPE and "\\" not in line:
        return [end - 1 for end in accumulate(len(cell) + 1 for cell in line.split("|")[:-1])]
    runs: dict[int, list[int]] = {}
    if pattern is not _PIPE:
        for run in _BACKTICKS.finditer(line):
            runs.setdefault(len(run[0]), []).append(run.end())
    pipes = []
    position = 0
    while found := pattern.search(line, position):
        position = found.end()
        if found[0] == "|":
            pipes.append(found.start())
        elif found[0][0] == "`":
            ends = runs.get(len(found[0]), [])
            if (later := bisect_right(ends, position)) < len(ends):
                position = ends[later]
    return pipes


def _split(line: str, pattern: re.Pattern[str]) -> list[str]:
    pipes = _pipes(line, pattern)
    cells = [line[a + 1 : b].strip() for a, b in zip([-1, *pipes], [*pipes, len(line)], strict=True)]
    return cells[pipes[:1] == [0] : len(cells) - (pipes[-1:] == [len(line) - 1])]


def _cells(line: str, columns: int) -> Cells:
    cells = _split(line, _PIPE)
    if "`" in line and len(cells) != columns:
        cells = _split(line, _PIPE_OR_CODE)
    if len(cells) > columns and len(aware := _split(line, _PIPE_OR_FORMULA)) == columns:
        cells = aware
    if len(cells) > columns:
        cells[columns - 1 :] = [" | ".join(filter(None, cells[columns - 1 :]))]
    return tuple(map(_unescaped, cells)) + ("",) * (columns - len(cells))


def _unescaped(cell: str) -> str:
    """In a formula, a pair of escaped pipes is a norm. A lone one, like any other, is a bar."""

    def unescape(found: re.Match[str]) -> str:
        if found["formula"] and found[0].count("\\|") % 2 == 0:
            return found[0]
        return found[0].replace("\\|", "|")

    return _FORMULA_OR_PIPE.sub(unescape, cell) if "\\|" in cell else cell


def escaped(cell: str) -> str:
    """Return a cell's source as it can stand in a row again."""

    def escape(found: re.Match[str]) -> str:
        if found["formula"]:
            return re.sub(r"(?<!\\)\|", r"\\vert{}", found[0])
        return found[0].replace("|", "\\|")

    return _FORMULA_OR_PIPE.sub(escape, cell)
