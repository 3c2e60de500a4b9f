"""How a pull request is named and marked, in the Changes panel and the sidebar."""

from typing import NamedTuple

from loop_desktop.conversation.delivery import CheckState, PullRequest
from loop_desktop.host.language import plural, tr


class Mark(NamedTuple):
    icon: str
    colour: str
    words: str


def state_mark(pull: PullRequest) -> Mark:
    marks = {
        "draft": Mark("git-pull-request-draft", "muted", tr("Draft")),
        "merged": Mark("git-merge", "syntax_keyword", tr("Merged")),
        "closed": Mark("git-pull-request-closed", "error", tr("Closed")),
    }
    return marks.get(pull.state, Mark("git-pull-request", "success", tr("Open for review")))


def checks_mark(pull: PullRequest) -> Mark | None:
    if failed := len(pull.checks_that(CheckState.FAILED)):
        return Mark("circle-x", "error", plural(failed, "{n} check failed", "{n} checks failed"))
    if pending := len(pull.checks_that(CheckState.PENDING)):
        return Mark("circle-dashed", "warning", plural(pending, "{n} check running", "{n} checks running"))
    if pull.checks:
        return Mark("circle-check", "success", tr("Checks passed"))
    return None


def pull_mark(pull: PullRequest) -> Mark:
    """Return the one mark that says most."""
    checks = checks_mark(pull)
    if not pull.is_open:
        return state_mark(pull)
    if pull.mergeable is False and not pull.checks_that(CheckState.FAILED):
        return Mark("triangle-alert", "warning", tr("Has conflicts"))
    return checks or state_mark(pull)


def pull_facts(pull: PullRequest) -> list[str]:
    """Return what there is to say besides its mark, the most pressing first."""
    if not pull.is_open:
        return []
    reviews = {
        "approved": tr("Approved"),
        "changes_requested": tr("Changes requested"),
        "review_required": tr("Needs a review"),
    }
    checks = checks_mark(pull)
    facts = [
        checks.words if checks else "",
        tr("Has conflicts") * (pull.mergeable is False),
        plural(pull.comments, "{n} comment", "{n} comments") * bool(pull.comments),
        reviews.get(pull.review, ""),
        tr("Draft") * (pull.state == "draft"),
        tr("No conflicts") * bool(pull.mergeable),
    ]
    return [fact for fact in facts if fact and fact != pull_mark(pull).words]


def pull_summary(pull: PullRequest) -> str:
    return " · ".join([tr("Pull request #{number}", number=pull.number), pull_mark(pull).words, *pull_facts(pull)])
