"""From the user's wish to go back or hand over, through the dialog, to the new chat on show."""

import asyncio
from collections.abc import Coroutine
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace
from shiboken6 import isValid

from loop_desktop.conversation.branches import BranchOrder
from loop_desktop.conversation.messages import Message, Role
from loop_desktop.conversation.prompts import is_blank
from loop_desktop.conversation.state import Prompt, prompt_of
from loop_desktop.core.client.beginning import begin_branch, branch_order
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import branches, starting, undo
from loop_desktop.core.requests.branches import AgentOffer, BranchFacts, TurnPlace
from loop_desktop.core.requests.undo import ShownPlan
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.clock import UNNOTICED_SECONDS
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import folder_name
from loop_desktop.host.language import tr
from loop_desktop.timeline.reported_changes import some_of
from loop_desktop.ui.base import tasks
from loop_desktop.ui.branching.dialog import BranchDialog, Wording
from loop_desktop.ui.branching.ends import show_brief
from loop_desktop.ui.changes.plan_dialog import PlanDialog, needs_a_look
from loop_desktop.ui.changes.worktrees import offer_worktree
from loop_desktop.ui.composer.composer import project_files
from loop_desktop.ui.connecting.commands import agent_commands_on
from loop_desktop.ui.connecting.dialog import reach
from loop_desktop.ui.connecting.paths import choose_path
from loop_desktop.ui.shell import Shell


class _Question(NamedTuple):
    order: BranchOrder
    folder: str
    moves: bool
    machine: str


class GoingBack:
    """One use of the dialog. `unsent` keeps edited prompts, by chat and prompt, until they have been sent."""

    def __init__(self, shell: Shell, chat: ChatReplica, unsent: dict[tuple[str, str], Prompt]) -> None:
        self._shell = shell
        self._chat = chat
        self._unsent = unsent
        self._name = chat.id, ""
        self._prompt: Prompt | None = None
        self._is_editing = False
        self._prefers_own = False
        self._cut = 0
        self._turn: TurnPlace
        self._folder = ""
        self._machine = chat.machine
        self._order: BranchOrder
        self._describing: asyncio.Task[None] | None = None
        self._facts: BranchFacts
        self._asked: object = None
        self._dialog: BranchDialog

    async def offer(self, way: str, message: str) -> None:
        chat = self._chat
        if chat.state.is_on_server:
            # The core itself has only what has been asked for.
            await chat.load_all()
        self._turn = await branches.place_of_turn(chat, message)
        await chat.load_all(until=self._turn.first)
        self._cut = self._turn.stop
        if way in ("edit_prompt", "retry_turn"):
            self._take_prompt()
        self._prefers_own = way != "hand_over"
        agents = await self._agents_on(chat.machine)
        wording = _wording(way, self._turn.number)
        dialog = BranchDialog(self._shell.window, self._shell.context, wording, agents, partial(project_files, chat))
        self._dialog = dialog
        dialog.machine = chat.machine
        if way == "hand_over":
            dialog.offer_machines([core.machine for core in self._shell.core.everywhere])
        self._order = branch_order(chat, self._cut, dialog.choice)
        dialog.folder.setText(chat.folder.path)
        if not chat.folder.exists:
            dialog.ask_for_folder(tr("This chat’s folder is missing. Choose a folder to continue in."))
        if way == "edit_prompt" and self._prompt:
            self._is_editing = True
            dialog.box.folder = "" if chat.machine else chat.folder.path
            dialog.box.slash_commands = chat.conversation.commands
            dialog.ask_for_prompt(self._unsent.get(self._name, self._prompt))
        # A signal does not keep alive the object whose method it calls.
        dialog.changed.connect(lambda: self._describe())
        dialog.machines.activated.connect(lambda: self._start(self._change_machine()))
        dialog.browsing.connect(lambda: self._browse())
        dialog.read_brief.clicked.connect(lambda: self._start(self._read_brief()))
        dialog.accepted.connect(lambda: self._agreed())
        await self._ask_core(self._question())
        dialog.open()

    @property
    def _leaves_machine(self) -> bool:
        return self._dialog.machine != self._chat.machine

    async def _agents_on(self, machine: str) -> list[AgentOffer]:
        core = self._shell.core.on(machine)
        commands = await agent_commands_on(self._shell.context, core)
        if machine == self._chat.machine:
            return await branches.offers(self._chat, commands, self._prefers_own)
        return await branches.offers_here(core, commands)

    async def _change_machine(self) -> None:
        dialog = self._dialog
        machine = dialog.machines.currentData()
        dialog.machines.setCurrentIndex(dialog.machines.findData(dialog.machine))
        await reach(dialog, self._shell.core, machine)
        agents = await self._agents_on(machine)
        name = folder_name(self._chat.folder.project)
        projects = await starting.recent_projects(self._shell.core.on(machine))
        folder = next((project.path for project in projects if folder_name(project.path) == name), "")
        if isValid(dialog) and agents:
            dialog.machines.setCurrentIndex(dialog.machines.findData(machine))
            dialog.move_to(machine, agents, self._chat.folder.path if machine == self._chat.machine else folder)

    def _browse(self) -> None:
        dialog = self._dialog
        core = self._shell.core.on(dialog.machine)
        title = tr("Choose a project folder")
        choose_path(dialog, self._shell.context, core, title, dialog.folder.text(), dialog.folder.setText)

    def _take_prompt(self) -> None:
        message = self._chat.conversation.message(self._turn.first)
        if message is None or message.role is not Role.USER:
            raise UserError(tr("There is no prompt here to send again."))
        self._cut = self._turn.start
        self._name = self._chat.id, message.key
        self._prompt = prompt_of(message)

    def _question(self) -> _Question:
        dialog = self._dialog
        self._order = replace(self._order, choice=dialog.choice)
        self._folder = dialog.chosen_folder
        self._machine = dialog.machine
        moves = dialog.worktree.isChecked() or not self._chat.folder.exists
        return _Question(self._order, self._folder, moves, dialog.machine)

    async def _ask_core(self, question: _Question) -> None:
        if question.machine == self._chat.machine:
            self._facts = await branches.describe(self._chat, question.order, question.folder, question.moves)
        else:
            core = self._shell.core.on(question.machine)
            self._facts = await branches.describe_here(core, question.order.choice, question.folder)
        self._asked = question
        if isValid(self._dialog):
            self._describe()

    def _describe(self) -> None:
        dialog = self._dialog
        if self._is_editing and self._prompt:
            self._prompt = dialog.box.draft
            self._unsent[self._name] = self._prompt
        question = self._question()
        if question != self._asked:
            if self._describing:
                self._describing.cancel()
            self._describing = tasks.start(self._ask_core(question), self._shell.context.show_toast)
        facts = self._facts
        dialog.offer_files(undo=bool(self._undoable()) and not self._leaves_machine, worktree=facts.is_repository)
        self._name_undone_files()
        has_history = facts.has_history
        agent = agent_name(facts.agent)
        if self._leaves_machine:
            words = tr("{agent} gets a summary of the chat, with secrets masked. No files are copied.", agent=agent)
            dialog.method.setText(words)
        elif facts.forks:
            dialog.method.setText(
                tr(
                    "{agent} remembers the chat up to that point. If that fails, it gets a summary instead.",
                    agent=agent,
                )
            )
        elif has_history:
            dialog.method.setText(tr("{agent} gets a summary of the chat up to that point.", agent=agent))
        else:
            dialog.method.setText(tr("{agent} starts with no earlier messages.", agent=agent))
        dialog.read_brief.setVisible(has_history and not self._leaves_machine)
        # Enter may come before the answer about a folder that has just been typed.
        may_exist = facts.folder_exists or question != self._asked
        dialog.yes.setEnabled(may_exist and not (self._prompt and is_blank(self._prompt)))

    def _undoable(self) -> list[str]:
        """Return the prompts that are left behind, if any of their changes can be taken back."""
        left = self._left_behind()
        cards = filter(None, (self._chat.conversation.turn_changes.get(message.key) for message in left))
        if not any(card.can_undo for card in cards):
            return []
        return [message.key for message in left if message.role is Role.USER]

    def _left_behind(self) -> list[Message]:
        conversation = self._chat.conversation
        missing = self._turn.start - (conversation.index_of(self._turn.first) or 0)
        return conversation.messages[self._cut - missing :]

    def _name_undone_files(self) -> None:
        """Say which files go back, since an edited prompt's undo may be done without showing its list."""
        cards = filter(None, map(self._chat.conversation.turn_changes.get, self._undoable()))
        paths = tuple(dict.fromkeys(file.path for card in cards if card.can_undo for file in card.files))
        label = self._dialog.undone
        label.setText(tr("These files are backed up, then restored: {paths}", paths=some_of(paths)))
        label.setVisible(self._dialog.undo_files.isChecked())

    async def _read_brief(self) -> None:
        dialog = self._dialog
        brief = await branches.brief(self._chat, self._order)
        if isValid(dialog):
            show_brief(self._shell.context, brief, dialog, self._shell.window.size())

    def _agreed(self) -> None:
        dialog = self._dialog
        if dialog.worktree.isChecked():
            self._start(self._go_to_worktree())
        elif dialog.undo_files.isChecked():
            self._start(self._offer_undo())
        else:
            self._start(self._go())

    async def _go_to_worktree(self) -> None:
        start = await branches.start_of(self._chat, self._order, self._folder)
        words = self._prompt.text if self._prompt else self._chat.title
        offer_worktree(
            self._shell,
            self._machine,
            self._folder,
            words,
            self._make,
            start=start,
            then=self._send,
            at_once=self._is_editing,
        )

    async def _offer_undo(self) -> None:
        async def undo_and_go(plan: ShownPlan, chosen: set[str]) -> None:
            if chosen:
                await undo.carry_out(self._chat, plan.token, chosen)
            is_whole = len(chosen) == len(plan.files) and not plan.is_partial
            self._order = replace(self._order, files_went_back=is_whole)
            await self._go()

        await branches.require_agent(self._chat, self._order)
        plan = await undo.plan_undo(self._chat, self._undoable(), "")
        if self._is_editing and not needs_a_look(plan):
            await undo_and_go(plan, {file.path for file in plan.files})
            return
        title = tr("Undo the later changes?")
        shell = self._shell
        dialog = PlanDialog(shell.window, shell.context, title, plan, lambda *ticks: self._start(undo_and_go(*ticks)))
        dialog.offer_instead(tr("Leave the files"), lambda: self._start(self._go()))
        dialog.open()

    async def _go(self) -> None:
        making = asyncio.ensure_future(self._make(self._folder))
        await asyncio.wait([making], timeout=UNNOTICED_SECONDS)
        if not making.done():
            self._shell.context.show_toast(tr("Copying the chat…"))
        chat = await making
        sending = asyncio.ensure_future(self._send(chat))
        # The chat then opens at its prompt.
        await asyncio.wait([sending], timeout=UNNOTICED_SECONDS)
        if self._shell.pages.chat is self._chat:
            self._shell.pages.show_chat(chat)
        await sending

    async def _make(self, folder: str) -> ChatReplica:
        chat = await begin_branch(self._shell.core.on(self._machine), self._chat, self._order, folder)
        if self._prompt is None and not self._left_behind():
            chat.add_to_draft(self._chat.draft)
        return chat

    async def _send(self, chat: ChatReplica) -> None:
        """A prompt that cannot be sent becomes the new chat's draft."""
        self._unsent.pop(self._name, None)
        if self._prompt:
            await chat.send_or_keep(self._prompt)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        tasks.start(work, self._shell.context.show_toast)


def _wording(way: str, turn: int) -> Wording:
    if way in ("edit_prompt", "retry_turn"):
        text = tr("This starts a new chat from just before turn {turn}. The current chat stays as it is.", turn=turn)
        if way == "edit_prompt":
            return Wording(tr("Edit and send again"), text, tr("Send"))
        return Wording(tr("Try this turn again"), text, tr("Try again"))
    text = tr("This starts a new chat from the end of turn {turn}. The current chat stays as it is.", turn=max(1, turn))
    if way == "branch":
        return Wording(tr("Branch from here"), text, tr("Start the branch"))
    return Wording(tr("Hand over to another agent"), text, tr("Hand over"))
