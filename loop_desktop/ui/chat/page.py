"""One chat on screen."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QVBoxLayout, QWidget

from loop_desktop.backends.interface import Ability
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.reducer import Change
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.find import way_to_call
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.chat.row_requests import RowRequests
from loop_desktop.ui.reading.tools import ReadingTools
from loop_desktop.ui.timeline.view import TimelineView

if TYPE_CHECKING:
    from loop_desktop.ui.composer.dock import Dock
    from loop_desktop.ui.timeline.paging import Paging

Continue = Callable[[Chat], Coroutine[Any, Any, None]]


def resting_dock_height(theme: Theme) -> int:
    return 92 + QFontMetrics(theme.body).lineSpacing()


class ChatPage(QWidget):
    described = Signal()
    """The chat's title or project may have changed. The first time, its rows have just been painted."""

    def __init__(
        self, context: Context, chat: Chat, carry_on: Continue | None = None, display: Display | None = None
    ) -> None:
        """`carry_on` sends the draft of a saved chat to the agent that wrote it."""
        super().__init__()
        self.dock: Dock | None = None
        self._carry_on = carry_on
        self.chat = chat
        self.is_painted = False
        self.send_checks: list[Callable[[], Coroutine[Any, Any, bool]]] = []
        """Features' last words before the composer's draft is sent. One that returns False keeps it back."""
        self._context = context
        display = display or Display()
        display.offers_branching = True
        self.view = TimelineView(context, chat.conversation, files=chat.backend.files, display=display)
        self.paging: Paging | None = None
        if chat.conversation.link.stream or chat.conversation.has_earlier:
            self.paging = self._add_paging()
        self.reading = ReadingTools(self.view, self.paging.fetch_all if self.paging else None)
        self.view.title = lambda: chat.title
        RowRequests(self.view, chat.backend)
        self.view.painted.connect(self._first_painted)
        column = QVBoxLayout(self)
        self._column = column
        column.setSpacing(0)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.view, 1)
        self.setFocusProxy(self.view)
        self._stop_noticing = chat.changed.connect(self._notice)
        if Ability.PROMPT in chat.backend.abilities:
            self.setFocusProxy(self._add_dock(chat.send))
        elif chat.backend.is_kept_copy:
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

    def _arrive_at_call(self, key: Key) -> None:
        port = self.view.port
        port.to_row(key, port.height // 4)
        self.view.attention.focus(key, by_keyboard=True)

    def release(self) -> None:
        self._carry_on = None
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
        if self.dock:
            self.dock.notice(change)
        if change.state or len(self.chat.conversation.messages) == 1:
            self.described.emit()

    def _first_painted(self) -> None:
        if not self.view.port.unsettled:
            self.view.painted.disconnect(self._first_painted)
            self.is_painted = True
            QTimer.singleShot(0, self, self._offer_to_continue)
            self.described.emit()

    def _offer_to_continue(self) -> None:
        self._column.setContentsMargins(0, 0, 0, 0)
        if self._carry_on and not self.dock and self.chat.conversation.info.session_id:
            from loop_desktop.chats.saved.continuing import agent_for

            if agent_for(self.chat):
                self._add_dock(partial(self._carry_on, self.chat))

    def _add_paging(self) -> "Paging":
        from loop_desktop.ui.timeline.paging import Paging

        self.view.refreshed.connect(lambda: self.chat.set_at_end(self.view.place() is None))
        return Paging(self.view, self.chat.load_earlier, self.chat.load_all)

    def _add_dock(self, send: Callable[[], Coroutine[Any, Any, None]]) -> "Dock":
        from loop_desktop.ui.composer.dock import Dock

        async def send_unless_held() -> None:
            for check in self.send_checks:
                if not await check():
                    return
            await send()

        self.dock = Dock(self._context, self.chat, self.view, send_unless_held, self)
        self._column.addWidget(self.dock)
        return self.dock
