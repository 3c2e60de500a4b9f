"""Picking the folder that a new chat works in, on any machine."""

import asyncio
import contextlib
import os
from collections.abc import Callable
from functools import partial

from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.requests import starting
from loop_desktop.core.requests.starting import Project
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import folder_name
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.dates import age
from loop_desktop.ui.connecting.dialog import reach
from loop_desktop.ui.connecting.states import state_in_words
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.start.pick_list import Pick, matching
from loop_desktop.ui.start.picker_button import PickerButton
from loop_desktop.ui.widgets import plain_text

MOST_AT_FIRST = 8
MOST_BESIDE_OTHERS = 4
MOST_FOUND = 100
PATIENCE_SECONDS = 0.7
"""The list waits this long for another machine."""


class ProjectPicker(PickerButton):
    def __init__(self, shell: Shell, choose: Callable[[str, str], object]) -> None:
        """`choose` is given a folder and its machine."""
        super().__init__(shell.context, "folder", tr("Project"), tr("Find a project, or type a path"), self._picks)
        self.allows_none = False
        """The chat can do without a project."""
        self._shell = shell
        self._core = shell.core
        self._choose = choose
        self._project = ""
        self._machine = ""
        self._recent: dict[str, list[Project]] = {}

    def show_project(self, project: str, machine: str) -> None:
        self._project = project
        self._machine = machine
        self.show_picked(folder_name(project) or project or tr("Choose a project"), machine)
        self.setToolTip(plain_text.tooltip(project))

    def open(self) -> None:
        self._recent = {}
        super().open()

    async def _picks(self, text: str) -> list[Pick]:
        cores = self._core.everywhere
        # The machine in use has the first say on a typed path.
        cores.sort(key=lambda core: bool(text) and core.machine != self._machine)
        sections = await asyncio.gather(*(self._section(core, text, is_alone=len(cores) == 1) for core in cores))
        picks = [pick for section in sections for pick in section]
        if text:
            return picks
        picks.append(Pick(tr("Add a machine…"), partial(self._shell.commands.run, "add_machine"), icon="plus"))
        if self.allows_none:
            picks.append(Pick(tr("No project"), partial(self._choose, "", self._machine), icon="folder-x"))
        return picks

    async def _section(self, core: MachineCore, text: str, *, is_alone: bool) -> list[Pick]:
        machine = core.machine
        if machine not in self._recent:
            self._recent[machine] = await self._recent_on(core)
        pick_of = partial(self._pick, machine)
        if text:
            known = matching(map(pick_of, self._recent[machine]), text)[:MOST_FOUND]
            picks = list({pick.detail: pick for pick in (*map(pick_of, await _on_disk(core, text)), *known)}.values())
        else:
            recent = self._recent[machine][: MOST_AT_FIRST if is_alone else MOST_BESIDE_OTHERS]
            if machine == self._machine and self._project and all(each.path != self._project for each in recent):
                recent[:0] = (await _on_disk(core, self._project))[:1]
            browse = Pick(tr("Open a folder…"), partial(self._browse, core), machine, icon="folder-open")
            picks = [*map(pick_of, recent), browse]
        return picks if is_alone or not picks else [self._heading(machine), *picks]

    async def _recent_on(self, core: MachineCore) -> list[Project]:
        with contextlib.suppress(UserError, TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS if core.machine else None):
                return await starting.recent_projects(core)
        entries = sorted(core.directory.listing.saved, key=lambda entry: entry.updated)
        used = {entry.project: entry.updated for entry in entries if entry.project}
        return sorted((Project(path, path, moment) for path, moment in used.items()), key=lambda each: -each.used)

    def _heading(self, machine: str) -> Pick:
        if not machine:
            return Pick(tr("This computer"), icon="laptop")
        machines = self._core.machines
        link = machines.named(machine).link
        kind = machines.saved[machine].kind if machine in machines.saved else ""
        detail = "" if kind == "command" else kind
        return Pick(machine, None, detail, state_in_words(link), "server", is_connected=link.is_connected)

    def _pick(self, machine: str, project: Project) -> Pick:
        return Pick(
            folder_name(project.path) or project.path,
            partial(self._once_reached, machine, partial(self._choose, project.path, machine)),
            project.shown,
            age(project.used, self._context.desktop.now()),
            "folder",
            is_chosen=(project.path, machine) == (self._project, self._machine),
            completion=project.shown.rstrip("/\\") + ("/" if machine else os.sep),
        )

    def _browse(self, core: MachineCore) -> None:
        from loop_desktop.ui.connecting.paths import choose_path

        start = self._project if core.machine == self._machine else ""
        title = tr("Choose a project folder")

        def chosen(folder: str) -> None:
            self._choose(folder, core.machine)

        self._once_reached(core.machine, partial(choose_path, self, self._context, core, title, start, chosen))

    def _once_reached(self, machine: str, go_on: Callable[[], object]) -> None:
        async def reach_first() -> None:
            await reach(self, self._core, machine)
            go_on()

        if machine:
            tasks.start(reach_first(), self._shell.pages.show_problem)
        else:
            go_on()


async def _on_disk(core: MachineCore, typed: str) -> list[Project]:
    if core.machine and not typed.startswith(("/", "~")):
        return []
    with contextlib.suppress(UserError, TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS if core.machine else None):
            return await starting.completions(core, typed)
    return []
