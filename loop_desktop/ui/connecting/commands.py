"""The agents that the user has added by their commands, which each machine keeps for itself."""

from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.ui.base.context import Context


async def agent_commands_on(context: Context, core: MachineCore) -> tuple[str, ...]:
    if not core.machine:
        return context.settings.current.agent_commands
    from loop_desktop.core.requests import machines

    return (await machines.settings(core)).agent_commands
