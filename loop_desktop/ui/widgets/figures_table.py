"""A small table in a card, whose rows are agents and whose other columns are words and figures."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.widgets.elided import draw_line
from loop_desktop.ui.widgets.monogram import draw_monogram
from loop_desktop.ui.widgets.plain_text import tooltip

ROW = 42
HEADER = 34
LEAST_FIRST_COLUMN = 150
Index = QModelIndex | QPersistentModelIndex


class Column(NamedTuple):
    title: str
    width: int = 0
    """The first column takes what is left. Where there is no room, the last ones go."""
    is_figure: bool = False


class TableCell(NamedTuple):
    text: str
    colour: str = "ink"
    aside: str = ""
    aside_colour: str = "muted"
    icon: str = ""
    agent: str = ""


class FiguresTable(QTreeWidget):
    def __init__(self, context: Context, name: str, columns: Sequence[Column]) -> None:
        super().__init__()
        self.context = context
        self.columns = columns
        self.rows: Sequence[Sequence[TableCell]] = ()
        self.setObjectName("figures")
        self.setAccessibleName(name)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_CellDelegate(self))
        self.setHeaderLabels([column.title for column in columns])
        header = self.header()
        header.setFixedHeight(HEADER)
        header.setStretchLastSection(False)
        header.setSectionsMovable(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for number, column in enumerate(columns):
            header.resizeSection(number, column.width)
            side = Qt.AlignmentFlag.AlignRight if column.is_figure else Qt.AlignmentFlag.AlignLeft
            self.headerItem().setTextAlignment(number, side | Qt.AlignmentFlag.AlignVCenter)

    def show_rows(self, rows: Sequence[Sequence[TableCell]]) -> None:
        """Rows keep their places, and so the selection stays."""
        self.rows = rows
        while self.topLevelItemCount() > len(rows):
            self.takeTopLevelItem(len(rows))
        for number, cells in enumerate(rows):
            item = self.topLevelItem(number) or QTreeWidgetItem(self)
            texts = [f"{cell.text} {cell.aside}".strip() for cell in cells]
            spoken = [f"{column.title}: {text}" for column, text in zip(self.columns, texts, strict=True) if text]
            for place, text in enumerate(texts):
                item.setText(place, text)
                item.setToolTip(place, tooltip("\n".join(spoken)))
            item.setData(0, Qt.ItemDataRole.AccessibleTextRole, ", ".join(spoken))
        self.setFixedHeight(HEADER + ROW * len(rows) + 10)
        self.viewport().update()

    def updateGeometries(self) -> None:
        room = self.width() - LEAST_FIRST_COLUMN
        for number, column in enumerate(self.columns):
            room -= column.width
            self.setColumnHidden(number, room < 0 and number > 0)
        super().updateGeometries()


class _CellDelegate(QStyledItemDelegate):
    def __init__(self, table: FiguresTable) -> None:
        super().__init__(table)
        self._table = table

    def sizeHint(self, option: QStyleOptionViewItem, index: Index, /) -> QSize:
        return QSize(0, ROW)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index, /) -> None:
        table = self._table
        theme = table.context.theme
        cell = table.rows[index.row()][index.column()]
        whole: QRect = option.rect
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.fillRect(whole, theme["user" if is_selected else "raised"])
        painter.fillRect(whole.adjusted(0, 0, 0, 1 - ROW), theme["subtle_line"])
        if is_selected and not index.column():
            painter.fillRect(whole.adjusted(0, 1, 3 - whole.width(), 0), theme["accent"])
        area = whole.adjusted(10, 0, -10, 0)
        middle = area.top() + ROW / 2
        if cell.agent:
            draw_monogram(painter, theme, cell.agent, QPointF(area.left() + 14, middle), 24)
            area.setLeft(area.left() + 36)
        elif cell.icon:
            draw_icon(painter, cell.icon, theme[cell.colour], QPointF(area.left() + 7, middle), 15)
            area.setLeft(area.left() + 21)
        painter.setFont(font(13))
        if table.columns[index.column()].is_figure:
            if cell.aside:
                area.setRight(
                    area.right() - draw_line(painter, area, cell.aside, theme[cell.aside_colour], right=True) - 5
                )
            draw_line(painter, area, cell.text, theme[cell.colour], right=True)
        else:
            area.setLeft(area.left() + draw_line(painter, area, cell.text, theme[cell.colour]) + 8)
            draw_line(painter, area, cell.aside, theme[cell.aside_colour])
