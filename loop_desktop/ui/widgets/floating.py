"""A card that floats at the top of a window with a field in it, as the palette, the outline and search do.

It is part of the window rather than a popup, which could cast no shadow without a compositor and takes no input method
on some systems.
"""

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QAccessible, QCloseEvent, QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QVBoxLayout, QWidget

from loop_desktop.ui.base.roles import set_role
from loop_desktop.ui.base.theme import Theme

TOP = 60
FIELD = 46
PADDING = 6
_SHADOW = 22
_DROP = 7


class FloatingCard(QWidget):
    """It covers the window unseen, so that a click beside the card closes it."""

    def __init__(self, window: QWidget, theme: Theme, prompt: str, widest: int) -> None:
        for other in window.findChildren(FloatingCard, options=Qt.FindChildOption.FindDirectChildrenOnly):
            other.close()
        super().__init__(window)
        set_role(self, QAccessible.Role.Dialog)
        self.theme = theme
        self._widest = widest
        self._content = 0
        self._focused_before: QWidget | None = window.focusWidget()
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setAccessibleName(prompt)
        self.card = QFrame(self)
        self.card.setObjectName("chooser")
        self.field = QLineEdit(placeholderText=prompt)
        self.field.setAccessibleName(prompt)
        self.field.setFixedHeight(FIELD)
        self.column = QVBoxLayout(self.card)
        self.column.setContentsMargins(PADDING, 0, PADDING, 0)
        self.column.setSpacing(0)
        self.column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)
        self.column.addWidget(self.field)
        window.installEventFilter(self)
        if self._focused_before:
            self._focused_before.destroyed.connect(self._forget_focus)

    def open(self) -> None:
        self.fit(self._content)
        self.show()
        self.raise_()
        self.field.setFocus()
        application = QApplication.instance()
        if isinstance(application, QApplication):
            application.focusChanged.connect(self._follow_focus)

    def fit(self, content: int) -> None:
        """Give the card this much height under its field, or as much as the window allows."""
        self._content = content
        window = self.window()
        width = min(self._widest, window.width() - 24)
        height = min(FIELD + 2 + content, window.height() - TOP - 20)
        self.setGeometry(window.rect())
        self.card.setGeometry((window.width() - width) // 2, TOP, width, height)
        self.update()

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.fit(self._content)
        return False

    def focusNextPrevChild(self, forwards: bool, /) -> bool:
        """Tab must not reach what lies under the card."""
        return True

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        if not self.card.geometry().contains(event.position().toPoint()):
            self.close()

    def closeEvent(self, event: QCloseEvent, /) -> None:
        before = self._focused_before
        self._focused_before = None
        focused = self.window().focusWidget()
        if before and focused and self.isAncestorOf(focused):
            before.setFocus()

    def paintEvent(self, event: QPaintEvent, /) -> None:
        shade = QColor(self.theme["shadow"])
        shade.setAlphaF(shade.alphaF() / 7)
        card = QRectF(self.card.geometry()).translated(0, _DROP)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(shade)
            for step in range(_SHADOW):
                spread = step * step / _SHADOW - 3
                painter.drawRoundedRect(card.adjusted(-spread, -spread, spread, spread), 12 + spread, 12 + spread)

    def _forget_focus(self) -> None:
        self._focused_before = None

    def _follow_focus(self, _: QWidget | None, now: QWidget | None) -> None:
        """A shortcut may take the keyboard elsewhere in the window."""
        if now and self.isVisible() and now.window() is self.window() and not self.isAncestorOf(now):
            self.close()
