"""One chat on screen."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QVBoxLayout, QWidget
from shiboken6 import isValid

from loop_desktop.conversation.reducer import Change
from loop_desktop.conversation.state import Objection
from loop_desktop.core.client.core import Core
from loop_desktop.core.client.files import linked_files
from loop_desktop.core.client.replica import ChatReplica, Confirm
from loop_desktop.core.requests import chats
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.find import way_to_call
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.chat.row_requests import RowRequests
from loop_desktop.ui.chat.withheld_results import WithheldResults
from loop_desktop.ui.reading.tools import ReadingTools
from loop_desktop.ui.timeline.view import TimelineView

if TYPE_CHECKING:
    from loop_desktop.ui.composer.dock import Dock
    from loop_desktop.ui.timeline.paging import Paging

Continue = Callable[[ChatReplica, Confirm], Coroutine[Any, Any, None]]


def resting_dock_height(theme: Theme) -> int:
    return 92 + QFontMetrics(theme.body).lineSpacing()


class ChatPage(QWidget):
    described = Signal()
    """The chat's title or project may have changed. The first time, its rows have just been painted."""
    worktree_wanted = Signal()
    """The user would rather send the draft in a worktree."""

    def __init__(
        self,
        context: Context,
        core: Core,
        chat: ChatReplica,
        carry_on: Continue | None = None,
        display: Display | None = None,
    ) -> None:
        """`carry_on` sends the draft of a saved chat to the agent that wrote it."""
        super().__init__()
        self.dock: Dock | None = None
        self._carry_on = carry_on
        self.chat = chat
        self.is_painted = False
        self._offering: asyncio.Task[None] | None = None
        self._context = context
        display = display or Display()
        display.offers_branching = True
        display.offers_terminal = chat.folder.exists
        self.view = TimelineView(
            context, chat.conversation, files=partial(linked_files, chat), display=display, title=lambda: chat.title
        )
        self.paging: Paging | None = None
        if chat.conversation.link.stream or chat.conversation.has_earlier:
            self.paging = self._add_paging()
        self.reading = ReadingTools(self.view, self._fetch_all)
        RowRequests(self.view, core, chat)
        WithheldResults(self.view, chat)
        self.view.painted.connect(self._first_painted)
        column = QVBoxLayout(self)
        self._column = column
        column.setSpacing(0)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.view, 1)
        self.setFocusProxy(self.view)
        self._stop_noticing = chat.changed.connect(self._notice)
        if chat.state.takes_prompts:
            self.setFocusProxy(self._add_dock(partial(chat.send, self._confirm)))
        elif chat.state.is_kept_copy:
            from loop_desktop.ui.chat.kept_note import KeptNote

            column.addWidget(KeptNote(context, self.view))
        elif carry_on and chat.conversation.info.session_id:
            # The composer is built after the first paint, and must move nothing when it comes.
            column.setContentsMargins(0, 0, 0, resting_dock_height(context.theme))

    def show_match(self, message: str, words: str) -> None:
        self.view.setFocus()
        self.view.show_message(message)
        if words:
            self.reading.find_text(words, message)

    def show_call(self, message: str, call: str) -> None:
        """Go to a call and open it, or to the message if there is no such call."""
        view = self.view
        view.setFocus()
        view.show_message(message)
        holder = self.chat.conversation.message(message)
        if holder and (way := way_to_call(holder, call)):
            with view.changing() as port:
                for key in way:
                    view.timeline.set_expanded(key, True)
                port.once_parsed(way[-1], partial(self._arrive_at_call, way[-1]))

    async def _fetch_all(self) -> None:
        if self.paging:
            await self.paging.fetch_all()
        else:
            await self.chat.load_all()

    def _arrive_at_call(self, key: Key) -> None:
        port = self.view.port
        port.to_row(key, port.height // 4)
        self.view.attention.focus(key, by_keyboard=True)

    def release(self) -> None:
        self._carry_on = None
        if self._offering:
            self._offering.cancel()
        if self.paging:
            self.paging.stop()
        if self.dock:
            self.dock.release()

    def discard(self) -> None:
        self.release()
        self._stop_noticing()
        self.view.drop_layouts()
        self.deleteLater()

    def _notice(self, change: Change) -> None:
        self.view.notice(change)
        if self.chat.conversation.has_earlier and not self.paging:
            self.paging = self._add_paging()
        if self.dock:
            self.dock.notice(change)
        if change.state or len(self.chat.conversation.messages) == 1:
            self.described.emit()

    def _first_painted(self) -> None:
        if not self.view.port.unsettled:
            self.view.painted.disconnect(self._first_painted)
            self.is_painted = True
            QTimer.singleShot(0, self, self._offer_to_continue)
            if self.chat.conversation.has_earlier:
                self.chat.tell(chats.read_rest(self.chat))
            self.described.emit()

    def _offer_to_continue(self) -> None:
        async def offer(carry_on: Continue) -> None:
            can_continue = await chats.can_be_continued(self.chat)
            self._column.setContentsMargins(0, 0, 0, 0)
            if can_continue:
                self._add_dock(partial(carry_on, self.chat, self._confirm))

        if self._carry_on and not self.dock and self.chat.conversation.info.session_id:
            self._offering = tasks.start(offer(self._carry_on), self._context.show_toast)

    async def _confirm(self, objection: Objection) -> bool:
        from loop_desktop.ui.widgets.dialogs import ConfirmDialog

        if not isValid(self):
            raise UserError(objection.text)
        dialog = ConfirmDialog(self, objection.title, objection.text, objection.verb, lambda: None)
        if objection.suggests_worktree and self.chat.state.is_driven and self.chat.folder.is_repository:
            dialog.offer_instead(tr("Use a worktree…"), self.worktree_wanted.emit)
        self.destroyed.connect(dialog.reject)
        return await dialog.ask()

    def _add_paging(self) -> "Paging":
        from loop_desktop.ui.timeline.paging import Paging

        self.view.refreshed.connect(lambda: self.chat.set_at_end(self.view.place() is None))
        return Paging(self.view, self.chat.load_earlier, self.chat.load_all)

    def _add_dock(self, send: Callable[[], Coroutine[Any, Any, None]]) -> "Dock":
        from loop_desktop.ui.composer.dock import Dock

        self.dock = Dock(self._context, self.chat, self.view, send, self)
        self._column.addWidget(self.dock)
        return self.dock
