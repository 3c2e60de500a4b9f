"""Finding, reading and opening pull requests. Nothing here merges, comments or resolves."""

import re
from typing import NamedTuple

from msgspec import Struct

from loop_desktop.conversation.delivery import Check, CheckState, PullRequest
from loop_desktop.delivery.branches import Route
from loop_desktop.delivery.gh import Gh, GhTrouble, decoded
from loop_desktop.delivery.remotes import Hosted

_SHOWN = (
    "number,url,title,state,isDraft,author,headRefName,baseRefName,headRefOid,mergeable,reviewDecision,"
    "statusCheckRollup,reviews"
)
_THREADS = (
    "query($owner:String!,$name:String!,$number:Int!,$endCursor:String){repository(owner:$owner,name:$name)"
    "{pullRequest(number:$number){reviewThreads(first:100,after:$endCursor){pageInfo{hasNextPage endCursor} "
    "nodes{isResolved isOutdated path line startLine originalLine diffSide "
    "comments(first:30){nodes{author{login} authorAssociation body diffHunk}}}}}}}"
)
_FAILED = frozenset({"FAILURE", "ERROR", "TIMED_OUT", "CANCELLED", "ACTION_REQUIRED", "STARTUP_FAILURE"})
_PASSED = frozenset({"SUCCESS", "NEUTRAL", "SKIPPED", "STALE"})
_ADDRESS = re.compile(r"https?://\S+/pull/(\d+)")
_JOB = re.compile(r"/actions/runs/\d+/jobs?/(\d+)")


class _Answer(Struct, rename="camel"):
    """Part of what GitHub sends."""


class Person(_Answer):
    login: str = ""


class Remark(_Answer):
    """A review, or a comment in a thread."""

    author: Person | None = None
    author_association: str = ""
    body: str = ""
    state: str = ""
    diff_hunk: str = ""


class _Remarks(_Answer):
    nodes: list[Remark] = []


class Thread(_Answer):
    path: str
    comments: _Remarks
    is_outdated: bool = False
    line: int | None = None
    start_line: int | None = None
    original_line: int | None = None
    diff_side: str = "RIGHT"


class _Named(_Answer):
    name: str = ""
    owner: Person | None = None


class _Repository(_Answer):
    name_with_owner: str
    default_branch_ref: _Named | None = None
    parent: _Named | None = None


class _Listed(_Answer):
    number: int
    state: str
    head_repository_owner: Person | None = None


class _Titled(_Answer):
    number: int
    title: str


class _Check(_Answer):
    name: str = ""
    context: str = ""
    conclusion: str | None = None
    state: str = ""
    details_url: str | None = None
    target_url: str | None = None
    workflow_name: str = ""
    started_at: str | None = None


class _Shown(_Answer):
    number: int
    url: str
    title: str
    state: str
    is_draft: bool
    head_ref_name: str
    base_ref_name: str
    head_ref_oid: str
    author: Person | None = None
    mergeable: str = ""
    review_decision: str | None = None
    status_check_rollup: list[_Check] | None = None
    reviews: list[Remark] | None = None


class Target(NamedTuple):
    """A repository that a pull request can go to."""

    repository: Hosted
    default_branch: str


class Details(NamedTuple):
    pull: PullRequest
    threads: list[Thread]
    """The unresolved ones."""
    objections: list[Remark]
    """The reviews that ask for changes, and that their authors have not taken back."""


def base_of(route: Route) -> Hosted | None:
    """Return the base repository, as far as the remotes tell."""
    remote = route.remotes.get(route.base_remote)
    if remote and remote.hosted and "/" in remote.chosen_base:
        return Hosted(remote.hosted.host, "/".join(remote.chosen_base.split("/")[-2:]))
    return remote.hosted if remote else None


def head_of(route: Route) -> Hosted | None:
    remote = route.remotes.get(route.remote)
    return remote.pushed_to if remote else None


async def describe(gh: Gh, repository: Hosted) -> tuple[Target, Hosted | None]:
    """Return a repository under its present name, and the one that it is a fork of."""
    wanted = "nameWithOwner,defaultBranchRef,parent"
    found = await gh.json(_Repository, "repo", "view", repository.full_name, "--json", wanted)
    target = Target(Hosted(gh.host, found.name_with_owner), (found.default_branch_ref or _Named()).name)
    if found.parent and found.parent.owner:
        return target, Hosted(gh.host, f"{found.parent.owner.login}/{found.parent.name}")
    return target, None


async def find(gh: Gh, repository: Hosted, owner: str, branch: str) -> int | None:
    """Return the open pull request of an owner's branch, or else its latest, whoever opened it."""
    options = f"--head={branch}", "--state=all", "--limit=100", "--json=number,state,headRepositoryOwner"
    listed = await gh.json(list[_Listed], "pr", "list", "--repo", repository.full_name, *options)
    own = [each for each in listed if (each.head_repository_owner or Person()).login.casefold() == owner.casefold()]
    if not own:
        return None
    return max(own, key=lambda each: (each.state == "OPEN", each.number)).number


async def open_titles(gh: Gh, repository: Hosted) -> dict[int, str]:
    """Return the titles of the latest open pull requests, by number."""
    options = "--state=open", "--limit=100", "--json=number,title"
    listed = await gh.json(list[_Titled], "pr", "list", "--repo", repository.full_name, *options)
    return {each.number: each.title for each in listed}


async def read(gh: Gh, repository: Hosted, number: int) -> Details:
    shown = await gh.json(_Shown, "pr", "view", str(number), "--repo", repository.full_name, "--json", _SHOWN)
    state = shown.state.lower()
    threads: list[Thread] = []
    # Every thread belongs to a review, so without one there is nothing to ask for.
    if shown.reviews and state == "open":
        threads = await _unresolved(gh, repository, number)
    if shown.is_draft and state == "open":
        state = "draft"
    verdicts = {(each.author or Person()).login: each for each in shown.reviews or () if each.state != "COMMENTED"}
    objections = [review for review in verdicts.values() if review.state == "CHANGES_REQUESTED"]
    pull = PullRequest(
        repository.full_name,
        shown.number,
        shown.url,
        shown.title,
        state,
        (shown.author or Person()).login,
        shown.head_ref_name,
        shown.base_ref_name,
        shown.head_ref_oid,
        _checks(shown.status_check_rollup or []),
        (shown.review_decision or "").lower() or _decision(verdicts),
        {"MERGEABLE": True, "CONFLICTING": False}.get(shown.mergeable),
        len(threads),
    )
    return Details(pull, threads, objections)


class Proposal(Struct, frozen=True):
    """A pull request as the user has written it."""

    repository: str
    base: str
    title: str
    body: str = ""
    is_draft: bool = False


async def create(gh: Gh, proposal: Proposal, head: Hosted, branch: str) -> tuple[PullRequest, bool]:
    """Return the pull request of a branch that has been pushed, and whether it is new."""
    source = branch
    if head.owner.casefold() != Hosted.named(proposal.repository).owner.casefold():
        source = f"{head.owner}:{branch}"
    options = [f"--repo={proposal.repository}", f"--head={source}", f"--base={proposal.base}"]
    options += [f"--title={proposal.title}", "--body-file=-", *["--draft"] * proposal.is_draft]
    is_new = True
    try:
        answer = await gh.text("pr", "create", *options, feed=proposal.body)
    except GhTrouble as trouble:
        answer = str(trouble)
        is_new = False
        if "already exists" not in answer or not _ADDRESS.search(answer):
            raise
    address = _ADDRESS.search(answer)
    number, url = (int(address[1]), address[0]) if address else (0, answer.strip())
    return PullRequest(proposal.repository, number, url, proposal.title, branch=branch, base=proposal.base), is_new


async def log_of(gh: Gh, repository: Hosted, check: Check) -> str | None:
    """Return None for a check that is no job of GitHub Actions."""
    job = _JOB.search(check.url)
    if not job:
        return None
    request = "api", "--hostname", gh.host, f"repos/{repository.path}/actions/jobs/{job[1]}/logs"
    try:
        return await gh.text(*request, "--allow-escape-sequences")
    except GhTrouble as trouble:
        if "unknown flag" not in str(trouble):
            raise
    return await gh.text(*request)


async def _unresolved(gh: Gh, repository: Hosted, number: int) -> list[Thread]:
    owner, _, name = repository.path.partition("/")
    variables = "-f", f"owner={owner}", "-f", f"name={name}", "-F", f"number={number}", "-f", f"query={_THREADS}"
    wanted = ".data.repository.pullRequest.reviewThreads.nodes[] | select(.isResolved | not)"
    lines = await gh.text("api", "graphql", "--hostname", gh.host, "--paginate", *variables, "--jq", wanted)
    return [decoded(line, Thread) for line in lines.split("\n") if line.strip()]


def _decision(verdicts: dict[str, Remark]) -> str:
    """GitHub gives none where a repository requires no review."""
    states = {review.state.lower() for review in verdicts.values()}
    return next((state for state in ("changes_requested", "approved") if state in states), "")


def _checks(listed: list[_Check]) -> tuple[Check, ...]:
    """A check that was run again is listed twice. One that has yet to start has no time, or the year 1."""

    def start(check: _Check) -> tuple[bool, str]:
        started = check.started_at or "0001"
        return started.startswith("0001"), started

    latest = {(each.workflow_name, each.name or each.context): each for each in sorted(listed, key=start)}
    checks = []
    for (_, name), each in latest.items():
        result = each.conclusion or each.state
        state = CheckState.PENDING
        if result in _FAILED:
            state = CheckState.FAILED
        elif result in _PASSED:
            state = CheckState.PASSED
        checks.append(Check(name, state, each.details_url or each.target_url or ""))
    return tuple(checks)
