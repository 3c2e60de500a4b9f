"""The sidebar's rows: chats under the names of their projects."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QStringListModel, Qt

from loop_desktop.chats.listing.directory import ListedChat
from loop_desktop.host.folders import folder_name
from loop_desktop.host.language import tr
from loop_desktop.ui.widgets import plain_text

Index = QModelIndex | QPersistentModelIndex


class Heading(NamedTuple):
    title: str
    project: str = ""


def arrange(items: Iterable[ListedChat], words: str, *, archived: bool) -> list[Heading | ListedChat]:
    """An archived chat that wants the user is listed all the same."""
    wanted = words.casefold().split()
    pinned: list[ListedChat] = []
    projects: dict[str, list[ListedChat]] = {}
    for item in sorted(items, key=lambda item: -item.entry.updated):
        entry = item.entry
        if entry.archived != archived and not (item.chat and item.chat.waiting):
            continue
        if wanted:
            text = f"{entry.title}\n{entry.agent}\n{folder_name(entry.project)}".casefold()
        else:
            text = ""
        if all(word in text for word in wanted):
            if entry.pinned:
                pinned.append(item)
            else:
                projects.setdefault(entry.project, []).append(item)
    rows: list[Heading | ListedChat] = [Heading(tr("Pinned")), *pinned] if pinned else []
    names = Counter(map(folder_name, projects))
    for project, own in projects.items():
        name = folder_name(project)
        if names[name] > 1 and (parent := folder_name(project.rstrip("/\\").removesuffix(name))):
            name = f"{name} · {parent}"
        rows += [Heading(name or tr("No project"), project), *own]
    return rows


class ChatModel(QStringListModel):
    """The view asks for the row count once for every row that it lays out, so Qt keeps the count."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Heading | ListedChat] = []

    def item(self, index: Index) -> ListedChat | None:
        row = self.rows[index.row()] if 0 <= index.row() < len(self.rows) else None
        return row if isinstance(row, ListedChat) else None

    def replace(self, rows: list[Heading | ListedChat]) -> None:
        self.rows = rows
        self.setStringList([""] * len(rows))

    def flags(self, index: Index, /) -> Qt.ItemFlag:
        if self.item(index):
            return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, /, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return row.title
        if role == Qt.ItemDataRole.AccessibleTextRole and isinstance(row, ListedChat):
            state = row.state and tr(row.state)
            return ", ".join(filter(None, (row.title, row.entry.agent, folder_name(row.entry.project), state)))
        if role == Qt.ItemDataRole.ToolTipRole:
            if isinstance(row, ListedChat):
                lines = [row.title, row.entry.project, row.entry.problem]
            else:
                lines = [row.project]
            return plain_text.tooltip("\n".join(filter(None, lines)))
        return None
