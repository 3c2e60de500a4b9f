"""Which way a block of Markdown runs: by its first letter outside code."""

import re
import unicodedata

from loop_desktop.host.patterns import lazy_pattern
from loop_desktop.markup.blocks import BULLETS, QUOTE, Place

_LETTER = lazy_pattern(
    r"(`+).{1,400}?\1|\$[^$\n]{1,400}\$|\]\([^)\s]{0,400}\)|</?(?:kbd|su[bp]|br)>|&\w+;|(?P<letter>[^\W\d_])", re.S
)


def runs_right_to_left(source: str) -> bool | None:
    """Return None if no letter tells."""
    for found in _LETTER.finditer(source):
        if found["letter"]:
            return unicodedata.bidirectional(found["letter"]) in ("R", "AL")
    return None


def in_one_list(earlier: Place, later: Place) -> bool:
    """Tell whether two neighbouring blocks lie in the same outermost list."""
    kinds = [place.containers.lstrip(QUOTE)[:1] for place in (earlier, later)]
    return all(kinds) and (kinds[0] == BULLETS) == (kinds[1] == BULLETS)
