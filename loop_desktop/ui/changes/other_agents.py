"""Choosing an agent to ask something beside a chat."""

import asyncio
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QWidget

from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import starting
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.ui.connecting.commands import agent_commands_on
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.menus import Menu

LONGEST_DETAIL = 40


async def choose_agent(shell: Shell, chat: ChatReplica, under: QWidget, heading: str = "") -> tuple[str, ...]:
    """Offer those on the chat's machine, its own last. Return nothing if the user chooses none."""
    commands = await agent_commands_on(shell.context, shell.core.on(chat.machine))
    offers = (await starting.agents_for(shell.core.on(chat.machine), chat.folder.project, commands)).offers
    if not offers:
        raise UserError(tr("No agent is installed. Set one up in Settings, under Agents."))
    chosen: asyncio.Future[tuple[str, ...]] = asyncio.get_running_loop().create_future()

    def choose(agent: tuple[str, ...]) -> None:
        if not chosen.done():
            chosen.set_result(agent)

    menu = Menu(under)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if heading:
        menu.addAction(heading).setEnabled(False)
    for offer in sorted(offers, key=lambda offer: offer.choice == chat.state.agent_choice):
        words = offer.name, offer.detail[-LONGEST_DETAIL:], tr("runs tools without asking") * (not offer.asks_first)
        menu.addAction(" · ".join(filter(None, words)).replace("&", "&&"), partial(choose, offer.choice))
    # A menu hides before it runs the entry that was chosen.
    menu.aboutToHide.connect(lambda: QTimer.singleShot(0, partial(choose, ())))
    menu.popup(under.mapToGlobal(QPoint(0, under.height() + 4)))
    menu.setActiveAction(next(action for action in menu.actions() if action.isEnabled()))
    return await chosen
