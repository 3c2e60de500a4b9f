"""Merging a worktree's base branch into it, under its uncommitted changes. A conflict leaves everything as it was."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from loop_desktop.changes.differences import ABSENT, Difference, Version, uncounted_in
from loop_desktop.changes.git import Git, GitFailure, failure_of, fields, terminated
from loop_desktop.changes.plans import UndoPlan, mark_obstructed, plan_redo, take_back
from loop_desktop.changes.repository import Repository
from loop_desktop.changes.runs import require_rest
from loop_desktop.changes.store import Store, folder_key
from loop_desktop.changes.undo import at_rest, carry_out
from loop_desktop.changes.worktrees import bases, making
from loop_desktop.changes.worktrees.bringing import Bringing
from loop_desktop.changes.worktrees.states import checked_out, with_line_ends_of
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.workspace.worktrees import Worktree

_STATUS = ("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_BAD_USAGE = 129


class Update(NamedTuple):
    base: str
    reference: str
    """What git calls the base."""
    commits: int
    """How many the worktree lacked."""
    conflicts: list[str]
    """If there are any, nothing was changed."""
    fetch_problem: str = ""
    """Why the base was taken as it was last fetched."""


def update_from_base(worktree: Worktree, folder: Path) -> Update:
    """`folder` is the project's in the worktree. The repository's hooks, filters and merge drivers run."""
    require_rest(worktree.top)
    main = making.main_repository(str(worktree.top))
    own = making.worktree_repository(worktree.top)
    if making.fork_of(own):
        raise UserError(tr("This worktree replays a past turn, so it cannot be updated."))
    if any((own.git_folder / name).exists() for name in _UNFINISHED):
        raise UserError(tr("A merge or rebase is under way in this worktree. Finish or abort it first."))
    base = bases.base_of(main, worktree)
    problem = bases.fetch(main, base, trusted=True)
    tip = bases.tip_of(main, base.reference)
    if not tip:
        raise UserError(problem or bases.missing(base))
    head = own.head()
    lacking = int(own.plain.line("rev-list", "--count", f"{head}..{tip}", "--"))
    conflicts: list[str] = []
    if lacking:
        git = bases.git_for(own, base, trusted=True)
        merge, conflicts = _merge_commit(git, head, tip, base.name)
        prefix = making.worktree_repository(folder).prefix
        brought = {prefix + path: version for path, version in Bringing(worktree, folder).last_brought().items()}
        conflicts = conflicts or _move_to(own, git, merge, brought)
        if not conflicts and head == base.commit:
            bases.save_base(worktree, replace(base, commit=merge))
    return Update(base.name, base.reference, lacking, conflicts, problem)


def _merge_commit(git: Git, head: str, tip: str, name: str) -> tuple[str, list[str]]:
    """Return the commit that has both, or the files in conflict. No file or reference changes."""
    if not git.call("merge-base", "--is-ancestor", head, tip).returncode:
        return tip, []
    done = git.call("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", head, tip)
    if done.returncode == _BAD_USAGE:
        raise UserError(tr("Updating a worktree that has commits of its own needs git 2.38 or later."))
    if not done.stdout:
        raise failure_of(done)
    tree, *conflicts = fields(done.stdout)
    if done.returncode:
        return "", conflicts or ["."]
    signing = ["-S"] * (git.ask("config", "--type=bool", "commit.gpgSign") == "true")
    return git.line("commit-tree", *signing, "-p", head, "-p", tip, "-m", f"Merge {name}", tree), []


def _move_to(own: Repository, git: Git, commit: str, brought: Mapping[str, Version]) -> list[str]:
    """Return the files in conflict, if any. We merge those with uncommitted changes, and git writes the others.

    Git goes last, so that an update which was cut off can be run again.
    """
    status = {record[3:]: record[:2] for record in fields(own.plain.run(*_STATUS))}
    arriving = uncounted_in(own.plain.run("diff-tree", "-r", "-z", "--raw", "HEAD", commit))
    steps = [step for step in arriving if step.path in status]
    staged = making.staged_in(own)
    with at_rest(f"merges-{folder_key(own.folder)}", own.folder) as (store, ledger):
        plan = _plan_merging(store, own, commit, steps, brought)
        # The staged state of a file that was edited again has nowhere to go.
        twice = (step for step in steps if status[step.path] in ("MM", "AM") and staged[step.path] != step.new)
        if conflicts := {*(step.path for step in twice), *(file.path for file in plan.conflicts)}:
            return sorted(conflicts)
        done = carry_out(store, ledger, plan, plan.files, "")
        try:
            _stage(own, {step.path: step.new for step in steps})
            git.using({"merge.autoStash": "false"}).run(
                "merge", "--quiet", "--ff-only", "--no-overwrite-ignore", commit
            )
        except GitFailure:
            back = plan_redo(store, ledger, done.id)
            carry_out(store, ledger, back, back.files, "")
            _stage(own, {step.path: staged.get(step.path, ABSENT) for step in steps})
            raise
    return []


def _plan_merging(
    store: Store, own: Repository, commit: str, steps: list[Difference], brought: Mapping[str, Version]
) -> UndoPlan:
    plan = UndoPlan("bring")
    for step in steps:
        old = checked_out(store, own, "HEAD", step.path, step.old)
        new = checked_out(store, own, commit, step.path, step.new)
        # What the base got from this worktree is no news to it.
        if new != brought.get(step.path):
            old, new = with_line_ends_of(store, own, step.path, [old, new])
            take_back(store, plan, Difference(step.path, new, old))
    mark_obstructed(store, plan.listed)
    return plan


def _stage(own: Repository, versions: Mapping[str, Version]) -> None:
    entries = (f"{version.mode} {version.blob}\t{path}" for path, version in versions.items())
    own.plain.run("update-index", "-z", "--index-info", feed=terminated(entries))
