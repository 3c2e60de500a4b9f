"""Picking where in a repository a new chat works: in the checkout as it is, or in a new worktree."""

import re
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal

from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.requests import starting
from loop_desktop.core.requests.starting import Branches, OpenPulls
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.start.pick_list import Pick, matching, section
from loop_desktop.ui.start.picker_button import PickerButton

MOST_BRANCHES = 200
_PULL_ADDRESS = r"https?://(?:www\.)?(\S+?)/pulls?/([0-9]{1,9})\b\S*"


class NewWorktree(NamedTuple):
    base: str = ""
    """What it starts from, if not the branch that is checked out: a branch, or a pull request such as `origin#12`."""
    asks: bool = False
    """The user wants to see its name and set-up first."""


class BranchPicker(PickerButton):
    picked = Signal()

    def __init__(self, context: Context, core: MachineCore) -> None:
        super().__init__(
            context, "git-branch", tr("Branch"), tr("Find a branch, or type # for a pull request"), self._picks
        )
        self.worktree: NewWorktree | None = None
        self.is_repository = False
        self._core = core
        self._project = ""
        self._branch = ""
        self._branches: Branches | None = None
        self._pulls: OpenPulls | None = None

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
        self._pulls = None
        super().open()

    async def _picks(self, text: str) -> list[Pick]:
        if text.startswith("#") or re.fullmatch(_PULL_ADDRESS, text):
            return await self._pull_picks(text)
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
        others = [self._pick(name, NewWorktree(name)) for name in self._branches.local if name != self._branch]
        heading = tr("New worktree from another branch")
        # Their details hold common words, which would come before a branch that has one for its name.
        named = [pick for pick in usual if text.casefold() in pick.title.casefold()]
        return [
            *named,
            *section(heading, matching(others, text)[:MOST_BRANCHES]),
            *section(tr("New worktree from a remote branch"), self._remote_picks(self._branches, text)),
        ]

    def _remote_picks(self, branches: Branches, text: str) -> list[Pick]:
        picks = matching((self._pick(name, NewWorktree(name)) for name in branches.remote), text)[:MOST_BRANCHES]
        is_on_a_remote = any(re.fullmatch(rf"{re.escape(remote)}/\S+", text) for remote in branches.remotes)
        if is_on_a_remote and text not in branches.remote:
            picks.append(self._pick(text, NewWorktree(text), tr("Fetch it")))
        return picks

    async def _pull_picks(self, text: str) -> list[Pick]:
        pulls = self._pulls = self._pulls or await starting.pull_requests_in(self._core, self._project)
        remote = pulls.remote
        wanted = text.removeprefix("#")
        if address := re.fullmatch(_PULL_ADDRESS, text):
            remote = pulls.remotes.get(address[1].casefold(), "")
            wanted = address[2]
            if not remote:
                return [Pick(tr("This project has no remote for {repository}.", repository=address[1]))]
        titles = pulls.titles if remote == pulls.remote else {}
        if re.fullmatch("[0-9]{1,9}", wanted):
            picks = [self._pull_pick(remote, int(wanted), titles.get(int(wanted), ""))]
        else:
            picks = matching((self._pull_pick(remote, number, title) for number, title in titles.items()), wanted)
        if not picks:
            return [Pick(words) for words in (tr("Type a pull request’s number."), pulls.trouble) if words]
        return section(tr("New worktree from a pull request"), picks)

    def _pull_pick(self, remote: str, number: int, title: str) -> Pick:
        """The set-up command would run a stranger's code, so the user is always shown it."""
        pick = self._pick(f"#{number}", NewWorktree(f"{remote}#{number}", asks=True), title)
        return pick._replace(icon="git-pull-request")

    def _pick(self, title: str, worktree: NewWorktree | None, detail: str = "") -> Pick:
        icon = "git-branch-plus" if worktree else "git-branch"
        return Pick(title, partial(self._choose, worktree), detail, icon=icon, is_chosen=worktree == self.worktree)

    def _choose(self, worktree: NewWorktree | None) -> None:
        self.pick(worktree)
        self.picked.emit()
