"""A prompt as rows."""

from collections.abc import Iterator

from msgspec.structs import replace

from loop_desktop.host.patterns import lazy_pattern
from loop_desktop.markup.pieces import line_pieces
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.rows import Key, PromptFoldRow, PromptRow, Row

FOLDED_LINES = 15
SLACK_LINES = 5
"""Folding away fewer lines than this would save nothing."""

_QUOTED_DIFF = lazy_pattern(
    r"(?m)^(?:\S[^\n]{0,400}:\d+(?:-\d+)?|\S{1,400}\.\w+)(?: \([a-z ]+\))*\n"
    r"(?P<fence>`{3,})diff\n(?P<lines>(?:[-+ ].*\n)+)(?P=fence)\n"
)
_LINE = lazy_pattern(r"[^\n]{0,90}(?:\n|\Z)|[^\n]{60,89} |[^\n]{90}")
"""About as much as one line of the bubble holds."""


def fold_key(message: str) -> Key:
    return Key(message, "prompt-fold", 0)


def prompt_text_rows(message: str, text: str, display: Display) -> list[Row]:
    """The pieces are the same whether or not the prompt is folded, so that a match or a selection keeps its place."""
    text, quoted = _without_comment_fences(text)
    cut = _fold_at(text)
    pieces = [text[:cut], *line_pieces(text[cut:])] if cut else [text]
    built = [PromptRow(Key(message, "prompt", n), piece, n == 0, False) for n, piece in enumerate(pieces)]
    if quoted:
        built = list(_with_quoted(built, quoted))
    if not cut or not display.folds_prompts:
        return [*built[:-1], replace(built[-1], last=True)]
    if display.is_open(fold_key(message)):
        return [*built, PromptFoldRow(fold_key(message), True, "")]
    return [built[0], PromptFoldRow(fold_key(message), False, text[cut:])]


def _without_comment_fences(text: str) -> tuple[str, list[tuple[int, int]]]:
    """Return a prompt without the fences that we put around a review comment's lines, and where those lines are."""
    if "```diff" not in text:
        return text, []
    shown = ""
    quoted = []
    done = 0
    for found in _QUOTED_DIFF.finditer(text):
        shown += text[done : found.start("fence")]
        for line in found["lines"].split("\n")[:-1]:
            quoted.append((len(shown), len(shown) + len(line)))
            shown += line + "\n"
        done = found.end()
    return shown + text[done:], quoted


def _with_quoted(pieces: list[PromptRow], quoted: list[tuple[int, int]]) -> Iterator[PromptRow]:
    at = 0
    for piece in pieces:
        end = at + len(piece.content)
        own = [(first - at, min(last, end) - at) for first, last in quoted if at <= first < end]
        yield replace(piece, quoted=tuple(own))
        at = end


def _fold_at(text: str) -> int:
    """Return where the part on show ends, which is at the end of a line where possible; 0 for a short prompt."""
    ends = []
    for line in _LINE.finditer(text):
        ends.append(line.end())
        if line.end() == len(text):
            return 0
        if len(ends) == FOLDED_LINES + SLACK_LINES:
            break
    near = ends[FOLDED_LINES - 1 :: -1][:SLACK_LINES]
    return next((end for end in near if text[end - 1] == "\n"), near[0])
