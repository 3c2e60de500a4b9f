"""What a worktree starts from and is updated from: a branch, a remote's branch or a pull request."""

import os
import re
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from loop_desktop.changes.git import Git, failure_of
from loop_desktop.changes.repository import Repository
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.stored_json import overwrite_stored, read_stored
from loop_desktop.workspace.worktrees import Worktree

VERSION = 1
SUFFIX = ".base.json"
"""A worktree's record lies beside its folder, whose name has no dot."""
_PULL = re.compile(r"(.+)#([0-9]+)")


class Base(Struct, frozen=True):
    name: str
    reference: str
    remote: str = ""
    source: str = ""
    """The reference on that remote."""
    commit: str = ""
    """Where the worktree's own commits begin."""

    @property
    def is_pull_request(self) -> bool:
        return self.source.startswith("refs/pull/")


def base_named(main: Repository, name: str) -> Base:
    """Understand `main`, `origin/main`, `origin#12` or a commit. No name means what the main checkout is on."""
    name = name or main.branch()
    if tip_of(main, f"refs/heads/{name}"):
        return Base(name, f"refs/heads/{name}")
    remotes = remotes_in(main)
    pull = _PULL.fullmatch(name)
    if pull and pull[1] in remotes:
        return Base(name, f"refs/loop-desktop/pull/{pull[1]}/{pull[2]}", pull[1], f"refs/pull/{pull[2]}/head")
    remote = max((remote for remote in remotes if name.startswith(f"{remote}/")), key=len, default="")
    if remote and not main.plain.call("check-ref-format", f"refs/remotes/{name}").returncode:
        return Base(name, f"refs/remotes/{name}", remote, f"refs/heads/{name.removeprefix(remote + '/')}")
    return Base(name, name)


def starting_point(main: Repository, name: str, *, trusted: bool) -> Base:
    """Return a base with its present commit. If its remote cannot be reached, a branch is taken as last fetched."""
    base = base_named(main, name)
    problem = fetch(main, base, trusted=trusted)
    commit = tip_of(main, base.reference)
    if not commit or (problem and base.is_pull_request):
        raise UserError(problem or missing(base))
    return replace(base, commit=commit)


def fetch(main: Repository, base: Base, *, trusted: bool) -> str:
    """Bring a base up to date from its remote, if it has one. Return why that failed, or nothing."""
    if not base.remote:
        return ""
    git = main.full if trusted else main.fetching(main.reader(trusted=False))
    options = "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"
    done = git.call("fetch", *options, "--", base.remote, f"+{base.source}:{base.reference}")
    if done.returncode:
        return tr("{branch} could not be fetched. {reason}", branch=base.name, reason=failure_of(done))
    return ""


def git_for(repository: Repository, base: Base, *, trusted: bool) -> Git:
    """Return the git that checks out a base's files. A hook might run them, and anyone can open a pull request."""
    if not trusted:
        return repository.reader(trusted=False)
    if base.is_pull_request:
        hooks = (name.rpartition(".")[0] for _, name, _ in repository.configuration() if name.startswith("hook."))
        return repository.full.using({"core.hooksPath": os.devnull} | {f"{hook}.enabled": "false" for hook in hooks})
    return repository.full


def missing(base: Base) -> str:
    return tr("There is no branch named {branch}.", branch=base.name)


def tip_of(repository: Repository, reference: str) -> str:
    return repository.plain.ask("rev-parse", "--verify", "--quiet", f"{reference}^{{commit}}")


def remotes_in(main: Repository) -> list[str]:
    return main.plain.line("remote").splitlines()


def base_of(main: Repository, worktree: Worktree) -> Base:
    """One that has no record, as from an earlier release, goes by the main checkout's branch and its own reflog."""
    try:
        recorded = read_stored(_record(worktree), VERSION, Base)
    except UserError:
        recorded = None
    if recorded:
        return recorded
    visited = main.plain.ask("rev-list", "--walk-reflogs", f"refs/heads/{worktree.branch}", "--").split()
    return replace(base_named(main, ""), commit="".join(visited[-1:]))


def has_base(worktree: Worktree) -> bool:
    return _record(worktree).exists()


def save_base(worktree: Worktree, base: Base) -> None:
    overwrite_stored(_record(worktree), VERSION, base)


def forget_base(worktree: Worktree) -> None:
    _record(worktree).unlink(missing_ok=True)


def _record(worktree: Worktree) -> Path:
    return worktree.top.with_name(worktree.top.name + SUFFIX)
