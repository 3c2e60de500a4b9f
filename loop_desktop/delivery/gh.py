"""Running the user's `gh`. It holds the sign-in, and we never see a token."""

import asyncio
import re
from collections.abc import Mapping
from typing import Any, Self, TypeVar

import msgspec

from loop_desktop.changes.git import without_git_variables
from loop_desktop.conversation.delivery import Trouble
from loop_desktop.delivery.remotes import GITHUB
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import launcher_for
from loop_desktop.host.programs import locate
from loop_desktop.workspace.workspace import Workspace

Answer = TypeVar("Answer")

PATIENCE_SECONDS = 60
KEPT_BYTES = 16 << 20
"""Of a longer answer, such as a job's log, only the end is kept."""
_SIGNED_OUT_STATUS = 4
_COLOURING = ("CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG")
_QUIET = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1", "GH_PAGER": ""}
_LIMITED = re.compile(r"rate limit|HTTP 429|abuse detection|submitted too quickly", re.I)
_OFFLINE = re.compile(r"error connecting to|dial (tcp|unix)|no such host|i/o timeout|TLS handshake|proxyconnect", re.I)


class GhTrouble(UserError):
    def __init__(self, trouble: Trouble, words: str) -> None:
        super().__init__(words)
        self.trouble = trouble


class Gh:
    """`gh` for one host."""

    def __init__(self, workspace: Workspace, host: str, program: str, env: Mapping[str, str]) -> None:
        self.host = host
        self._workspace = workspace
        self._program = program
        self._env = {name: value for name, value in without_git_variables(env).items() if name not in _COLOURING}

    @classmethod
    async def reach(cls, workspace: Workspace, host: str) -> Self:
        """Raise `GhTrouble` unless `gh` is there and knows the host. Any other could be sent the user's token."""
        found = await locate("gh", await asyncio.to_thread(launcher_for, workspace.folder))
        gh = cls(workspace, host, *found) if found else None
        if host != GITHUB and not (gh and await gh._knows_host()):
            words = tr("{host} is not a GitHub that gh is signed in to, so pull requests are not shown.", host=host)
            raise GhTrouble(Trouble.OTHER_HOST, words)
        if gh is None:
            raise GhTrouble(Trouble.NO_GH, tr("GitHub’s gh is not installed, so pull requests are not shown."))
        return gh

    async def text(self, *arguments: str, feed: str = "") -> str:
        async with await self._workspace.spawn([self._program, *arguments], env=self._env | _QUIET) as child:
            process = child.process
            assert process.stdin
            process.stdin.write(feed.encode(errors="replace"))
            process.stdin.close()
            try:
                async with asyncio.timeout(PATIENCE_SECONDS):
                    output, errors = await asyncio.gather(_end_of(process.stdout), _end_of(process.stderr))
                    status = await process.wait()
            except TimeoutError:
                raise self._offline() from None
        if status:
            raise self._trouble(status, errors.strip())
        return output

    async def json(self, kind: type[Answer], *arguments: str) -> Answer:
        return decoded(await self.text(*arguments), kind)

    async def _knows_host(self) -> bool:
        if self._env.get("GH_HOST") == self.host:
            return True
        try:
            return bool((await self.text("config", "get", "user", "--host", self.host)).strip())
        except GhTrouble:
            return False

    def _offline(self) -> GhTrouble:
        return GhTrouble(Trouble.OFFLINE, tr("{host} cannot be reached. You may be offline.", host=self.host))

    def _trouble(self, status: int, errors: str) -> GhTrouble:
        if status == _SIGNED_OUT_STATUS:
            return GhTrouble(Trouble.SIGNED_OUT, tr("gh is signed out. To sign in, run: gh auth login"))
        if "HTTP 401" in errors:
            return GhTrouble(Trouble.SIGNED_OUT, tr("GitHub no longer accepts gh’s sign-in. Run: gh auth login"))
        if _LIMITED.search(errors):
            return GhTrouble(Trouble.LIMITED, tr("You have reached GitHub’s rate limit. Try again later."))
        if _OFFLINE.search(errors):
            return self._offline()
        lines = (line for line in errors.splitlines() if not line.startswith("Warning: "))
        cause = " ".join(" ".join(lines).split())[:500] or tr("exit {code}", code=status)
        return GhTrouble(Trouble.REFUSED, tr("gh failed: {reason}", reason=cause))


def decoded(text: str, kind: type[Answer]) -> Answer:
    try:
        answer: Any = msgspec.json.decode(text, type=kind)
    except msgspec.DecodeError as error:
        raise GhTrouble(Trouble.REFUSED, tr("gh failed: {reason}", reason=error)) from error
    return answer  # type: ignore[no-any-return]


async def _end_of(stream: asyncio.StreamReader | None) -> str:
    assert stream
    kept = bytearray()
    while piece := await stream.read(1 << 18):
        kept += piece
        del kept[:-KEPT_BYTES]
    return kept.decode(errors="replace")
