"""Beginning a chat: a composer, with pickers under it. No agent starts until a prompt is sent."""

import asyncio
from functools import partial
from urllib.parse import urlsplit

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QHBoxLayout, QLayout, QVBoxLayout, QWidget

from loop_desktop.conversation.prompts import is_blank, left_after
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.slash import window_command
from loop_desktop.conversation.state import Prompt, SlashCommands
from loop_desktop.core.client.core import FIRST_PROMPT
from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.requests import projects, starting
from loop_desktop.core.requests.projects import AgentChoice
from loop_desktop.core.requests.starting import StartOffer
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.composer.prompt_box import PromptBox
from loop_desktop.ui.connecting.commands import agent_commands_on
from loop_desktop.ui.connecting.dialog import reach
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.start.agent_picker import AgentPicker
from loop_desktop.ui.start.agent_set_up import AgentSetUp
from loop_desktop.ui.start.beginning import ChatOpener, NewChat
from loop_desktop.ui.start.branch_picker import BranchPicker
from loop_desktop.ui.start.contenders import ContenderList
from loop_desktop.ui.start.first_steps import FirstSteps
from loop_desktop.ui.start.pick_list import Pick
from loop_desktop.ui.start.project_picker import ProjectPicker
from loop_desktop.ui.widgets import plain_text

NARROW = 640


class NewChatForm(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        context = shell.context
        self._shell = shell
        self._pages = shell.pages
        self._core = shell.core
        self._was_connected = True
        self._servers: tuple[str, ...] = ()
        self._typed_commands: tuple[str, ...] = ()
        self._looking: asyncio.Task[None] | None = None
        self.set_up = AgentSetUp(shell)
        self.box = PromptBox(context, shell.pages.welcome, self._files_matching)
        self.project = ProjectPicker(shell, self._choose_project)
        self.branch = BranchPicker(context, shell.core)
        self.agents = AgentPicker(context, self._more_picks)
        self.others = ContenderList(context, self.agents)
        self.with_uncommitted = QCheckBox(tr("Include my uncommitted changes"))
        self.with_uncommitted.setChecked(True)
        self.first_steps = FirstSteps(context)
        self.commands = Commands()
        self._opener = ChatOpener(shell, self._take_draft)
        self._lay_out()
        self._connect()
        self.setFocusProxy(self.box)
        tasks.start(self._load_draft(), context.show_toast)

    @property
    def is_ready(self) -> bool:
        """The pickers show what holds for the project."""
        return bool(self._looking and self._looking.done())

    @property
    def _there(self) -> MachineCore:
        return self._core.on(self._pages.project_machine)

    def refresh(self) -> None:
        self._stop_looking()
        self.project.show_project(self._pages.project, self._pages.project_machine)
        self.box.folder = "" if self._pages.project_machine else self._pages.project
        self._looking = tasks.start(self._look_at(self._pages.project), self._pages.show_problem)

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        is_narrow = self.width() < NARROW
        self._pickers.setDirection(QBoxLayout.Direction.TopToBottom if is_narrow else QBoxLayout.Direction.LeftToRight)

    def _lay_out(self) -> None:
        hint = plain_text.LineLabel("small")
        hint.setText(tr("/ for commands, @ for files"))
        self.box.leading.addWidget(hint)
        self.box.editor.setPlaceholderText(tr("Describe a task, or ask a question"))
        self.box.editor.least_lines = 4
        place = QHBoxLayout()
        place.addWidget(self.project)
        place.addWidget(self.branch)
        place.addStretch(1)
        agents = QHBoxLayout()
        agents.addWidget(self.agents)
        agents.addWidget(self.others.add_button)
        agents.addStretch(0)
        self._pickers = QHBoxLayout()
        self._pickers.addLayout(place, 1)
        self._pickers.addLayout(agents)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(10)
        column.addWidget(self.box)
        column.addLayout(self._pickers)
        column.addWidget(self.others)
        column.addWidget(self.with_uncommitted, 0, Qt.AlignmentFlag.AlignRight)
        column.addWidget(self.first_steps)
        # The pickers' direction follows the width, so they must not set its minimum.
        column.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setMinimumWidth(1)
        self.branch.hide()
        self.others.add_button.hide()
        self.with_uncommitted.hide()
        self.first_steps.hide()

    def _connect(self) -> None:
        self.box.submitted.connect(self._submit)
        self.box.edited.connect(lambda: self._core.first_prompt.set(self.box.draft))
        self.box.failed.connect(self._pages.welcome.show_problem)
        self.box.editor.escaped.connect(self.project.setFocus)
        self.box.mode_stepped.connect(self.agents.step_mode)
        self.branch.picked.connect(self.box.setFocus)
        self.others.changed.connect(self._show_branch)
        self.branch.picked.connect(self._show_branch)
        self.commands.register("add_attempt", self.others.add_button.click, enabled=self.others.add_button.isVisible)
        self.agents.picked.connect(self.box.setFocus)
        self.agents.changed.connect(self._follow_agent)
        self.agents.command_typed.connect(self._use_command)
        self.set_up.model_added.connect(self._use_model)
        self.set_up.found.connect(self._follow_agent)
        self._shell.follow(self._core.directory.changed, self._follow_servers)
        self._shell.follow(self._core.machines.changed, self._follow_link)
        self._shell.follow(self._core.first_prompt_changed, lambda: self.box.set_draft(self._core.first_prompt.prompt))
        self._shell.closing.connect(self._stop_looking)
        self.commands.register("attach", self.box.choose_files)
        self.commands.register("model", self.agents.agent.click)
        self.commands.register("mode", self.agents.mode.click, enabled=self.agents.mode.isVisible)

    async def _load_draft(self) -> None:
        stored = self._core.first_prompt
        await stored.keep_as(FIRST_PROMPT)
        if stored.prompt != self.box.draft:
            self.box.set_draft(stored.prompt)
        if stored.problem:
            self._shell.context.show_toast(stored.problem)

    async def _look_at(self, project: str) -> None:
        context = self._shell.context
        core = self._there
        if core.machine:
            # This computer's agents must not stay on offer for a machine that does not answer.
            self.agents.show_offers([])
        await self.branch.look_at(core, project)
        self._show_branch()
        # The default modes are read from the saved settings.
        await context.saved()
        commands = *await agent_commands_on(context, core), *self._typed_commands
        offers, problem = await starting.agents_for(core, project, commands)
        self._servers = core.directory.listing.servers
        servers = [StartOffer((), "Loop", urlsplit(url).netloc, server=url) for url in self._servers]
        self.others.show_offers(offers)
        self.agents.show_offers([*offers, *servers])
        self.set_up.look_for_ollama()
        if problem:
            self._pages.show_problem(problem)

    def _stop_looking(self) -> None:
        if self._looking:
            self._looking.cancel()

    def _follow_servers(self) -> None:
        if self._there.directory.listing.servers != self._servers and self.isVisible():
            self._servers = self._there.directory.listing.servers
            self.refresh()

    def _follow_link(self) -> None:
        machine = self._pages.project_machine
        is_connected = not machine or self._core.machines.named(machine).link.is_connected
        if is_connected and not self._was_connected and self.isVisible():
            self._pages.welcome.show_problem("")
            self.refresh()
        self._was_connected = is_connected

    def _follow_agent(self) -> None:
        offer = self.agents.offer
        self.box.slash_commands = SlashCommands(offer.commands if offer else ())
        self.box.steps_modes = self.agents.options.mode is not None
        self.project.allows_none = bool(offer and offer.server)
        self.first_steps.offer([] if offer else self.set_up.picks())
        self._show_branch()

    def _show_branch(self) -> None:
        offer = self.agents.offer
        has_worktrees = self.branch.is_repository and not (offer and offer.server)
        self.branch.setVisible(has_worktrees)
        self.others.add_button.setVisible(has_worktrees and offer is not None)
        if not has_worktrees:
            self.others.clear()
        has_other_base = bool(self.branch.worktree and self.branch.worktree.base)
        self.with_uncommitted.setVisible(bool(self.others.pickers) and not has_other_base)

    def _more_picks(self) -> list[Pick]:
        picks = self.set_up.picks()
        if self.agents.offer and not self.branch.worktree:
            title = tr("Open the chat without sending")
            picks.append(Pick(title, partial(self._start, Prompt()), tr("Lists all its models"), icon="message-square"))
        return picks

    async def _files_matching(self, letters: str) -> list[str]:
        return await starting.files_matching(self._there, self._pages.project, letters)

    def _choose_project(self, folder: str, machine: str) -> None:
        self._pages.choose_project(folder, machine)
        self._pages.welcome.show_problem("")
        self.box.setFocus()

    def _use_command(self, command: str) -> None:
        async def use() -> None:
            choice = await projects.agent_named(self._there, command)
            self._typed_commands = (command,)
            self._use(choice)

        self.box.setFocus()
        self._stop_looking()
        self._looking = tasks.start(use(), self._pages.show_problem)

    def _use_model(self, choice: AgentChoice) -> None:
        async def lend_and_use(machine: str) -> None:
            await self._core.machines.named(machine).lend()
            self._use(choice)

        if self._pages.project_machine:
            tasks.start(lend_and_use(self._pages.project_machine), self._pages.show_problem)
        else:
            self._use(choice)

    def _use(self, choice: AgentChoice) -> None:
        self.agents.want(StartOffer(choice, ""))
        self.refresh()
        self.box.setFocus()

    def _submit(self) -> None:
        conversation = Conversation()
        conversation.apply(self.box.slash_commands)
        draft = self.box.draft
        command = window_command(draft.text, conversation)
        if command and self._shell.commands.is_enabled(command):
            self.box.set_draft(replace(draft, text=""))
            self._shell.commands.run(command)
        elif not (command or is_blank(draft)):
            self._start(draft)

    def _start(self, prompt: Prompt) -> None:
        if not self._opener.is_making_worktree:
            self._pages.welcome.show_problem("")
            self._pages.start_opening(self._begin(prompt))

    async def _begin(self, prompt: Prompt) -> None:
        await reach(self, self._core, self._pages.project_machine)
        while self._looking and not self.is_ready:
            await asyncio.wait([self._looking])
        offer = self.agents.offer
        if offer is None:
            self.agents.agent.click()
        elif not (self._pages.project or offer.server):
            self.project.open()
        elif self.others.pickers and not is_blank(prompt):
            await self._begin_attempts(prompt)
        else:
            await self._opener.begin(
                NewChat(self._there, self._pages.project, self.branch.worktree, offer, self.agents.options, prompt)
            )

    async def _begin_attempts(self, prompt: Prompt) -> None:
        from loop_desktop.core.requests import attempts
        from loop_desktop.ui.changes.trust import is_trusted

        core = self._there
        project = self._pages.project
        base = self.branch.worktree.base if self.branch.worktree else ""
        with_uncommitted = self.with_uncommitted.isChecked()
        order = attempts.AttemptsOrder(project, prompt, self.others.contenders, None, with_uncommitted, base)
        # Another Enter must not start a second group.
        self._opener.is_making_worktree = True
        try:
            if not await is_trusted(self._shell, project, by_agents=True):
                return
            group = await attempts.start(await core.background(), order, core.launchers())
        finally:
            self._opener.is_making_worktree = False
        self.box.set_draft(left_after(self._take_draft(), prompt))
        self._shell.context.attempts_requested.emit(group, core.machine)

    def _take_draft(self) -> Prompt:
        """Empty the form for the next chat, and return what was written."""
        written = self.box.draft
        self.box.set_draft(Prompt())
        self.others.clear()
        self.agents.forget_picks()
        self.branch.pick(None)
        return written
