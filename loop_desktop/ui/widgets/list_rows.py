"""Painting shared by the lists of chats, search results and suggestions."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from loop_desktop.ui.base.theme import Theme


def draw_highlight(
    painter: QPainter, theme: Theme, option: QStyleOptionViewItem, *, current: bool, focused: bool = False
) -> QColor:
    """Mark a row if it stands out, and return the colour that it was filled with."""
    clear = QColor(Qt.GlobalColor.transparent)
    if not (current or focused or option.state & QStyle.StateFlag.State_MouseOver):
        return clear
    fill = theme["selected" if current else "hover"]
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(theme["focus"] if focused else clear)
    painter.setBrush(fill)
    painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
    painter.restore()
    return fill


def draw_list_focus(painter: QPainter, theme: Theme, area: QRect) -> None:
    """Put the focus ring around a whole list, which has no row to put it on."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme["focus"], 1.5))
    painter.drawRoundedRect(QRectF(area).adjusted(2, 2, -2, -2), 7, 7)
