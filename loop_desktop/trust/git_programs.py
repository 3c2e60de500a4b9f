"""The programs that a repository itself names for git to run."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from loop_desktop.changes.repository import Repository
from loop_desktop.trust.risks import Effect, Risk, program_risk, text_of
from loop_desktop.trust.scripts import script_risks

_WHILE_LOOKING = re.compile(
    r"filter\..*\.(clean|smudge|process)|core\.fsmonitor|diff\.external|diff\..*\.(textconv|command)"
    r"|lfs\.extension\..*\.(clean|smudge)|lfs\.customtransfer\..*\.path"
)
_WHILE_CHANGING = re.compile(
    r"gpg\.(.*\.)?(program|\w*command)|hook\..*\.command|merge\..*\.driver|trailer\..*\.c\w*d"
    r"|core\.(sshcommand|askpass|gitproxy|alternaterefscommand)|credential\.(.*\.)?helper"
    r"|remote\..*\.(receivepack|uploadpack|vcs)|alias\.remote-.*|protocol\.(ext\.)?allow"
)
_GIT_LFS = re.compile(r"git-lfs (clean|smudge|filter-process)( --skip)?( -- %f)?")
"""What `git lfs install --local` writes. It runs the user's own program."""
_INDEX_HOOK = "post-index-change"
_OWN_SCOPES = "local", "worktree"


class GitProgram(NamedTuple):
    risk: Risk
    runs_on_status: bool
    """`git status` or `git diff` runs it, and agents run those without asking."""


def git_programs(repository: Repository) -> list[GitProgram]:
    configuration = repository.configuration()
    own = [(name, value) for scope, name, value in configuration if scope in _OWN_SCOPES]
    programs = list(_configured(repository, own))
    hooks = repository.hooks_folder()
    is_inside = hooks.is_relative_to(repository.top) or hooks.is_relative_to(repository.common_folder)
    if is_inside or "core.hookspath" in dict(own):
        programs += _hooks(hooks, repository.top)
    return programs


def _configured(repository: Repository, settings: list[tuple[str, str]]) -> Iterator[GitProgram]:
    for name, value in settings:
        is_harmless = value in ("", "true", "false") or (name.startswith("filter.") and _GIT_LFS.fullmatch(value))
        if is_harmless or not (_WHILE_LOOKING.fullmatch(name) or _WHILE_CHANGING.fullmatch(name)):
            continue
        event = name.removesuffix("command") + "event", _INDEX_HOOK
        on_status = bool(_WHILE_LOOKING.fullmatch(name)) or event in settings
        yield GitProgram(Risk(repository.common_folder / "config", Effect.RUNS, f"{name} = {value}"), on_status)
        for script in script_risks(value, repository.top, repository.top):
            yield GitProgram(script, on_status)


def _hooks(folder: Path, top: Path) -> Iterator[GitProgram]:
    files = list(folder.glob("[!.]*"))
    if folder.name == "_":
        # Husky's hooks only call those of the same name one folder up.
        files += folder.parent.glob("[!.]*")
    for file in sorted(files):
        if file.suffix == ".sample" or not file.is_file():
            continue
        risks = [program_risk(file)]
        with contextlib.suppress(OSError, ValueError):
            risks += script_risks(text_of(file), top, top)
        yield from (GitProgram(risk, file.name == _INDEX_HOOK) for risk in risks)
