"""What an agent is asked beside a chat: a review, a commit's message, or a pull request's text."""

import asyncio
from typing import TYPE_CHECKING

from loop_desktop.changes.git import fields
from loop_desktop.changes.review import RepositoryDiffs
from loop_desktop.changes.staging import Committable
from loop_desktop.chats.changes import scopes
from loop_desktop.chats.changes.scopes import Scope
from loop_desktop.chats.changes.undo import ChatUndo
from loop_desktop.conversation.delivery import MilestoneKind
from loop_desktop.conversation.messages import Role, source_text
from loop_desktop.core.requests.undo import ShownPlan, shown
from loop_desktop.core.server.follower import Follower
from loop_desktop.core.table import command, query
from loop_desktop.delivery import findings, writing
from loop_desktop.delivery.branches import route_of
from loop_desktop.delivery.writing import Wording
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.trust.folder import FolderTrust

if TYPE_CHECKING:
    from loop_desktop.chats.delivery.consulting import Consultant

LONGEST_TASK = 8000


@command
async def review(follower: Follower, agent: tuple[str, ...], scope: Scope, prompt: str) -> int:
    """Have an agent review some changes, also if the window goes. Return how many files it was not given whole."""
    delivery = await follower.services.deliveries.of(follower.chat)
    consultant = await _consultant(follower, agent)
    if delivery.reviews:
        raise UserError(tr("{agent} is still reviewing.", agent=follower.chat.delivery.reviewer))
    if follower.chat.conversation.running:
        raise UserError(tr("Wait for the agent to finish."))
    reviewing = delivery.reviews.start(_review(follower, consultant, scope, prompt))
    await asyncio.wait([reviewing])
    if reviewing.cancelled():
        raise UserError(tr("The review was stopped."))
    return reviewing.result()


@command
async def stop_review(follower: Follower) -> None:
    (await follower.services.deliveries.of(follower.chat)).reviews.cancel()


@command
async def dismiss(follower: Follower, finding: str) -> None:
    await (await follower.services.deliveries.of(follower.chat)).dismiss([finding])


@query
async def plan_stray_undo(follower: Follower, milestone: str) -> ShownPlan:
    from loop_desktop.chats.delivery.consulting import checkpoint_of

    record = (await follower.services.deliveries.of(follower.chat)).record
    stray = next((each for each in record.milestones if each.id == milestone and each.snapshots), None)
    if stray is None:
        raise UserError(tr("That list is out of date. Open it again."))
    # The snapshots also differ by what others changed. A very long list of paths is cut short.
    only = stray.paths if len(stray.paths) == stray.count else ()
    plan = await ChatUndo(follower.chat, follower.served.tracker).plan_of(checkpoint_of(stray), only)
    return await shown(follower, plan)


@query
async def write_commit(follower: Follower, agent: tuple[str, ...], token: str, with_unstaged: bool) -> str:
    """Return a message for the commit of what was listed."""
    listed = follower.machine.held(token, Committable)
    messages = list(follower.chat.conversation.messages)

    def attached() -> dict[str, str]:
        diffs = RepositoryDiffs(listed.repository, trusted=FolderTrust(listed.repository.folder).allows_comparing)
        files = [file for file in diffs.files() if with_unstaged or file.group == "staged"]
        context = writing.context_for(listed.repository, messages)
        return {"changes.diff": findings.written(diffs, files).text, "context.md": context}

    return await _write(follower, agent, writing.COMMIT_REQUEST, await asyncio.to_thread(attached))


@query
async def write_pull_request(follower: Follower, agent: tuple[str, ...]) -> Wording:
    messages = list(follower.chat.conversation.messages)

    def attached() -> dict[str, str]:
        repository = scopes.repository_in(follower.chat)
        route = route_of(repository)
        if not (route.base and route.head):
            raise UserError(tr("{branch} has no base branch to be compared with.", branch=route.branch))
        compared = "diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", f"{route.base}...HEAD"
        counts = fields(repository.plain.run(*compared, "--numstat", "--no-renames", "-z", "--"))
        patch = repository.plain.run(*compared, "--")[: findings.LONGEST_DIFF].decode(errors="replace")
        diff = "\n".join([*counts[: findings.MOST_FILES], "", patch])
        return {"changes.diff": diff, "context.md": writing.context_for(repository, messages, route)}

    text = await _write(follower, agent, writing.PULL_REQUEST_REQUEST, await asyncio.to_thread(attached))
    return writing.wording_of(text)


async def _review(follower: Follower, consultant: "Consultant", scope: Scope, prompt: str) -> int:
    chat = follower.chat
    delivery = await follower.services.deliveries.of(chat)
    label = consultant.agent.label
    chat.show_delivery(reviewer=label)
    try:
        source = await scopes.source_of(chat, follower.served.tracker, scope, prompt)
        files = await asyncio.to_thread(source.diffs.files)
        if not files:
            raise UserError(tr("There are no changes to review."))
        diff = await asyncio.to_thread(findings.written, source.diffs, files)
        asked = [each for each in chat.conversation.messages if each.role is Role.USER]
        task = "\n\n".join(source_text(each) for each in asked if source.prompt in ("", each.key))
        attached = {"changes.diff": diff.text, "what-was-asked.md": task[-LONGEST_TASK:] or "It is not known."}
        reply = await consultant.ask(findings.REVIEW_REQUEST, attached, {})
        found = await asyncio.to_thread(findings.findings_in, reply, diff.patches, label)
        await delivery.change(findings=(*(each for each in delivery.record.findings if each.author != label), *found))
        count = sum(bool(each.path) for each in found)
        await delivery.add(
            MilestoneKind.REVIEW,
            subject=scope.value,
            agent=label,
            count=count,
            has_reply=count < len(found),
            reviewed=source.prompt,
        )
        return diff.left_out
    finally:
        chat.show_delivery(reviewer="")


async def _write(follower: Follower, agent: tuple[str, ...], request: str, attached: dict[str, str]) -> str:
    """The chat's own agent writes with the chat's model."""
    driving = follower.chat.backend.driving
    choices = {}
    if driving and driving.agent_choice == agent:
        choices = {
            each.id: each.current for each in follower.chat.conversation.options.options if each.category == "model"
        }
    consultant = await _consultant(follower, agent)
    return writing.text_in(await consultant.ask(request, attached, choices))


async def _consultant(follower: Follower, agent: tuple[str, ...]) -> "Consultant":
    from loop_desktop.chats.delivery.consulting import Consultant, careful_agent

    services = follower.services
    return Consultant(
        await services.deliveries.of(follower.chat),
        await asyncio.to_thread(careful_agent, agent),
        await asyncio.to_thread(lambda: services.library),
        takes_snapshots=services.settings.current.checkpoints,
    )
