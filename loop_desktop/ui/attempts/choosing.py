"""Choosing the agents that try a past turn again, or that join a group."""

from PySide6.QtCore import Qt

from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import attempts, starting
from loop_desktop.core.requests.attempts import AttemptsOrder, Contender
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.ui.changes.trust import is_trusted
from loop_desktop.ui.connecting.commands import agent_commands_on
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.start.contenders import ContenderList
from loop_desktop.ui.widgets.dialogs import ConfirmDialog


async def offer_replay(shell: Shell, chat: ChatReplica, message: str) -> None:
    core = shell.core.on(chat.machine)
    text = tr(
        "Each agent starts from the files and the conversation as they were before this turn, in a copy of the "
        "project that has nothing from later."
    )
    contenders = await choose_contenders(shell, core, chat.folder.project, tr("Try this turn with others"), text)
    if contenders and await is_trusted(shell, chat.folder.project, by_agents=True):
        order = AttemptsOrder(chat.folder.path, Prompt(), contenders, source=chat.state.record, replayed=message)
        group = await attempts.start(await core.background(), order, core.launchers())
        shell.context.attempts_requested.emit(group, core.machine)


async def choose_contenders(shell: Shell, core: MachineCore, project: str, title: str, text: str) -> list[Contender]:
    """Return none if the user cancels."""
    offers, problem = await starting.agents_for(core, project, tuple(await agent_commands_on(shell.context, core)))
    if not offers:
        raise UserError(problem or tr("No agent is installed. Set one up in Settings."))
    chosen: list[Contender] = []
    agents = ContenderList(shell.context)
    dialog = ConfirmDialog(shell.window, title, text, tr("Start"), lambda: chosen.extend(agents.contenders))
    dialog.column.insertWidget(2, agents)
    dialog.column.insertWidget(3, agents.add_button, 0, Qt.AlignmentFlag.AlignLeft)
    dialog.column.insertStretch(4, 1)
    # The pickers' lists open inside the dialog.
    dialog.resize(min(560, shell.window.width() - 16), min(440, shell.window.height()))
    agents.changed.connect(lambda: dialog.yes.setEnabled(bool(agents.pickers)))
    agents.show_offers(offers)
    agents.add()
    await dialog.ask()
    return chosen
