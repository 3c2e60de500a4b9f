"""Follows the chat on show: the header's branch and button, the cards' buttons, and whether the panel is open."""

import asyncio
from collections.abc import Coroutine
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QMenu, QSizePolicy

from loop_desktop.chats.chat import Chat
from loop_desktop.chats.open_chats import is_driven
from loop_desktop.host.language import plural, tr
from loop_desktop.host.signals import Undo
from loop_desktop.timeline.calls import RowAction, RowRequest
from loop_desktop.timeline.change_rows import CardFileRow, CardRow
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.base import tasks
from loop_desktop.ui.chat.page import ChatPage
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.buttons import FlatButton
from loop_desktop.workspace.branch import branch_of
from loop_desktop.workspace.worktrees import worktree_at

if TYPE_CHECKING:
    from loop_desktop.chats.changes.tracker import Tracker
    from loop_desktop.chats.services import Services
    from loop_desktop.library.entries import Entry
    from loop_desktop.ui.changes.panel import ChangesPanel
    from loop_desktop.ui.changes.undoing import Undoing


class ChangesController(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.panel: ChangesPanel | None = None
        self._shell = shell
        self._page: ChatPage | None = None
        self._tracker: Tracker | None = None
        self._stop_following: Undo = lambda: None
        self._describing: asyncio.Task[None] | None = None
        self.button = FlatButton(shell.context, icon_name="git-compare-arrows", muted=True)
        self.button.setToolTip(shell.context.keymap.hint("changes"))
        self.button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.button.clicked.connect(self._toggle)
        shell.add_header_button(self.button)
        register = shell.commands.register
        register("changes", self._go_to_panel, enabled=lambda: self._page)
        register("undo_turn", lambda: self._undoing().undo_latest(), enabled=lambda: self._tracker)
        register("redo_turn", lambda: self._undoing().redo(), enabled=lambda: self._page)
        register("commit", lambda: self.open().commit(), enabled=lambda: self._page)
        register("bring_work", self._bring_work, enabled=self._is_in_worktree)
        register("remove_worktree", self._remove_worktree, enabled=self._is_in_worktree)
        shell.pages.switched.connect(self._follow_page)
        shell.closing.connect(self._let_go)
        shell.window.installEventFilter(self)
        self._follow_page()

    def open(self) -> "ChangesPanel":
        from loop_desktop.ui.changes.panel import ChangesPanel

        assert self._page
        if self.panel is None:
            self.panel = ChangesPanel(self._shell, self._page, self._tracker, self._undoing())
            self.panel.dismissed.connect(self.close)
            self._shell.side_pane.show_panel(self.panel)
        self.panel.setFocus()
        return self.panel

    def close(self) -> None:
        if self.panel:
            self._shell.side_pane.show_panel(None)
            self.panel.discard()
            self.panel = None

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self._describe()
            if self.panel:
                self.panel.refresh_repository()
        return False

    def _toggle(self) -> None:
        if self.panel:
            self.close()
        else:
            self.open()

    def _go_to_panel(self) -> None:
        if self.panel and self.panel.holds_focus():
            self.close()
        else:
            self.open()

    def _undoing(self) -> "Undoing":
        from loop_desktop.ui.changes.undoing import Undoing

        assert self._page
        return Undoing(self._shell, self._page.chat, self._tracker)

    def _is_in_worktree(self) -> bool:
        workspace = self._page.chat.workspace if self._page else None
        return bool(workspace and workspace.listed_under and workspace.exists())

    def _bring_work(self) -> None:
        from loop_desktop.ui.changes.worktrees import bring_work_in

        assert self._page
        bring_work_in(self._shell, self._page.chat)

    def _remove_worktree(self) -> None:
        from loop_desktop.ui.changes.worktrees import offer_removal

        assert self._page
        offer_removal(self._shell, self._page.chat)

    async def _may_send(self, chat: Chat) -> bool:
        from loop_desktop.ui.changes.company import may_send

        return await may_send(self._shell, chat)

    async def _may_go_without_checkpoint(self, cause: str) -> bool:
        from loop_desktop.ui.widgets.dialogs import ConfirmDialog

        text = tr("{reason} If you send your prompt anyway, its changes cannot be undone.", reason=cause)
        dialog = ConfirmDialog(self._shell.window, tr("Send without a checkpoint?"), text, tr("Send"), lambda: None)
        self._shell.closing.connect(dialog.reject)
        return await dialog.ask()

    async def _mention_company(self, chat: Chat) -> None:
        from loop_desktop.ui.changes.company import say_so

        await say_so(self._shell, chat)

    def _let_go(self) -> None:
        self.close()
        self._stop_following()
        if self._tracker:
            self._tracker.ask = None
        self._page = None
        self._tracker = None
        if self._describing:
            self._describing.cancel()

    def _follow_page(self) -> None:
        page = self._shell.pages.page
        if page is not None and page is self._page:
            return
        self._let_go()
        self._page = page
        self._shell.branch_changed.emit("")
        self.button.setVisible(page is not None)
        if page:
            self._tracker = self._shell.services.trackers.of(page.chat) if is_driven(page.chat) else None
            if self._tracker:
                self._stop_following = self._tracker.changed.connect(self._describe)
                self._tracker.ask = self._may_go_without_checkpoint
                self._shell.services.trackers.surroundings.saved_chats = partial(_saved_chats, self._shell.services)
            page.send_checks.append(partial(self._may_send, page.chat))
            if self._tracker and (page.chat.conversation.running or page.chat.queue.turns.starting):
                self._start(self._mention_company(page.chat))
            page.view.asked.connect(self._serve)
            page.view.menu_opening.connect(self._add_to_menu)
            self._describe()

    def _describe(self) -> None:
        if self._page is None:
            return
        paths = set[str]().union(*self._tracker.changed_paths.values()) if self._tracker else set()
        self.button.set_label(plural(len(paths), "{n} file", "{n} files") if paths else "")
        self.button.setAccessibleName(" ".join(filter(None, (tr("Changes"), self.button.label))))
        if self._describing:
            self._describing.cancel()
        self._describing = self._start(self._look_at_files(self._page.chat))

    async def _look_at_files(self, chat: Chat) -> None:
        branch = await asyncio.to_thread(branch_of, chat.workspace)
        worktree = await asyncio.to_thread(worktree_at, chat.workspace.folder)
        if branch and worktree:
            branch = tr("{branch} (worktree)", branch=branch)
        self._shell.branch_changed.emit(branch)
        if chat.draft.comments:
            from loop_desktop.chats.changes.review import follow_comments

            await follow_comments(chat)

    def _serve(self, request: RowRequest) -> None:
        if not isinstance(request, RowAction):
            return
        if request.name == "review":
            self.open().show_turn(request.subject, request.path)
        elif request.name == "undo":
            self._undoing().undo([request.subject], request.path)
        elif request.name == "redo":
            self._undoing().redo(request.subject)

    def _add_to_menu(self, menu: QMenu, key: Key | None) -> None:
        drawn = self._page.view.drawn.get(key) if self._page and key else None
        row = drawn.layout.row if drawn else None
        if not isinstance(row, CardRow) or self._page is None:
            return
        menu.addSeparator()
        if isinstance(row, CardFileRow) and row.can_undo:
            menu.addAction(tr("Undo this file…"), lambda: self._undoing().undo([row.prompt], row.file.path))
        changes = self._page.chat.conversation.turn_changes.get(row.prompt)
        if changes and changes.can_undo:
            menu.addAction(tr("Undo this turn…"), lambda: self._undoing().undo([row.prompt]))
            menu.addAction(tr("Undo everything since this turn…"), lambda: self._undoing().undo_since(row.prompt))

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        return tasks.start(work, self._shell.context.show_toast)


def _saved_chats(services: "Services") -> list["Entry"]:
    return [item.entry for item in services.directory.listed()]
