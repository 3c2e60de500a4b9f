"""One chat on screen."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.reducer import Change
from loop_desktop.ui.commands import Handlers
from loop_desktop.ui.context import Context
from loop_desktop.ui.reading.tools import ReadingTools
from loop_desktop.ui.timeline.view import TimelineView
from loop_desktop.ui.viewers.text import TextViewer


class ChatPage(QWidget):
    described = Signal()
    """The chat's title or project may have changed. The first time, its rows have just been painted."""

    def __init__(self, context: Context, chat: Chat) -> None:
        super().__init__()
        self.chat = chat
        self.is_painted = False
        self._context = context
        self.view = TimelineView(context, chat.conversation)
        self.reading = ReadingTools(self.view)
        self.view.text_opened.connect(self._open_text)
        self.view.painted.connect(self._first_painted)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.view)
        self.setFocusProxy(self.view)
        chat.listeners.append(self._notice)

    def handlers(self) -> Handlers:
        return self.view.handlers

    def discard(self) -> None:
        if self._notice in self.chat.listeners:
            self.chat.listeners.remove(self._notice)
        self.deleteLater()

    def _notice(self, change: Change) -> None:
        self.view.notice(change)
        if change.state or len(self.chat.conversation.messages) == 1:
            self.described.emit()

    def _first_painted(self) -> None:
        if not self.view.port.unsettled:
            self.view.painted.disconnect(self._first_painted)
            self.is_painted = True
            self.described.emit()

    def _open_text(self, title: str, text: str) -> None:
        TextViewer(self._context, title, text, self).open()
