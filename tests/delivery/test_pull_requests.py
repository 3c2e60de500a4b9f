"""Where a branch goes, and how often GitHub is asked about it."""

import pytest

from loop_desktop.changes.repository import repository_of
from loop_desktop.conversation.delivery import Trouble
from loop_desktop.delivery import pull_requests
from loop_desktop.delivery.branches import create_branch, route_of
from loop_desktop.delivery.look_ups import PullLookUps
from loop_desktop.delivery.pull_requests import Proposal
from loop_desktop.delivery.remotes import Hosted, hosted_at
from loop_desktop.host.errors import UserError
from loop_desktop.workspace.workspace import Workspace
from tests.changes.folders import committed, git, posix
from tests.driving import in_loop
from tests.github import GitHub


@pytest.fixture
def project(tmp_path):
    return committed(tmp_path / "project", {"a.txt": "a\n"})


@pytest.fixture
def github(project, tmp_path, monkeypatch):
    hub = GitHub(tmp_path / "hub", project, monkeypatch)
    git(project, "switch", "-c", "work")
    git(project, "commit", "--allow-empty", "-m", "Work")
    git(project, "push", "origin", "work")
    yield hub
    hub.do("down")


async def opened(look_ups, project):
    route = route_of(repository_of(project))
    gh = await look_ups.reach(Workspace(str(project)), route)
    target, *_ = await look_ups.targets(gh, route)
    proposal = Proposal(target.repository.full_name, target.default_branch, "--title")
    await pull_requests.create(gh, proposal, await look_ups.source(gh, route), "work")
    return route


@posix
@in_loop
async def test_github_is_asked_once_a_minute_backs_off_and_says_what_is_wrong(project, github):
    now = 0
    look_ups = PullLookUps(lambda: now)
    route = await opened(PullLookUps(), project)

    async def asks_at(seconds, *, is_asked_for=False):
        nonlocal now, found
        now, before = seconds, github.requests
        found = await look_ups.look(Workspace(str(project)), route, is_asked_for=is_asked_for)
        return github.requests > before

    found = None
    assert [await asks_at(seconds) for seconds in (0, 59, 61)] == [True, False, True]
    assert (found.pull.title, found.is_pending) == ("--title", True)
    github.do("trouble", "rate-limited")
    assert [await asks_at(seconds) for seconds in (200, 499, 501, 1100, 1102)] == [True, False, True, False, True]
    assert (found.trouble.trouble, found.pull.number) == (Trouble.LIMITED, 1)
    for trouble, kind in (
        ("signed-out", Trouble.SIGNED_OUT),
        ("bad-token", Trouble.SIGNED_OUT),
        ("offline", Trouble.OFFLINE),
    ):
        github.do("trouble", trouble)
        await asks_at(now, is_asked_for=True)
        assert found.trouble.trouble is kind
    github.do("trouble")
    github.do("pass")
    assert await asks_at(now, is_asked_for=True)
    assert (found.trouble, found.is_pending) == (None, False)


@posix
@in_loop
async def test_a_forks_pull_request_goes_to_its_parent_and_a_namesake_is_not_taken_for_it(project, github):
    if github.real:
        pytest.skip("the stand-in has no forks")
    await opened(PullLookUps(), project)
    git(project, "remote", "set-url", "origin", "git@github.com:me/project.git")
    workspace, route = Workspace(str(project)), route_of(repository_of(project))
    assert (await PullLookUps().look(workspace, route, is_asked_for=True)).pull is None
    await opened(PullLookUps(), project)
    assert (await PullLookUps().look(workspace, route, is_asked_for=True)).pull.number == 2
    assert github.state["pulls"][1]["repository"] == "github.com/example/project"


def test_a_branch_that_tracks_the_default_one_goes_to_its_own_name_on_the_fork(project):
    for name in ("origin", "upstream"):
        git(project, "remote", "add", name, f"https://github.com/{name}/project")
        git(project, "update-ref", f"refs/remotes/{name}/main", "HEAD")
    git(project, "config", "push.default", "upstream")
    git(project, "switch", "-c", "work", "--track", "upstream/main")
    route = route_of(repository_of(project))
    assert (route.destination, route.base_remote, route.default_branch) == ("origin/work", "upstream", "main")


@pytest.mark.parametrize("name", ["two words", "-f", "a..b", "HEAD"])
def test_a_bad_name_for_a_branch_is_refused(project, name):
    with pytest.raises(UserError, match="cannot be a branch’s name"):
        create_branch(repository_of(project), name)


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("git@github.com:o/r.git", Hosted("github.com", "o/r")),
        ("https://me:secret@GitHub.com/o/r.git/", Hosted("github.com", "o/r")),
        ("ssh://git@ssh.github.com:443/o/r", Hosted("github.com", "o/r")),
        ("https://gitlab.com/group/sub/r.git", Hosted("gitlab.com", "group/sub/r")),
        ("/srv/git/r.git", None),
        ("C:/git/r.git", None),
        ("ssh://-oProxyCommand=x/o/r", None),
    ],
)
def test_a_remotes_address_names_its_repository(address, expected):
    assert hosted_at(address) == expected
