"""Buttons that follow the theme."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QToolButton, QWidget

from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.icons import draw_icon, icon
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.widgets.elided import draw_line

_ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter


class IconButton(QToolButton):
    def __init__(
        self, context: Context, icon_name: str, title: str, parent: QWidget | None = None, *, colour: str = "muted"
    ) -> None:
        super().__init__(parent)
        self._context = context
        self._icon_name = icon_name
        self._colour = colour
        self.setToolTip(title)
        self.setAccessibleName(title)
        self.setIconSize(QSize(16, 16))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.toggled.connect(self._tint)
        context.changed.connect(self._tint)
        self._tint()

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        if event.key() in _ENTER:
            self.click()
        else:
            super().keyPressEvent(event)

    def _tint(self) -> None:
        self.setIcon(icon(self._icon_name, self._context.theme["accent" if self.isChecked() else self._colour]))


class Glyph(QWidget):
    """An icon that only decorates the words beside it."""

    def __init__(self, context: Context, icon_name: str, colour: str) -> None:
        super().__init__()
        self._context = context
        self._icon_name = icon_name
        self._colour = colour
        self.setFixedSize(16, 18)

    def paintEvent(self, event: QPaintEvent, /) -> None:
        with QPainter(self) as painter:
            draw_icon(painter, self._icon_name, self._context.theme[self._colour], QPointF(8, 9), 16)


class FlatButton(QAbstractButton):
    """An icon, a literal label that shrinks to fit, and a smaller hint at the far end."""

    def __init__(
        self, context: Context, label: str = "", *, icon_name: str = "", hint: str = "", muted: bool = False
    ) -> None:
        super().__init__()
        self._context = context
        self._icon_name = icon_name
        self._muted = muted
        self._accented = False
        self._is_current = False
        self.hint = hint.replace("+", " ")
        self.trailing_icon = ""
        self.variant = "flat"
        """Or `outlined`, or `primary`."""
        self.set_label(label)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def set_label(self, label: str) -> None:
        # As the button's text, an ampersand would make a shortcut.
        self.label = label
        self.setAccessibleName(label)
        self.updateGeometry()
        self.update()

    def set_current(self, is_current: bool) -> None:
        """Mark it as the one whose page is on show."""
        if is_current != self._is_current:
            self._is_current = is_current
            self.update()

    def set_look(self, icon_name: str, *, accented: bool) -> None:
        self._icon_name = icon_name
        self._accented = accented
        self.update()

    def sizeHint(self) -> QSize:
        width = min(360, self.fontMetrics().horizontalAdvance(self.label[:200])) + 2 * self._padding() + 2
        width += 24 * bool(self._icon_name) + 20 * bool(self.trailing_icon)
        return QSize(width + (QFontMetrics(font(11)).horizontalAdvance(self.hint) + 6 if self.hint else 0), 31)

    def minimumSizeHint(self) -> QSize:
        return QSize(min(64, self.sizeHint().width()), 31)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        if event.key() in _ENTER:
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent, /) -> None:
        theme = self._context.theme
        primary = self.variant == "primary"
        clear = QColor(Qt.GlobalColor.transparent)
        hovered = self.underMouse() and self.isEnabled()
        if primary:
            ink = theme["on_accent"]
        elif self._accented:
            ink = theme["accent"]
        elif self._muted and not hovered:
            ink = theme["muted"]
        else:
            ink = theme["ink"]
        area = self.rect().adjusted(self._padding(), 0, -self._padding(), 0)
        middle = self.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if primary:
                painter.setBrush(theme["accent_hover" if hovered else "accent_solid"])
            elif self._is_current:
                painter.setBrush(theme["selected"])
            else:
                painter.setBrush(theme["hover"] if hovered else clear)
            edge = theme["line"] if self.variant == "outlined" else clear
            if self.hasFocus():
                edge = theme["ink" if primary else "focus"]
            painter.setPen(QPen(edge, 1))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            if self._icon_name:
                draw_icon(painter, self._icon_name, ink, QPointF(area.left() + 8, middle), 15)
                area.setLeft(area.left() + 24)
            if self.trailing_icon:
                draw_icon(painter, self.trailing_icon, ink, QPointF(area.right() - 6, middle), 14)
                area.setRight(area.right() - 20)
            if self.hint:
                painter.setFont(font(11))
                colour = ink if primary else theme["muted"]
                area.setRight(area.right() - draw_line(painter, area, self.hint, colour, right=True) - 6)
                painter.setFont(self.font())
            draw_line(painter, area, self.label, ink)

    def _padding(self) -> int:
        return 9 if self.variant == "flat" else 12
