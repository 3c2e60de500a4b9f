"""What a screen reader gets of a terminal: the text in view with a caret, and new output read aloud."""

import os
from difflib import SequenceMatcher

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from loop_desktop.terminal.screen import Cursor, ScreenLine
from loop_desktop.ui.base.announce import announce

PAUSE_MS = 300
MOST_SPOKEN_LINES = 20


class Speech(QObject):
    """It keeps the text in the view's own document, which is never drawn and which Qt offers to screen readers."""

    def __init__(self, view: QPlainTextEdit) -> None:
        super().__init__(view)
        self._view = view
        self._lines: list[str] = []
        self._spoken: list[str] = []
        self._typing_row = -1
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._speak)

    def show(self, lines: dict[int, ScreenLine], cursor: Cursor | None) -> None:
        rows = [line.cells() for _, line in sorted(lines.items())]
        self._lines = ["".join(cells).rstrip() for cells in rows]
        before = ""
        if cursor:
            typed = "".join(rows[cursor.row][: cursor.column])
            self._lines[cursor.row] = self._lines[cursor.row].ljust(len(typed))
            before = "\n".join([*self._lines[: cursor.row], typed])
        self._typing_row = cursor.row if cursor else -1
        self._replace_text("\n".join(self._lines))
        caret = self._view.textCursor()
        caret.setPosition(min(_units(before), self._view.document().characterCount() - 1))
        self._view.setTextCursor(caret)
        if not self._pause.isActive():
            self._pause.start()

    def _replace_text(self, new: str) -> None:
        """Only what differs is replaced, so that a typed letter is told as one."""
        old = self._view.toPlainText()
        start = len(os.path.commonprefix([old, new]))  # noqa: RUF071
        end = len(os.path.commonprefix([old[start:][::-1], new[start:][::-1]]))  # noqa: RUF071
        edit = QTextCursor(self._view.document())
        edit.setPosition(_units(old[:start]))
        edit.setPosition(_units(old[: len(old) - end]), QTextCursor.MoveMode.KeepAnchor)
        edit.insertText(new[start : len(new) - end])

    def _speak(self) -> None:
        changes = SequenceMatcher(None, self._spoken, self._lines, autojunk=False).get_opcodes()
        new = [row for change, _, _, start, end in changes if change != "equal" for row in range(start, end)]
        is_only_typing = new == [self._typing_row]
        self._spoken = self._lines
        words = "\n".join([self._lines[row] for row in new if self._lines[row].strip()][-MOST_SPOKEN_LINES:])
        if words and not is_only_typing and self._view.hasFocus():
            announce(self._view, words)


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
