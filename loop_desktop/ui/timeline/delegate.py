"""Measures and paints rows through their layouts, and keeps the recent ones."""

from collections import OrderedDict
from collections.abc import Sequence

from msgspec.structs import replace
from PySide6.QtCore import QObject, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QAbstractItemDelegate, QStyleOptionViewItem

from loop_desktop.timeline.rows import Key, Row
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.timeline.model import ROW_ROLE, Index
from loop_desktop.ui.timeline.rows.layout import Frame, Layout, PaintState
from loop_desktop.ui.timeline.rows.registry import LAYOUTS

KEPT_LAYOUTS = 300
WIDEST_COLUMN = 860
_AT_REST = PaintState()


def column_in(width: int, theme: Theme) -> tuple[int, int]:
    """Return the left edge and the width of the centred column that a conversation takes."""
    column = max(120, min(theme.px(WIDEST_COLUMN - 40), width - (64 if width >= 768 else 32)))
    return (width - column) // 2, column


class RowOption(QStyleOptionViewItem):
    """Where a row's column lies, and what Qt's own option has no fields for."""

    def __init__(self, area: QRect, paint_state: PaintState = _AT_REST, ring: Sequence[QRectF] = ()) -> None:
        super().__init__()
        self.rect = area
        self.paint_state = paint_state
        self.ring = ring
        """The areas, in the row's coordinates, that a focus ring goes around."""


class RowDelegate(QAbstractItemDelegate):
    forgot = Signal()

    def __init__(self, frame: Frame, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.frame = frame
        self._layouts: OrderedDict[Key, Layout[Row]] = OrderedDict()

    def set_frame(self, theme: Theme, width: int) -> None:
        frame = self.frame
        if theme is not frame.theme or width != frame.width:
            self.frame = replace(frame, theme=theme, width=width)
            self.forget()

    def forget(self, key: Key | None = None) -> None:
        """Have one row, or all, laid out afresh."""
        if key is None:
            self._layouts.clear()
        else:
            self._layouts.pop(key, None)
        self.forgot.emit()

    def layout(self, row: Row) -> Layout[Row]:
        layout = self._layouts.get(row.key)
        if layout is None or (layout.row is not row and layout.row != row):
            layout = LAYOUTS[type(row)](row, self.frame)
            self._layouts[row.key] = layout
            if len(self._layouts) > KEPT_LAYOUTS:
                self._layouts.popitem(last=False)
        self._layouts.move_to_end(row.key)
        return layout

    def spoken(self, row: Row) -> str:
        layout = self._layouts.get(row.key)
        if layout and layout.row == row:
            return layout.spoken()
        return row.spoken()

    def layout_at(self, index: Index) -> Layout[Row]:
        return self.layout(index.model().data(index, ROW_ROLE))

    def sizeHint(self, option: QStyleOptionViewItem, index: Index, /) -> QSize:
        return QSize(self.frame.width, self.layout_at(index).height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index, /) -> None:
        # Qt brings an option of its own when it draws a row, as for a drag.
        option = option if isinstance(option, RowOption) else RowOption(option.rect)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(option.rect.topLeft())
        layout = self.layout_at(index)
        layout.paint_behind(painter)
        layout.paint(painter, option.paint_state)
        if option.ring:
            painter.setPen(QPen(self.frame.theme["focus"], 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
        for area in option.ring:
            painter.drawRoundedRect(area.adjusted(0.75, 0.75, -0.75, -0.75), 7, 7)
        painter.restore()
