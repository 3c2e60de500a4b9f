"""The plain line that stands for a collapsed piece of thinking."""

from loop_desktop.host.patterns import lazy_pattern
from loop_desktop.markup.inline import inline

COMPACT_LENGTH = 100

_LONGEST = 600
_LINE = lazy_pattern(r"[^\r\n]+")
_STRUCTURE = lazy_pattern(r"[\s*_~`=#>|:+-]*|\s*(?:```|~~~)[^`]*|\s*\d{1,9}[.)]\s*")
_PREFIX = lazy_pattern(r"(?:\s*(?:>|[-+*]\s+(?:\[[ xX]\](?:\s|$))?|\d{1,9}[.)]\s|#{1,6}\s))*+")
_EMPTY_COMMENT = lazy_pattern(r"<!--\s*-->")
_HEADING_END = lazy_pattern(r"\s#+$")


def preview(source: str) -> str:
    """Return the first line with visible text, without its decoration. Later text never changes it."""
    for found in _LINE.finditer(source):
        line = _EMPTY_COMMENT.sub("", found[0].strip()[:_LONGEST])
        if not _STRUCTURE.fullmatch(line):
            words = _PREFIX.sub("", _HEADING_END.sub("", line) if line.startswith("#") else line, count=1)
            if text := " ".join(inline(words).text.split()):
                return text
    return ""


def is_compact(source: str) -> bool:
    """Tell whether the preview is all there is to see."""
    if len(source) > 10 * COMPACT_LENGTH:
        return False
    text = source.strip()
    return len(text) <= COMPACT_LENGTH and "\n" not in text and "\r" not in text
