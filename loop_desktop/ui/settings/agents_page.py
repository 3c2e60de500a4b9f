"""The settings of agents."""

from functools import partial

from loop_desktop.core.client.core import Core
from loop_desktop.core.requests import projects
from loop_desktop.core.requests.projects import KnownAgent
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.select import Select
from loop_desktop.ui.widgets.settings_form import FIELD_WIDTH, SettingsForm


def fill_agents_page(core: Core, agents: list[KnownAgent], form: SettingsForm) -> None:
    _agents(core, agents, form)
    form.add_heading(tr("How new chats start"))
    _modes(agents, form)


def _agents(core: Core, agents: list[KnownAgent], form: SettingsForm) -> None:
    states = {}
    for agent in agents:
        states[agent.label] = plain_text.LineLabel("muted")
        states[agent.label].setToolTip(plain_text.tooltip(agent.install_hint))
        form.add_labelled(agent.label, agent.label, states[agent.label])

    async def look_for_agents() -> None:
        words = {True: tr("Installed"), False: tr("Not installed")}
        for agent in await projects.agents_of_login_shell(core, always_asks=True):
            states[agent.label].setText(words[agent.installed])

    looking = tasks.start(look_for_agents(), form.context.show_toast)
    form.destroyed.connect(lambda: looking.cancel())
    form.add_texts("agent_commands", tr("The command of another ACP agent"), partial(projects.agent_named, core))


def _modes(agents: list[KnownAgent], form: SettingsForm) -> None:
    form.add_note(
        tr("An agent asks before it changes anything, unless you choose otherwise here or in its own settings.")
    )
    selects = []
    for agent in sorted(agents, key=lambda agent: not agent.modes):
        if agent.modes:
            selects.append(_mode_choice(form.context, agent))
            form.add_labelled(f"mode_{agent.choice[0]}", agent.label, selects[-1])
        else:
            form.add_note(tr("{agent} has no such mode: it never asks.", agent=agent.label))
    width = max(FIELD_WIDTH, *(select.sizeHint().width() for select in selects))
    for select in selects:
        select.setFixedWidth(width)


def _mode_choice(context: Context, agent: KnownAgent) -> Select:
    agent_id = agent.choice[0]
    select = Select()
    select.addItem(tr("Default"), "")
    for mode, name in agent.modes.items():
        select.addItem(tr(name), mode)
    select.setCurrentIndex(max(0, select.findData(context.settings.current.agent_modes.get(agent_id, ""))))

    def choose() -> None:
        modes = context.settings.current.agent_modes | {agent_id: select.currentData()}
        context.change(agent_modes={name: mode for name, mode in modes.items() if mode})

    select.activated.connect(choose)
    # The style sheet's padding counts towards its width only from now on.
    select.ensurePolished()
    return select
