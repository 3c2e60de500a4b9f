"""The Changes panel: its scopes, its files and their diffs, and the steps to a pull request."""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout

from loop_desktop.conversation.reducer import Change
from loop_desktop.core.requests import changes, delivery, opinions
from loop_desktop.core.requests.changes import Scope
from loop_desktop.core.requests.delivery import Standing
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.timeline.viewport import TOP
from loop_desktop.ui.base import tasks
from loop_desktop.ui.changes import file_tree
from loop_desktop.ui.changes.delivery_bars import PullBar, StepBar
from loop_desktop.ui.changes.diff_view import DiffPlace, DiffView
from loop_desktop.ui.changes.file_actions import FileActions
from loop_desktop.ui.changes.other_agents import choose_agent
from loop_desktop.ui.changes.panel_header import PanelHeader
from loop_desktop.ui.changes.review import Review
from loop_desktop.ui.changes.steps import Steps
from loop_desktop.ui.changes.trust import is_trusted, when_trusted
from loop_desktop.ui.changes.undo_dialogs import UndoDialogs
from loop_desktop.ui.changes.worktree_bar import WorktreeBar
from loop_desktop.ui.chat.page import ChatPage
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.menus import Menu, command_action

REFRESH_MS = 250
TREE_MS = 10
"""The tree is filled in another turn of the event loop than the diff."""
ROOM_FOR_TREE = 680


class ChangesPanel(QFrame):
    dismissed = Signal()

    def __init__(
        self, shell: Shell, page: ChatPage, undo_dialogs: UndoDialogs, start: Scope | DiffPlace | None
    ) -> None:
        super().__init__()
        self._shell = shell
        self._page = page
        self._chat = page.chat
        self._undo_dialogs = undo_dialogs
        self._refreshing: asyncio.Task[None] | None = None
        self._returning_to = start if isinstance(start, DiffPlace) else None
        self._described: object = None
        self._shown_delivery: object = None
        self._standing: Standing | None = None
        self._is_jumping = False
        """The tree stands in for the diff, since there is no room for both."""
        self._refresh_soon = QTimer(self, singleShot=True, interval=REFRESH_MS)
        self._refresh_soon.timeout.connect(self._refresh)
        self._tree_soon = QTimer(self, singleShot=True, interval=TREE_MS)
        self._tree_soon.timeout.connect(self._fill_tree)
        self.setObjectName("changes")
        self.setAccessibleName(tr("Changes"))
        self.steps = Steps(shell, page.chat, lambda: self.review)
        self.header = PanelHeader(shell.context)
        self.scopes = self.header.scopes
        self.tree = file_tree.FileTree(shell.context)
        self.pull_bar = PullBar(shell.context, self.steps)
        self.step_bar = StepBar(shell.context, self.steps)
        self._lay_out()
        if isinstance(start, DiffPlace):
            review = Review(page.chat, start.scope, start.prompt)
            review.display = start.display
            review.unfolded = start.unfolded
        else:
            review = Review(page.chat, start or Scope.TURN)
        self.scopes.setCurrentIndex(list(Scope).index(review.scope))
        self.view = self._view_of(review)
        self._connect()
        self._watching = tasks.start(self._watch(), shell.context.show_toast)
        self._stops = [
            page.chat.changed.connect(self._follow_chat),
            shell.add_command_scope(lambda: self.view.commands if self.holds_focus() else None),
            undo_dialogs.restored.connect(self._plan_refresh),
            self.steps.changed.connect(self._refresh),
        ]
        self._show_delivery()
        self._refresh()

    @property
    def review(self) -> Review:
        return self.view.review

    def holds_focus(self) -> bool:
        return self.isAncestorOf(self.window().focusWidget() or self.window())

    def place(self) -> DiffPlace:
        return self._returning_to or self.view.reading_place()

    def show_turn(self, prompt: str, path: str = "") -> None:
        async def go_to_file() -> None:
            self.view.show_file(f":{path}")

        self._show(Scope.TURN, prompt, go_to_file)

    def show_findings(self, scope: str, prompt: str) -> None:
        self._show(Scope(scope), prompt, lambda: self.view.show_next_comment(from_start=True))

    def refresh_repository(self) -> None:
        """The user may have edited files, or committed, in another program."""
        if self._chat.folder.is_repository:
            self._plan_refresh()

    def ask_for_review(self) -> None:
        if self._chat.state.delivery.reviewer:
            menu = self._menu()
            menu.addAction(tr("Stop the review"), lambda: self._chat.tell(opinions.stop_review(self._chat)))
            menu.popup(self.header.review.mapToGlobal(QPoint(0, self.header.review.height() + 4)))
        else:
            self.view.start(self._choose_reviewer())

    def discard(self) -> None:
        self._actions.finish_comment()
        for stop in self._stops:
            stop()
        self._refresh_soon.stop()
        self._tree_soon.stop()
        self._watching.cancel()
        self.view.discard()
        self.deleteLater()

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        event.setAccepted(event.key() == Qt.Key.Key_Escape)
        if event.isAccepted():
            self.dismissed.emit()

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self._arrange()

    def _lay_out(self) -> None:
        self._middle = QHBoxLayout()
        self._middle.addWidget(self.tree)
        column = QVBoxLayout(self)
        column.setContentsMargins(1, 0, 0, 0)
        column.setSpacing(0)
        column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)
        column.addWidget(self.header)
        column.addLayout(self._middle, 1)
        if self._chat.folder.worktree and self._chat.folder.exists:
            column.addWidget(WorktreeBar(self._shell))
        column.addWidget(self.pull_bar)
        column.addWidget(self.step_bar)

    def _connect(self) -> None:
        header = self.header
        header.scopes.currentChanged.connect(self._choose)
        header.branch.clicked.connect(lambda: self.steps.run("switch_branch"))
        header.review.clicked.connect(self.ask_for_review)
        header.files.clicked.connect(lambda: self._jump(is_jumping=not self._is_jumping))
        header.split.clicked.connect(lambda: self.view.commands.run("side_by_side"))
        header.split.clicked.connect(self._follow_view)
        header.more.clicked.connect(self._offer_more)
        header.close_button.clicked.connect(self.dismissed)
        self.tree.chosen.connect(self._go_to_file)
        self.tree.left.connect(lambda: self._jump(is_jumping=False))
        self.tree.list.ticked.connect(lambda name: self.view.start(self.review.toggle_viewed(name)))

    def _arrange(self) -> None:
        has_room = self.width() >= ROOM_FOR_TREE
        self._is_jumping &= not has_room
        width = file_tree.WIDTH if has_room else self.width() - 1
        self.tree.setFixedWidth(width)
        self.tree.setVisible(has_room or self._is_jumping)
        self.view.setVisible(not self._is_jumping)
        self.header.files.setVisible(not has_room)

    def _jump(self, *, is_jumping: bool) -> None:
        self._is_jumping = is_jumping
        self._arrange()
        if is_jumping:
            self.tree.field.setFocus()
        else:
            self.view.setFocus()

    def _go_to_file(self, name: str) -> None:
        self._jump(is_jumping=False)
        self.view.show_file(name)

    def _view_of(self, review: Review) -> DiffView:
        view = DiffView(self._shell.context, review, self)
        self._actions = FileActions(self._shell, view, self._undo_dialogs)
        commands = view.commands
        commands.fall_back_to(self._page.view.commands)
        commands.wrap("deselect", partial(self._escape, view))
        commands.register("compose", self._compose, enabled=lambda: self._page.dock)
        commands.register(
            "next_scope", lambda: self.scopes.setCurrentIndex((self.scopes.currentIndex() + 1) % len(Scope))
        )
        commands.register("jump_to_file", lambda: self._jump(is_jumping=True))
        commands.register("next_step", self.step_bar.press, enabled=self.step_bar.isVisible)
        review.changed.connect(self._describe)
        view.refreshed.connect(self._follow_view)
        self._middle.addWidget(view, 1)
        self.setFocusProxy(view)
        self.tree.follow(review)
        self.tree.progress.setText(tr("Loading…"))
        return view

    def _choose(self, number: int) -> None:
        scope = list(Scope)[number]
        if scope is not self.review.scope:
            self._switch(scope, "")
            self._refresh()

    def _show(self, scope: Scope, prompt: str, then: Callable[[], Coroutine[Any, Any, None]]) -> None:
        if (self.review.scope, self.review.listed.prompt) != (scope, prompt):
            self._switch(scope, prompt)
        if self._refreshing:
            self._refreshing.cancel()
        self._returning_to = None
        self._refreshing = self.view.start(self._look(then))

    def _switch(self, scope: Scope, prompt: str) -> None:
        old = self.view
        self._actions.finish_comment()
        self._returning_to = None
        self.view = self._view_of(Review(self._chat, scope, prompt))
        self._middle.removeWidget(old)
        self._is_jumping = False
        self._arrange()
        if not self.scopes.hasFocus():
            self.view.setFocus()
        old.discard()
        self._refreshing = None
        self.scopes.setCurrentIndex(list(Scope).index(scope))

    async def _watch(self) -> None:
        chat = self._chat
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
            self._refreshing = self.view.start(self._look())

    async def _look(self, then: Callable[[], Coroutine[Any, Any, None]] | None = None) -> None:
        """The branch comes last, since nobody waits for it."""
        await self.review.refresh()
        if place := self._returning_to:
            await self.view.return_to(place)
            self._returning_to = None
        if then:
            await then()
        if self._chat.folder.is_repository:
            await self.view.read_first_screen()
            with contextlib.suppress(UserError):
                self._standing = await delivery.standing(self._chat)
                self._show_delivery()

    def _follow_chat(self, change: Change) -> None:
        if change.state:
            self._show_delivery()
            if self.review.has_new_comments:
                self.view.start(self._show_comments())

    async def _show_comments(self) -> None:
        await self.review.show_comments()
        self._tree_soon.start()

    def _show_delivery(self) -> None:
        state = self._chat.state.delivery
        shown = state, self._standing, self._chat.folder.is_repository
        if shown == self._shown_delivery:
            return
        self._shown_delivery = shown
        self.header.show_reviewer(state.reviewer)
        self.pull_bar.show_state(state)
        self.step_bar.setVisible(self._chat.folder.is_repository)
        if self._standing:
            self.header.show_standing(self._standing)
            self.step_bar.show_standing(self._standing, state.pull)

    def _follow_view(self) -> None:
        view = self.view
        self.header.split.setChecked(self.review.is_split)
        self.header.split.setVisible(view.has_room_for_two)
        here = view.attention.focused
        if here not in view.drawn:
            here = next((key for key, drawn in view.drawn.items() if drawn.y + drawn.height > TOP + 1), None)
        if here:
            self.tree.point_at(here.message)

    async def _choose_reviewer(self) -> None:
        async def review() -> None:
            if left_out := await opinions.review(chat, agent, scope, prompt):
                one = "The diff is long, so the reviewer did not get all of {n} file."
                toast(plural(left_out, one, "The diff is long, so the reviewer did not get all of {n} files."))

        chat = self._chat
        toast = self._shell.context.show_toast
        headings = {
            Scope.TURN: tr("Who reviews this turn?"),
            Scope.CHAT: tr("Who reviews this chat’s changes?"),
            Scope.UNCOMMITTED: tr("Who reviews the uncommitted changes?"),
            Scope.BRANCH: tr("Who reviews the branch?"),
        }
        scope = self.review.scope
        prompt = self.review.listed.prompt
        agent = await choose_agent(self._shell, chat, self.header.review, headings[scope])
        if agent and await is_trusted(self._shell, chat.folder.path, by_agents=True):
            tasks.start(review(), toast)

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
        if change.state or change.removal or review.progress is not self._described:
            self._described = review.progress
            self._tree_soon.start()

    def _fill_tree(self) -> None:
        self.tree.follow(self.review)
        self._follow_view()

    def _menu(self) -> Menu:
        menu = Menu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return menu

    def _offer_more(self) -> None:
        review = self.review
        commands = self.view.commands
        menu = self._menu()
        for name in ("side_by_side", "ignore_space"):
            action = command_action(self._shell.context.keymap, name, commands.run, menu)
            action.setCheckable(True)
            action.setChecked(bool(commands.is_checked(name)))
            menu.addAction(action)
        if review.listed.undoable or review.unstaged:
            titles = {Scope.TURN: tr("Undo this turn…"), Scope.CHAT: tr("Undo this chat…")}
            menu.addSeparator()
            menu.addAction(titles.get(review.scope, tr("Discard all…")), self._undo_all)
        more = self.header.more
        menu.popup(more.mapToGlobal(QPoint(more.width() - menu.sizeHint().width(), more.height() + 4)))

    def _undo_all(self) -> None:
        review = self.review
        if review.listed.is_of_repository:
            discard = partial(self._undo_dialogs.discard, review.listed.token, review.unstaged)
            self.view.start(when_trusted(self._shell, review.chat.folder.path, discard))
        else:
            self._undo_dialogs.undo(review.listed.prompts)
