"""The list that drops from a picker, with a field that narrows it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import QFrame, QListWidget, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import Theme, font
from loop_desktop.ui.connecting.states import draw_dot
from loop_desktop.ui.widgets.elided import draw_line
from loop_desktop.ui.widgets.floating import FIELD, PADDING, FloatingCard
from loop_desktop.ui.widgets.list_rows import draw_highlight
from loop_desktop.ui.widgets.monogram import draw_monogram

WIDTH = 400
ROW = 32
MOST_ROWS = 12
_MARGIN = 12
_STEPS: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_PageDown: 8, Qt.Key.Key_PageUp: -8}


class Pick(NamedTuple):
    title: str
    choose: Callable[[], object] | None = None
    """A heading has none."""
    detail: str = ""
    note: str = ""
    icon: str = ""
    agent: str = ""
    """Whose monogram stands for the icon."""
    is_chosen: bool = False
    completion: str = ""
    """What Tab puts in the field."""
    is_connected: bool | None = None
    """Of the machine that a heading names."""

    def spoken(self) -> str:
        return ", ".join(filter(None, (self.title, self.detail, tr("chosen") if self.is_chosen else self.note)))


Search = Callable[[str], Awaitable[Sequence[Pick]]]


def matching(picks: Iterable[Pick], text: str) -> list[Pick]:
    """Return those that hold every word. Those whose title begins with the text come first."""
    words = text.casefold().split()
    found = [pick for pick in picks if all(word in f"{pick.title} {pick.detail}".casefold() for word in words)]
    return sorted(found, key=lambda pick: not pick.title.casefold().startswith(text.casefold()))


def section(title: str, picks: Sequence[Pick]) -> list[Pick]:
    return [Pick(title), *picks] if picks else []


class PickList(FloatingCard):
    def __init__(self, context: Context, under: QWidget, prompt: str, search: Search) -> None:
        super().__init__(under.window(), context.theme, prompt, WIDTH)
        self.picks: Sequence[Pick] = ()
        self._context = context
        self._under = under
        self._search = search
        self._searching: asyncio.Task[None] | None = None
        self._pending: Callable[[], None] | None = None
        self.list = QListWidget()
        self.list.setAccessibleName(prompt)
        self.list.setUniformItemSizes(True)
        self.list.setMouseTracking(True)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setItemDelegate(_PickDelegate(self))
        self.list.clicked.connect(self._choose)
        self.column.addSpacing(PADDING)
        self.column.addWidget(self.list, 1)
        self.column.addSpacing(PADDING)
        self.field.textChanged.connect(self._look)
        self.open()
        self._look("")

    def fit(self, content: int) -> None:
        """It hangs under its picker, and moves up only where too few rows would fit there."""
        super().fit(content)
        corner = self._under.mapTo(self.window(), QPoint(0, self._under.height() + 6))
        wanted = self.card.height()
        height = min(wanted, max(self.height() - corner.y() - _MARGIN, FIELD + 5 * ROW))
        left = max(_MARGIN, min(corner.x(), self.width() - self.card.width() - _MARGIN))
        self.card.setGeometry(left, min(corner.y(), self.height() - height - _MARGIN), self.card.width(), height)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        if event.key() in _STEPS:
            self._step(_STEPS[event.key()])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._once_found(self._choose)
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forwards: bool, /) -> bool:
        if forwards:
            self._once_found(self._complete)
        return True

    def closeEvent(self, event: QCloseEvent, /) -> None:
        if self._searching:
            self._searching.cancel()
        super().closeEvent(event)

    def _once_found(self, action: Callable[[], None]) -> None:
        """A quick key must act on what was typed, and not on the rows from before."""
        if self._searching:
            self._pending = action
        else:
            action()

    def _look(self, text: str) -> None:
        async def look() -> None:
            self._show(await self._search(text.strip()))

        if self._searching:
            self._searching.cancel()
        self._pending = None
        self._searching = tasks.start(look(), lambda problem: self._show([Pick(problem)]))

    def _show(self, picks: Sequence[Pick]) -> None:
        self._searching = None
        self.picks = picks or [Pick(tr("No matches"))]
        self.list.clear()
        self.list.addItems([pick.spoken() for pick in self.picks])
        self.fit(2 * PADDING + ROW * min(len(self.picks), MOST_ROWS))
        rows = self._choosable()
        if not self.field.text():
            rows.sort(key=lambda row: not self.picks[row].is_chosen)
        self._select(next(iter(rows), 0))
        if pending := self._pending:
            self._pending = None
            pending()

    def _choosable(self) -> list[int]:
        return [row for row, pick in enumerate(self.picks) if pick.choose]

    def _step(self, step: int) -> None:
        rows = self._choosable()
        if self.list.currentRow() in rows:
            place = rows.index(self.list.currentRow()) + step
            self._select(rows[min(max(0, place), len(rows) - 1)])

    def _select(self, row: int) -> None:
        self.list.setCurrentRow(row)
        announce(self, self.picks[row].spoken())

    def _complete(self) -> None:
        if completion := self.picks[self.list.currentRow()].completion:
            self.field.setText(completion)

    def _choose(self) -> None:
        if choose := self.picks[self.list.currentRow()].choose:
            self.close()
            choose()


class _PickDelegate(QStyledItemDelegate):
    def __init__(self, owner: PickList) -> None:
        super().__init__(owner)
        self._owner = owner
        self._usual = font(13)
        self._small = font(12)

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex, /) -> QSize:
        return QSize(100, ROW)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex, /
    ) -> None:
        theme = self._owner.theme
        pick = self._owner.picks[index.row()]
        area = option.rect.adjusted(9, 0, -10, 0)
        painter.setFont(self._small)
        if not pick.choose:
            _draw_heading(painter, theme, pick, area.adjusted(0, 4, 0, 0))
            return
        draw_highlight(painter, theme, option, current=index.row() == self._owner.list.currentRow())
        middle = area.top() + ROW / 2
        if _draw_symbol(painter, theme, pick, QPointF(area.left() + 9, middle)):
            area.setLeft(area.left() + 27)
        if pick.is_chosen:
            draw_icon(painter, "check", theme["accent"], QPointF(area.right() - 7, middle), 15)
            area.setRight(area.right() - 24)
        else:
            area.setRight(area.right() - draw_line(painter, area, pick.note, theme["muted"], right=True) - 8)
        painter.setFont(self._usual)
        area.setLeft(area.left() + draw_line(painter, area, pick.title, theme["ink"]) + 9)
        painter.setFont(self._small)
        draw_line(painter, area, pick.detail, theme["muted"])


def _draw_heading(painter: QPainter, theme: Theme, pick: Pick, area: QRect) -> None:
    middle = area.top() + area.height() / 2
    if _draw_symbol(painter, theme, pick, QPointF(area.left() + 9, middle)):
        area.setLeft(area.left() + 27)
    if pick.is_connected is not None:
        area.setRight(area.right() - draw_line(painter, area, pick.note, theme["muted"], right=True) - 18)
        draw_dot(painter, theme, QPointF(area.right() + 9, middle), is_connected=pick.is_connected)
    draw_line(painter, area, " · ".join(filter(None, (pick.title, pick.detail))), theme["muted"])


def _draw_symbol(painter: QPainter, theme: Theme, pick: Pick, centre: QPointF) -> bool:
    if pick.agent:
        draw_monogram(painter, theme, pick.agent, centre)
    elif pick.icon:
        draw_icon(painter, pick.icon, theme["muted"], centre, 15)
    return bool(pick.agent or pick.icon)
