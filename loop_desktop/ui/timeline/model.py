"""The timeline's rows as a Qt model."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from loop_desktop.timeline.heights import HeightIndex
from loop_desktop.timeline.rows import Row
from loop_desktop.timeline.timeline import Timeline

Index = QModelIndex | QPersistentModelIndex

ROW_ROLE = int(Qt.ItemDataRole.UserRole)
"""Gives the `Row` itself."""
_TEXT_ROLES = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole
_NO_PARENT = QModelIndex()
_LONGEST_SPOKEN = 4096


class RowModel(QAbstractListModel):
    """Rows that never change, such as those of a printed page."""

    def __init__(self, rows: Sequence[Row] | HeightIndex, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.spoken: Callable[[Row], str] = lambda row: row.spoken()
        self._rows = rows

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        number = index.row()
        if not 0 <= number < len(self._rows):
            return None
        if role == ROW_ROLE:
            return self._rows[number]
        if role in _TEXT_ROLES:
            return self.spoken(self._rows[number])[:_LONGEST_SPOKEN]
        return None

    def index_at(self, number: int) -> QModelIndex:
        """Unlike `index`, this does not ask Qt to ask us for the number of rows."""
        return self.createIndex(number, 0)


class TimelineModel(RowModel):
    """The rows of a timeline, whose every change it announces."""

    def __init__(self, timeline: Timeline, parent: QObject) -> None:
        super().__init__(timeline.rows, parent)
        self.rows = timeline.rows
        timeline.splice = self._splice

    def _splice(self, start: int, count: int, rows: Sequence[Row]) -> None:
        """Announce a change as rows that were altered, and a surplus that was added or removed."""
        shared = min(count, len(rows))
        if len(rows) > count:
            self.beginInsertRows(_NO_PARENT, start + shared, start + len(rows) - 1)
        elif len(rows) < count:
            self.beginRemoveRows(_NO_PARENT, start + shared, start + count - 1)
        self.rows.splice(start, count, rows)
        if len(rows) > count:
            self.endInsertRows()
        elif len(rows) < count:
            self.endRemoveRows()
        if shared:
            self.dataChanged.emit(self.index_at(start), self.index_at(start + shared - 1))
