"""The rows of the Changes panel. Each line of a diff is one, keyed so that edits elsewhere leave its key alone."""

import os
from collections.abc import Sequence

from msgspec import Struct

from loop_desktop.conversation.changes import Comment
from loop_desktop.core.requests.changes import ReviewedFile
from loop_desktop.host.language import plural, tr
from loop_desktop.markup.patches import FilePatch, Stretch
from loop_desktop.timeline.change_rows import status_words
from loop_desktop.timeline.rows import Disclosure, Row

LINE_HEIGHT = 20
GAP_HEIGHT = 32


class GroupRow(Row, frozen=True):
    """The heading of the staged files, or of the others."""

    group: str
    count: int

    def text(self) -> str:
        title = tr("Staged") if self.group == "staged" else tr("Not staged")
        return f"{title} · {self.count:,}"


class FileHeadingRow(Disclosure, frozen=True):
    file: ReviewedFile
    viewed: bool
    can_undo: bool
    undone: bool = False

    def remark(self) -> str:
        status = status_words(self.file.difference.status, self.file.difference.renamed_from)
        return " · ".join(
            filter(None, (status, tr("merge conflict") * self.file.is_unresolved, tr("undone") * self.undone))
        )

    def text(self) -> str:
        return self.file.difference.path

    def spoken(self) -> str:
        difference = self.file.difference
        words = (self.text(), f"+{difference.added} −{difference.removed}", self.remark(), tr("Viewed") * self.viewed)
        return ", ".join(filter(None, words))

    def estimate(self) -> int:
        return 34


class DiffLine(Row, frozen=True):
    patch: FilePatch
    place: int
    """Which of the patch's lines this is."""
    content: str
    old: int
    new: int
    """Its numbers in the two files; 0 where it has none."""
    digits: int
    partner: str = ""
    """The line that replaces it, or that it replaces."""
    continued: bool = False
    """It is a further piece of a very long line."""
    is_split: bool = False
    """The old file is on the left, and the new one on the right."""
    beside: "DiffLine | None" = None
    """The removed line that shares this added one's row."""
    counts_when_blank = True

    @property
    def sign(self) -> str:
        return self.patch.signs[self.place]

    def on_side(self, *, is_old: bool) -> "DiffLine | None":
        """Return the line that one half of a split row shows."""
        if self.sign == "-+"[is_old]:
            return self.beside
        return self

    def text(self) -> str:
        if self.beside:
            return f"{self.beside.content}\n{self.content}"
        return self.content

    def spoken(self) -> str:
        kind = {"+": tr("Added"), "-": tr("Removed")}.get(self.sign, "")
        own = f"{kind} {self.new or self.old or ''}: {self.content}".lstrip(" :")
        return f"{self.beside.spoken()}\n{own}" if self.beside else own

    def join(self) -> str:
        return "" if self.continued else "\n"

    def estimate(self) -> int:
        return LINE_HEIGHT


class HunkControls(Struct, frozen=True, gc=False):
    """What can be done with the lines under a row."""

    hunk: Stretch
    can_revert: bool
    group: str = ""
    """The file's, if this can be staged or unstaged alone."""

    def staging_words(self) -> str:
        return tr("Unstage this hunk") if self.group == "staged" else tr("Stage this hunk")


class GapRow(Row, frozen=True):
    """Lines that are folded away."""

    first: int
    """The first one's number in the old file."""
    count: int
    changed: bool = False
    """They are the rest of a very long diff."""
    controls: HunkControls | None = None

    def spoken(self) -> str:
        if self.changed:
            return plural(self.count, "{n} more line", "{n} more lines")
        return plural(self.count, "{n} unchanged line", "{n} unchanged lines")

    def estimate(self) -> int:
        return GAP_HEIGHT


class HunkRow(Row, frozen=True):
    """Holds the controls of a hunk that has no gap above it."""

    controls: HunkControls

    def spoken(self) -> str:
        return tr("Start of a change")

    def estimate(self) -> int:
        return GAP_HEIGHT


class CommentRow(Row, frozen=True):
    """The user's comment, or an agent's finding."""

    comment: Comment
    digits: int = 0
    is_ticked: bool = True
    is_split: bool = False

    def caption(self) -> str:
        comment = self.comment
        words = [place_words(comment.first, comment.last), tr("outdated") * comment.outdated]
        if comment.author:
            return " · ".join(filter(None, [tr("review"), *words]))
        return " · ".join(filter(None, [*words, tr("goes with your next prompt")]))

    def text(self) -> str:
        return self.comment.text

    def spoken(self) -> str:
        if not self.comment.author:
            return f"{self.comment.text}\n{self.caption()}"
        tick = tr("goes with your next prompt") * self.is_ticked
        return f"{self.comment.text}\n{self.comment.author} {self.caption()}\n{tick}".strip()


class RemarkRow(Row, frozen=True):
    """Plain words where there are no lines to show."""

    content: str

    def text(self) -> str:
        return self.content


class UnreadRow(Row, frozen=True):
    """Keeps the place of a diff that is read when it comes into sight."""

    lines: int
    focusable = False

    def estimate(self) -> int:
        return LINE_HEIGHT * self.lines


def controls_of(row: Row | None) -> HunkControls | None:
    return row.controls if isinstance(row, GapRow | HunkRow) else None


def place_words(first: int, last: int) -> str:
    if last > first:
        return tr("Lines {first} to {last}", first=first, last=last)
    return tr("Line {number}", number=first) if first else ""


def comment_on(path: str, lines: Sequence[DiffLine]) -> Comment:
    """Return one without text, on all from the first of these lines to the last. Without lines, it is on the file."""
    if not lines:
        return Comment(os.urandom(6).hex(), path, "", "")
    on_old_side = all(line.sign == "-" for line in lines)
    numbers = [number for line in lines if (number := line.old if on_old_side else line.new)] or [0]
    quoted = "\n".join(lines[0].patch.lines[lines[0].place : lines[-1].place + 1])
    return Comment(os.urandom(6).hex(), path, "", quoted, numbers[0], numbers[-1], on_old_side)
