"""An agent from the ACP registry. All that is known of it is in the record of its installation."""

from functools import cached_property

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.installed import LISTED, installation_of
from loop_desktop.host.language import tr


class Listed(Agent):
    def __init__(self, agent_id: str, name: str = "") -> None:
        super().__init__()
        self.id = agent_id
        self.name = name

    @property
    def command(self) -> list[str]:
        return []

    @property
    def label(self) -> str:
        return self.name or self._installed_name

    def install_hint(self) -> str:
        return tr("{agent} is not installed. You can install it in Settings, under Agents.", agent=self.label)

    @cached_property
    def _installed_name(self) -> str:
        installation = installation_of(self.id)
        return installation.name if installation else self.id.removeprefix(LISTED)
