"""A tool's panel or an attached file at full size. It is a timeline of its own, so the same keys work."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QFrame, QHBoxLayout, QVBoxLayout, QWidget

from loop_desktop.conversation.events import Put
from loop_desktop.conversation.messages import Message, Notice, Role, Text
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.language import tr
from loop_desktop.ui.buttons import IconButton
from loop_desktop.ui.commands import COMMANDS
from loop_desktop.ui.context import Context
from loop_desktop.ui.plain import LineLabel
from loop_desktop.ui.reading.tools import ReadingTools
from loop_desktop.ui.timeline.view import TimelineView


class TextViewer(QDialog):
    def __init__(self, context: Context, title: str, text: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.resize(min(1000, parent.width() - 32), parent.height() - 16)
        conversation = Conversation()
        conversation.apply(Put(Message("text", Role.NOTICE, (Text(text),), notice=Notice.PLAIN)))
        self.view = TimelineView(context, conversation)
        self.view.handlers = {**self.view.handlers, "deselect": self.reject}
        self.reading = ReadingTools(self.view)
        QShortcut(QKeySequence(COMMANDS["find"].keys[0]), self, self.view.handlers["find"])
        self.view.port.start_at_top()
        heading = LineLabel("title")
        heading.setText(title)
        close = IconButton(context, "x", tr("Close"))
        close.clicked.connect(self.reject)
        bar = QFrame()
        bar.setObjectName("header")
        bar.setFixedHeight(46)
        row = QHBoxLayout(bar)
        row.setContentsMargins(18, 0, 11, 0)
        row.addWidget(heading, 1)
        row.addWidget(close)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(bar)
        column.addWidget(self.view)
        self.view.setFocus()
