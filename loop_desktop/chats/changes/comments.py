"""Making a review comment from some lines of a diff, and finding those lines again."""

import os
from collections.abc import Sequence

from msgspec.structs import replace

from loop_desktop.changes.patches import FilePatch
from loop_desktop.chats.changes.rows import DiffLine
from loop_desktop.conversation.changes import Comment
from loop_desktop.host.errors import UserError
from loop_desktop.workspace.workspace import Workspace


def comment_on(path: str, lines: Sequence[DiffLine]) -> Comment:
    """Return one without text, on all from the first of these lines to the last. Without lines, it is on the file."""
    if not lines:
        return Comment(os.urandom(6).hex(), path, "", "")
    on_old_side = all(line.sign == "-" for line in lines)
    numbers = [number for line in lines if (number := line.old if on_old_side else line.new)] or [0]
    quoted = "\n".join(lines[0].patch.lines[lines[0].place : lines[-1].place + 1])
    return Comment(os.urandom(6).hex(), path, "", quoted, numbers[0], numbers[-1], on_old_side)


def place_in(patch: FilePatch, comment: Comment) -> int | None:
    """Return the place of the last line that the comment quotes, if this patch has them."""
    if not comment.quoted:
        return None
    other_side = "+" if comment.on_old_side else "-"
    places = [place for place, sign in enumerate(patch.signs) if sign != other_side]
    wanted = _own_lines(comment)
    start = _nearest([patch.lines[place][1:] for place in places], wanted, comment.first - 1)
    return None if start is None else places[start + len(wanted) - 1]


def followed(workspace: Workspace, comment: Comment) -> Comment:
    """Return the comment with the numbers that its lines have in the file now, or as outdated. This reads the file."""
    if comment.on_old_side or not comment.quoted or not workspace.exists():
        return comment
    try:
        lines = workspace.read_text(comment.path).replace("\r\n", "\n").split("\n")
    except UserError:
        lines = []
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
