"""Picking where in a repository a new chat works: in the checkout as it is, or in a new worktree."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal

from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.requests import starting
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.start.pick_list import Pick, matching, section
from loop_desktop.ui.start.picker_button import PickerButton

MOST_BRANCHES = 200


class NewWorktree(NamedTuple):
    base: str = ""
    """The branch that it starts from, if not the one that is checked out."""
    asks: bool = False
    """The user wants to see its name and set-up first."""


class BranchPicker(PickerButton):
    picked = Signal()

    def __init__(self, context: Context, core: MachineCore) -> None:
        super().__init__(context, "git-branch", tr("Branch"), tr("Find a branch"), self._picks)
        self.worktree: NewWorktree | None = None
        self.is_repository = False
        self._core = core
        self._project = ""
        self._branch = ""
        self._branches: list[str] | None = None

    async def look_at(self, core: MachineCore, project: str) -> None:
        checkout = await starting.checkout_in(core, project)
        if (core, project) != (self._core, self._project):
            self.worktree = None
        self._core = core
        self._project = project
        self._branch = checkout.branch
        self.is_repository = checkout.is_repository
        self.pick(self.worktree)

    def pick(self, worktree: NewWorktree | None) -> None:
        self.worktree = worktree
        if worktree:
            self.show_picked(worktree.base or self._branch, tr("New worktree"))
        else:
            self.show_picked(self._branch or tr("This folder"))

    def open(self) -> None:
        self._branches = None
        super().open()

    async def _picks(self, text: str) -> list[Pick]:
        here = self._pick(self._branch or tr("This folder"), None, tr("Work in the project’s folder"))
        try:
            self._branches = self._branches or await starting.branches_in(self._core, self._project)
        except UserError as error:
            return [here, Pick(str(error))]
        usual = [
            here,
            self._pick(tr("New worktree"), NewWorktree(), tr("A separate copy of the project")),
            self._pick(tr("New worktree, with options"), NewWorktree(asks=True), tr("Name, set-up command")),
        ]
        others = [self._pick(name, NewWorktree(name)) for name in self._branches if name != self._branch]
        heading = tr("New worktree from another branch")
        # Their details hold common words, which would come before a branch that has one for its name.
        named = [pick for pick in usual if text.casefold() in pick.title.casefold()]
        return [*named, *section(heading, matching(others, text)[:MOST_BRANCHES])]

    def _pick(self, title: str, worktree: NewWorktree | None, detail: str = "") -> Pick:
        icon = "git-branch-plus" if worktree else "git-branch"
        return Pick(title, partial(self._choose, worktree), detail, icon=icon, is_chosen=worktree == self.worktree)

    def _choose(self, worktree: NewWorktree | None) -> None:
        self.pick(worktree)
        self.picked.emit()
