"""A project's worktrees: their sizes, whether their work is merged, and cleaning up those whose work is."""

import contextlib
import os
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from loop_desktop.changes.repository import Repository
from loop_desktop.changes.runs import at_work
from loop_desktop.changes.worktrees import bases, making, removing
from loop_desktop.changes.worktrees.bringing import Bringing
from loop_desktop.changes.worktrees.registry import Registration, registered
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.workspace.worktrees import Worktree, home_of

_MOST_COMPARED = 500
"""How many of a base's latest commits are searched for one that squashes the work."""


class MergeState(StrEnum):
    WORKING = "working"
    EMPTY = "empty"
    UNMERGED = "unmerged"
    MERGED = "merged"
    """Its commits are in its base or in the main checkout's branch, and nothing is uncommitted."""
    BROUGHT = "brought"
    """The main checkout's files have all its work."""
    BROKEN = "broken"
    """Git no longer knows its folder."""

    @property
    def is_merged(self) -> bool:
        return self in (MergeState.MERGED, MergeState.BROUGHT)


class ListedWorktree(NamedTuple):
    top: str
    branch: str
    exists: bool


def worktrees_of(main: Repository) -> list[ListedWorktree]:
    """Return those that we made, by name, including those whose folder is gone."""
    home = home_of(main.top)
    known = registered(main)
    tops = {top for top in known if top.parent == home}
    tops.update(top for top in home.glob("*") if top.is_dir())
    tops.update(home / record.name.removesuffix(bases.SUFFIX) for record in home.glob(f"*{bases.SUFFIX}"))
    branches = {top: known.get(top, Registration()).branch or Worktree(top, main.top).branch for top in tops}
    return [ListedWorktree(str(top), branches[top], top.is_dir()) for top in sorted(tops)]


def size_of(top: Path) -> int:
    size = 0
    for folder, _, names in os.walk(top):
        for name in names:
            with contextlib.suppress(OSError):
                size += os.lstat(f"{folder}/{name}").st_size
    return size


def merge_state(main: Repository, worktree: Worktree) -> MergeState:
    """The repository's filters run."""
    if at_work(worktree.top):
        return MergeState.WORKING
    own = making.intact_repository(worktree.top)
    if own is None and worktree.top.exists():
        return MergeState.BROKEN
    bringing = Bringing(worktree, worktree.top / main.prefix)
    base = bases.base_of(main, worktree)
    head = own.head() if own else registered(main).get(worktree.top, Registration()).head
    fork = making.fork_of(own) if own else ""
    tips = {head, bases.tip_of(main, f"refs/heads/{worktree.branch}")} - {"", "0" * len(head), fork or base.commit}
    targets = ("HEAD", base.reference, f"{base.name}@{{upstream}}", "refs/remotes/origin/HEAD")
    commits = {bases.tip_of(main, target) for target in targets} - {""}
    unmerged = {tip for tip in tips if fork or not any(_is_in(main, tip, commit) for commit in commits)}
    if not unmerged and not (own and bringing.has_edits()):
        return MergeState.MERGED if tips else MergeState.EMPTY
    if own and unmerged <= {head} and bringing.is_all_in():
        return MergeState.BROUGHT
    return MergeState.UNMERGED


def clean_up(main: Repository, worktree: Worktree, agreed: removing.Leftovers) -> None:
    """Remove a merged worktree with its branch, after a safety snapshot."""
    if not merge_state(main, worktree).is_merged:
        raise UserError(tr("{path} has work that is not merged, so it was left alone.", path=worktree.top.name))
    removing.back_up_for_discarding(worktree, agreed)
    removing.discard_worktree(worktree)


def _is_in(main: Repository, tip: str, target: str) -> bool:
    """Tell whether a commit's work was merged, rebased or squashed into another's history."""
    git = main.plain
    fork = git.ask("merge-base", tip, target)
    if fork in (tip, ""):
        return bool(fork)
    if fork == target:
        return False
    lacking = git.line("rev-list", "--cherry-pick", "--right-only", "--max-count=1", f"{target}...{tip}", "--")
    if not lacking:
        return True
    patching = "diff-tree", "-r", "--patch", "--full-index", "--no-renames"
    whole = git.line("patch-id", "--stable", feed=git.run(*patching, fork, tip)).partition(" ")[0]
    later = git.run("rev-list", "--no-merges", f"--max-count={_MOST_COMPARED}", f"{fork}..{target}", "--")
    return whole in git.line("patch-id", "--stable", feed=git.run(*patching, "--stdin", feed=later)).split()
