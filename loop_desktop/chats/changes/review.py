"""What the Changes panel shows of one chat, as a conversation that has one sheet of rows for each file."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from loop_desktop.changes.from_calls import CallDiffs
from loop_desktop.changes.progress import ReviewProgress, load_progress, save_progress
from loop_desktop.changes.review import ReviewedFile
from loop_desktop.chats.changes import scopes
from loop_desktop.chats.changes.comments import followed
from loop_desktop.chats.changes.file_review import FileReview
from loop_desktop.chats.changes.rows import FileHeadingRow, GapRow, GroupRow, RemarkRow
from loop_desktop.chats.changes.scopes import Scope, Source
from loop_desktop.chats.changes.tracker import Tracker
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.events import Event, Put, Reset
from loop_desktop.conversation.messages import Message, Role
from loop_desktop.conversation.reducer import Change, Conversation
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.host.settings import SettingsStore
from loop_desktop.host.signals import Signal
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.rows import Key, Row
from loop_desktop.timeline.sheets import Sheet

MOST_FILES = 10_000
ROWS_A_FRAME = 4000
FRAME_SECONDS = 0.03
_REMARK = "remark"


class Review:
    """One scope. Its methods that wait take turns, so one git command runs at a time."""

    def __init__(
        self, chat: Chat, tracker: Tracker | None, settings: SettingsStore, scope: Scope, prompt: str = ""
    ) -> None:
        """Without a `prompt`, the turn's scope follows the latest turn."""
        self.chat = chat
        self.tracker = tracker
        self.scope = scope
        self.conversation = Conversation()
        self.display = Display()
        self.source = Source(CallDiffs({}))
        self.files: dict[str, FileReview] = {}
        self.progress = ReviewProgress()
        self.prompt = prompt
        self.changed: Signal[[Change]] = Signal()
        self._follows_latest = not prompt
        self._settings = settings
        self._turn = asyncio.Lock()
        self._saving = asyncio.Lock()
        self.comments = chat.draft.comments
        self._is_listed = False
        self._undone: set[str] = set()

    @property
    def undoable(self) -> set[str]:
        """The paths whose changes in this scope can be undone."""
        if not self.tracker:
            return set()
        ledger = self.tracker.ledger
        return {path for run in self.source.runs for file in ledger.remaining(run) for path in file.paths}

    @property
    def unstaged(self) -> list[ReviewedFile]:
        return [review.file for review in self.files.values() if review.file.group == "unstaged"]

    def is_viewed(self, file: ReviewedFile) -> bool:
        return (file.difference.path, file.stamp) in self.progress.viewed

    async def refresh(self) -> None:
        async with self._turn:
            if not self._is_listed and self.chat.id:
                self.progress = await asyncio.to_thread(load_progress, self.chat.id)
            try:
                self.source = await self._source()
                listed = await asyncio.to_thread(self.source.diffs.files)
            except UserError as error:
                self.source = Source(CallDiffs({}), str(error))
                listed = []
            if self.tracker:
                self._undone = {path for run in self.source.runs for path in self.tracker.ledger.undone(run)}
            await follow_comments(self.chat)
            self.comments = self.chat.draft.comments
            files, sheets = await asyncio.to_thread(self._take_in, listed)
            self._open_new_ones(files)
            self.files = files
            self._is_listed = True
            self._show(sheets)

    async def read(self, names: Iterable[str]) -> None:
        for name in names:
            async with self._turn:
                review = self.files.get(name)
                if review and review.patch is None:
                    await asyncio.to_thread(review.read, self.source.diffs)
                    await self._unroll(await asyncio.to_thread(self._sheet_of, review, self.undoable))

    async def read_all(self) -> None:
        await self.read(list(self.files))
        self.conversation.has_earlier = False

    async def unfold(self, gap: GapRow) -> None:
        async with self._turn:
            if review := self.files.get(gap.key.message):
                review.unfold(gap)
                await self._rebuild(review)

    async def show_comments(self) -> None:
        async with self._turn:
            paths = {comment.path for comment in set(self.comments) ^ set(self.chat.draft.comments)}
            self.comments = self.chat.draft.comments
            for review in self.files.values():
                if review.file.difference.path in paths:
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
        self._apply(Put(replace(sheet, rows=(self._heading(file, self.undoable), *sheet.rows[1:]))))
        await self._save()

    async def keep_message(self, message: str) -> None:
        if message != self.progress.message:
            self.progress = replace(self.progress, message=message)
            await self._save()

    async def _save(self) -> None:
        async with self._saving:
            if self.chat.id:
                await asyncio.to_thread(save_progress, self.chat.id, self.progress)

    async def _source(self) -> Source:
        if self.scope is Scope.CHAT:
            return await scopes.chat_source(self.chat, self.tracker, None)
        if self.scope is Scope.TURN:
            if self._follows_latest:
                self.prompt = scopes.latest_changing_turn(self.chat)
            return await scopes.chat_source(self.chat, self.tracker, self.prompt)
        return await asyncio.to_thread(scopes.repository_source, self.chat, self.scope)

    def _take_in(self, listed: list[ReviewedFile]) -> tuple[dict[str, FileReview], list[Message]]:
        """A file that was on show is read before it is replaced, so that its lines never leave the screen."""
        undoable = self.undoable
        sizes = Counter(file.group for file in listed)
        files: dict[str, FileReview] = {}
        sheets: list[Message] = []
        remark = self.source.remark or ("" if listed else tr("No changes."))
        if remark:
            sheets.append(_sheet(_REMARK, [RemarkRow(Key(_REMARK, "remark", 0), remark)]))
        for file in listed[:MOST_FILES]:
            if file.group and (size := sizes.pop(file.group, 0)):
                sheets.append(_sheet(file.group, [GroupRow(Key(file.group, "group", 0), file.group, size)]))
            review = self.files.get(file.name)
            if review is None:
                review = FileReview(file)
            elif review.file != file:
                was_read = review.patch is not None
                review = FileReview(file, unfolded=review.unfolded, most_lines=review.most_lines)
                if was_read:
                    review.read(self.source.diffs)
            files[file.name] = review
            sheets.append(self._sheet_of(review, undoable))
        if (more := len(listed) - MOST_FILES) > 0:
            words = plural(more, "And {n} more file", "And {n} more files")
            sheets.append(_sheet("more", [RemarkRow(Key("more", "remark", 0), words)]))
        return files, sheets

    def _open_new_ones(self, files: dict[str, FileReview]) -> None:
        """A file is open unless it is viewed, or the reader has closed it since its last change."""
        for name, review in files.items():
            if self.files.get(name) is not review and not self.is_viewed(review.file):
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
        sheet = await asyncio.to_thread(self._sheet_of, review, self.undoable)
        self._apply(Put(sheet))

    def _sheet_of(self, review: FileReview, undoable: set[str]) -> Sheet:
        file = review.file
        comments = [comment for comment in self.comments if comment.path == file.difference.path]
        return _sheet(file.name, [self._heading(file, undoable), *review.rows(comments)])

    def _heading(self, file: ReviewedFile, undoable: set[str]) -> FileHeadingRow:
        can_undo = file.group == "unstaged" or file.difference.path in undoable
        undone = not can_undo and file.difference.path in self._undone
        return FileHeadingRow(heading_key(file.name), False, file, self.is_viewed(file), can_undo, undone)

    def _apply(self, event: Event) -> None:
        self.changed.emit(self.conversation.apply(event))


def heading_key(name: str) -> Key:
    return Key(name, "file", 0)


async def follow_comments(chat: Chat) -> None:
    """Bring the line numbers of the draft's comments up to date."""
    comments = chat.draft.comments
    if comments:
        moved = await asyncio.to_thread(lambda: tuple(followed(chat.workspace, comment) for comment in comments))
        if chat.draft.comments == comments != moved:
            chat.set_comments(moved)


def _sheet(name: str, rows: Sequence[Row]) -> Sheet:
    return Sheet(name, Role.NOTICE, rows=tuple(rows))
