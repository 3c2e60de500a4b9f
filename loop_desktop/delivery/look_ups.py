"""What one process has heard from GitHub. It decides when to ask again, since the user's quota is shared."""

import asyncio
import time
from collections.abc import Callable
from typing import NamedTuple

from loop_desktop.conversation.delivery import CheckState, PullRequest, Trouble
from loop_desktop.delivery import pull_requests
from loop_desktop.delivery.branches import Route
from loop_desktop.delivery.gh import Gh, GhTrouble
from loop_desktop.delivery.pull_requests import Details, Target, base_of, head_of
from loop_desktop.delivery.remotes import Hosted
from loop_desktop.host.language import tr
from loop_desktop.workspace.workspace import Workspace

REST_SECONDS = 60
"""Unless the user asks, a branch is looked up no more often."""
SETTLING_SECONDS = 150
"""For so long after a push, GitHub may still show the earlier commit, or no checks."""
FIRST_BACK_OFF = 300
LONGEST_BACK_OFF = 3600

_Branch = tuple[Hosted | None, Hosted | None, str]


class Finding(NamedTuple):
    """What is known of one branch's pull request. After trouble, `details` are those from before."""

    details: Details | None = None
    trouble: GhTrouble | None = None
    time: float = float("-inf")
    is_pending: bool = False

    @property
    def pull(self) -> PullRequest | None:
        return self.details.pull if self.details else None


class _BackOff(NamedTuple):
    until: float
    seconds: float
    trouble: GhTrouble


class PullLookUps:
    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._known: dict[_Branch, Finding] = {}
        self._pushed_at: dict[_Branch, float] = {}
        self._repositories: dict[Hosted, tuple[Target, Hosted | None]] = {}
        self._back_offs: dict[str, _BackOff] = {}
        self._in_order = asyncio.Lock()

    async def look(self, workspace: Workspace, route: Route, *, is_asked_for: bool) -> Finding:
        """Return what is known, after asking GitHub if the user wants that or it is time."""
        branch = _key(route)
        base, head, name = branch
        if not (base and head and name) or (route.is_on_default and base == head):
            return Finding()
        async with self._in_order:
            known = self._known.get(branch, Finding())
            now = self._clock()
            back_off = self._back_offs.get(base.host)
            if not is_asked_for and back_off and now < back_off.until:
                return known._replace(trouble=back_off.trouble)
            if is_asked_for or not 0 <= now - known.time < REST_SECONDS:
                known = await self._ask(workspace, route, known)
                self._known[branch] = known
            return known

    def note_push(self, route: Route) -> None:
        self._pushed_at[_key(route)] = self._clock()
        self._known[_key(route)] = self._known.get(_key(route), Finding())._replace(time=float("-inf"))

    async def reach(self, workspace: Workspace, route: Route) -> Gh:
        base = base_of(route)
        if base is None:
            words = tr("{remote} is not on GitHub, so pull requests are not shown.", remote=route.base_remote)
            raise GhTrouble(Trouble.OTHER_HOST, words)
        return await Gh.reach(workspace, base.host)

    async def targets(self, gh: Gh, route: Route) -> list[Target]:
        """Return where the branch's pull request may go, the likeliest first. A fork's goes to its parent."""
        base = base_of(route)
        assert base
        target, parent = await self._described(gh, base)
        is_chosen = route.remotes[route.base_remote].chosen_base
        if parent and base == head_of(route) and not is_chosen:
            return [(await self._described(gh, parent))[0], target]
        return [target]

    async def source(self, gh: Gh, route: Route) -> Hosted:
        """Return the repository that the branch is pushed to, which may have been renamed or moved."""
        head = head_of(route)
        if head is None or head.host != gh.host:
            words = tr("{remote} is not on GitHub, so pull requests are not shown.", remote=route.remote)
            raise GhTrouble(Trouble.OTHER_HOST, words)
        return (await self._described(gh, head))[0].repository

    async def _described(self, gh: Gh, repository: Hosted) -> tuple[Target, Hosted | None]:
        if repository not in self._repositories:
            self._repositories[repository] = await pull_requests.describe(gh, repository)
        return self._repositories[repository]

    async def _ask(self, workspace: Workspace, route: Route, known: Finding) -> Finding:
        now = self._clock()
        base = base_of(route)
        assert base
        try:
            details = await self._details(await self.reach(workspace, route), route, known.pull)
        except GhTrouble as trouble:
            if trouble.trouble is Trouble.LIMITED:
                earlier = self._back_offs.get(base.host)
                seconds = min(LONGEST_BACK_OFF, 2 * earlier.seconds) if earlier else FIRST_BACK_OFF
                self._back_offs[base.host] = _BackOff(now + seconds, seconds, trouble)
            passes = trouble.trouble in (Trouble.LIMITED, Trouble.OFFLINE)
            return Finding(known.details, trouble, now, known.is_pending and passes)
        self._back_offs.pop(base.host, None)
        return Finding(details, None, now, details is not None and self._is_pending(route, details.pull))

    async def _details(self, gh: Gh, route: Route, known: PullRequest | None) -> Details | None:
        if known and known.is_open:
            return await pull_requests.read(gh, Hosted.named(known.repository), known.number)
        owner = (await self.source(gh, route)).owner
        for target in await self.targets(gh, route):
            if number := await pull_requests.find(gh, target.repository, owner, route.remote_branch):
                return await pull_requests.read(gh, target.repository, number)
        return None

    def _is_pending(self, route: Route, pull: PullRequest) -> bool:
        is_fresh = self._clock() - self._pushed_at.get(_key(route), float("-inf")) < SETTLING_SECONDS
        is_settling = is_fresh and (not pull.checks or pull.head != route.pushed or pull.mergeable is None)
        return pull.is_open and (is_settling or bool(pull.checks_that(CheckState.PENDING)))


def _key(route: Route) -> _Branch:
    return base_of(route), head_of(route), route.remote_branch
