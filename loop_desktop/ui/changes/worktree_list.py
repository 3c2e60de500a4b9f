"""The list of a project's worktrees, each with its chat, its size and whether its work is merged."""

from collections.abc import Coroutine
from pathlib import PurePath
from typing import Any, NamedTuple

from PySide6.QtCore import QLocale, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListWidget, QPushButton, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from loop_desktop.core.client.directory import ListedChat
from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.requests import library, worktree_list, worktrees
from loop_desktop.core.requests.worktree_list import ListedWorktree, MergeState, WorktreeFacts
from loop_desktop.core.requests.worktrees import Leftovers
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import folder_name
from loop_desktop.host.language import plural, tr
from loop_desktop.host.task_set import TaskSet
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.theme import Theme, font
from loop_desktop.ui.changes.trust import is_trusted
from loop_desktop.ui.changes.worktree_dialogs import RemoveWorktreeDialog
from loop_desktop.ui.changes.worktrees import chats_using, close_chats_in
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from loop_desktop.ui.widgets.elided import draw_line
from loop_desktop.ui.widgets.list_rows import draw_highlight

WIDTH = 680
ROW_HEIGHT = 48
ROWS_IN_SIGHT = 6


class Row(NamedTuple):
    worktree: ListedWorktree
    chats: list[ListedChat]
    """The latest first."""
    facts: WorktreeFacts | None = None

    @property
    def is_merged(self) -> bool:
        return bool(self.facts and self.facts.state and self.facts.state.is_merged)

    @property
    def title(self) -> str:
        return " · ".join(chat.title for chat in self.chats) or tr("No chat")

    @property
    def size(self) -> str:
        if not self.worktree.exists:
            return tr("Its folder is gone")
        if self.facts is None:
            return ""
        return QLocale().formattedDataSize(self.facts.size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)

    @property
    def state(self) -> str:
        if self.facts is None:
            return tr("Checking…")
        if self.facts.state is None:
            return self.facts.problem
        return {
            MergeState.WORKING: tr("An agent is working"),
            MergeState.EMPTY: tr("No changes"),
            MergeState.UNMERGED: tr("Not merged"),
            MergeState.MERGED: tr("Merged"),
            MergeState.BROUGHT: tr("In the main checkout"),
            MergeState.BROKEN: tr("No longer a worktree"),
        }[self.facts.state]

    def spoken(self) -> str:
        return ", ".join(filter(None, (self.title, self.worktree.branch, self.state, self.size)))


class WorktreeListDialog(ConfirmDialog):
    def __init__(self, shell: Shell, core: MachineCore, project: str) -> None:
        title = tr("Worktrees of {project}", project=folder_name(project))
        text = tr("Cleaning up removes the merged ones with their branches, and archives their chats.")
        super().__init__(shell.window, title, text, tr("Open chat"), self._open_chat)
        self.rows: list[Row] = []
        self._shell = shell
        self._core = core
        self._project = project
        self._work = TaskSet()
        self._is_busy = True
        self.list = QListWidget()
        self.list.setObjectName("plan")
        self.list.setAccessibleName(tr("Worktrees"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setMinimumHeight(min(ROW_HEIGHT * ROWS_IN_SIGHT + 10, shell.window.height() // 2))
        self.list.setItemDelegate(_Delegate(self, shell.context.theme))
        self.list.currentRowChanged.connect(self._describe)
        self.list.doubleClicked.connect(self.yes.click)
        self.status = plain_text.StatusLabel()
        self.status.hide()
        self.clean = QPushButton()
        self.clean.clicked.connect(lambda: self._start(self._clean_up()))
        self.remove = QPushButton(tr("Remove…"))
        self.remove.clicked.connect(lambda: self._start(self._remove(self.rows[self.list.currentRow()])))
        self.no.setText(tr("Close"))
        self.buttons.insertWidget(0, self.clean)
        self.buttons.insertWidget(1, self.remove)
        self.column.insertWidget(2, self.list, 1)
        self.column.insertWidget(3, self.status)
        self.setMinimumWidth(min(WIDTH, shell.window.width() - 16))
        self.finished.connect(self._work.cancel)
        self.list.setFocus()
        self._start(self._ask_for_trust())

    def _start(self, work: Coroutine[Any, Any, bool]) -> None:
        """`work` tells whether the list must be read again."""

        async def run() -> None:
            is_stale = True
            try:
                is_stale = await work
            except UserError as error:
                self.status.complain(str(error))
            if is_stale:
                await self._list()
            self._is_busy = False
            self._describe()
            await self._check_rows()

        self._work.cancel()
        self._is_busy = True
        self.status.say("")
        self._describe()
        self._work.add(tasks.start(run(), self.status.complain)).add_done_callback(lambda _: work.close())

    async def _ask_for_trust(self) -> bool:
        await is_trusted(self._shell, self._project)
        return True

    async def _list(self) -> None:
        listed = await worktree_list.worktrees_of(self._core, self._project)
        chats = sorted(self._core.directory.listed(), key=lambda chat: -chat.entry.updated)
        chats = [chat for chat in chats if chat.entry.folder and not chat.entry.parent]
        self.rows = [
            Row(each, [chat for chat in chats if PurePath(chat.entry.folder).is_relative_to(each.top)])
            for each in listed
        ]
        self.list.clear()
        self.list.addItems([row.spoken() for row in self.rows])
        self.list.setCurrentRow(0)
        if not self.rows and not self.status.text():
            self.status.say(tr("This project has no worktrees."))

    async def _check_rows(self) -> None:
        for number, row in enumerate(self.rows):
            if row.facts is None:
                facts = await worktree_list.facts_of(self._core, self._project, row.worktree.top)
                self.rows[number] = row._replace(facts=facts)
                item = self.list.item(number)
                item.setText(self.rows[number].spoken())
                item.setToolTip(plain_text.tooltip(f"{item.text()}\n{row.worktree.top}"))
                self._describe()

    def _describe(self) -> None:
        count = sum(row.is_merged for row in self.rows)
        has_row = 0 <= self.list.currentRow() < len(self.rows) and not self._is_busy
        self.clean.setText(plural(count, "Clean up {n} merged worktree…", "Clean up {n} merged worktrees…"))
        self.clean.setEnabled(bool(count) and not self._is_busy)
        self.remove.setEnabled(has_row)
        self.yes.setEnabled(has_row and bool(self.rows[self.list.currentRow()].chats))

    def _open_chat(self) -> None:
        pages = self._shell.pages
        directory = self._core.directory
        entry = self.rows[self.list.currentRow()].chats[0].entry

        async def show() -> None:
            await pages.show_where_left(await directory.open(entry))

        pages.start_opening(show())

    async def _remove(self, row: Row) -> bool:
        top = row.worktree.top
        chats_using(self._core, top)
        leftovers = await worktrees.leftovers_in(self._core, top)
        if not await RemoveWorktreeDialog(self, leftovers, lambda: None).ask():
            return False
        await close_chats_in(self._shell, self._core, top)
        await worktrees.remove(self._core, top, leftovers)
        self.status.say(tr("The worktree is removed. Its branch {branch} stays.", branch=leftovers.branch))
        return True

    async def _clean_up(self) -> bool:
        """One that cannot be removed does not stop the rest."""
        rows = [row for row in self.rows if row.is_merged]
        leftovers = {row.worktree.top: await worktrees.leftovers_in(self._core, row.worktree.top) for row in rows}
        title = plural(len(rows), "Clean up {n} merged worktree?", "Clean up {n} merged worktrees?")
        names = ", ".join(map(folder_name, leftovers))
        text = tr("These are deleted with their branches, and their chats are archived: {names}.", names=names)
        if not await RemoveWorktreeDialog(self, _together(leftovers), lambda: None, title, text).ask():
            return False
        self.status.say(tr("Cleaning up…"))
        problems = []
        for row in rows:
            top = row.worktree.top
            try:
                await close_chats_in(self._shell, self._core, top)
                await worktree_list.clean_up(self._core, self._project, top, leftovers[top])
                for chat in row.chats:
                    await library.archive(self._core, chat.entry, True)
            except UserError as error:
                problems.append(f"{row.worktree.branch}: {error}")
        if problems:
            raise UserError("\n".join(problems))
        self.status.say(plural(len(rows), "{n} worktree was cleaned up.", "{n} worktrees were cleaned up."))
        return True


class _Delegate(QStyledItemDelegate):
    def __init__(self, dialog: WorktreeListDialog, theme: Theme) -> None:
        super().__init__(dialog)
        self._dialog = dialog
        self._theme = theme

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex, /) -> QSize:
        return QSize(100, ROW_HEIGHT)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex, /
    ) -> None:
        theme = self._theme
        row = self._dialog.rows[index.row()]
        is_current = index.row() == self._dialog.list.currentRow()
        has_focus = bool(option.state & QStyle.StateFlag.State_HasFocus)
        draw_highlight(painter, theme, option, current=is_current, focused=has_focus)
        upper = QRect(option.rect.x() + 12, option.rect.y() + 5, option.rect.width() - 24, 20)
        lower = upper.translated(0, 19)
        painter.setFont(font(13))
        right_half = upper.adjusted(upper.width() // 2, 0, 0, 0)
        taken = draw_line(painter, right_half, row.state, theme["success" if row.is_merged else "muted"], right=True)
        draw_line(painter, upper.adjusted(0, 0, -taken - 12, 0), row.title, theme["ink"])
        painter.setFont(font(12))
        taken = draw_line(painter, lower, row.size, theme["muted" if row.worktree.exists else "warning"], right=True)
        draw_line(painter, lower.adjusted(0, 0, -taken - 12, 0), row.worktree.branch, theme["muted"])


def _together(leftovers: dict[str, Leftovers]) -> Leftovers:
    """Name each file after its worktree. Their commits are merged, and so not worth a mention."""
    named = [(folder_name(top), each) for top, each in leftovers.items()]
    return Leftovers(
        "",
        (),
        tuple(f"{name}/{path}" for name, each in named for path in each.dirty),
        tuple(f"{name}/{path}" for name, each in named for path in each.ignored),
        tuple(f"{name}/{path}" for name, each in named for path in each.unsaved),
        tuple(stash for _, each in named for stash in each.stashes),
    )
