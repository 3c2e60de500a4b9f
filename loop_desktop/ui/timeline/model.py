"""The timeline's rows as a Qt model."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, QSize, Qt

from loop_desktop.timeline.rows import Row
from loop_desktop.timeline.timeline import Timeline

Index = QModelIndex | QPersistentModelIndex

_NO_PARENT = QModelIndex()
_LONGEST_SPOKEN = 4096


class TimelineModel(QAbstractListModel):
    def __init__(self, timeline: Timeline, parent: QObject) -> None:
        super().__init__(parent)
        self.rows = timeline.rows
        self.spoken: Callable[[Row], str] = lambda row: row.spoken()
        timeline.splice = self._splice

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not 0 <= index.row() < len(self.rows):
            return None
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return self.spoken(self.rows[index.row()])[:_LONGEST_SPOKEN]
        return QSize(0, self.rows.height(index.row())) if role == Qt.ItemDataRole.SizeHintRole else None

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
            self.dataChanged.emit(self.index(start), self.index(start + shared - 1))
