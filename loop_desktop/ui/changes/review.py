"""What the Changes panel shows of one chat, as a conversation that has one sheet of rows for each file."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from loop_desktop.conversation.changes import Comment
from loop_desktop.conversation.events import Event, Put, Reset
from loop_desktop.conversation.messages import Message, Role
from loop_desktop.conversation.reducer import Change, Conversation
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import changes, files
from loop_desktop.core.requests.changes import ChangeList, FileDiff, ReviewedFile, ReviewProgress, Scope
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.host.memory import untracked
from loop_desktop.host.signals import Signal
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.rows import Key, Row
from loop_desktop.timeline.sheets import Sheet
from loop_desktop.ui.changes.file_review import FileReview, Shown
from loop_desktop.ui.changes.rows import CommentRow, FileHeadingRow, GapRow, GroupRow, RemarkRow

MOST_FILES = 10_000
ROWS_A_FRAME = 4000
FRAME_SECONDS = 0.03
_REMARK = "remark"
REPLIES = "replies"
"""The sheet of the reviews that could not be put on lines."""


class Review:
    """One scope. Its methods that wait take turns, so one git command runs at a time."""

    has_chat = True
    """Without one there are no comments, ticks are not kept, and `list_changes` and `read_diff` must be overridden."""
    can_change_files = False
    """Its hunks offer to be reverted, which takes the panel's `FileActions`."""

    def __init__(self, chat: ChatReplica, scope: Scope, prompt: str = "") -> None:
        """Without a `prompt`, the turn's scope follows the latest turn."""
        self.chat = chat
        self.scope = scope
        self.conversation = Conversation()
        self.display = Display()
        self.listed = ChangeList(prompt=prompt)
        self.files: dict[str, FileReview] = {}
        self.progress = ReviewProgress()
        self.changed: Signal[[Change]] = Signal()
        self.comments = self._present_comments()
        self.is_split = False
        self.ignores_space = False
        self.wanted_prompt = prompt
        self.unfolded: dict[str, tuple[range, ...]] = {}
        """By file, what was unfolded when these changes were last on show."""
        self._editing = ""
        self._turn = asyncio.Lock()
        self._saving = asyncio.Lock()
        self._is_listed = False

    @property
    def unstaged(self) -> list[ReviewedFile]:
        return [review.file for review in self.files.values() if review.file.group == "unstaged"]

    def is_viewed(self, file: ReviewedFile) -> bool:
        return (file.difference.path, file.stamp) in self.progress.viewed

    def comment_counts(self) -> Counter[str]:
        return Counter(comment.path for comment in self.comments)

    @property
    def has_new_comments(self) -> bool:
        return self.comments != self._present_comments(self._editing)

    async def list_changes(self) -> ChangeList:
        """Override this, and `read_diff` if need be, to show other changes than a scope's."""
        return await changes.list_changes(self.chat, self.scope, self.wanted_prompt, self.listed.token)

    async def read_diff(self, file: ReviewedFile) -> FileDiff:
        return await changes.read_diff(self.chat, self.listed.token, file, self.ignores_space)

    async def refresh(self) -> None:
        async with self._turn:
            if self.has_chat and not self._is_listed:
                self.progress = await changes.load_progress(self.chat)
            try:
                self.listed = await self.list_changes()
            except UserError as error:
                self.listed = ChangeList(remark=str(error), prompt=self.listed.prompt)
            if self.has_chat:
                await follow_comments(self.chat)
            self.comments = self._present_comments(self._editing)
            reviews = await self._reviews_of(
                await asyncio.to_thread(sorted, self.listed.files[:MOST_FILES], key=_place_in_tree)
            )
            sheets = await asyncio.to_thread(self._sheets_of, reviews)
            self._open_new_ones(reviews)
            self.files = reviews
            self._is_listed = True
            self._show(sheets)

    async def read(self, names: Iterable[str]) -> None:
        for name in names:
            async with self._turn:
                review = self.files.get(name)
                if review and review.patch is None:
                    await self._read(review)
                    await self._unroll(await asyncio.to_thread(self._sheet_of, review))

    async def read_all(self) -> None:
        await self.read(list(self.files))
        self.conversation.has_earlier = False

    async def unfold(self, gap: GapRow) -> None:
        async with self._turn:
            if review := self.files.get(gap.key.message):
                review.unfold(gap)
                await self._rebuild(review)

    def hold_comment(self, comment_id: str) -> None:
        """Leave a comment's row as it is while that is written, so that nothing moves. An empty id ends that."""
        self._editing = comment_id

    async def show_comments(self) -> None:
        async with self._turn:
            present = self._present_comments(self._editing)
            paths = {comment.path for comment, _ in self.comments.items() ^ present.items()}
            self.comments = present
            if "" in paths and self._is_listed:
                self._show(await asyncio.to_thread(self._sheets_of, self.files))
                return
            for review in self.files.values():
                if review.file.difference.path in paths:
                    await self._rebuild(review)

    async def rebuild(self) -> None:
        """Call this after changing `is_split`."""
        async with self._turn:
            for review in self.files.values():
                if review.patch:
                    await self._rebuild(review)

    async def toggle_viewed(self, name: str) -> None:
        file = self.files[name].file
        path = file.difference.path
        present = {(path, each.file.stamp) for each in self.files.values() if each.file.difference.path == path}
        viewed = {mark for mark in self.progress.viewed if mark[0] != path or mark in present}
        self.progress = replace(self.progress, viewed=frozenset(viewed ^ {(path, file.stamp)}))
        sheet = self.conversation.message(name)
        assert isinstance(sheet, Sheet)
        self.display.set_open(heading_key(name), not self.is_viewed(file))
        self._apply(Put(replace(sheet, rows=(self._heading(file), *sheet.rows[1:]))))
        await self._save()

    async def keep_message(self, message: str) -> None:
        if message != self.progress.message:
            self.progress = replace(self.progress, message=message)
            await self._save()

    async def _save(self) -> None:
        if self.has_chat:
            async with self._saving:
                await changes.save_progress(self.chat, self.progress)

    async def _read(self, review: FileReview) -> None:
        try:
            diff = await self.read_diff(review.file)
        except UserError as error:
            review.problem = str(error)
            diff = FileDiff()
        review.ignores_space = self.ignores_space
        await asyncio.to_thread(review.take, diff)

    async def _reviews_of(self, listed: list[ReviewedFile]) -> dict[str, FileReview]:
        """A file that was on show is read before it is replaced, so that its lines never leave the screen."""
        reviews = {}
        for file in listed:
            review = self.files.get(file.name) or FileReview(file, unfolded=self.unfolded.get(file.name, ()))
            if review.file != file or (review.patch and review.ignores_space != self.ignores_space):
                was_read = review.patch is not None
                review = FileReview(file, unfolded=review.unfolded, most_lines=review.most_lines)
                if was_read:
                    await self._read(review)
            reviews[file.name] = review
        return reviews

    def _sheets_of(self, reviews: dict[str, FileReview]) -> list[Message]:
        listed = self.listed.files
        sizes = Counter(file.group for file in listed)
        sheets: list[Message] = []
        if remark := self.listed.remark or ("" if listed else tr("No changes.")):
            sheets.append(_sheet(_REMARK, [RemarkRow(Key(_REMARK, "remark", 0), remark)]))
        if replies := self._reply_rows():
            sheets.append(_sheet(REPLIES, replies))
        for review in reviews.values():
            group = review.file.group
            if group and (size := sizes.pop(group, 0)):
                sheets.append(_sheet(group, [GroupRow(Key(group, "group", 0), group, size)]))
            sheets.append(self._sheet_of(review))
        if (more := len(listed) - MOST_FILES) > 0:
            words = plural(more, "And {n} more file", "And {n} more files")
            sheets.append(_sheet("more", [RemarkRow(Key("more", "remark", 0), words)]))
        return sheets

    def _open_new_ones(self, reviews: dict[str, FileReview]) -> None:
        """A file is open unless it is viewed, or the reader has closed it since its last change."""
        for name, review in reviews.items():
            earlier = self.files.get(name)
            is_as_left = earlier.file == review.file if earlier else heading_key(name) in self.display.collapsed
            if not is_as_left and not self.is_viewed(review.file):
                self.display.set_open(heading_key(name), True)

    def _show(self, sheets: list[Message]) -> None:
        old = self.conversation.messages
        is_partly_read = any(review.patch is None for review in self.files.values())
        if [sheet.key for sheet in sheets] != [sheet.key for sheet in old]:
            self._apply(Reset(tuple(sheets), has_earlier=is_partly_read))
            return
        for sheet in [new for new, shown in zip(sheets, old, strict=True) if new != shown]:
            self._apply(Put(sheet))
        self.changed.emit(Change(state=True))

    async def _unroll(self, sheet: Sheet) -> None:
        """A long diff is handed to the view in pieces, with a frame between them."""
        for end in range(ROWS_A_FRAME, len(sheet.rows), ROWS_A_FRAME):
            self._apply(Put(replace(sheet, rows=sheet.rows[:end])))
            try:
                await asyncio.sleep(FRAME_SECONDS)
            except asyncio.CancelledError:
                self._apply(Put(sheet))
                raise
        self._apply(Put(sheet))

    async def _rebuild(self, review: FileReview) -> None:
        sheet = await asyncio.to_thread(self._sheet_of, review)
        self._apply(Put(sheet))

    def _sheet_of(self, review: FileReview) -> Sheet:
        file = review.file
        comments = [comment for comment in self.comments if comment.path == file.difference.path]
        heading = self._heading(file)
        unticked = [comment.id for comment in comments if not self.comments[comment]]
        can_revert = file.group != "staged" and not heading.undone
        shown = Shown(comments, unticked, self.is_split, can_revert and self.can_change_files)
        return _sheet(file.name, [heading, *review.rows(shown)])

    def _reply_rows(self) -> list[Row]:
        replies = (comment for comment in self.comments if not comment.path)
        return [CommentRow(Key(REPLIES, "comment", each.id), each, is_ticked=self.comments[each]) for each in replies]

    def _present_comments(self, editing: str = "") -> dict[Comment, bool]:
        """Return them with whether each is in the draft. The one that is being edited stays as it is shown."""
        if not self.has_chat:
            return {}
        drafted = {comment.id: comment for comment in self.chat.draft.comments}
        present = {finding.id: finding for finding in self.chat.state.delivery.findings} | drafted
        if editing:
            present.pop(editing, None)
            present |= {comment.id: comment for comment in self.comments if comment.id == editing}
        return {comment: comment.id in drafted for comment in present.values()}

    def _heading(self, file: ReviewedFile) -> FileHeadingRow:
        can_undo = file.group == "unstaged" or file.difference.path in self.listed.undoable
        undone = not can_undo and file.difference.path in self.listed.undone
        return FileHeadingRow(heading_key(file.name), False, file, self.is_viewed(file), can_undo, undone)

    def _apply(self, event: Event) -> None:
        self.changed.emit(self.conversation.apply(event))


def _place_in_tree(file: ReviewedFile) -> str:
    """Folders come before the files beside them. Case counts only between names that are otherwise the same."""
    folders, _, name = file.difference.path.rpartition("/")
    above = "".join(f"\1{folder.casefold()}\0{folder}\0" for folder in folders.split("/") if folder)
    return f"{file.group}{above}\2{name.casefold()}\0{name}"


def heading_key(name: str) -> Key:
    return untracked(Key(name, "file", 0))


async def follow_comments(chat: ChatReplica) -> None:
    """Bring the line numbers of the draft's comments up to date."""
    comments = chat.draft.comments
    if comments:
        moved = await files.follow_comments(chat, comments)
        if chat.draft.comments == comments != moved:
            chat.set_comments(moved)


def _sheet(name: str, rows: Sequence[Row]) -> Sheet:
    return Sheet(name, Role.NOTICE, rows=tuple(rows))
