"""The sidebar's rows: chats under the names of their projects."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QStringListModel, Qt

from loop_desktop.core.client.directory import ListedChat
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.folders import folder_name, folder_names
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base.dates import date_and_time
from loop_desktop.ui.base.pull_words import pull_summary
from loop_desktop.ui.sidebar.active import ACTIVE, doing, in_order, is_active
from loop_desktop.ui.sidebar.families import Branches, attempts_named, nested
from loop_desktop.ui.widgets import plain_text

Index = QModelIndex | QPersistentModelIndex


NEWEST_SHOWN = 5


class Heading(NamedTuple):
    title: str
    group: str
    """Names the group for as long as it exists: a project's folder, or a word for one that is none."""
    chats: int = 0
    folded: bool = False
    project: str = ""
    machine: str = ""


class MoreRow(NamedTuple):
    """The end of a project that has more chats than it shows at first."""

    group: str
    hidden: int

    @property
    def title(self) -> str:
        if self.hidden:
            return tr("Show {n} more", n=self.hidden)
        return tr("Show less")


class Group(NamedTuple):
    heading: Heading
    chats: list[ListedChat]
    shows_all: bool = False
    branches: Branches = {}  # noqa: RUF012 (never changed)

    def with_branches(self) -> list[ListedChat]:
        return [each for chat in self.chats for each in (chat, *self.branches.get(chat.entry.id, ()))]


SidebarRow = Heading | ListedChat | MoreRow


def grouped(items: Iterable[ListedChat], words: str, sources: Mapping[str, str], *, archived: bool) -> list[Group]:
    """An active chat leaves its project for as long as it is so. One that waits is listed even if archived."""
    wanted = words.casefold().split()
    active: list[ListedChat] = []
    pinned: list[ListedChat] = []
    projects: dict[tuple[str, str], list[ListedChat]] = {}
    for item in sorted(items, key=lambda item: -item.entry.updated):
        entry = item.entry
        if entry.archived != archived and not (item.waits_in_terminal or (item.chat and item.is_waiting)):
            continue
        if wanted:
            text = f"{entry.title}\n{agent_name(entry.agent)}\n{folder_name(entry.project)}\n{entry.machine}".casefold()
            if not all(word in text for word in wanted):
                continue
        # Attempts keep their one row, unless they need the user.
        if is_active(item) and (item.is_waiting or not attempts_named(sources.get(entry.id, ""))):
            active.append(item)
        elif entry.pinned:
            pinned.append(item)
        else:
            projects.setdefault((entry.machine, entry.project), []).append(item)
    groups = [Group(Heading(tr("Pinned"), ":pinned", len(pinned)), pinned, True)] if pinned else []
    if active:
        groups.insert(0, Group(Heading(tr("Active"), ACTIVE, len(active)), in_order(active), shows_all=True))
    machines = {machine for machine, _ in projects}
    names = {machine: folder_names([path for its, path in projects if its == machine]) for machine in machines}
    for (machine, project), own in projects.items():
        group = f"{machine}:{project}" if machine else project
        heading = Heading(
            names[machine][project] or tr("No project"), group, len(own), project=project, machine=machine
        )
        if wanted or not sources:
            groups.append(Group(heading, own, shows_all=bool(wanted)))
        else:
            heads, branches = nested(own, sources)
            groups.append(Group(heading, heads, branches=branches))
    return groups


def rows_of(group: Group, on_show: ChatReplica | None, *, folded: bool, lengthened: bool) -> list[SidebarRow]:
    """No chat that waits for the user is ever left out, and an open project keeps those in use."""
    if folded:
        return [group.heading._replace(folded=True), *(item for item in group.chats if item.is_waiting)]
    if group.shows_all or len(group.chats) <= NEWEST_SHOWN:
        return [group.heading, *group.chats]
    if lengthened:
        return [group.heading, *group.chats, MoreRow(group.heading.group, 0)]
    shown = group.chats[:NEWEST_SHOWN]
    for item in group.chats[NEWEST_SHOWN:]:
        if _is_in_use(item, on_show) or any(
            _is_in_use(each, on_show) for each in group.branches.get(item.entry.id, ())
        ):
            shown.append(item)
    if hidden := len(group.chats) - len(shown):
        return [group.heading, *shown, MoreRow(group.heading.group, hidden)]
    return [group.heading, *shown]


def _is_in_use(item: ListedChat, on_show: ChatReplica | None) -> bool:
    return item.is_waiting or bool(item.chat and (item.chat is on_show or item.chat.conversation.running))


class Nesting:
    """Which rows have others under them, which of those are open, and which rows are under another."""

    def __init__(self, groups: Iterable[Group] = (), opened: Container[str] = (), sources: Iterable[str] = ()) -> None:
        self.branches = {head: own for group in groups for head, own in group.branches.items()}
        self.heads = {chat.entry.id: head for head, own in self.branches.items() for chat in own}
        """By the id of a nested chat."""
        self._opened = opened
        self._sizes = Counter(sources)

    def is_open(self, head: ListedChat) -> bool:
        return head.entry.id in self._opened

    def label(self, head: ListedChat) -> str:
        """Count the branches under a row, or its attempts, of which some may be listed elsewhere."""
        if attempts_named(head.entry.id):
            return plural(self._sizes[head.entry.id], "{n} attempt", "{n} attempts")
        count = len(self.branches.get(head.entry.id, ()))
        return plural(count, "{n} branch", "{n} branches") if count else ""

    def with_open_branches(self, rows: Iterable[SidebarRow]) -> list[SidebarRow]:
        shown: list[SidebarRow] = []
        for row in rows:
            shown.append(row)
            if self.branches and isinstance(row, ListedChat) and self.is_open(row):
                shown += self.branches.get(row.entry.id, ())
        return shown

    def spoken(self, row: SidebarRow) -> list[str]:
        if not isinstance(row, ListedChat):
            return []
        if label := self.label(row):
            return [label, tr("expanded") if self.is_open(row) else tr("collapsed")]
        return [tr("a branch")] if row.entry.id in self.heads and not row.label else []


class ChatModel(QStringListModel):
    """The view asks for the row count once for every row that it lays out, so Qt keeps the count."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[SidebarRow] = []
        self.nesting = Nesting()

    def row(self, index: Index) -> SidebarRow | None:
        return self.rows[index.row()] if 0 <= index.row() < len(self.rows) else None

    def item(self, index: Index) -> ListedChat | None:
        row = self.row(index)
        return row if isinstance(row, ListedChat) else None

    def replace(self, rows: list[SidebarRow]) -> None:
        self.rows = rows
        self.setStringList([""] * len(rows))

    def flags(self, index: Index, /) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable

    def data(self, index: Index, /, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return row.title
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return ", ".join(filter(None, (row.title, *_spoken(row), *self.nesting.spoken(row))))
        if role == Qt.ItemDataRole.ToolTipRole and isinstance(row, ListedChat):
            lines = row.title, row.entry.project, _when(row), _pull(row), row.entry.problem
            return plain_text.tooltip("\n".join(filter(None, lines)))
        if role == Qt.ItemDataRole.ToolTipRole and isinstance(row, Heading):
            return plain_text.tooltip(row.project)
        return None


def _when(item: ListedChat) -> str:
    return date_and_time(item.entry.updated) if item.entry.updated else ""


def _pull(item: ListedChat) -> str:
    return pull_summary(item.pull) if item.pull else ""


def _check(item: ListedChat) -> str:
    words = {"passed": tr("its check passed"), "failed": tr("its check failed")}
    return words.get(item.attempt.check, "") if item.attempt else ""


def _spoken(row: SidebarRow) -> list[str]:
    if isinstance(row, ListedChat):
        states = dict.fromkeys((row.state and tr(row.state), doing(row) if is_active(row) else ""))
        return [
            agent_name(row.entry.agent),
            folder_name(row.entry.project),
            row.entry.machine,
            _when(row),
            *states,
            _check(row),
            _pull(row),
        ]
    if isinstance(row, Heading):
        return [
            row.machine,
            plural(row.chats, "{n} chat", "{n} chats"),
            tr("collapsed") if row.folded else tr("expanded"),
        ]
    return []
