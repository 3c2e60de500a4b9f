"""The Changes panel: its scopes, its list, and the buttons under that."""

import asyncio
import contextlib
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QTabBar, QVBoxLayout

from loop_desktop.conversation.reducer import Change
from loop_desktop.core.requests import changes
from loop_desktop.core.requests.changes import Scope
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.changes.comment_editor import CommentEditor
from loop_desktop.ui.changes.diff_view import DiffView
from loop_desktop.ui.changes.file_actions import FileActions
from loop_desktop.ui.changes.review import Review
from loop_desktop.ui.changes.trust import when_trusted
from loop_desktop.ui.changes.undo_dialogs import UndoDialogs
from loop_desktop.ui.changes.worktree_bar import WorktreeBar
from loop_desktop.ui.chat.page import ChatPage
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.buttons import FlatButton, IconButton
from loop_desktop.ui.widgets.plain_text import LineLabel

REFRESH_MS = 250
ROOM_FOR_TITLE = 450


class ChangesPanel(QFrame):
    dismissed = Signal()

    def __init__(self, shell: Shell, page: ChatPage, undo_dialogs: UndoDialogs) -> None:
        super().__init__()
        self._shell = shell
        self._page = page
        self._undo_dialogs = undo_dialogs
        self._refreshing: asyncio.Task[None] | None = None
        self._described: object = None
        self._refresh_soon = QTimer(self, singleShot=True, interval=REFRESH_MS)
        self._refresh_soon.timeout.connect(self._refresh)
        self.setObjectName("changes")
        self.setAccessibleName(tr("Changes"))
        self.editor = CommentEditor(shell.context, page.chat)
        self.editor.finished.connect(self._comment_finished)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(1, 0, 0, 0)
        self._column.setSpacing(0)
        self._column.addWidget(self._header())
        self._column.addWidget(self.editor)
        if page.chat.folder.worktree and page.chat.folder.exists:
            self._column.addWidget(WorktreeBar(shell))
        self._column.addWidget(self._footer())
        self.view = self._view_of(Scope.TURN, "")
        self._watching = tasks.start(self._watch(), shell.context.show_toast)
        self._stop_noticing = page.chat.changed.connect(self._follow_draft)
        self._forget_commands = shell.add_command_scope(lambda: self.view.commands if self.holds_focus() else None)
        self._stop_following_undos = undo_dialogs.restored.connect(self._plan_refresh)
        self._refresh()

    @property
    def review(self) -> Review:
        return self.view.review

    def holds_focus(self) -> bool:
        return self.isAncestorOf(self.window().focusWidget() or self.window())

    def show_turn(self, prompt: str, path: str = "") -> None:
        async def go_to_file() -> None:
            await self.review.refresh()
            self.view.show_file(f":{path}")

        if (self.review.scope, self.review.listed.prompt) != (Scope.TURN, prompt):
            self._switch(Scope.TURN, prompt)
        if self._refreshing:
            self._refreshing.cancel()
        self._refreshing = self.view.start(go_to_file())

    def refresh_repository(self) -> None:
        """The user may have edited files in another program."""
        if self.review.scope in (Scope.UNCOMMITTED, Scope.BRANCH):
            self._plan_refresh()

    def commit(self) -> None:
        from loop_desktop.ui.changes.commit_dialog import CommitDialog

        async def show() -> None:
            pending = await changes.list_for_commit(chat)
            await self.review.refresh()
            dialog = CommitDialog(self._shell, self.review, pending)
            dialog.finished.connect(self._plan_refresh)
            dialog.open()

        chat = self._page.chat
        self.view.start(when_trusted(self._shell, chat.folder.path, lambda: self.view.start(show())))

    def discard(self) -> None:
        self.editor.finish()
        self._stop_following_undos()
        self._refresh_soon.stop()
        self._watching.cancel()
        self._stop_noticing()
        self._forget_commands()
        self.view.discard()
        self.deleteLater()

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        event.setAccepted(event.key() == Qt.Key.Key_Escape)
        if event.isAccepted():
            self.dismissed.emit()

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self._title.setVisible(self.width() >= ROOM_FOR_TITLE)

    def _header(self) -> QFrame:
        self._title = LineLabel("title")
        self._title.setText(tr("Changes"))
        self.scopes = QTabBar()
        self.scopes.setObjectName("segments")
        self.scopes.setAccessibleName(tr("Which changes"))
        self.scopes.setDrawBase(False)
        self.scopes.setExpanding(False)
        self.scopes.setUsesScrollButtons(False)
        for title in (tr("This turn"), tr("This chat"), tr("Uncommitted"), tr("Branch")):
            self.scopes.addTab(title)
        self.scopes.currentChanged.connect(self._choose)
        close = IconButton(self._shell.context, "x", tr("Close (Esc)"))
        close.clicked.connect(self.dismissed)
        bar = QFrame()
        bar.setObjectName("header")
        bar.setFixedHeight(46)
        row = QHBoxLayout(bar)
        row.setContentsMargins(13, 0, 8, 0)
        row.addWidget(self._title)
        row.addStretch(1)
        row.addWidget(self.scopes, 0, Qt.AlignmentFlag.AlignVCenter)
        row.addWidget(close)
        return bar

    def _footer(self) -> QFrame:
        context = self._shell.context
        self.progress = LineLabel("muted")
        self.progress.setText(tr("Loading…"))
        self.undo_button = FlatButton(context, icon_name="undo-2")
        self.undo_button.variant = "outlined"
        self.undo_button.clicked.connect(self._undo_all)
        self.undo_button.hide()
        self.commit_button = FlatButton(context, tr("Commit…"))
        self.commit_button.variant = "primary"
        self.commit_button.clicked.connect(self.commit)
        bar = QFrame()
        bar.setObjectName("footer")
        row = QHBoxLayout(bar)
        row.setContentsMargins(13, 11, 13, 11)
        row.setSpacing(8)
        row.addWidget(self.progress, 1)
        row.addWidget(self.undo_button)
        row.addWidget(self.commit_button)
        return bar

    def _view_of(self, scope: Scope, prompt: str) -> DiffView:
        shell = self._shell
        review = Review(self._page.chat, scope, prompt)
        view = DiffView(shell.context, review, self)
        FileActions(shell, view, self.editor, self._undo_dialogs)
        view.commands.fall_back_to(self._page.view.commands)
        view.commands.wrap("deselect", partial(self._escape, view))
        view.commands.register("compose", self._compose, enabled=lambda: self._page.dock)
        view.commands.register(
            "next_scope", lambda: self.scopes.setCurrentIndex((self.scopes.currentIndex() + 1) % len(Scope))
        )
        review.changed.connect(self._describe)
        self._column.insertWidget(1, view, 1)
        self.setFocusProxy(view)
        return view

    def _choose(self, number: int) -> None:
        scope = list(Scope)[number]
        if scope is not self.review.scope:
            self._switch(scope, "")
            self._refresh()

    def _switch(self, scope: Scope, prompt: str) -> None:
        old = self.view
        self.view = self._view_of(scope, prompt)
        self.view.show()
        if not self.scopes.hasFocus():
            self.view.setFocus()
        self._column.removeWidget(old)
        old.discard()
        self.progress.setText(tr("Loading…"))
        self.undo_button.hide()
        self._refreshing = None
        self.scopes.setCurrentIndex(list(Scope).index(scope))

    async def _watch(self) -> None:
        chat = self._page.chat
        while True:
            # Asking would start a core that has ended.
            with contextlib.suppress(UserError):
                while chat.is_attached:
                    await changes.wait_for_change(chat)
                    self._plan_refresh()
            await chat.changed.next()

    def _plan_refresh(self) -> None:
        if not self._refresh_soon.isActive():
            self._refresh_soon.start()

    def _refresh(self) -> None:
        if self._refreshing and not self._refreshing.done():
            self._plan_refresh()
        else:
            self._refreshing = self.view.start(self.review.refresh())

    def _follow_draft(self, change: Change) -> None:
        if change.state:
            self.editor.follow_draft()
            if self.review.comments != self._page.chat.draft.comments:
                self.view.start(self.review.show_comments())

    def _comment_finished(self) -> None:
        if self.editor.isAncestorOf(self.window().focusWidget() or self):
            self.view.attention.select(None, None)
            self.view.setFocus()

    def _escape(self, view: DiffView, deselect: Callable[[], object]) -> None:
        if view.overlay or view.copying.selected_ends() or view.attention.focused_spot:
            deselect()
        else:
            self.dismissed.emit()

    def _compose(self) -> None:
        page = self._page
        if self._shell.side_pane.covers_chat:
            self.dismissed.emit()
        page.view.commands.run("compose")

    def _describe(self, change: Change) -> None:
        review = self.review
        if not change.state and not change.removal and review.progress is self._described:
            return
        self._described = review.progress
        viewed = sum(review.is_viewed(each.file) for each in review.files.values())
        total = len(review.files)
        self.progress.setText(tr("{viewed} of {total} viewed", viewed=viewed, total=total) if total else "")
        titles = {Scope.TURN: tr("Undo this turn…"), Scope.CHAT: tr("Undo this chat…")}
        self.undo_button.set_label(titles.get(review.scope, tr("Discard all…")))
        self.undo_button.setVisible(bool(review.listed.undoable or review.unstaged))
        self.commit_button.setVisible(self._page.chat.folder.is_repository)

    def _undo_all(self) -> None:
        review = self.review
        if review.listed.is_of_repository:
            discard = partial(self._undo_dialogs.discard, review.listed.token, review.unstaged)
            self.view.start(when_trusted(self._shell, review.chat.folder.path, discard))
        else:
            self._undo_dialogs.undo(review.listed.prompts)
