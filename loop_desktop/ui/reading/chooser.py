"""A filter over a list, used for the command palette and the outline."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QFrame,
    QListView,
    QStyle,
    QStyleOptionViewItem,
    QWidget,
)

from loop_desktop.host.language import tr
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.theme import Theme, font
from loop_desktop.ui.timeline.model import Index
from loop_desktop.ui.timeline.rows.shapes import Line
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.floating import PADDING, FloatingCard

WIDEST = 640
ROW = 32
MOST_ROWS = 12

_NO_PARENT = QModelIndex()


class Item(NamedTuple):
    title: str
    note: str
    choose: Callable[[], object]
    synonyms: str = ""
    """Other words that find it, after the items whose titles match."""


def _matching(items: Sequence[Item], text: str) -> list[Item]:
    words = text.casefold().split()

    def holds_all(searched: str) -> bool:
        return all(word in searched.casefold() for word in words)

    def rank(item: Item) -> tuple[bool, bool]:
        begins = item.title.casefold().startswith(" ".join(words))
        return not holds_all(item.title), bool(item.synonyms) and not begins

    return sorted((item for item in items if holds_all(f"{item.title} {item.synonyms}")), key=rank)


class _Items(QAbstractListModel):
    items: Sequence[Item] = ()

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        item = self.items[index.row()]
        texts: dict[int, str] = {
            Qt.ItemDataRole.DisplayRole: item.title,
            Qt.ItemDataRole.AccessibleDescriptionRole: item.note,
        }
        return texts.get(role)


class _ItemDelegate(QAbstractItemDelegate):
    def __init__(self, theme: Theme, model: _Items) -> None:
        super().__init__(model)
        self._theme = theme
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index, /) -> QSize:
        return QSize(0, ROW)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index, /) -> None:
        item = self._model.items[index.row()]
        theme = self._theme
        area = QRectF(option.rect)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme["selected" if option.state & QStyle.StateFlag.State_Selected else "code"])
            painter.drawRoundedRect(area, 7, 7)
        note = Line(item.note, font(12), 0, area.y(), ROW, area.width() / 2)
        note.area.moveRight(area.right() - 10)
        note.paint(painter, theme["muted"])
        Line(item.title, font(13), 10, area.y(), ROW, note.area.left() - 24).paint(painter, theme["ink"])


class Chooser(FloatingCard):
    def __init__(self, over: QWidget, theme: Theme, prompt: str, items: Sequence[Item], current: int = 0) -> None:
        super().__init__(over.window(), theme, prompt, WIDEST)
        self._all = items
        self._announced = ""
        self._model = _Items(self)
        self.field.textChanged.connect(self._filter)
        self.list = QListView(uniformItemSizes=True)
        self.list.setAccessibleName(tr("Results"))
        self.list.setMouseTracking(True)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setModel(self._model)
        self.list.setItemDelegate(_ItemDelegate(theme, self._model))
        self.list.clicked.connect(self._choose)
        self._nothing = plain_text.label(tr("No matches"), "muted")
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.column.addSpacing(PADDING)
        self.column.addWidget(self.list, 1)
        self.column.addWidget(self._nothing, 1)
        self.column.addSpacing(PADDING)
        self._filter("")
        self.open()
        self._select(current)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        steps: dict[int, int] = {
            Qt.Key.Key_Down: 1,
            Qt.Key.Key_Up: -1,
            Qt.Key.Key_PageDown: MOST_ROWS - 1,
            Qt.Key.Key_PageUp: 1 - MOST_ROWS,
        }
        if event.key() in steps:
            self._select(self.list.currentIndex().row() + steps[event.key()])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(self.list.currentIndex())
        else:
            super().keyPressEvent(event)

    def _select(self, row: int) -> None:
        items = self._model.items
        row = min(max(0, row), len(items) - 1)
        self.list.setCurrentIndex(self._model.index(row))
        if not self.isVisible():
            return
        # The field keeps the focus, so a screen reader would say nothing of the list.
        words = self._nothing.text()
        if items:
            position = tr("{number} of {total}", number=row + 1, total=len(items))
            words = ", ".join(filter(None, (items[row].title, items[row].note, position)))
        if words != self._announced:
            self._announced = words
            announce(self, words)

    def _filter(self, text: str) -> None:
        self._model.beginResetModel()
        self._model.items = _matching(self._all, text)
        self._model.endResetModel()
        self.list.setVisible(bool(self._model.items))
        self._nothing.setVisible(not self._model.items)
        self.fit(2 * PADDING + ROW * min(max(1, len(self._model.items)), MOST_ROWS))
        self._select(0)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.close()
            self._model.items[index.row()].choose()
