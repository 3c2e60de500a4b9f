"""A panel, a file or a sub-agent's conversation at full size. It is a timeline of its own, so the same keys work."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QDialog, QFrame, QHBoxLayout, QVBoxLayout, QWidget

from loop_desktop.conversation.events import Put
from loop_desktop.conversation.messages import Message, Notice, Part, Role
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.language import tr
from loop_desktop.timeline.details import ListingRow
from loop_desktop.timeline.text import Position
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.media.row_media import Files
from loop_desktop.ui.reading.tools import ReadingTools
from loop_desktop.ui.timeline.view import TimelineView
from loop_desktop.ui.widgets.buttons import IconButton
from loop_desktop.ui.widgets.plain_text import LineLabel


def holding(part: Part) -> Conversation:
    """Return a conversation that shows one text, file or call's changes and nothing else."""
    conversation = Conversation()
    conversation.apply(Put(Message("shown", Role.NOTICE, (part,), notice=Notice.PLAIN)))
    return conversation


class RowsViewer(QDialog):
    def __init__(
        self, context: Context, title: str, conversation: Conversation, parent: QWidget, files: Files | None = None
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.resize(min(1000, parent.window().width() - 32), parent.window().height() - 64)
        self.view = TimelineView(context, conversation, files=files)
        self.view.commands.register("deselect", self.reject)
        self.reading = ReadingTools(self.view)
        for key in context.keymap.keys("find"):
            QShortcut(key, self, lambda: self.view.commands.run("find"))
        self.view.port.start_at_top()
        heading = LineLabel("title")
        heading.setText(title)
        back = IconButton(context, "arrow-left", tr("Back (Esc)"))
        back.clicked.connect(self.reject)
        bar = QFrame()
        bar.setObjectName("header")
        bar.setFixedHeight(46)
        self.tools = QHBoxLayout(bar)
        self.tools.setContentsMargins(11, 0, 11, 0)
        self.tools.addWidget(back)
        self.tools.addWidget(heading, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(bar)
        column.addWidget(self.view)
        self.view.setFocus()

    def line_of_menu(self) -> str | None:
        """Return the line of the file at which the context menu was opened."""
        attention = self.view.attention
        place = attention.menu_place or (Position(attention.focused, 0) if attention.focused else None)
        drawn = self.view.drawn.get(place.key) if place else None
        if not (place and drawn and isinstance(drawn.layout.row, ListingRow)):
            return None
        text = drawn.layout.row.block.text
        return text[text.rfind("\n", 0, place.offset) + 1 :].partition("\n")[0]

    def go_to_line(self, line: int) -> None:
        """Select a line of the file that is shown, and bring it into view."""
        rows = (row for row in self.view.timeline.all_rows() if isinstance(row, ListingRow) and not row.mid_line)
        row = max((row for row in rows if (row.new_start or 1) <= line), key=lambda row: row.key.item, default=None)
        if row and line > 1:
            lines = row.block.text.split("\n")
            number = min(line - (row.new_start or 1), len(lines) - 1)
            start = sum(len(text) + 1 for text in lines[:number])
            with self.view.changing() as port:
                self.view.attention.select(Position(row.key, start), Position(row.key, start + len(lines[number])))
                depth = number * self.view.delegate.layout(row).height // len(lines)
                port.to_row(row.key, port.height // 4 - depth)
