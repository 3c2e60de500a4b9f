"""One group of attempts: the prompt, the table, the selected one's changes, and the choice among them."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QPushButton, QVBoxLayout, QWidget

from loop_desktop.core.client.link import CoreLink
from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.client.terminal_directory import repeat_while_linked
from loop_desktop.core.requests import attempts
from loop_desktop.core.requests.attempts import AttemptGroup
from loop_desktop.host.folders import folder_name
from loop_desktop.host.language import plural, tr
from loop_desktop.host.task_set import TaskSet
from loop_desktop.ui.attempts import table
from loop_desktop.ui.attempts.actions import AttemptActions
from loop_desktop.ui.attempts.comparison import ComparisonCard
from loop_desktop.ui.attempts.follow_up import FollowUpBox
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton
from loop_desktop.ui.widgets.figures_table import FiguresTable

NARROW = 640
LONGEST_PROMPT = 300
BUBBLE_PADDING = 44
Act = Callable[[AttemptActions], Coroutine[Any, Any, None]]


class AttemptsPage(QWidget):
    def __init__(self, shell: Shell, core: MachineCore, group: str) -> None:
        super().__init__()
        context = shell.context
        self.group: AttemptGroup | None = None
        self._shell = shell
        self._core = core
        self._link: CoreLink | None = None
        self._tasks = TaskSet()
        self.setObjectName("attemptsPage")
        self.setAccessibleName(tr("Attempts"))
        self.prompt = plain_text.label(name="attemptPrompt")
        self.origin = plain_text.LineLabel("small")
        self.table = FiguresTable(context, tr("Attempts"), table.columns())
        self.card = ComparisonCard(context)
        self.box = FollowUpBox(context, self, group)
        self.add = FlatButton(context, tr("Add an agent"), icon_name="plus", muted=True)
        self.stop = FlatButton(context, tr("Stop all"), icon_name="square", muted=True)
        self.discard_button = QPushButton(tr("Discard the others"))
        self.discard_button.setObjectName("risky")
        self.on_branch = QPushButton(tr("Keep on its branch"))
        self.undo = QPushButton(tr("Undo keeping"))
        self.keep = QPushButton(tr("Keep this one"))
        self.keep.setObjectName("primary")
        self.keep.setToolTip(tr("Bring into the main checkout…").removesuffix("…"))
        self.commands = Commands(lambda: self.card.view.commands if self.card.view else None)
        self._forget_commands = shell.add_command_scope(lambda: self.commands if self.isVisible() else None)
        self._arrange()
        self._connect()
        self.setFocusProxy(self.table)
        self._tasks.add(tasks.start(self._follow(group), self.origin.setText))

    def discard(self) -> None:
        self._tasks.cancel()
        self._forget_commands()
        self.card.discard_view()
        self.deleteLater()

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        directions = QBoxLayout.Direction
        self._choices.setDirection(directions.TopToBottom if self.width() < NARROW else directions.LeftToRight)

    def _arrange(self) -> None:
        prompt = QHBoxLayout()
        prompt.addStretch(1)
        prompt.addWidget(self.prompt, 4)
        above = QHBoxLayout()
        above.addWidget(self.origin, 1)
        above.addWidget(self.stop)
        above.addWidget(self.add)
        keeping = QHBoxLayout()
        for button in (self.on_branch, self.undo, self.keep):
            keeping.addWidget(button)
        self._choices = QHBoxLayout()
        self._choices.addWidget(self.discard_button)
        self._choices.addStretch(1)
        self._choices.addLayout(keeping)
        column = QVBoxLayout(self)
        column.setContentsMargins(18, 12, 18, 12)
        column.setSpacing(8)
        column.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        column.addLayout(prompt)
        column.addLayout(above)
        column.addWidget(self.table)
        column.addWidget(self.card, 1)
        column.addWidget(self.box)
        column.addLayout(self._choices)
        self.setMinimumSize(1, 1)
        self.stop.hide()
        self.undo.hide()

    def _connect(self) -> None:
        buttons: dict[str, tuple[QPushButton | FlatButton, Act]] = {
            "add_attempt": (self.add, AttemptActions.add_agents),
            "stop": (self.stop, AttemptActions.stop),
            "discard_attempts": (self.discard_button, AttemptActions.discard_others),
            "keep_on_branch": (self.on_branch, AttemptActions.keep_on_branch),
            "undo_keeping": (self.undo, AttemptActions.undo_keeping),
            "keep_attempt": (self.keep, AttemptActions.keep),
        }
        for command, (button, act) in buttons.items():
            self.commands.register(command, partial(self._act, act), enabled=partial(_can_be_pressed, button))
            button.clicked.connect(lambda _checked=False, name=command: self.commands.run(name))
            if isinstance(button, QPushButton):
                button.setAutoDefault(True)
        self.table.itemSelectionChanged.connect(self._show_selected)
        self.table.itemActivated.connect(lambda: self.card.chat_button.click())
        self.card.chat_button.clicked.connect(lambda: self._act(AttemptActions.open_chat))
        self.card.output_button.clicked.connect(lambda: self._act(AttemptActions.show_check_output))
        self.box.submitted.connect(lambda: self._act(self.box.send))
        self.box.editor.escaped.connect(self.table.setFocus)

    async def _follow(self, name: str) -> None:
        async def step() -> None:
            self._show(await attempts.news(link, name, self.group))

        while True:
            link = await self._core.background()
            self._link = link
            self._show(await attempts.news(link, name, None))
            await repeat_while_linked(link, step)

    def _act(self, act: Act) -> None:
        if actions := self._actions():
            tasks.start(act(actions), self._shell.context.show_toast)

    def _actions(self) -> AttemptActions | None:
        if not (self.group and self._link):
            return None
        attempt = self.group.attempts[max(0, self.table.currentIndex().row())]
        return AttemptActions(self._shell, self._core, self._link, self.group, attempt)

    def _show(self, group: AttemptGroup) -> None:
        self.group = group
        text = " ".join(group.prompt.text.split())
        self.prompt.setText(text[:LONGEST_PROMPT] + "…" * (len(text) > LONGEST_PROMPT))
        self.prompt.setMaximumWidth(self.prompt.fontMetrics().horizontalAdvance(self.prompt.text()) + BUBBLE_PADDING)
        self._describe(group)
        rows = [table.cells_of(group, attempt) for attempt in group.attempts]
        for old, new in zip(self.table.rows, rows, strict=False):
            if old[1:3] != new[1:3]:
                announce(self, ", ".join(cell.text for cell in new[:3] if cell.text))
        self.table.show_rows(rows)
        if not self.table.selectedItems():
            chats = [attempt.chat for attempt in group.attempts]
            self.table.setCurrentIndex(self.table.model().index(chats.index(group.winner or chats[0]), 0))
        self._show_selected()

    def _describe(self, group: AttemptGroup) -> None:
        count = sum(not attempt.is_original for attempt in group.attempts)
        branch = group.branch or group.commit[:7]
        origin = plural(count, "{n} attempt from {branch}", "{n} attempts from {branch}", branch=branch)
        if group.source:
            origin = plural(count, "{n} attempt from an earlier turn", "{n} attempts from an earlier turn")
        if group.title and group.title != self.accessibleName():
            self.setAccessibleName(group.title)
            self._shell.pages.described.emit()
        names = folder_name(group.project), self._core.machine, origin
        self._shell.branch_changed.emit(" · ".join(filter(None, names)))
        check = tr("Checked with {command}", command=group.check) if group.check else tr("No Test command is saved")
        self.origin.setText(check)

    def _show_selected(self) -> None:
        if (actions := self._actions()) is None:
            return
        group = actions.group
        attempt = actions.attempt
        self.card.show_attempt(actions.link, group, attempt)
        self.box.name_selected(table.name_of(group, attempt))
        self.add.setVisible(group.can_grow)
        self.stop.setVisible(any(each.state in ("running", "waiting") for each in group.attempts))
        is_kept = attempt.chat == group.winner
        can_keep = attempt.has_worktree and attempt.state not in ("running", "waiting")
        self.keep.setEnabled(can_keep and (is_kept or not group.winner))
        self.on_branch.setEnabled(can_keep and not group.winner)
        self.on_branch.setVisible(not group.winner)
        self.undo.setVisible(bool(group.winner))
        spared = group.winner or attempt.chat
        self.discard_button.setEnabled(any(each.has_worktree and each.chat != spared for each in group.attempts))


def _can_be_pressed(button: QWidget) -> bool:
    return button.isVisible() and button.isEnabled()
