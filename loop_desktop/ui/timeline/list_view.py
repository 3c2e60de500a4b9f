"""A `QListView` whose geometry is a `Viewport`'s. The stock one asks every row for its size on every change."""

from collections.abc import Sequence

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QPoint, QRect, Qt
from PySide6.QtGui import QRegion
from PySide6.QtWidgets import QAbstractItemView, QFrame, QListView, QScrollBar, QStyleOptionViewItem, QWidget

from loop_desktop.timeline.timeline import Timeline
from loop_desktop.timeline.viewport import Viewport
from loop_desktop.ui.timeline.model import Index, TimelineModel


class ViewportListView(QListView):
    def __init__(self, timeline: Timeline, parent: QWidget | None) -> None:
        super().__init__(parent)
        # To wrap a child that Qt made itself, the bindings would first build every class of widget.
        self.setViewport(QWidget())
        self.setVerticalScrollBar(QScrollBar())
        self.port = Viewport(timeline, self.sizeHintForRow)
        self.row_model = TimelineModel(timeline, self)
        self._measuring = QStyleOptionViewItem()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setAutoScroll(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # A bar that came and went would change the width, and so every line.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setModel(self.row_model)

    def sizeHintForRow(self, row: int, /) -> int:
        return self.itemDelegate().sizeHint(self._measuring, self.row_model.index_at(row)).height()

    def visualRect(self, index: Index, /) -> QRect:
        rows = self.port.timeline.rows
        if not 0 <= index.row() < len(rows):
            return QRect()
        return QRect(
            0,
            rows.top(index.row()) + self.port.top - self.port.offset,
            self.viewport().width(),
            rows.height(index.row()),
        )

    def indexAt(self, point: QPoint, /) -> QModelIndex:
        for number, placed in enumerate(self.port.placed):
            if placed.y <= point.y() < placed.y + placed.height:
                return self.row_model.index_at(self.port.first_index + number)
        return QModelIndex()

    def verticalOffset(self) -> int:
        return self.port.offset

    def horizontalOffset(self) -> int:
        return 0

    def visualRegionForSelection(self, selection: QItemSelection, /) -> QRegion:
        return QRegion()

    def moveCursor(self, action: QAbstractItemView.CursorAction, modifiers: Qt.KeyboardModifier, /) -> QModelIndex:
        return self.currentIndex()

    def doItemsLayout(self) -> None:
        QAbstractItemView.doItemsLayout(self)

    # Each of these would lay out or search every row, or repaint them all.

    def updateGeometries(self) -> None: ...

    def scrollContentsBy(self, dx: int, dy: int, /) -> None: ...

    def keyboardSearch(self, search: str, /) -> None: ...

    def setSelection(self, rect: QRect, command: QItemSelectionModel.SelectionFlag, /) -> None: ...

    def rowsInserted(self, parent: Index, start: int, end: int, /) -> None: ...

    def rowsAboutToBeRemoved(self, parent: Index, start: int, end: int, /) -> None: ...

    def dataChanged(self, first: Index, last: Index, /, roles: Sequence[int] = ()) -> None: ...

    def currentChanged(self, current: Index, previous: Index, /) -> None: ...
