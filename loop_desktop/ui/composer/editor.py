"""The composer's text field."""

from collections.abc import Callable

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QFocusEvent, QInputMethodEvent, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame

from loop_desktop.host.language import tr
from loop_desktop.ui.composer.attachments import is_long_paste
from loop_desktop.ui.composer.growing import GrowingText


class Editor(GrowingText):
    submitted = Signal()
    escaped = Signal()
    focus_changed = Signal(bool)
    attached = Signal(object)
    """Pasted or dropped `QMimeData` that holds files or a picture."""
    pasted_long = Signal(object)
    """A pasted or dropped text that is too long to edit."""

    def __init__(self, intercept: Callable[[QKeyEvent], bool]) -> None:
        """`intercept` sees each key first, and says whether it has used it."""
        super().__init__()
        self._intercept = intercept
        self._composing = False
        self.most_height = 0
        """For a dialog, whose own height follows the text's."""
        self.setObjectName("editor")
        self.setAccessibleName(tr("Prompt"))
        self.setFrameShape(QFrame.Shape.NoFrame)

    def room(self) -> int:
        return self.most_height or super().room()

    def text(self) -> str:
        # toPlainText would turn no-break spaces into ordinary ones.
        return self.document().toRawText().replace("\u2029", "\n")

    def replace_all(self, text: str) -> None:
        """Unlike `setPlainText`, this can be undone."""
        cursor = self.textCursor()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.insertText(text)
        self.setTextCursor(cursor)

    def before_cursor(self) -> str:
        """Return the text from the paragraph's start."""
        cursor = self.textCursor()
        cursor.clearSelection()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
        return cursor.selectedText()

    def replace_before_cursor(self, old: str, new: str) -> None:
        cursor = self.textCursor()
        cursor.clearSelection()
        units = len(old.encode("utf-16-le", "surrogatepass")) // 2
        cursor.setPosition(cursor.position() - units, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(new)
        self.setTextCursor(cursor)

    def can_move(self, *, up: bool) -> bool:
        return self.textCursor().movePosition(QTextCursor.MoveOperation.Up if up else QTextCursor.MoveOperation.Down)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if self._composing:
            if not enter:
                super().keyPressEvent(event)
        elif enter and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            if not self.isReadOnly():
                self.insertPlainText("\n")
                self.ensureCursorVisible()
        elif self._intercept(event):
            event.accept()
        elif enter:
            self.submitted.emit()
        elif event.key() == Qt.Key.Key_Escape:
            # A key that was held to close the suggestions goes no further.
            if not event.isAutoRepeat():
                self.escaped.emit()
        else:
            super().keyPressEvent(event)

    def inputMethodEvent(self, event: QInputMethodEvent, /) -> None:
        self._composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def focusInEvent(self, event: QFocusEvent, /) -> None:
        super().focusInEvent(event)
        self.focus_changed.emit(True)

    def focusOutEvent(self, event: QFocusEvent, /) -> None:
        super().focusOutEvent(event)
        self._composing = False
        self.focus_changed.emit(False)

    def canInsertFromMimeData(self, source: QMimeData, /) -> bool:
        return holds_attachments(source) or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData, /) -> None:
        if holds_attachments(source):
            self.attached.emit(source)
        elif is_long_paste(text := source.text()):
            self.textCursor().removeSelectedText()
            self.pasted_long.emit(text)
        else:
            super().insertFromMimeData(source)


def holds_attachments(data: QMimeData) -> bool:
    # Spreadsheets offer a picture of the cells beside their text, and browsers an address beside a picture.
    picture = data.hasImage() and (data.hasUrls() or not data.text())
    return picture or any(url.isLocalFile() for url in data.urls())
