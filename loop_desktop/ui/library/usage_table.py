"""The usage page's table. It is as tall as its rows, since the page scrolls."""

from collections.abc import Sequence
from datetime import date

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from loop_desktop.core.requests.usage import Total, cost_label, cost_parts
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.folders import folder_names
from loop_desktop.host.language import tr
from loop_desktop.timeline.labels import token_count, token_lines
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.library.usage_chart import day_label
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.elided import draw_line

ROW = 36
_COLUMN = 100
_NARROW = 620
_COST = 5
_PAGE = 10


def _names_of(totals: Sequence[Total], by: str) -> list[str]:
    if by == "project":
        names = folder_names([total.key for total in totals])
        return [names[total.key] or tr("No project") for total in totals]
    return [_name_of(total, by) for total in totals]


def _name_of(total: Total, by: str) -> str:
    if by == "chat":
        return total.chats[total.key].title or tr("Untitled chat")
    if by == "day":
        return day_label(date.fromisoformat(total.key))
    return agent_name(total.key) or tr("Unknown")


class UsageTable(QTableWidget):
    chosen = Signal(object, str)
    """A row's `Total`, and its name."""

    def __init__(self, context: Context) -> None:
        super().__init__(0, 6)
        self.context = context
        self.totals: Sequence[Total] = ()
        self.hovered = -1
        self._names: list[str] = []
        self.setObjectName("usage")
        self.setAccessibleName(tr("Usage"))
        self.setAccessibleDescription(tr("Enter lists a row’s chats, or opens a chat."))
        self.setItemDelegate(_Delegate(self))
        self.setShowGrid(False)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW)
        header = self.horizontalHeader()
        header.setFixedHeight(ROW)
        header.setSectionsClickable(False)
        header.setDefaultSectionSize(_COLUMN)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.cellClicked.connect(self._choose)
        self.cellEntered.connect(self._hover)
        self.currentCellChanged.connect(lambda: self.viewport().update())

    def show_totals(self, totals: Sequence[Total], by: str, heading: str) -> None:
        self.totals = totals
        self._names = _names_of(totals, by)
        self.setRowCount(len(totals))
        second = tr("Agent") if by == "chat" else tr("Chats")
        titles = [heading, second, tr("Input"), tr("Cached"), tr("Output"), tr("Cost")]
        self.setHorizontalHeaderLabels(titles)
        if first := self.horizontalHeaderItem(0):
            first.setTextAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        for row, total in enumerate(totals):
            name = self._names[row]
            detail = agent_name(total.chats[total.key].agent) if by == "chat" else f"{len(total.chats):,}"
            counts = map(token_count, (total.input, total.cache_read + total.cache_write, total.output))
            lines = [total.key if by == "project" else name, *token_lines(total.spending()), cost_parts(total)]
            texts = [name, detail, *counts, cost_label(total)]
            items = list(map(QTableWidgetItem, texts))
            # The keyboard picks whole rows, so the first cell speaks for the rest.
            figures = (f"{title}: {text}" for title, text in zip(titles[1:], texts[1:], strict=True))
            items[0].setData(Qt.ItemDataRole.AccessibleDescriptionRole, ", ".join(figures))
            for column, item in enumerate(items):
                item.setToolTip(plain_text.tooltip("\n".join(filter(None, lines))))
                self.setItem(row, column, item)
        self.setFixedHeight(ROW * (len(totals) + 1))

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        super().resizeEvent(event)
        is_narrow = self.width() < _NARROW
        for column in range(1, _COST + 1):
            self.setColumnHidden(column, is_narrow and column in (1, 3))
            if not self.isColumnHidden(column):
                self.setColumnWidth(column, 76 if is_narrow else _COLUMN)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        here = self.currentRow()
        rows: dict[int, int] = {
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: self.rowCount(),
            Qt.Key.Key_PageUp: here - _PAGE,
            Qt.Key.Key_PageDown: here + _PAGE,
        }
        if event.key() in rows:
            self.setCurrentCell(max(0, min(rows[event.key()], self.rowCount() - 1)), 0)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and here >= 0:
            self._choose(here)
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent, /) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hover(-1)
        return super().viewportEvent(event)

    def _hover(self, row: int) -> None:
        self.hovered = row
        self.viewport().update()

    def _choose(self, row: int) -> None:
        self.chosen.emit(self.totals[row], self._names[row])


class _Delegate(QStyledItemDelegate):
    def __init__(self, table: UsageTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex, /
    ) -> None:
        table = self._table
        theme = table.context.theme
        area = option.rect
        if table.hasFocus() and index.row() == table.currentRow():
            painter.fillRect(area, theme["selected"])
        elif index.row() == table.hovered:
            painter.fillRect(area, theme["hover"])
        painter.fillRect(area.adjusted(0, ROW - 1, 0, 0), theme["line"])
        is_unpriced = index.column() == _COST and table.totals[index.row()].cost is None
        painter.setFont(font(14))
        ink = theme["muted" if is_unpriced else "ink"]
        draw_line(painter, area.adjusted(4, 0, -4, 0), index.data() or "", ink, right=index.column() > 0)
