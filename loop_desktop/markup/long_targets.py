"""Very long addresses, such as an embedded image's, which are taken out of Markdown before it is cut and parsed."""

import re

from msgspec.structs import replace

from loop_desktop.host.patterns import lazy_pattern
from loop_desktop.markup.blocks import Block, Code, Prose, Table

SHORTEST = 1000
STAND_IN = "loop-desktop-long-address-"
"""Begins what takes an address's place."""

_LONG_TARGET = lazy_pattern(rf"(?:\]\(<?|\]: <?)([^\s()<>`\\]{{{SHORTEST},}}+)")
_FENCE = lazy_pattern(r"^[ \t>]*(?:```|~~~)", re.M)
_STAND_INS = lazy_pattern(rf"{STAND_IN}\d+\.x")


def has_long_target(text: str, start: int) -> bool:
    """Tell whether one ends after `start`."""
    return _LONG_TARGET.search(text, max(0, start - SHORTEST - 4)) is not None


def lifted(text: str) -> tuple[str, dict[str, str]]:
    """Return the text with a stand-in for each long address outside code, and the addresses by their stand-ins."""
    targets: dict[str, str] = {}
    kept: list[str] = []
    done = 0
    fences = 0
    for found in _LONG_TARGET.finditer(text):
        before = text[done : found.start(1)]
        fences += len(_FENCE.findall(before))
        done = found.end()
        if fences % 2 or before.rpartition("\n")[2].count("`") % 2:
            kept += before, found[1]
        else:
            kept += before, f"{STAND_IN}{len(targets)}.x"
            targets[kept[-1]] = found[1]
    return "".join([*kept, text[done:]]), targets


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
