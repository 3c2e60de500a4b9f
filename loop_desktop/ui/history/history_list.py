"""The list of a History's rows. It holds only the pages that the reader has come to."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QListView

from loop_desktop.core.requests.history import HistoryRow
from loop_desktop.host.language import tr
from loop_desktop.timeline.days import day_of
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.dates import day_name
from loop_desktop.ui.history.blame import BlameCard
from loop_desktop.ui.history.rows import ROW, Blame, Day, HistoryDelegate, HistoryModel, Item, columns_in

_ROWS_AHEAD = 10


class HistoryList(QListView):
    chosen = Signal()
    """The reader wants to see the changes of the selected rows."""
    end_neared = Signal()
    room_changed = Signal()

    def __init__(self, context: Context, blame: BlameCard) -> None:
        super().__init__()
        self.history = HistoryModel()
        self.rows: list[HistoryRow] = []
        self._context = context
        self._blame = blame
        blame.setParent(self.viewport())
        blame.hide()
        self.setObjectName("results")
        self.setAccessibleName(tr("History"))
        self.setAccessibleDescription(tr("Enter shows the changes. Shift and an arrow select several rows."))
        self.setModel(self.history)
        self.setItemDelegate(HistoryDelegate(self, context, self.history))
        self.setMouseTracking(True)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.clicked.connect(self.chosen)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)
        context.changed.connect(self.viewport().update)

    @property
    def selected(self) -> list[HistoryRow]:
        """Newest first."""
        items = (self.history.items[place] for place in sorted(index.row() for index in self.selectedIndexes()))
        return [item for item in items if isinstance(item, HistoryRow)]

    def show_rows(self, rows: list[HistoryRow]) -> None:
        """The selection stays, and so does what is on screen unless that is the top."""
        self.rows = rows
        items = self._items_of(rows)
        if items == self.history.items:
            self.viewport().update()
            return
        selected = {row.id for row in self.selected}
        current = self._id_at(self.currentIndex().row())
        top = self.indexAt(self.viewport().rect().topLeft()).row()
        anchor = next((place for place in range(top, top + 3) if self._id_at(place)), -1)
        anchored = self._id_at(anchor) if self.verticalScrollBar().value() else ""
        y = self.visualRect(self.history.index(anchor)).top()
        self.history.items = items
        self.history.setStringList([""] * len(items))
        self.doItemsLayout()
        selection = QItemSelection()
        self.setAutoScroll(False)
        for place in range(len(items)):
            index = self.history.index(place)
            if self._id_at(place) in selected:
                selection.select(index, index)
            if current and self._id_at(place) == current:
                self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
            if anchored and self._id_at(place) == anchored:
                bar = self.verticalScrollBar()
                bar.setValue(bar.value() + self.visualRect(index).top() - y)
        self.setAutoScroll(True)
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.Select)
        self._place_blame()

    def show_culprit(self) -> None:
        for place, item in enumerate(self.history.items):
            if isinstance(item, Blame):
                self.scrollTo(self.history.index(place))
                self.scrollTo(self.history.index(place - 1))

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if not self.selected:
                self.setCurrentIndex(self.currentIndex())
            self.chosen.emit()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        super().resizeEvent(event)
        self.show_rows(self.rows)
        self._place_blame()
        self.room_changed.emit()

    def _items_of(self, rows: list[HistoryRow]) -> list[Item]:
        now = self._context.desktop.now()
        items: list[Item] = []
        day = None
        for row in rows:
            if day_of(row.time) != day:
                day = day_of(row.time)
                items.append(Day(day_name(row.time, now)))
            items.append(row)
            if row.id == self.history.culprit:
                items.append(Blame(self._blame.fitted(self.viewport().width() - self._blame_left())))
        return items

    def _id_at(self, place: int) -> str:
        item = self.history.items[place] if 0 <= place < len(self.history.items) else None
        return item.id if isinstance(item, HistoryRow) else ""

    def _blame_left(self) -> int:
        return columns_in(self.viewport().rect()).agent.left() + 32

    def _place_blame(self) -> None:
        items = self.history.items if self.history.culprit else ()
        place = next((place for place, item in enumerate(items) if isinstance(item, Blame)), None)
        self._blame.setVisible(place is not None)
        if place is not None:
            self._blame.setGeometry(self.visualRect(self.history.index(place)).adjusted(self._blame_left(), 0, 0, 0))

    def _scrolled(self, value: int) -> None:
        if self.verticalScrollBar().maximum() - value < _ROWS_AHEAD * ROW:
            self.end_neared.emit()
