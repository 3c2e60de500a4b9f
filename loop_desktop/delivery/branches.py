"""Where a branch stands against its remote and its base, and changing to another. All of this waits for git."""

from typing import NamedTuple

from msgspec import Struct

from loop_desktop.changes.git import fields
from loop_desktop.changes.repository import Repository
from loop_desktop.changes.runs import require_rest
from loop_desktop.delivery.remotes import Remote, remotes_of
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

BASE_REMOTES = ("upstream", "github", "origin")
"""The order in which `gh` takes a remote for the base repository."""
_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_HEADS = "refs/heads/"
_REMOTES = "refs/remotes/"


class Route(Struct, frozen=True):
    """Where the branch that is checked out goes."""

    branch: str = ""
    """Empty while none is."""
    head: str = ""
    remotes: dict[str, Remote] = {}
    remote: str = ""
    """The one that it is pushed to."""
    remote_branch: str = ""
    pushed: str = ""
    """The commit that it had there when git last looked."""
    is_tracking: bool = False
    base_remote: str = ""
    default_branch: str = ""
    base: str = ""
    """The commit that the default branch has there, or else here."""

    @property
    def is_on_default(self) -> bool:
        return bool(self.branch) and self.branch == self.default_branch

    @property
    def destination(self) -> str:
        return f"{self.remote}/{self.remote_branch}"


class Standing(Struct, frozen=True):
    route: Route = Route()
    uncommitted: int = 0
    ahead: int = 0
    """The commits that a push would bring."""
    behind: int = 0
    commits: int = 0
    """Those that the default branch lacks."""


class BranchName(NamedTuple):
    name: str
    is_remote: bool = False


def route_of(repository: Repository, remote: str = "") -> Route:
    """`remote` takes the place of the one that git's configuration leads to."""
    git = repository.plain
    settings = {name: value for _, name, value in repository.configuration()}
    remotes = remotes_of(repository, settings)
    branch = git.ask("symbolic-ref", "--quiet", "HEAD").removeprefix(_HEADS)
    commits: dict[str, str] = {}
    targets: dict[str, str] = {}
    for line in git.line("for-each-ref", "--format=%(refname) %(objectname) %(symref)", _HEADS, _REMOTES).splitlines():
        name, commits[name], targets[name] = line.split(" ")
    chosen = [name for name, each in remotes.items() if each.chosen_base]
    base_remote = next((name for name in (*chosen, *BASE_REMOTES, *remotes) if name in remotes), "")
    theirs = f"{_REMOTES}{base_remote}/"
    usual = (name for place in (theirs, _HEADS) for name in _USUAL_DEFAULTS if place + name in commits)
    default = targets.get(f"{theirs}HEAD", "").removeprefix(theirs) or next(usual, "")
    tracked_remote = settings.get(f"branch.{branch}.remote", "")
    tracked = settings.get(f"branch.{branch}.merge", "").removeprefix(_HEADS)
    # A branch that was started from the default one may track that, and must not be pushed onto it.
    follows_tracked = settings.get("push.default") in ("upstream", "tracking") and tracked not in ("", default)
    is_own = tracked == branch or follows_tracked
    wanted = remote, settings.get(f"branch.{branch}.pushremote"), settings.get("remote.pushdefault")
    candidates = (*wanted, tracked_remote * is_own, "origin", *remotes)
    remote = next((name for name in candidates if name and name in remotes), "")
    remote_branch = branch
    if follows_tracked and remote == tracked_remote:
        remote_branch = tracked
    return Route(
        branch,
        repository.head(),
        remotes,
        remote,
        remote_branch,
        commits.get(f"{_REMOTES}{remote}/{remote_branch}", ""),
        is_own and remote == tracked_remote,
        base_remote,
        default,
        commits.get(theirs + default) or commits.get(_HEADS + default, ""),
    )


def standing_of(repository: Repository, *, trusted: bool, remote: str = "") -> Standing:
    route = route_of(repository, remote)
    git = repository.reader(trusted=trusted)
    listing = "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"
    uncommitted = len(fields(git.run("status", *listing, "--", ".")))
    if not route.head:
        return Standing(route, uncommitted)

    def count(*revisions: str) -> int:
        return int(git.line("rev-list", "--count", *revisions, "--"))

    commits = count(f"{route.base}..{route.head}") if route.base else 0
    if route.pushed:
        ahead = count(f"{route.pushed}..{route.head}")
        return Standing(route, uncommitted, ahead, count(f"{route.head}..{route.pushed}"), commits)
    return Standing(route, uncommitted, commits or count(route.head, "--not", "--remotes"), 0, commits)


def branches_in(repository: Repository) -> list[BranchName]:
    """Return the local ones, then those that only a remote has, each latest first."""
    order = "--sort=-committerdate", "--format=%(refname)"
    names = repository.plain.line("for-each-ref", *order, _HEADS, _REMOTES).splitlines()
    local = dict.fromkeys(name.removeprefix(_HEADS) for name in names if name.startswith(_HEADS))
    remote = (name.removeprefix(_REMOTES) for name in names if name.startswith(_REMOTES))
    only_remote = (name for name in remote if name.partition("/")[2] not in local and not name.endswith("/HEAD"))
    return [*map(BranchName, local), *(BranchName(name, is_remote=True) for name in only_remote)]


def create_branch(repository: Repository, name: str) -> None:
    """Start a branch where HEAD is, and change to it. No file changes."""
    is_valid = not repository.plain.call("check-ref-format", _HEADS + name).returncode
    if not is_valid or name.startswith("-") or name in ("HEAD", "@"):
        raise UserError(tr("“{name}” cannot be a branch’s name. Use letters, digits, - and /.", name=name))
    repository.full.run("switch", "--quiet", "--no-track", "--create", name)


def switch_to(repository: Repository, branch: BranchName) -> None:
    """Uncommitted changes come along. Git refuses if that would overwrite one, or an ignored file."""
    require_rest(repository.top)
    way = "--track" if branch.is_remote else "--no-guess"
    done = repository.full.call("switch", "--quiet", "--no-overwrite-ignore", way, "--", branch.name)
    if done.returncode:
        words = " ".join(done.stderr.decode(errors="replace").split()).removeprefix("error: ").removeprefix("fatal: ")
        raise UserError(tr("Git failed: {reason}", reason=words))
