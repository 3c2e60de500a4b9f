"""Picking the folder that a new chat works in."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from loop_desktop.core.client.core import Core
from loop_desktop.core.requests import starting
from loop_desktop.core.requests.starting import Project
from loop_desktop.host.folders import folder_name
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.dates import age
from loop_desktop.ui.start.pick_list import Pick, matching
from loop_desktop.ui.start.picker_button import PickerButton
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.file_dialog import FileDialog

MOST_AT_FIRST = 8
MOST_FOUND = 100


class ProjectPicker(PickerButton):
    def __init__(self, context: Context, core: Core, choose: Callable[[str], object]) -> None:
        super().__init__(context, "folder", tr("Project"), tr("Find a project, or type a path"), self._picks)
        self.allows_none = False
        """The chat can do without a project."""
        self._core = core
        self._choose = choose
        self._project = ""
        self._recent: list[Project] | None = None

    def show_project(self, project: str) -> None:
        self._project = project
        self.show_picked(folder_name(project) or project or tr("Choose a project"))
        self.setToolTip(plain_text.tooltip(project))

    def open(self) -> None:
        self._recent = None
        super().open()

    async def _picks(self, text: str) -> list[Pick]:
        if self._recent is None:
            self._recent = await starting.recent_projects(self._core)
        if text:
            on_disk = [self._pick(project) for project in await starting.completions(self._core, text)]
            known = matching(map(self._pick, self._recent), text)[:MOST_FOUND]
            return list({pick.detail: pick for pick in (*on_disk, *known)}.values())
        recent = self._recent[:MOST_AT_FIRST]
        if self._project and all(project.path != self._project for project in recent):
            recent[:0] = (await starting.completions(self._core, self._project))[:1]
        picks = [*map(self._pick, recent), Pick(tr("Open a folder…"), self._browse, icon="folder-open")]
        if self.allows_none:
            picks.append(Pick(tr("No project"), partial(self._choose, ""), icon="folder-x"))
        return picks

    def _pick(self, project: Project) -> Pick:
        return Pick(
            folder_name(project.path) or project.path,
            partial(self._choose, project.path),
            project.shown,
            age(project.used, self._context.desktop.now()),
            "folder",
            is_chosen=project.path == self._project,
            completion=project.shown.rstrip("/\\") + os.sep,
        )

    def _browse(self) -> None:
        dialog = FileDialog(self, tr("Choose a project folder"), self._project or str(Path.home()))
        dialog.setFileMode(FileDialog.FileMode.Directory)
        dialog.fileSelected.connect(lambda folder: self._choose(str(Path(folder))))
        dialog.open()
