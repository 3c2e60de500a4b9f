"""The sheet that lists every key, by topic."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from loop_desktop.host.language import tr
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.command_table import Command, by_topic
from loop_desktop.ui.base.keymap import Keymap
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.sheet import SheetDialog

_KEYS_SHOWN = 2
_ROOM_FOR_TWO_COLUMNS = 760
_SCROLLING_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class KeySheet(SheetDialog):
    def __init__(self, keymap: Keymap, parent: QWidget) -> None:
        super().__init__(parent.window(), tr("Keyboard shortcuts"))
        window = parent.window()
        self.resize(min(860, window.width() - 16), min(800, window.height() - 16))
        self.search = QLineEdit(placeholderText=tr("Find a command or a key"))
        self.search.setAccessibleName(self.search.placeholderText())
        self.search.textChanged.connect(self._narrow)
        self._note = plain_text.label(name="muted")
        top = QVBoxLayout()
        top.setContentsMargins(24, 20, 24, 0)
        top.setSpacing(8)
        top.addWidget(self.search)
        top.addWidget(self._note)
        self.column.insertLayout(0, top)
        self.area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        topics = (_Topic(keymap, tr(title), commands) for title, commands in by_topic().items())
        self._topics = [topic for topic in topics if topic.rows]
        side_by_side = QHBoxLayout(self.content)
        side_by_side.setContentsMargins(24, 0, 24, 24)
        side_by_side.setSpacing(40)
        self._columns = [QVBoxLayout() for _ in range(1 + (self.width() >= _ROOM_FOR_TWO_COLUMNS))]
        for column in self._columns:
            column.addStretch(1)
            side_by_side.addLayout(column, 1)
        self._narrow("")
        self.search.setFocus()

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        if event.key() in _SCROLLING_KEYS:
            self.area.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _narrow(self, query: str) -> None:
        """Show what matches, each topic in the column that is shortest so far."""
        words = query.casefold().split()
        heights = dict.fromkeys(self._columns, 0)
        for topic in self._topics:
            for column in self._columns:
                column.removeWidget(topic)
            shortest = min(heights, key=heights.__getitem__)
            shortest.insertWidget(shortest.count() - 1, topic)
            heights[shortest] += topic.narrow(words)
        if any(heights.values()):
            self._note.setText(tr("Keys without Ctrl or Alt work while you read a chat, not while you type."))
        else:
            self._note.setText(tr("No shortcut matches."))
            announce(self, self._note.text())


class _Topic(QWidget):
    def __init__(self, keymap: Keymap, title: str, commands: list[Command]) -> None:
        super().__init__()
        self.rows: dict[QWidget, str] = {}
        """Each with the text that a search looks through."""
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 12, 0, 0)
        column.setSpacing(4)
        column.addWidget(plain_text.label(title, "title"))
        for command in commands:
            if keys := keymap.labels(command.name):
                row = _row(tr(command.title), keys[:_KEYS_SHOWN])
                column.addWidget(row)
                self.rows[row] = " ".join((title, tr(command.title), *keys)).casefold()

    def narrow(self, words: list[str]) -> int:
        """Show the rows that hold every word, and return how many they are."""
        for row, text in self.rows.items():
            row.setVisible(all(word in text for word in words))
        shown = sum(not row.isHidden() for row in self.rows)
        self.setVisible(shown > 0)
        return shown


def _row(title: str, keys: list[str]) -> QWidget:
    row = QWidget()
    line = QHBoxLayout(row)
    line.setContentsMargins(0, 0, 0, 0)
    line.setSpacing(4)
    line.addWidget(plain_text.label(title), 1)
    for key in keys:
        cap = plain_text.label(key, "key")
        cap.setWordWrap(False)
        line.addWidget(cap, 0, Qt.AlignmentFlag.AlignVCenter)
    return row
