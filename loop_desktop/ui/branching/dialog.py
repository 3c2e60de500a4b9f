"""Asking how a chat is to go on: with which words, which agent and which files."""

import os
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QEvent, QSignalBlocker, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QRadioButton, QVBoxLayout, QWidget

from loop_desktop.conversation.state import Prompt
from loop_desktop.core.requests.branches import AgentOffer
from loop_desktop.core.requests.projects import AgentChoice
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.composer.completion import FindFiles
from loop_desktop.ui.composer.prompt_box import PromptBox
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import IconButton
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from loop_desktop.ui.widgets.select import Select

WIDTH = 600


class Wording(NamedTuple):
    title: str
    text: str
    verb: str


class BranchDialog(ConfirmDialog):
    """The parts that do not apply stay hidden."""

    changed = Signal()
    browsing = Signal()

    def __init__(
        self, parent: QWidget, context: Context, wording: Wording, agents: Sequence[AgentOffer], find_files: FindFiles
    ) -> None:
        super().__init__(parent, wording.title, wording.text, wording.verb, lambda: None)
        self._agents = agents
        self.machines = Select()
        self.machines.setAccessibleName(tr("Machine"))
        self.machine = ""
        """The one whose agents and folders are on offer."""
        self.box = PromptBox(context, self, find_files)
        self.box.send_button.hide()
        self.box.editor.most_height = parent.window().height() // 4
        self.box.submitted.connect(self.yes.click)
        self.box.editor.escaped.connect(self.reject)
        self._problem = plain_text.StatusLabel()
        self._problem.hide()
        self.box.failed.connect(self._problem.complain)
        for key in context.keymap.keys("attach"):
            QShortcut(key, self.box, self.box.choose_files)
        self.agent = Select()
        self.agent.setAccessibleName(tr("Continue with"))
        self.agent.addItems([offer.label for offer in agents])
        self.agent.setSizeAdjustPolicy(Select.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.method = plain_text.label(name="muted")
        self.folder = QLineEdit(placeholderText=tr("The folder that the agent works in"))
        self.folder.setAccessibleName(tr("Project folder"))
        browse = IconButton(context, "folder-open", tr("Choose a folder…"))
        browse.clicked.connect(self.browsing)
        self._folder_caption = plain_text.label(name="caption")
        self.keep_files = QRadioButton(tr("Leave them as they are"))
        self.undo_files = QRadioButton(tr("Undo the later changes"))
        self.worktree = QRadioButton(tr("In a new worktree"))
        self.keep_files.setChecked(True)
        self.read_brief = QPushButton(tr("Read the summary"))
        self.buttons.insertWidget(0, self.read_brief)
        self.undone = plain_text.label(name="muted")
        self.undone.hide()
        self._editing = self._add(self.box, self._problem)
        files = self.keep_files, self.undo_files, self.worktree
        self._files = self._add(plain_text.label(tr("Files"), "caption"), *files, self.undone)
        self._moving = self._add(plain_text.label(tr("Machine"), "caption"), self.machines)
        self._moving.hide()
        self._add(plain_text.label(tr("Continue with"), "caption"), self.agent, self.method)
        self._placing = self._add(self._folder_caption, _side_by_side(self.folder, browse))
        self._editing.hide()
        self._placing.hide()
        order = self.box.editor, *files, self.machines, self.agent, self.folder, browse
        for first, second in pairwise((*order, self.read_brief, self.no, self.yes)):
            QWidget.setTabOrder(first, second)
        for signal in (
            self.box.edited,
            self.undo_files.toggled,
            self.agent.currentIndexChanged,
            self.folder.textChanged,
            self.worktree.toggled,
        ):
            signal.connect(self.changed)
        self.setMinimumWidth(min(WIDTH, parent.window().width() - 16))
        self.agent.setFocus()

    @property
    def choice(self) -> AgentChoice:
        return self._agents[self.agent.currentIndex()].choice

    @property
    def chosen_folder(self) -> str:
        typed = self.folder.text().strip()
        if self.machine:
            return typed
        return os.path.abspath(os.path.expanduser(typed)) if typed else ""  # noqa: PTH100, PTH111 (~nobody raises)

    def offer_machines(self, machines: Sequence[str]) -> None:
        for machine in machines:
            self.machines.addItem(machine or tr("This computer"), machine)
        self.machines.setCurrentIndex(self.machines.findData(self.machine))
        self._moving.setVisible(len(machines) > 1)

    def move_to(self, machine: str, agents: Sequence[AgentOffer], folder: str) -> None:
        """Offer another machine's agents, and ask for a folder there."""
        with QSignalBlocker(self):
            self.machine = machine
            self._agents = agents
            self.agent.clear()
            self.agent.addItems([offer.label for offer in agents])
            self.ask_for_folder(tr("Project folder on {machine}", machine=machine or tr("This computer")))
            self.folder.setText(folder)
        self.changed.emit()

    def ask_for_prompt(self, prompt: Prompt) -> None:
        self._editing.show()
        self.box.set_draft(prompt)

    def ask_for_folder(self, why: str) -> None:
        self.folder.clear()
        self._folder_caption.setText(why)
        self._placing.show()
        self.folder.setFocus()

    def offer_files(self, *, undo: bool, worktree: bool) -> None:
        self.undo_files.setVisible(undo)
        self.worktree.setVisible(worktree)
        self._files.setVisible(undo or worktree)
        if (self.worktree.isChecked() and not worktree) or (self.undo_files.isChecked() and not undo):
            self.keep_files.setChecked(True)

    def event(self, event: QEvent, /) -> bool:
        handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible():
            self._grow()
        return handled

    def _grow(self) -> None:
        """Qt does not make a dialog taller for wrapped text, or for a prompt that has gained a line."""
        self.resize(self.width(), self.heightForWidth(self.width()))

    def _add(self, *widgets: QWidget) -> QWidget:
        part = QWidget()
        column = QVBoxLayout(part)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(6)
        for widget in widgets:
            column.addWidget(widget)
        self.column.insertWidget(self.column.count() - 1, part)
        return part


def _side_by_side(*widgets: QWidget) -> QWidget:
    pair = QWidget()
    row = QHBoxLayout(pair)
    row.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        row.addWidget(widget)
    return pair
