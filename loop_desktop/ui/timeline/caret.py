"""The timeline's `QTextBrowser`: it lies over the focused row's text and shares its document.

It draws that text if the row is prose, over the chips, markers and selection that the delegate paints. For any row it
gives screen readers the text by character, word and line, and after Enter it takes the keys that move a caret.
"""

from PySide6.QtCore import QEvent, QRect, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QPalette,
    QRegion,
    QTextCursor,
)
from PySide6.QtWidgets import QFrame, QTextBrowser

from loop_desktop.timeline.rows import Key
from loop_desktop.timeline.text import Position
from loop_desktop.ui.timeline.canvas import Canvas, Drawn
from loop_desktop.ui.timeline.text_box import SafeDocument, TextBox

_ARROWS = Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Home, Qt.Key.Key_End


class CaretBrowser(QTextBrowser):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas.viewport())
        self._canvas = canvas
        self._key: Key | None = None
        self._box: TextBox | None = None
        self._prose: Drawn | None = None
        self._blank = SafeDocument(self.font())
        self._blank.setParent(self)
        self.setObjectName("caret")
        self.setOpenLinks(False)
        self.setCursorWidth(0)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByKeyboard)
        self.setLineWrapMode(QTextBrowser.LineWrapMode.FixedPixelWidth)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)
        self.hide()

    def enter(self) -> None:
        """Take the keyboard, with the caret at the start of the row."""
        if self._box:
            self._put_caret(0)
            self.setFocus()

    def event(self, event: QEvent, /) -> bool:
        # The base class would pass the window's font on to the shared document.
        return event.type() in (QEvent.Type.FontChange, QEvent.Type.ApplicationFontChange) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        if event.key() in _ARROWS and self._box and self._key:
            super().keyPressEvent(event)
            cursor = self.textCursor()
            ends = (Position(self._key, self._box.offset_of(at)) for at in (cursor.anchor(), cursor.position()))
            self._canvas.attention.select(*ends)
            self._keep_caret_in_sight()
        elif event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._canvas.setFocus()
        else:
            if event.text() and not event.matches(QKeySequence.StandardKey.Copy):
                self._canvas.setFocus()
            event.ignore()
        event.setAccepted(event.isAccepted() or event.key() in _ARROWS)

    def focusOutEvent(self, event: QFocusEvent, /) -> None:
        super().focusOutEvent(event)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent, /) -> None:
        if self._prose:
            super().paintEvent(event)
            self._paint_overlay(self._prose)
        if self.hasFocus():
            with QPainter(self.viewport()) as painter:
                caret = QRectF(self.cursorRect())
                painter.fillRect(
                    QRectF(caret.x(), caret.y(), 1.5, caret.height()), self._canvas.context.theme["accent"]
                )

    def _paint_overlay(self, prose: Drawn) -> None:
        if self._canvas.overlay:
            with QPainter(self.viewport()) as painter:
                painter.translate(self._canvas.left - self.x(), prose.y - self.y())
                self._canvas.overlay(painter, prose.layout)

    def _keep_caret_in_sight(self) -> None:
        assert self._box
        assert self._key
        x = self._box.origin.x() + self.cursorRect().x()
        clip = self._box.clip
        if clip and not clip.left() <= x <= clip.right():
            self._canvas.drawn[self._key].layout.scroll(None, round(x - clip.center().x()), 0)
            self._canvas.repaint_row(None)
        self._canvas.refresh()
        self.viewport().update()

    def _put_caret(self, position: int) -> None:
        cursor = QTextCursor(self.document())
        cursor.setPosition(min(position, self.document().characterCount() - 1))
        self.setTextCursor(cursor)

    def follow_focus(self) -> None:
        key = self._canvas.attention.focused
        drawn = self._canvas.drawn.get(key) if key else None
        box = drawn.layout.boxes[0] if drawn and drawn.layout.boxes else None
        if self.hasFocus() and (box is None or key != self._key):
            self._canvas.setFocus()
        if box is not self._box:
            self._adopt(box, self.textCursor().position() if key == self._key else 0)
        self._key = key
        self._prose = drawn if drawn and drawn.layout.is_prose else None
        self._canvas.cede(None)
        if box and drawn:
            self._cover(box, drawn)
        self.setVisible(box is not None)

    def _cover(self, box: TextBox, drawn: Drawn) -> None:
        size = box.document.size().toSize()
        corner = box.origin.toPoint()
        area = QRect(corner.x(), corner.y(), min(size.width() + 4, 30_000), size.height() + 4)
        within_row = area & QRect(area.x(), 0, area.width(), drawn.height)
        self.setGeometry(area.translated(self._canvas.left, drawn.y))
        self.setMask(QRegion(within_row.translated(-corner)))
        if self._prose:
            self._canvas.cede((drawn.layout.row.key, within_row))

    def _take_ink(self, box: TextBox) -> None:
        palette = self.palette()
        palette.setColor(QPalette.ColorRole.Text, self._canvas.context.theme[box.ink])
        # The selection is the view's, since it can cross rows.
        palette.setBrush(QPalette.ColorRole.Highlight, QBrush())
        palette.setBrush(QPalette.ColorRole.HighlightedText, QBrush())
        self.setPalette(palette)

    def _adopt(self, box: TextBox | None, caret: int) -> None:
        self.setDocument(self._blank)
        if box:
            # The browser imposes its own wrapping on a document, so it is given the document's first.
            self.setLineWrapColumnOrWidth(max(1, round(box.document.size().width())))
            self.setWordWrapMode(box.document.defaultTextOption().wrapMode())
            self.setDocument(box.document)
            self._put_caret(caret)
            self._take_ink(box)
        # Only now may the previous document be freed.
        self._box = box
