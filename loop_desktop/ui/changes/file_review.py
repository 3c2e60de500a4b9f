"""One file in the Changes panel: what has been read of it, what is unfolded, and its rows."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import zip_longest

from msgspec import Struct
from msgspec.structs import replace

from loop_desktop.conversation.changes import Comment
from loop_desktop.core.requests.changes import EXECUTABLE, LINK, SUBMODULE, Difference, FileDiff, ReviewedFile
from loop_desktop.host.language import tr
from loop_desktop.host.memory import untracked
from loop_desktop.markup.patches import CallsPatch, FilePatch, Stretch
from loop_desktop.markup.quoted_lines import place_in
from loop_desktop.timeline.rows import GalleryRow, Key, Picture, Row
from loop_desktop.ui.changes.rows import CommentRow, DiffLine, GapRow, HunkControls, HunkRow, RemarkRow, UnreadRow

LINES_AT_ONCE = 25_000
LONGEST_PIECE = 2000
_RUNS = re.compile(r" +|-+\+*|\++")
UNFOLDED_AT_ONCE = 100


class Shown(Struct, frozen=True):
    """How a file's rows are to be built."""

    comments: Sequence[Comment] = ()
    unticked: Container[str] = ()
    """The ids of the findings among them that are not in the draft."""
    is_split: bool = False
    can_revert: bool = False


class FileReview(Struct, gc=False):
    """A review can have ten thousand, which would otherwise add to the garbage collector's pauses."""

    file: ReviewedFile
    patch: FilePatch | None = None
    pictures: tuple[Picture, ...] = ()
    problem: str = ""
    unfolded: tuple[range, ...] = ()
    """Line numbers in the old file."""
    most_lines: int = LINES_AT_ONCE
    ignores_space: bool = False

    def take(self, diff: FileDiff) -> None:
        sides = {tr("Before"): diff.before, tr("After"): diff.after}
        self.pictures = tuple(Picture(name, data=data) for name, data in sides.items() if data)
        self.patch = CallsPatch(diff.separate_hunks) if diff.separate_hunks else FilePatch(diff.patch)

    def unfold(self, gap: GapRow) -> None:
        """A long gap opens from both ends."""
        end = gap.first + gap.count
        if gap.changed:
            self.most_lines += LINES_AT_ONCE
        else:
            self.unfolded += (range(gap.first, min(end, gap.first + UNFOLDED_AT_ONCE)),)
            self.unfolded += (range(max(gap.first, end - UNFOLDED_AT_ONCE), end),)

    def rows(self, shown: Shown) -> list[Row]:
        """Return those under the file's heading."""
        name = self.file.name
        difference = self.file.difference
        patch = self.patch
        if patch is None:
            return [UnreadRow(untracked(Key(name, "unread", 0)), min(60, difference.added + difference.removed + 8))]
        remarks = [self.problem] if self.problem else _remarks(difference, patch, has_pictures=bool(self.pictures))
        if self.file.conflict == "undecided" and not self.problem:
            remarks = [tr("The two sides could not be merged. Stage the file to keep it as it is now.")]
        elif self.file.conflict and not patch.lines and not self.problem:
            remarks = [tr("Its content is the same.")]
        elif self.ignores_space and not patch.lines and (difference.added or difference.removed) and not self.problem:
            remarks = [tr("Only white space changed.")]
        built: list[Row] = [RemarkRow(Key(name, "remark", n), remark) for n, remark in enumerate(remarks)]
        if self.pictures:
            built.append(GalleryRow(Key(name, "pictures", self.file.stamp), self.pictures, "tool"))
        placed: dict[int | None, list[Comment]] = {}
        for comment in shown.comments:
            placed.setdefault(place_in(patch, comment), []).append(comment)
        lines = _Lines(self, patch, placed, shown)
        return [*built, *lines.comments_at(None), *lines.rows()]


class _Lines:
    def __init__(
        self, review: FileReview, patch: FilePatch, comments: dict[int | None, list[Comment]], shown: Shown
    ) -> None:
        self._shown = shown
        self._review = review
        self._name = review.file.name
        self._patch = patch
        self._comments = comments
        self._hunks = patch.hunks()
        starts = [max(patch.numbers_at(hunk.start)) for hunk in self._hunks]
        highest = max(starts) + len(patch.lines) - self._hunks[-1].start if any(starts) else 0
        self._digits = len(str(highest)) if highest else 0
        self._partners = _partners(patch)
        self._room = review.most_lines
        self._seen: Counter[str] = Counter()

    def comments_at(self, place: int | None) -> list[Row]:
        shown = self._shown
        return [
            CommentRow(
                Key(self._name, "comment", each.id), each, self._digits, each.id not in shown.unticked, shown.is_split
            )
            for each in self._comments.get(place, [])
        ]

    def rows(self) -> Iterator[Row]:
        end = 0
        for number, hunk in enumerate(self._hunks):
            if number and hunk.start == end:
                yield GapRow(Key(self._name, "break", number), 0, 0)
            above = list(self._gap(Stretch(end, hunk.start)))
            controls = self._controls(hunk)
            if controls and above and isinstance(above[-1], GapRow):
                above[-1] = replace(above[-1], controls=controls)
            elif controls:
                above.append(HunkRow(Key(self._name, "hunk", self._patch.numbers_at(hunk.start)[0]), controls))
            yield from above
            end = min(hunk.end, hunk.start + self._room)
            self._room -= end - hunk.start
            yield from self._lines(Stretch(hunk.start, end))
            if self._room <= 0 and end < self._hunks[-1].end:
                yield GapRow(Key(self._name, "rest", 0), 0, self._hunks[-1].end - end, changed=True)
                return
        if self._hunks:
            yield from self._gap(Stretch(end, len(self._patch.lines)))

    def _controls(self, hunk: Stretch) -> HunkControls | None:
        """A patch that ignores white space would not apply to the index."""
        file = self._review.file
        is_edited = file.difference.old.is_file and file.difference.new.is_file
        if not is_edited or file.conflict or self._patch.separate_hunks:
            return None
        can_stage = len(self._hunks) > 1 and not (file.difference.renamed_from or self._review.ignores_space)
        controls = HunkControls(hunk, self._shown.can_revert, file.group * can_stage)
        return controls if controls.can_revert or controls.group else None

    def _gap(self, gap: Stretch) -> Iterator[Row]:
        if gap.start == gap.end:
            return
        shift = self._patch.numbers_at(gap.start)[0] - gap.start
        shown = [Stretch(numbers.start - shift, numbers.stop - shift) for numbers in self._review.unfolded]
        shown += [Stretch(place - 3, place + 1) for place in filter(None, self._comments) if place in range(*gap)]
        place = gap.start
        for start, end in [*sorted(shown), (gap.end, gap.end)]:
            start = min(max(start, place), gap.end)
            if start > place:
                yield GapRow(Key(self._name, "gap", place + shift), place + shift, start - place)
            place = min(max(end, start), gap.end)
            if place > start:
                yield from self._lines(Stretch(start, place))

    def _lines(self, stretch: Stretch) -> Iterator[Row]:
        lines = self._diff_lines(stretch)
        if self._shown.is_split:
            lines = _paired(lines)
        if not self._comments:
            yield from lines
            return
        for line, following in zip_longest(lines, lines[1:]):
            yield line
            if line.beside:
                yield from self.comments_at(line.beside.place)
            if not (following and following.continued):
                yield from self.comments_at(line.place)

    def _diff_lines(self, stretch: Stretch) -> list[DiffLine]:
        patch = self._patch
        is_split = self._shown.is_split
        lines: list[DiffLine] = []
        old, new = patch.numbers_at(stretch.start)
        for place in range(*stretch):
            sign = patch.signs[place]
            content = patch.lines[place][1:]
            numbers = (old * (sign != "+"), new * (sign != "-"))
            partner = self._partners.get(place, "")
            for start in range(0, len(content) or 1, LONGEST_PIECE):
                piece = content[start : start + LONGEST_PIECE]
                key = self._key(f"added after {old}", piece) if sign == "+" else self._key("line", str(old))
                lines.append(DiffLine(key, patch, place, piece, *numbers, self._digits, partner, start > 0, is_split))
            old += bool(numbers[0])
            new += bool(numbers[1])
        return lines

    def _key(self, section: str, item: str) -> Key:
        repeats = self._seen[section + item]
        self._seen[section + item] = repeats + 1
        return untracked(Key(self._name, section, f"{repeats} {item}"))


def _paired(lines: list[DiffLine]) -> list[DiffLine]:
    """Put each removed line beside the added one that replaces it. The pieces of very long lines stay apart."""
    rows: list[DiffLine] = []
    for run in _RUNS.finditer("".join(line.sign for line in lines)):
        own = lines[run.start() : run.end()]
        removed = run[0].count("-")
        if not removed or any(line.continued for line in own):
            rows += own
            continue
        for old, new in zip_longest(own[:removed], own[removed:]):
            rows.append(replace(new, beside=old) if new else old)
    return rows


def _partners(patch: FilePatch) -> dict[int, str]:
    partners = {}
    for swap in re.finditer(r"(-+)(\+*)", patch.signs):
        for removed, added in zip(range(*swap.span(1)), range(*swap.span(2)), strict=False):
            partners[removed] = patch.lines[added][1:]
            partners[added] = patch.lines[removed][1:]
    return partners


def _remarks(difference: Difference, patch: FilePatch, *, has_pictures: bool) -> list[str]:
    old = difference.old
    new = difference.new
    remarks = []
    if SUBMODULE in (old.mode, new.mode):
        return [tr("This folder is a separate git repository.")]
    if LINK in (old.mode, new.mode):
        remarks.append(_link_words(difference))
    elif old.exists and new.exists and old.mode != new.mode:
        remarks.append(
            tr("The file is now executable.") if new.mode == EXECUTABLE else tr("The file is no longer executable.")
        )
    if old.is_stored and old.blob == new.blob:
        remarks.append(tr("Its content is the same."))
    elif difference.is_binary and not has_pictures:
        remarks.append(tr("A binary file."))
    elif patch.differs_only_in_line_ends:
        remarks.append(tr("Only line endings or the encoding changed."))
    elif not patch.lines and not has_pictures and not remarks:
        remarks.append(tr("An empty file."))
    return remarks


def _link_words(difference: Difference) -> str:
    if difference.old.is_file:
        return tr("A file became a link.")
    if difference.new.is_file:
        return tr("A link became a file.")
    return tr("This is a symbolic link. The line shows where it points.")
