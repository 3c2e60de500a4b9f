"""Finding the lines that a review comment quotes again, in a patch or in their file."""

from msgspec.structs import replace

from loop_desktop.conversation.changes import Comment
from loop_desktop.markup.patches import FilePatch


def place_in(patch: FilePatch, comment: Comment) -> int | None:
    """Return the place of the last line that the comment quotes, if this patch has them."""
    if not comment.quoted:
        return None
    other_side = "+" if comment.on_old_side else "-"
    places = [place for place, sign in enumerate(patch.signs) if sign != other_side]
    wanted = _own_lines(comment)
    start = _nearest([patch.lines[place][1:] for place in places], wanted, comment.first - 1)
    return None if start is None else places[start + len(wanted) - 1]


def followed(comment: Comment, lines: list[str]) -> Comment:
    """Return the comment with the numbers that its lines have among these, or as outdated."""
    wanted = _own_lines(comment)
    start = _nearest(lines, wanted, comment.first - 1)
    if start is None:
        return replace(comment, outdated=True)
    return replace(comment, first=start + 1, last=start + len(wanted), outdated=False)


def _own_lines(comment: Comment) -> list[str]:
    lines = comment.quoted.split("\n")
    return [line[1:].lstrip("\ufeff") for line in lines if comment.on_old_side or not line.startswith("-")]


def _nearest(lines: list[str], wanted: list[str], near: int) -> int | None:
    lines = [line.lstrip("\ufeff") for line in lines[:1]] + lines[1:]
    starts = (n for n, line in enumerate(lines) if line == wanted[0] and lines[n : n + len(wanted)] == wanted)
    return min(starts, key=lambda start: abs(start - near), default=None)
