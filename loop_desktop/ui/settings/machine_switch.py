"""Choosing whose settings are on show, and another machine's settings."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace
from PySide6.QtWidgets import QTabBar, QWidget

from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.host.language import tr
from loop_desktop.host.settings import Settings
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.icons import icon
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.select import Select

MOST_SEGMENTS = 3
LONGEST_SEGMENT = 16


class SettingsOfMachine:
    def __init__(self, context: Context, core: MachineCore, current: Settings) -> None:
        self.machine = core.machine
        self.current = current
        self._context = context
        self._core = core

    def change(self, **values: object) -> None:
        from loop_desktop.core.requests import machines

        self.current = replace(self.current, **values)
        tasks.start(machines.change_settings(self._core, self.current, tuple(values)), self._context.show_toast)


async def settings_of(shell: Shell, machine: str) -> SettingsOfMachine | None:
    """Return None for this computer."""
    if not machine:
        return None
    from loop_desktop.core.requests import machines
    from loop_desktop.ui.connecting.dialog import reach

    await reach(shell.window, shell.core, machine)
    core = shell.core.on(machine)
    return SettingsOfMachine(shell.context, core, await machines.settings(core))


def machine_switch(context: Context, machines: Sequence[str], shown: str, chosen: Callable[[str], object]) -> QWidget:
    """`machines` begins with this computer. The switch goes on naming `shown` until the page is made again."""
    names = [machine or tr("This computer") for machine in machines]
    switch: QTabBar | Select
    if len(names) > MOST_SEGMENTS or max(map(len, names)) > LONGEST_SEGMENT:
        switch = Select()
        switch.addItems(names)
        changed = switch.currentIndexChanged
    else:
        switch = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        switch.setObjectName("segments")
        for machine, name in zip(machines, names, strict=True):
            switch.addTab(icon("server" if machine else "laptop", context.theme["muted"]), name.replace("&", "&&"))
        changed = switch.currentChanged

    def choose(number: int) -> None:
        if machines[number] != shown:
            switch.setCurrentIndex(machines.index(shown))
            chosen(machines[number])

    switch.setAccessibleName(tr("Machine"))
    switch.setCurrentIndex(machines.index(shown))
    changed.connect(choose)
    return switch
