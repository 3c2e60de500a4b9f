"""Pushing and fetching, with the user's own configuration, credentials and hooks."""

import re
from collections.abc import Awaitable, Callable, Mapping
from enum import StrEnum
from typing import NamedTuple

from loop_desktop.changes.git import git_program
from loop_desktop.delivery.branches import Route
from loop_desktop.host.askpass import Question, questions_go_to
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.processes import DEVNULL, STDOUT
from loop_desktop.workspace.workspace import Workspace

Ask = Callable[[Question], Awaitable[str]]

_KEPT_BYTES = 20_000
_OF_ANOTHER_REPOSITORY = re.compile(
    r"GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|NAMESPACE|PREFIX|(ALTERNATE_)?OBJECT_DIRECTOR\w+|\w+_PATHSPECS)"
)
_OFFERED_PAGE = re.compile(r"^remote:\s+(https?://\S*(?:pull|merge_request|compare)\S*)", re.M)


class Refusal(StrEnum):
    DIVERGED = "diverged"
    STALE_LEASE = "stale_lease"
    BY_HOST = "by_host"
    NO_ACCESS = "no_access"
    NOT_SIGNED_IN = "not_signed_in"
    UNREACHABLE = "unreachable"
    OTHER = "other"


_SIGNS = {
    Refusal.STALE_LEASE: r"\(stale info\)",
    Refusal.DIVERGED: r"\((fetch first|non-fast-forward)\)",
    Refusal.BY_HOST: r"\[remote rejected\]",
    Refusal.NO_ACCESS: r"Permission to \S+ denied|error: 403|[Rr]epository .*not found|not allowed to push",
    Refusal.NOT_SIGNED_IN: r"Authentication failed|could not read (Username|Password)|Permission denied \(|Host key",
    Refusal.UNREACHABLE: r"Could not resolve|unable to access|Could not read from remote|Connection refused",
}


class Outcome(NamedTuple):
    refusal: Refusal | None = None
    advice: str = ""
    """Why it failed, and what to do."""
    offered_page: str = ""
    """Where the host says that a request can be opened."""


class RemoteGit:
    """`printed` gets what git and its hooks print, and `ask` what git and ssh ask."""

    def __init__(
        self, workspace: Workspace, env: Mapping[str, str], printed: Callable[[bytes], None], ask: Ask
    ) -> None:
        self._workspace = workspace
        self._env = {name: value for name, value in env.items() if not _OF_ANOTHER_REPOSITORY.fullmatch(name)}
        self._printed = printed
        self._ask = ask

    async def push(self, route: Route, *, lease: str | None = None) -> Outcome:
        """With a `lease`, replace the remote's branch, but only if that is still at this commit."""
        require_pushable(route)
        theirs = f"refs/heads/{route.remote_branch}"
        options = ["--porcelain"]
        if not route.is_tracking:
            options.append("--set-upstream")
        if lease is not None:
            options.append(f"--force-with-lease={theirs}:{lease}")
        return await self._run(route, "push", *options, "--", route.remote, f"refs/heads/{route.branch}:{theirs}")

    async def fetch(self, route: Route) -> Outcome:
        _require_remote(route)
        return await self._run(route, "fetch", "--", route.remote)

    async def _run(self, route: Route, verb: str, *arguments: str) -> Outcome:
        output = b""
        command = [git_program(), verb, "--progress", *arguments]
        async with questions_go_to(self._ask) as variables:
            # Git turns to ssh's program for questions only where the user has named none of their own.
            env = self._env | variables | {"GIT_TERMINAL_PROMPT": "0"}
            async with await self._workspace.spawn(command, env=env, stdin=DEVNULL, stderr=STDOUT) as child:
                assert child.process.stdout
                while piece := await child.process.stdout.read(65536):
                    output = (output + piece)[-_KEPT_BYTES:]
                    self._printed(piece)
                has_failed = await child.process.wait() != 0
        text = output.decode(errors="replace")
        if has_failed:
            refusal = next((refusal for refusal, sign in _SIGNS.items() if re.search(sign, text)), Refusal.OTHER)
            return Outcome(refusal, _advice(refusal, route))
        return Outcome(offered_page=next(iter(_OFFERED_PAGE.findall(text)), ""))


def require_pushable(route: Route) -> None:
    _require_remote(route)
    if not route.branch:
        raise UserError(tr("No branch is checked out. Create one first."))
    if not route.head:
        raise UserError(tr("There is no commit yet."))


def _require_remote(route: Route) -> None:
    if not route.remote:
        raise UserError(tr("This repository has no remote. Add one with: git remote add origin ADDRESS"))


def _advice(refusal: Refusal, route: Route) -> str:
    words = {
        Refusal.DIVERGED: tr(
            "{destination} has commits that your branch lacks. Bring them in with “git pull --rebase”, or ask the "
            "agent to, and push again. Force the push only if you rewrote those commits yourself.",
            destination=route.destination,
        ),
        Refusal.STALE_LEASE: tr(
            "{destination} has changed since you last fetched it, so it was not overwritten. Fetch, and look at what "
            "is new.",
            destination=route.destination,
        ),
        Refusal.BY_HOST: tr(
            "The host refused the push, and its reason is above. If {branch} is protected, create another branch and "
            "open a pull request.",
            branch=route.remote_branch,
        ),
        Refusal.NO_ACCESS: tr(
            "Your account has no such access to {remote}. To work from a fork, run “gh repo fork --remote” or add "
            "the fork as a remote, and push there.",
            remote=route.remote,
        ),
        Refusal.NOT_SIGNED_IN: tr(
            "Git could not sign in to {remote}. Check your password, token or SSH key, and try again.",
            remote=route.remote,
        ),
        Refusal.UNREACHABLE: tr(
            "{remote} could not be reached. Check your connection and its address, and try again.", remote=route.remote
        ),
        Refusal.OTHER: tr("Git or one of your hooks stopped this. Fix what it printed above, and try again."),
    }
    return words[refusal]
