"""The settings of agents: which are installed, how their chats start, and where to get more."""

from functools import partial

from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.requests import projects
from loop_desktop.core.requests.agents import AgentList
from loop_desktop.host.language import tr
from loop_desktop.ui.settings.agent_table import AgentTable
from loop_desktop.ui.widgets.settings_form import SettingsForm


def fill_agents_page(core: MachineCore, agents: AgentList, form: SettingsForm) -> None:
    table = AgentTable(form, core, agents)
    form.add_note(
        tr("An agent asks before it changes anything, unless you choose otherwise here or in its own settings.")
    )
    form.add_field("agents", table, table.narrow)
    form.add_heading(tr("Add another agent"))
    form.add_note(tr("Any agent that supports the Agent Client Protocol (ACP) works here."))
    form.add_texts("agent_commands", tr("The command that starts it"), partial(projects.agent_named, core))
