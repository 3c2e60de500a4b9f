"""The lines that record a commit, a push, a pull request and a second opinion."""

from collections.abc import Iterable

from loop_desktop.conversation.delivery import Milestone, MilestoneKind
from loop_desktop.host.language import plural, tr
from loop_desktop.timeline.reported_changes import some_of
from loop_desktop.timeline.rows import Key, Row


class MilestoneRow(Row, frozen=True):
    milestone: Milestone

    def summary(self) -> str:
        done = self.milestone
        if done.kind is MilestoneKind.REVIEW:
            reviewed = {
                "turn": tr("{agent} reviewed the turn", agent=done.agent),
                "branch": tr("{agent} reviewed the branch", agent=done.agent),
            }
            return reviewed.get(done.subject, tr("{agent} reviewed the changes", agent=done.agent)) + " ·"
        if done.kind is MilestoneKind.STRAY_EDIT:
            one = "{n} file changed while {agent} was only to read"
            return plural(done.count, one, "{n} files changed while {agent} was only to read", agent=done.agent)
        return {
            MilestoneKind.COMMIT: tr("You committed"),
            MilestoneKind.PUSH: tr("You pushed to"),
            MilestoneKind.FORCED_PUSH: tr("You force-pushed to"),
            MilestoneKind.PULL_REQUEST: tr("You opened pull request"),
        }[done.kind]

    def detail(self) -> str:
        done = self.milestone
        if done.kind is MilestoneKind.STRAY_EDIT:
            return some_of(done.paths)
        if done.kind is not MilestoneKind.REVIEW:
            return done.subject
        if done.count:
            return plural(done.count, "{n} finding", "{n} findings")
        return tr("read its reply") if done.has_reply else tr("no findings")

    def text(self) -> str:
        return f"{self.summary()} {self.detail()}"


def milestone_rows(message: str, milestones: Iterable[Milestone]) -> list[Row]:
    return [MilestoneRow(Key(message, "milestone", done.id), done) for done in milestones]
