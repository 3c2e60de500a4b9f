"""The list of one scope's files and diffs. It is a timeline, so find, selection and the reading keys work in it."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

import loop_desktop.ui.changes.layouts  # noqa: F401 (it registers them)
from loop_desktop.conversation.reducer import Change
from loop_desktop.core.requests.changes import Scope
from loop_desktop.host.language import tr
from loop_desktop.host.task_set import TaskSet
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.rows import Key, Row
from loop_desktop.timeline.text import Position
from loop_desktop.timeline.viewport import TOP
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.changes.colours import DiffColours
from loop_desktop.ui.changes.line_layouts import Side
from loop_desktop.ui.changes.review import REPLIES, Review, heading_key
from loop_desktop.ui.changes.rows import CommentRow, DiffLine, HunkControls, UnreadRow, controls_of
from loop_desktop.ui.reading.tools import ReadingTools
from loop_desktop.ui.timeline.view import TimelineView
from loop_desktop.ui.widgets.list_rows import draw_list_focus

FILES_AHEAD = 3
ROOM_FOR_TWO_SIDES = 760
ROOM_UNDER_FOCUS = 56
"""Keys keep twice this free under the focused line, which is enough for a comment's editor."""


class DiffPlace(NamedTuple):
    """Where the reader is among some changes, and what they have opened."""

    scope: Scope
    prompt: str
    display: Display
    unfolded: dict[str, tuple[range, ...]]
    top: Key | None
    y: int
    focused: Key | None


class DiffView(TimelineView):
    def __init__(self, context: Context, review: Review, parent: QWidget) -> None:
        super().__init__(context, review.conversation, parent, display=review.display)
        self.review = review
        self.embedded = True
        self.background = "surface"
        self.port.start_at_top()
        self.port.bottom = ROOM_UNDER_FOCUS
        self.side = Side()
        self.delegate.frame.memory[Side] = self.side
        review.ignores_space = context.settings.current.ignore_space
        # The first file's heading shares its upper edge with the panel's header.
        self.setViewportMargins(0, -TOP - 1, 0, 0)
        self.setAccessibleName(tr("Changed files"))
        self.diff_colours = DiffColours(self, lambda: self.repaint_row(None))
        self.delegate.frame.memory[DiffColours] = self.diff_colours
        self.reading = ReadingTools(self, review.read_all)
        self._reading: asyncio.Task[None] | None = None
        self._tasks = TaskSet()
        self._stop_noticing = review.changed.connect(self._take)
        self.refreshed.connect(self._read_what_is_in_sight)
        # Neither end needs every diff to be read first, as it would in a chat.
        self.navigation.register(self.commands)
        self.commands.register("next_prompt", lambda: self._step_file(1))
        self.commands.register("previous_prompt", lambda: self._step_file(-1))
        self.commands.register("expand_all", lambda: self._open_sections(frozenset({"file"})))
        self.commands.register("next_comment", lambda: self.start(self.show_next_comment()))
        self.commands.register("side_by_side", self._toggle_split, checked=lambda: review.is_split)
        self.commands.register("ignore_space", self._toggle_space, checked=lambda: review.ignores_space)
        self.commands.wrap("collapse", partial(self._go_to_side, is_old=True))
        self.commands.wrap("expand", partial(self._go_to_side, is_old=False))
        self.commands.wrap("copy", self._copy_one_side)
        context.changed.connect(self._follow_settings)
        for name in ("outline", "export", "thinking", "follow", "next_failure", "previous_failure", "copy_message"):
            self.commands.register(name, lambda: None, enabled=lambda: False)

    def start(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        """Run work that ends with this view."""
        return self._tasks.add(tasks.start(work, self.context.show_toast))

    def discard(self) -> None:
        self._stop_noticing()
        self._tasks.cancel()
        self.drop_layouts()
        self.hide()
        self.deleteLater()

    @property
    def has_room_for_two(self) -> bool:
        return self.width() >= self.context.theme.px(ROOM_FOR_TWO_SIDES)

    def reading_place(self) -> DiffPlace:
        review = self.review
        unfolded = {name: each.unfolded for name, each in review.files.items() if each.unfolded}
        top, y = next(((placed.row.key, placed.y) for placed in self.port.placed), (None, 0))
        return DiffPlace(review.scope, review.wanted_prompt, review.display, unfolded, top, y, self.attention.focused)

    async def return_to(self, place: DiffPlace) -> None:
        """The review was made with the place's `display` and `unfolded`, and has been listed."""
        top = place.top
        if top is None or top.message not in self.review.files:
            return
        await self.review.read(dict.fromkeys(key.message for key in (top, place.focused) if key))
        with self.changing() as port:
            if self.timeline.row_index(top) is None:
                self.show_file(top.message)
            else:
                port.to_row(top, place.y)
            if place.focused and place.focused.message in self.review.files:
                self.timeline.row_index(place.focused)
                self.attention.focus(place.focused, by_keyboard=False)

    async def show_next_comment(self, *, from_start: bool = False) -> None:
        counts = self.review.comment_counts()
        names = [REPLIES] * bool(counts[""])
        names += [name for name, each in self.review.files.items() if counts[each.file.difference.path]]
        await self.review.read(names)
        self.settle()
        for name in names:
            self.timeline.first_row_of(name)
            self.timeline.set_expanded(heading_key(name), True)
        rows = self.timeline.rows
        keys = [row.key for name in names for row in self.timeline.rows_of(name) if isinstance(row, CommentRow)]
        here = rows.index_of(self.attention.focused) or 0
        later = [key for key in keys if (rows.index_of(key) or 0) > here and not from_start]
        if key := next(iter(later or keys), None):
            with self.changing() as port:
                self.attention.focus(key, by_keyboard=True)
                port.to_row(key, port.height // 3)
        else:
            self.context.show_toast(tr("These changes have no comments or findings."))

    async def read_first_screen(self) -> None:
        """Return once the diffs in sight have been read."""
        self.settle()
        if self._reading:
            await asyncio.wait([self._reading])

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        super().resizeEvent(event)
        self._follow_settings()

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        if not event.modifiers() & Qt.KeyboardModifier.ShiftModifier and event.button() == Qt.MouseButton.LeftButton:
            self.side.is_old = event.position().x() < self.viewport().width() // 2
            self.repaint_row(None)
        super().mousePressEvent(event)

    def _follow_settings(self) -> None:
        settings = self.context.settings.current
        review = self.review
        is_split = settings.side_by_side and self.has_room_for_two
        if is_split != review.is_split:
            review.is_split = is_split
            self.start(review.rebuild())
        if settings.ignore_space != review.ignores_space:
            review.ignores_space = settings.ignore_space
            self.start(review.refresh())

    def _toggle_split(self) -> None:
        if self.has_room_for_two:
            self.context.change(side_by_side=not self.review.is_split)
        else:
            self.context.show_toast(tr("There is no room for two sides. Widen the panel, or hide the sidebar."))

    def _toggle_space(self) -> None:
        self.context.change(ignore_space=not self.review.ignores_space)
        self.context.show_toast(
            tr("White space is ignored") if self.review.ignores_space else tr("White space is shown")
        )

    def _go_to_side(self, otherwise: Callable[[], object], *, is_old: bool) -> None:
        row = self.row_at(self.attention.focused)
        if isinstance(row, DiffLine) and row.is_split:
            self.side.is_old = is_old
            self.refresh()
            self.repaint_row(None)
        else:
            otherwise()

    def _copy_one_side(self, copy_all: Callable[[], object]) -> None:
        ends = self.attention.selected_range(self.timeline.rows)
        if not (ends and self.review.is_split) or self.attention.everything:
            copy_all()
            return
        (first, start), (last, end) = ends
        text = ""
        for index in range(first, last + 1):
            row = self.timeline.rows[index]
            line = row.on_side(is_old=self.side.is_old) if isinstance(row, DiffLine) else row
            if line is None or not (line.text() or line.counts_when_blank):
                continue
            own = line.content if isinstance(line, DiffLine) else line.text()
            base = len(row.text()) - len(own) if line is row else 0
            text += line.join() * bool(text)
            text += own[max(0, start - base) if index == first else 0 : max(0, end - base) if index == last else None]
        self.copy(text)

    def focusInEvent(self, event: QFocusEvent, /) -> None:
        if event.reason() != Qt.FocusReason.MouseFocusReason:
            self._show_focus()
        super().focusInEvent(event)
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent, /) -> None:
        super().focusOutEvent(event)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent, /) -> None:
        super().paintEvent(event)
        if self.hasFocus() and not self.review.files:
            with QPainter(self.viewport()) as painter:
                draw_list_focus(painter, self.context.theme, self.viewport().rect().adjusted(0, TOP + 1, 0, 0))

    def _show_focus(self) -> None:
        """Put the focus ring on the first file, unless a row has the focus already."""
        if self.attention.focused:
            self.attention.by_keyboard = True
        elif first := next(iter(self.review.files), None):
            self.attention.focus(heading_key(first), by_keyboard=True)

    def row_at(self, key: Key | None) -> Row | None:
        index = self.timeline.rows.index_of(key)
        return None if index is None else self.timeline.rows[index]

    def show_file(self, name: str) -> None:
        if name in self.review.files:
            with self.changing() as port:
                self.timeline.row_index(heading_key(name))
                self.attention.focus(heading_key(name), by_keyboard=True)
                port.to_row(heading_key(name))

    def lines_for(self, key: Key) -> list[DiffLine]:
        """Return the selected lines of a line's file, or else that line."""
        rows = self.timeline.rows
        ends = self.attention.selected_range(rows)
        here = rows.index_of(key)
        if ends and ends[0][0] <= (here or 0) <= ends[1][0]:
            (first, _), (last, offset) = ends
            indexes = range(first, last + bool(offset or first == last))
        else:
            indexes = range(here, here + 1) if here is not None else range(0)
        own = (rows[index] for index in indexes)
        lines = [row for row in own if isinstance(row, DiffLine) and row.key.message == key.message]
        if not self.review.is_split:
            return lines
        return [line for row in lines if (line := row.on_side(is_old=self.side.is_old))] or lines

    def hunk_at(self, key: Key) -> HunkControls | None:
        """Return the hunk that a row begins or lies in, if anything can be done with it alone."""
        row = self.row_at(key)
        if not isinstance(row, DiffLine):
            return controls_of(row)
        return next((each for each in self._hunks_of(key.message).values() if row.place in range(*each.hunk)), None)

    @contextmanager
    def carrying_on(self) -> Iterator[None]:
        """If staging takes the focused row away, go to the next hunk or file. A list seen from its top stays so."""
        focused = self.attention.focused
        names = list(self.review.files)
        was_at_top = self.port.offset <= 0
        hunk = self.hunk_at(focused) if focused else None
        hunk_number = list(self._hunks_of(focused.message).values()).index(hunk) if focused and hunk else 0
        yield
        self.settle()
        if was_at_top:
            with self.changing() as port:
                port.to_start()
        if focused is None or focused.message not in names or self.attention.focused not in (focused, None):
            return
        place = names.index(focused.message)
        nearest = (*names[place:], *reversed(names[:place]), *self.review.files)
        name = next((name for name in nearest if name in self.review.files), None)
        if name:
            hunks = list(self._hunks_of(name)) if hunk and name == focused.message else []
            key = hunks[min(hunk_number, len(hunks) - 1)] if hunks else heading_key(name)
            with self.changing() as port:
                self.timeline.row_index(key)
                self.attention.focus(key, by_keyboard=self.attention.by_keyboard)
                if self.attention.by_keyboard:
                    port.show(key)

    def _hunks_of(self, name: str) -> dict[Key, HunkControls]:
        return {row.key: controls for row in self.timeline.rows_of(name) if (controls := controls_of(row))}

    def extend_selection(self, step: int) -> None:
        """Select from the line where this began to the next or previous one."""
        attention = self.attention
        origin = self.row_at(attention.anchor.key if attention.anchor else attention.focused)
        self.commands.run("next_row" if step > 0 else "previous_row")
        reached = self.row_at(attention.focused)
        if origin and reached:
            rows = self.timeline.rows
            if (rows.index_of(reached.key) or 0) >= (rows.index_of(origin.key) or 0):
                attention.select(Position(origin.key, 0), Position(reached.key, max(1, len(reached.text()))))
            else:
                attention.select(Position(origin.key, max(1, len(origin.text()))), Position(reached.key, 0))
            self.refresh()

    def _take(self, change: Change) -> None:
        # A reply that arrives above the first file would otherwise be out of sight.
        shows_reply = self.port.offset <= 0 and self.review.conversation.message(REPLIES)
        self.notice(change)
        if change.removal:
            with self.changing() as port:
                if self.timeline.conversation.messages:
                    self.timeline.reveal(0)
                if self.hasFocus() and not self.attention.focused:
                    self._show_focus()
                port.settle()
                if shows_reply:
                    port.to_start()
            self.viewport().update()

    def _step_file(self, step: int) -> None:
        names = list(self.review.files)
        here = self.attention.focused if self.attention.focused in self.drawn else next(iter(self.drawn), None)
        if not names or here is None:
            return
        place = names.index(here.message) if here.message in names else -1
        if step > 0 or here.section == "file":
            place += step
        self.show_file(names[min(max(0, place), len(names) - 1)])

    def _unread(self) -> Iterator[str]:
        placed = self.port.placed
        yield from (each.row.key.message for each in placed if isinstance(each.row, UnreadRow))
        conversation = self.timeline.conversation
        after = conversation.index_of(placed[-1].row.key.message) if placed else None
        for sheet in conversation.messages[after + 1 : after + 1 + FILES_AHEAD] if after is not None else ():
            review = self.review.files.get(sheet.key)
            if review and review.patch is None and self.timeline.display.is_open(heading_key(sheet.key)):
                yield sheet.key

    def _read_what_is_in_sight(self) -> None:
        async def read() -> None:
            tried = set()
            while name := next((name for name in self._unread() if name not in tried), None):
                tried.add(name)
                await self.review.read([name])
                self.settle()

        if (self._reading is None or self._reading.done()) and any(self._unread()):
            self._reading = self.start(read())
