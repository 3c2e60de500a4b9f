"""A chat's way to a pull request: what the user did with its work, and what is known of that request."""

from enum import StrEnum

from loop_desktop.conversation.changes import Comment, Doubt
from loop_desktop.conversation.messages import Value

BEFORE_ANY_PROMPT = ""
"""Stands for the prompt of what was done in a chat that had none yet."""


class MilestoneKind(StrEnum):
    COMMIT = "commit"
    PUSH = "push"
    FORCED_PUSH = "forced_push"
    PULL_REQUEST = "pull_request"
    REVIEW = "review"
    STRAY_EDIT = "stray_edit"
    """Files changed while an agent was asked only to read."""


class Milestone(Value, frozen=True):
    """One row of the timeline."""

    id: str
    kind: MilestoneKind
    prompt: str = BEFORE_ANY_PROMPT
    """The chat's latest at the time."""
    subject: str = ""
    """A commit's id and first line, where a push went, a pull request's number, or a review's scope."""
    url: str = ""
    agent: str = ""
    count: int = 0
    """Of a review's findings, or of the files that changed."""
    has_reply: bool = False
    """A review's reply could not be put on lines."""
    reviewed: str = ""
    """The prompt of the turn that a review is of."""
    paths: tuple[str, ...] = ()
    """The first of the files that changed."""
    snapshots: tuple[str, ...] = ()
    """Those from before and after they did, if there are any."""
    doubt: Doubt | None = None
    """Why that may have been someone else's doing."""


class Milestones(Value, frozen=True, tag="milestones"):
    """Those that follow one turn. It is not journalled, since a saved chat has them too."""

    prompt: str
    milestones: tuple[Milestone, ...] = ()


class CheckState(StrEnum):
    PASSED = "passed"
    PENDING = "pending"
    FAILED = "failed"


class Check(Value, frozen=True):
    name: str
    state: CheckState
    url: str = ""


class PullRequest(Value, frozen=True):
    repository: str
    """As `gh` takes it: the host, the owner and the name."""
    number: int
    url: str
    title: str = ""
    state: str = "open"
    """`open`, `draft`, `merged` or `closed`."""
    author: str = ""
    branch: str = ""
    base: str = ""
    head: str = ""
    """The commit that it has reached."""
    checks: tuple[Check, ...] = ()
    review: str = ""
    """`approved`, `changes_requested` or `review_required`, where the repository says."""
    mergeable: bool | None = None
    comments: int = 0
    """Its unresolved threads."""

    @property
    def is_open(self) -> bool:
        return self.state in ("open", "draft")

    def checks_that(self, state: CheckState) -> list[Check]:
        return [check for check in self.checks if check.state is state]


class Trouble(StrEnum):
    """Why nothing new can be said about a pull request."""

    NO_GH = "no_gh"
    SIGNED_OUT = "signed_out"
    OFFLINE = "offline"
    LIMITED = "limited"
    OTHER_HOST = "other_host"
    REFUSED = "refused"


class GitQuestion(Value, frozen=True):
    """What git or ssh asks during a push."""

    id: str
    text: str
    kind: str
    """`secret`, `name`, `yes or no` or `notice`."""


class DeliveryState(Value, frozen=True):
    pull: PullRequest | None = None
    trouble: Trouble | None = None
    trouble_words: str = ""
    is_pending: bool = False
    """The pull request's checks are running, or are about to."""
    reviewer: str = ""
    """The agent that is reviewing now."""
    findings: tuple[Comment, ...] = ()
    """Those that have been neither sent nor dismissed."""
    question: GitQuestion | None = None
