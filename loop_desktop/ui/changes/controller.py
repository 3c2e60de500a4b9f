"""Follows the chat on show: the header's branch and button, the cards' buttons, and whether the panel is open."""

import asyncio
from collections.abc import Coroutine
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QMenu, QSizePolicy

from loop_desktop.conversation.reducer import Change
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats
from loop_desktop.host.imports import import_in_background
from loop_desktop.host.language import plural, tr
from loop_desktop.host.signals import Undo
from loop_desktop.timeline.change_rows import CardFileRow, CardRow
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.key_hints import follow_keys
from loop_desktop.ui.changes.delivery_watch import DeliveryWatch
from loop_desktop.ui.chat.page import ChatPage
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.buttons import FlatButton

if TYPE_CHECKING:
    from loop_desktop.core.requests.changes import Scope
    from loop_desktop.ui.changes.diff_view import DiffPlace
    from loop_desktop.ui.changes.panel import ChangesPanel
    from loop_desktop.ui.changes.undo_dialogs import UndoDialogs

KEPT_PLACES = 50
PANEL_SHARE = 0.71
_DELIVERING = (
    "commit",
    "push",
    "force_push",
    "fetch",
    "open_pull_request",
    "check_pull_request",
    "send_feedback",
    "switch_branch",
)


class ChangesController(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.panel: ChangesPanel | None = None
        self._stays_open = False
        """The panel comes back with the next chat."""
        self._scope: Scope | None = None
        self._places: dict[str, DiffPlace] = {}
        self._watch = DeliveryWatch(shell, lambda: self.panel is not None)
        self._shell = shell
        self._page: ChatPage | None = None
        self._described: object = None
        self._stop_following: Undo = lambda: None
        self._describing: asyncio.Task[None] | None = None
        self.button = FlatButton(shell.context, icon_name="git-compare-arrows", muted=True)
        follow_keys(shell.context, self, lambda keymap: self.button.setToolTip(keymap.hint("changes")))
        self.button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.button.clicked.connect(self._toggle)
        shell.add_header_button(self.button)
        register = shell.commands.register
        register("changes", self._go_to_panel, enabled=lambda: self._page)
        register(
            "undo_turn",
            lambda: self._undo_dialogs().undo_latest(),
            enabled=lambda: self._page and (self._page.chat.state.is_driven or self._page.chat.state.changed_files),
        )
        register("redo_turn", lambda: self._undo_dialogs().redo(), enabled=lambda: self._page)
        register("ask_for_review", lambda: self.open().ask_for_review(), enabled=lambda: self._page)
        for name in _DELIVERING:
            register(
                name, partial(self._deliver, name), enabled=lambda: self._page and self._page.chat.folder.is_repository
            )
        register("bring_work", self._bring_work, enabled=self._is_in_worktree)
        register("update_worktree", self._update_worktree, enabled=self._is_in_worktree)
        register(
            "remove_worktree", self._remove_worktree, enabled=lambda: self._page and self._page.chat.folder.worktree
        )
        register("worktrees", self._list_worktrees, enabled=self._project)
        shell.pages.switched.connect(self._follow_page)
        shell.closing.connect(self._let_go)
        shell.window.installEventFilter(self)
        self._follow_page()

    def open(self) -> "ChangesPanel":
        panel = self.panel or self._add_panel()
        panel.setFocus()
        return panel

    def close(self) -> None:
        self._stays_open = False
        self._scope = None
        self._remove_panel()

    def _add_panel(self) -> "ChangesPanel":
        from loop_desktop.ui.changes.panel import ChangesPanel

        assert self._page
        place = self._places.pop(self._page.chat.key, None)
        self.panel = ChangesPanel(self._shell, self._page, self._undo_dialogs(), place or self._scope)
        self.panel.dismissed.connect(self.close)
        self._shell.side_pane.show_panel(self.panel, PANEL_SHARE)
        self._watch.look_soon()
        return self.panel

    def _remove_panel(self) -> None:
        if self.panel:
            self._shell.side_pane.hide_panel(self.panel)
            self.panel.discard()
            self.panel = None

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self._look_again()
            self._watch.look_soon()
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

    def _deliver(self, command: str) -> None:
        assert self._page
        # The panel is where the steps and their outcome show.
        if command in ("commit", "push", "open_pull_request", "check_pull_request") and not self.panel:
            self.open()
        if self.panel:
            self.panel.steps.run(command)
        else:
            from loop_desktop.ui.changes.steps import Steps

            Steps(self._shell, self._page.chat).run(command)

    def _undo_dialogs(self) -> "UndoDialogs":
        from loop_desktop.ui.changes.undo_dialogs import UndoDialogs

        assert self._page
        return UndoDialogs(self._shell, self._page.chat)

    def _is_in_worktree(self) -> bool:
        return bool(self._page and self._page.chat.folder.worktree and self._page.chat.folder.exists)

    def _bring_work(self) -> None:
        from loop_desktop.ui.changes.worktrees import bring_work_in

        assert self._page
        bring_work_in(self._shell, self._page.chat)

    def _update_worktree(self) -> None:
        from loop_desktop.ui.changes.worktrees import update_from_base

        assert self._page
        update_from_base(self._shell, self._page.chat)

    def _project(self) -> str:
        return self._page.chat.folder.project if self._page else self._shell.pages.project

    def _list_worktrees(self) -> None:
        from loop_desktop.ui.changes.worktree_list import WorktreeListDialog

        WorktreeListDialog(self._shell, self._shell.core.on(self._shell.pages.machine), self._project()).open()

    def _remove_worktree(self) -> None:
        from loop_desktop.ui.changes.worktrees import offer_removal

        assert self._page
        offer_removal(self._shell, self._page.chat)

    def _move_to_worktree(self) -> None:
        from loop_desktop.ui.changes.worktrees import move_to_worktree

        assert self._page
        self._start(move_to_worktree(self._shell, self._page.chat))

    def _let_go(self) -> None:
        if self.panel:
            # A panel that covers the chat would hide the one that the user has just chosen.
            self._stays_open = not self._shell.side_pane.covers_chat
            self._scope = self.panel.review.scope
            self._places[self.panel.review.chat.key] = self.panel.place()
            self._places = dict(list(self._places.items())[-KEPT_PLACES:])
        self._remove_panel()
        self._watch.follow(None)
        self._stop_following()
        self._page = None
        self._described = None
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
            self._stop_following = page.chat.changed.connect(self._describe)
            page.worktree_wanted.connect(self._move_to_worktree)
            register = page.view.commands.register_for_rows
            register("changes", lambda action: self.open().show_turn(action.subject, action.path))
            register("undo_turn", lambda action: self._undo_dialogs().undo([action.subject], action.path))
            register("redo_turn", lambda action: self._undo_dialogs().redo(action.subject))
            register("show_findings", lambda action: self.open().show_findings(action.path, action.subject))
            register("undo_stray_edit", lambda action: self._undo_dialogs().undo_stray_edit(action.subject))
            self._watch.follow(page.chat)
            if self._stays_open:
                self._add_panel()
            page.view.menu_opening.connect(self._add_to_menu)
            self._describe(Change(state=True))
            self._look_again()

    def _describe(self, change: Change) -> None:
        if self._page is None or not change.state:
            return
        chat = self._page.chat
        count = chat.state.changed_files
        described = count, chat.folder, chat.state.is_working
        if described == self._described:
            return
        if self._described and not chat.state.is_working:
            self._look_again()
        self._described = described
        if count and not chat.state.is_working:
            tasks.start(_load_panel(), str)
        self.button.set_label(plural(count, "{n} file", "{n} files") if count else "")
        self.button.setAccessibleName(" ".join(filter(None, (tr("Changes"), self.button.label))))
        branch = chat.folder.branch
        if branch and chat.folder.worktree:
            branch = tr("{branch} (worktree)", branch=branch)
        self._shell.branch_changed.emit(branch)

    def _look_again(self) -> None:
        """Have the folder's branch, and the lines that the draft's comments are on, brought up to date."""

        async def look(chat: ChatReplica) -> None:
            await chats.look_at_folder(chat)
            if chat.draft.comments:
                from loop_desktop.ui.changes.review import follow_comments

                await follow_comments(chat)

        if self._describing:
            self._describing.cancel()
        if self._page and self._page.chat.is_attached:
            self._describing = tasks.start(look(self._page.chat), str)

    def _add_to_menu(self, menu: QMenu, key: Key | None) -> None:
        drawn = self._page.view.drawn.get(key) if self._page and key else None
        row = drawn.layout.row if drawn else None
        if not isinstance(row, CardRow) or self._page is None:
            return
        menu.addSeparator()
        if isinstance(row, CardFileRow) and row.can_undo:
            menu.addAction(tr("Undo this file…"), lambda: self._undo_dialogs().undo([row.prompt], row.file.path))
        changes = self._page.chat.conversation.turn_changes.get(row.prompt)
        if changes and changes.can_undo:
            menu.addAction(tr("Undo this turn…"), lambda: self._undo_dialogs().undo([row.prompt]))
            menu.addAction(tr("Undo everything since this turn…"), lambda: self._undo_dialogs().undo_since(row.prompt))

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        return tasks.start(work, self._shell.context.show_toast)


async def _load_panel() -> None:
    """Load the panel's code ahead of its first frame, now that there is something to review."""
    for subject in ("changes", "delivery", "opinions"):
        await import_in_background(f"loop_desktop.core.requests.{subject}")
    import_module("loop_desktop.ui.changes.panel")
