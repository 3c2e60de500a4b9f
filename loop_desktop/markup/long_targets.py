"""Very long addresses, such as an embedded image's, which are taken out of Markdown before it is cut and parsed."""

import re

from msgspec.structs import replace

from loop_desktop.host.patterns import lazy_pattern
from loop_desktop.markup.blocks import Block, Code, Prose, Table
from loop_desktop.markup.pieces import CHARACTERS

SHORTEST = 1000
STAND_IN = "loop-desktop-long-address-"
"""Begins what takes an address's place."""

_MOST_SPACES = 8
_LONG_TARGET = lazy_pattern(rf"\][(:]\s{{0,{_MOST_SPACES}}}+<?([^\s()<>`\\]{{{SHORTEST},}}+)")
_FENCE = lazy_pattern(r"^(?:[ \t>]|[-+*] |\d+[.)] )*+(`{3,}+(?![^`\n]*`)|~{3,}+)(.*)", re.M)
_TICKS = lazy_pattern(r"`+")
_CODE_SPAN = lazy_pattern(r"(?<!`)(`++).*?(?<!`)\1(?!`)")
_STAND_INS = lazy_pattern(rf"{STAND_IN}\d+\.x")


def has_long_target(text: str, start: int) -> bool:
    """Tell whether one ends after `start`."""
    return _LONG_TARGET.search(text, max(0, start - SHORTEST - _MOST_SPACES - 4)) is not None


def lifted(text: str) -> tuple[str, dict[str, str]]:
    """Return the text with a stand-in for each long address outside code, and the addresses by their stand-ins."""
    targets: dict[str, str] = {}
    kept: list[str] = []
    done = 0
    fence = ""
    for found in _LONG_TARGET.finditer(text):
        before = text[done : found.start(1)]
        fence = _open_fence(text, done, found.start(1), fence)
        done = found.end()
        if fence or _is_in_code_span(text, found):
            kept += before, found[1]
        else:
            kept += before, f"{STAND_IN}{len(targets)}.x"
            targets[kept[-1]] = found[1]
    return "".join([*kept, text[done:]]), targets


def _open_fence(text: str, start: int, end: int, fence: str) -> str:
    """Return the marks of the fence that is open at `end`, given those of the one open at `start`."""
    for marks, info in _FENCE.findall(text, start, end):
        if not fence:
            fence = marks
        elif marks.startswith(fence) and not info.strip():
            fence = ""
    return fence


def _is_in_code_span(text: str, target: re.Match[str]) -> bool:
    """Only the text near an address, and on its line, is looked at."""
    before = text[max(0, target.start() - CHARACTERS) : target.start()].rpartition("\n")[2]
    after = text[target.end() : target.end() + CHARACTERS].partition("\n")[0]
    unclosed = _TICKS.findall(_CODE_SPAN.sub(" ", before))
    return not set(unclosed).isdisjoint(_TICKS.findall(after))


def put_back(text: str, targets: dict[str, str]) -> str:
    return _STAND_INS.sub(lambda found: targets.get(found[0], found[0]), text) if STAND_IN in text else text


def with_targets(block: Block, targets: dict[str, str]) -> Block:
    """Return a block that knows, among its references, the addresses that it has stand-ins for."""
    if isinstance(block, Code):
        return replace(block, text=put_back(block.text, targets))
    sources = [target for _, target in block.references]
    if isinstance(block, Prose):
        sources.append(block.source)
    elif isinstance(block, Table):
        sources += [cell for cells in block.rows for cell in cells]
    own = tuple((name, targets[name]) for name in _STAND_INS.findall(" ".join(sources)) if name in targets)
    return replace(block, references=block.references + own) if own else block
