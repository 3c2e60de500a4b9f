"""The list above the composer, for `/` and `@`. The text field keeps the focus and passes keys on."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QPointF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QListWidget, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from loop_desktop.host.language import tr
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.composer.ring import draw_ring, percent_text
from loop_desktop.ui.widgets.elided import draw_line
from loop_desktop.ui.widgets.list_rows import draw_highlight

ROW = 32
MOST_ROWS = 8
PADDING = 6


class Suggestion(NamedTuple):
    label: str
    detail: str
    icon: str
    """Empty for the context ring."""
    choose: Callable[[], object]
    enabled: bool = True
    percent: int | None = None

    def spoken(self) -> str:
        return ", ".join(filter(None, (self.label, percent_text(self.percent), self.detail)))


class Suggestions(QListWidget):
    def __init__(self, context: Context, above: QWidget, parent: QWidget) -> None:
        super().__init__(parent)
        self.context = context
        self.offered: list[Suggestion] = []
        self._above = above
        self._over = parent
        self.setObjectName("suggestions")
        self.setAccessibleName(tr("Suggestions"))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMouseTracking(True)
        self.setItemDelegate(_Delegate(self))
        self.clicked.connect(lambda index: self.offered[index.row()].choose())
        self.hide()

    def offer(self, offered: Sequence[Suggestion]) -> None:
        same = [each.label for each in offered] == [each.label for each in self.offered]
        if same:
            row = self.currentRow()
        else:
            row = next((n for n, each in enumerate(offered) if each.enabled), 0)
        self.offered = list(offered)
        self.clear()
        self.addItems([each.spoken() for each in offered])
        self.setCurrentRow(row)
        self.setVisible(bool(offered))
        self.place()
        if offered and not same:
            announce(self._above, offered[row].spoken())

    def place(self) -> None:
        """Float above the box, or below it where only that has room for the list."""
        if not self.offered:
            return
        corner = self._above.mapTo(self._over, QPoint())
        bottom = corner.y() + self._above.height()
        wanted = min(len(self.offered), MOST_ROWS)
        rows_above = (corner.y() - 20) // ROW
        rows_below = (self._over.height() - bottom - 20) // ROW
        height = max(1, min(wanted, max(rows_above, rows_below))) * ROW + 2 * PADDING
        if rows_above < min(wanted, rows_below):
            top = bottom + 6
        else:
            top = corner.y() - height - 6
        self.setGeometry(corner.x(), top, self._above.width(), height)
        self.raise_()

    def take_key(self, event: QKeyEvent) -> bool:
        if not self.offered:
            return False
        key = Qt.Key(event.key())
        if step := {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(key):
            self.setCurrentRow((self.currentRow() + step) % len(self.offered))
            announce(self._above, self.offered[self.currentRow()].spoken())
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab):
            self.offered[self.currentRow()].choose()
        else:
            return False
        return True


class _Delegate(QStyledItemDelegate):
    def __init__(self, owner: Suggestions) -> None:
        super().__init__(owner)
        self._owner = owner

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex, /) -> QSize:
        return QSize(100, ROW)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex, /
    ) -> None:
        theme = self._owner.context.theme
        item = self._owner.offered[index.row()]
        draw_highlight(painter, theme, option, current=index.row() == self._owner.currentRow())
        centre = QPointF(option.rect.left() + 18, option.rect.top() + ROW / 2)
        if item.icon:
            draw_icon(painter, item.icon, theme["muted"], centre, 15)
        else:
            draw_ring(painter, theme, centre, item.percent)
        area = option.rect.adjusted(36, 0, -10, 0)
        if percent := percent_text(item.percent):
            area.setRight(area.right() - draw_line(painter, area, percent, theme["muted"], right=True) - 10)
        area.setLeft(area.left() + draw_line(painter, area, item.label, theme["ink" if item.enabled else "muted"]) + 10)
        draw_line(painter, area, item.detail, theme["muted"])
