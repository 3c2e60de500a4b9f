"""The user's own repository, read without writing to it and without running what its configuration names."""

import contextlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from loop_desktop.changes.git import Git, fields
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

_NO_PROGRAMS = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, "log.showSignature": "false"}
# A partial clone would otherwise fetch a missing object, through a transport that its configuration names.
_READ_ONLY = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_PLAIN_DIFFS = {"diff.suppressBlankEmpty": "false"}
_RUNS_IN_A_FETCH = re.compile(
    r"remote\..*\.(uploadpack|vcs)|core\.(sshcommand|askpass|gitproxy|alternaterefscommand)|credential\.(.*\.)?helper"
)
_USUAL_BASES = ("origin/HEAD", "main", "master", "trunk", "develop", "origin/main", "origin/master")


class Repository(NamedTuple):
    folder: Path
    """The project's folder, which may lie below the repository's top."""
    git_folder: Path
    common_folder: Path
    """What the repository's worktrees share."""
    prefix: str
    """The project's path from the top, ending in a slash unless it is empty."""

    @property
    def top(self) -> Path:
        return self.folder.joinpath(*[".."] * self.prefix.count("/")).resolve()

    @property
    def plain(self) -> Git:
        """For commands that read no file's content."""
        return Git(self.folder, _NO_PROGRAMS | _PLAIN_DIFFS, _READ_ONLY)

    @property
    def full(self) -> Git:
        """For what the user asks to be done. It runs hooks, which would inherit our way of reading paths."""
        return Git(self.folder, variables={"GIT_LITERAL_PATHSPECS": ""})

    def fetching(self, git: Git) -> Git:
        """Let a partial clone fetch what it lacks, unless that would run a program that the repository names."""
        own = (name for scope, name, _ in self.configuration() if scope in ("local", "worktree"))
        if any(map(_RUNS_IN_A_FETCH.fullmatch, own)):
            return git
        quietly = {"maintenance.auto": "false", "gc.auto": "0"}
        return git.using(quietly, GIT_NO_LAZY_FETCH="", GIT_ALLOW_PROTOCOL="file:http:https:ssh")

    def reader(self, *, trusted: bool) -> Git:
        """For commands that compare files, which git passes through the repository's filters."""
        if trusted:
            return self.plain
        switched_off: dict[str, str] = {}
        for _, name, _ in self.configuration():
            section = name.rpartition(".")[0]
            if section.startswith("filter."):
                switched_off |= {f"{section}.{step}": "" for step in ("clean", "smudge", "process")}
                switched_off[f"{section}.required"] = "false"
            elif section.startswith("hook.") and name.endswith(".command"):
                switched_off[f"{section}.enabled"] = "false"
        return self.plain.using(switched_off)

    def hooks_folder(self) -> Path:
        return Path(os.path.normpath(self.folder / Git(self.folder).line("rev-parse", "--git-path", "hooks")))

    def has_hooks(self) -> bool:
        is_configured = any(name.startswith("hook.") for _, name, _ in self.configuration())
        return is_configured or any(file.suffix != ".sample" for file in self.hooks_folder().glob("*"))

    def head(self) -> str:
        return self.plain.ask("rev-parse", "--verify", "--quiet", "HEAD")

    def branch(self) -> str:
        """Return the branch's name, or the commit's where there is none."""
        return self.plain.ask("symbolic-ref", "--quiet", "--short", "HEAD") or self.head()[:7]

    def base(self) -> tuple[str, str]:
        """Return the branch that this one left most recently, and the commit where it did; or nothing."""
        own = self.branch()
        forks = {name: self.plain.ask("merge-base", "HEAD", name) for name in _USUAL_BASES if name != own}
        found = [(name, commit) for name, commit in forks.items() if commit]
        if not found:
            return "", ""
        name, commit = min(found, key=lambda fork: int(self.plain.line("rev-list", "--count", f"{fork[1]}..HEAD")))
        return self.plain.ask("rev-parse", "--abbrev-ref", name) or name, commit

    def configuration(self) -> list[tuple[str, str, str]]:
        """Return each setting's scope, name and value."""
        items = fields(Git(self.folder).run("config", "--list", "--show-scope", "-z"))
        pairs = (item.partition("\n") for item in items[1::2])
        return [(scope, name, value) for scope, (name, _, value) in zip(items[::2], pairs, strict=True)]


def repository_of(folder: Path) -> Repository | None:
    questions = ("--is-inside-work-tree", "--absolute-git-dir", "--git-common-dir", "--show-prefix")
    done = Git(folder, _NO_PROGRAMS).call("rev-parse", *questions)
    if done.returncode and b"safe.directory" in done.stderr:
        command = os.fsdecode(done.stderr).strip().splitlines()[-1].strip()
        raise UserError(
            tr(
                "Git refuses this repository, because another user owns it. If you trust it, run: {command}",
                command=command,
            )
        )
    answers = os.fsdecode(done.stdout).removesuffix("\n").split("\n")
    if len(answers) != len(questions) or answers[0] != "true":
        return None
    return Repository(folder, Path(answers[1]), (folder / answers[2]).resolve(), answers[3])


def is_tracked(file: Path) -> bool:
    """Tell whether a file, or what it links to, is part of a repository."""
    real = file.resolve()
    with contextlib.suppress(UserError):
        names = fields(Git(real.parent, _NO_PROGRAMS, _READ_ONLY).run("ls-files", "-z"))
        return real.name.casefold() in map(str.casefold, names)
    return False
