"""Paints History's rows. Only those in sight cost anything."""

from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRect, QRectF, QSize, QStringListModel, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractScrollArea, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from loop_desktop.core.requests.history import HistoryRow
from loop_desktop.host.folders import folder_name
from loop_desktop.host.language import tr
from loop_desktop.timeline.reported_changes import some_of
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.dates import date_and_time, time_of_day
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.timeline.rows.shapes import card
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.elided import draw_line
from loop_desktop.ui.widgets.list_rows import draw_highlight
from loop_desktop.ui.widgets.monogram import draw_monogram

ROW = 38
DAY = 32
SIDE = 16
Index = QModelIndex | QPersistentModelIndex


class Day(NamedTuple):
    title: str


class Blame(NamedTuple):
    """The room under the row that broke the check, which a widget fills."""

    height: int


Item = HistoryRow | Day | Blame


class Columns(NamedTuple):
    """In a narrow window, some have no width."""

    time: QRect
    agent: QRect
    prompt: QRect
    files: QRect
    lines: QRect
    check: QRect


def columns_in(area: QRect) -> Columns:
    width = area.width() - 2 * SIDE
    time = 64 if len(time_of_day(0)) > 5 else 56
    widths = [time, 166 if width > 560 else 32, 0, 180 if width > 800 else 0, 96 if width > 470 else 0, 0]
    widths[5] = 112 if width > 680 else 30
    widths[2] = width - sum(widths)
    cells = []
    left = area.left() + SIDE
    for each in widths:
        cells.append(QRect(left, area.top(), each, area.height()))
        left += each
    return Columns(*cells)


class HistoryModel(QStringListModel):
    """The view asks for the row count once for every row that it lays out, so Qt keeps the count."""

    def __init__(self) -> None:
        super().__init__()
        self.items: list[Item] = []
        self.passed: dict[str, bool] = {}
        """By row, how the check went just after it."""
        self.culprit = ""

    def flags(self, index: Index, /) -> Qt.ItemFlag:
        if index.isValid() and isinstance(self.items[index.row()], HistoryRow):
            return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, /, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        item = self.items[index.row()] if 0 <= index.row() < len(self.items) else None
        if isinstance(item, Day) and role == Qt.ItemDataRole.AccessibleTextRole:
            return item.title
        if not isinstance(item, HistoryRow):
            return None
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return ", ".join(self._facts(item))
        return plain_text.tooltip("\n".join(self._facts(item))) if role == Qt.ItemDataRole.ToolTipRole else None

    def _facts(self, row: HistoryRow) -> list[str]:
        facts = [row.author, row.all_prompts, date_and_time(row.time), some_of(row.files), row.remark]
        if row.in_terminal:
            facts.append(tr("In your terminal"))
        if row.id in self.passed:
            facts.append(_verdict(self.passed[row.id]))
        return list(filter(None, facts))


class ColumnTitles(QWidget):
    def __init__(self, context: Context, rows: QAbstractScrollArea) -> None:
        super().__init__()
        self._context = context
        self._rows = rows
        self.setFixedHeight(34)

    @property
    def cells(self) -> Columns:
        """A scroll bar leaves the rows less room."""
        area = self._rows.viewport().geometry()
        return columns_in(QRect(area.left(), 0, area.width(), self.height()))

    def paintEvent(self, event: QPaintEvent, /) -> None:
        theme = self._context.theme
        cells = self.cells
        titles = tr("Time"), tr("Agent"), tr("Prompt"), tr("Files"), tr("Lines"), tr("Check")
        with QPainter(self) as painter:
            painter.setFont(font(12))
            for cell, title in zip(cells, titles, strict=True):
                if cell.width() > 40:
                    inset = 44 * (cell is cells.check)
                    draw_line(painter, cell.adjusted(inset, 0, 0, 0), title, theme["muted"], right=cell is cells.lines)
            painter.fillRect(0, self.height() - 1, self.width(), 1, theme["line"])


class HistoryDelegate(QStyledItemDelegate):
    def __init__(self, parent: QWidget, context: Context, model: HistoryModel) -> None:
        super().__init__(parent)
        self._context = context
        self._model = model
        self._usual = font(13)
        self._small = font(12)
        self._strong = font(13)
        self._strong.setWeight(QFont.Weight.DemiBold)
        self._heading = font(12)
        self._heading.setWeight(QFont.Weight.DemiBold)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index, /) -> QSize:
        item = self._model.items[index.row()]
        if isinstance(item, Blame):
            return QSize(100, item.height)
        return QSize(100, DAY if isinstance(item, Day) else ROW)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index, /) -> None:
        theme = self._context.theme
        item = self._model.items[index.row()]
        area: QRect = option.rect
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if isinstance(item, Day):
            painter.setFont(self._heading)
            draw_line(painter, area.adjusted(SIDE, 6, 0, 0), item.title, theme["muted"])
        elif isinstance(item, Blame):
            card(painter, QRectF(area), 12, theme["error_surface"], theme["error_line"], ends=(False, True))
            self._paint_thread(painter, area, index.row())
        else:
            if item.id == self._model.culprit:
                card(painter, QRectF(area), 12, theme["error_surface"], theme["error_line"], ends=(True, False))
            is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
            has_focus = bool(option.state & QStyle.StateFlag.State_HasFocus)
            draw_highlight(painter, theme, option, current=is_selected, focused=has_focus)
            self._paint_thread(painter, area, index.row())
            self._paint_row(painter, columns_in(area), item)
        painter.restore()

    def _paint_thread(self, painter: QPainter, area: QRect, place: int) -> None:
        """A line joins the rows of one day."""
        items = self._model.items
        has_above = place > 0 and not isinstance(items[place - 1], Day)
        has_below = place + 1 < len(items) and not isinstance(items[place + 1], Day)
        if isinstance(items[place], Blame) and not has_below:
            return
        top = area.top() if has_above else area.center().y()
        bottom = area.bottom() + 1 if has_below else area.center().y()
        painter.fillRect(columns_in(area).agent.left() + 10, top, 1, bottom - top, self._context.theme["line"])

    def _paint_row(self, painter: QPainter, cells: Columns, row: HistoryRow) -> None:
        theme = self._context.theme
        painter.setFont(self._small)
        draw_line(painter, cells.time, time_of_day(row.time), theme["muted"])
        draw_line(painter, cells.files, _file_names(row), theme["muted"])
        self._paint_lines(painter, cells.lines, row)
        remark = draw_line(painter, cells.prompt.adjusted(0, 0, -16, 0), row.remark, theme["muted"], right=True)
        self._paint_author(painter, cells.agent, row)
        painter.setFont(self._strong if row.id == self._model.culprit else self._usual)
        prompt = row.all_prompts if row.agent or cells.agent.width() > 40 else row.author
        draw_line(painter, cells.prompt.adjusted(0, 0, -24 - remark, 0), prompt, theme["ink" if row.agent else "muted"])
        if (passed := self._model.passed.get(row.id)) is not None:
            colour = theme["success" if passed else "error"]
            area = cells.check.adjusted(min(44, cells.check.width() - 16), 0, 0, 0)
            centre = QPointF(area.left() + 7, area.center().y() + 1)
            draw_icon(painter, "circle-check" if passed else "circle-x", colour, centre, 14)
            painter.setFont(self._usual)
            draw_line(painter, area.adjusted(20, 0, SIDE * (area.width() > 20), 0), _verdict(passed), colour)

    def _paint_author(self, painter: QPainter, area: QRect, row: HistoryRow) -> None:
        theme = self._context.theme
        centre = QPointF(area.left() + 10.5, area.center().y() + 1)
        if row.agent:
            draw_monogram(painter, theme, row.agent, centre)
        else:
            painter.setPen(theme["thumb"])
            painter.setBrush(theme["raised"])
            painter.drawEllipse(centre, 9.5, 9.5)
            draw_icon(painter, "pencil", theme["muted"], centre, 11)
        if area.width() > 40:
            painter.setFont(self._usual)
            width = draw_line(painter, area.adjusted(32, 0, -28, 0), row.author, theme["ink" if row.agent else "muted"])
            if row.in_terminal:
                draw_icon(painter, "square-terminal", theme["muted"], QPointF(area.left() + width + 46, centre.y()), 14)

    def _paint_lines(self, painter: QPainter, area: QRect, row: HistoryRow) -> None:
        theme = self._context.theme
        taken = 0
        if row.removed:
            taken = draw_line(painter, area, f"−{row.removed:,}", theme["error"], right=True) + 4
        if row.added:
            draw_line(painter, area.adjusted(0, 0, -taken, 0), f"+{row.added:,}", theme["success"], right=True)


def _file_names(row: HistoryRow) -> str:
    names = ", ".join(map(folder_name, row.files[:2]))
    return tr("{names} and {count} more", names=names, count=len(row.files) - 2) if row.files[2:] else names


def _verdict(passed: bool) -> str:
    return tr("Passed") if passed else tr("Failed")
