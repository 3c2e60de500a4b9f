"""Several agents on one prompt. All but `standings` are for the process that drives chats."""

import asyncio
import contextlib
import copy
from typing import TYPE_CHECKING

from msgspec import Struct

from loop_desktop.backends.acp.journal_files import journal_path
from loop_desktop.chats.attempts import work
from loop_desktop.chats.attempts.deciding import KeptBranch
from loop_desktop.chats.attempts.judging import look_again
from loop_desktop.chats.attempts.starting import AttemptsOrder, Starter
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.requests.changes import ChangeList
from loop_desktop.core.requests.worktrees import Leftovers
from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.state import FileAddress
from loop_desktop.core.table import command, query
from loop_desktop.host.errors import UserError
from loop_desktop.host.launcher import CLIENTS_LAUNCHERS, Launchers
from loop_desktop.workspace.attempts import MOST_ATTEMPTS, Attempt, AttemptGroup, Contender, Phase, all_groups

if TYPE_CHECKING:
    from loop_desktop.chats.attempts.attempts import Attempts

__all__ = ["MOST_ATTEMPTS", "Attempt", "AttemptGroup", "AttemptsOrder", "Contender", "Phase"]


class Standing(Struct):
    """How one agent and model has done."""

    agent: str
    model: str
    tried: int = 0
    checked: int = 0
    passed: int = 0
    kept: int = 0
    cost: float = 0
    priced: int = 0
    is_estimated: bool = False


@command
async def start(session: ClientSession, order: AttemptsOrder, launchers: Launchers | None) -> str:
    """Return the group's id as soon as it is saved. Its worktrees and chats follow."""
    starter = await _starter(session, launchers)
    group = await starter.new_group(order)
    session.machine.go_on_with(starter.carry_out(group, await starter.plan(group, order.contenders)))
    return group.id


@command
async def add(session: ClientSession, group: str, contenders: list[Contender], launchers: Launchers | None) -> None:
    starter = await _starter(session, launchers)
    held = await _group(session, group)
    session.machine.go_on_with(starter.carry_out(held, await starter.plan(held, contenders)))


@query
async def news(session: ClientSession, group: str, known: AttemptGroup | None) -> AttemptGroup:
    """Return a group as soon as it differs from the `known` one."""
    groups = (await _attempts(session)).groups
    held = await groups.named(group)
    if known is None:
        before = list(map(copy.copy, held.attempts))
        resting = (each for each in held.attempts if not ((chat := groups.open_chat(each)) and chat.is_working))
        await asyncio.gather(*map(look_again, resting))
        if before != held.attempts:
            await groups.save(held)
    while (present := groups.as_it_stands(held)) == known:
        await groups.next_news()
    return present


@query
async def list_changes(session: ClientSession, group: str, chat: str, against: str) -> ChangeList:
    """Return an attempt's changes, or how its files differ from those of the attempt `against`."""
    held = await _group(session, group)
    if against:
        diffs = await asyncio.to_thread(work.diffs_between, held.attempt(against), held.attempt(chat))
    else:
        diffs = await asyncio.to_thread(work.diffs_of, held.attempt(chat))
    return ChangeList(session.machine.hold(diffs), await asyncio.to_thread(diffs.files))


@query
async def address_of(session: ClientSession, group: str, chat: str) -> FileAddress:
    held = await _group(session, group)
    if held.attempt(chat).is_original and held.source:
        return FileAddress(held.source.file, held.source.session)
    return FileAddress(str(journal_path(chat)))


@command
async def follow_up(
    session: ClientSession, group: str, chats: list[str], prompt: Prompt, launchers: Launchers | None
) -> dict[str, str]:
    """Send or queue a prompt in some attempts. Return, by chat, why any did not take it."""
    _take_up(launchers)
    held = await _group(session, group)
    refusals = {}

    async def send(attempt: Attempt) -> None:
        try:
            chat = await session.services.chats.open(FileAddress(str(journal_path(attempt.chat))))
            await session.machine.serve(chat)
            await chat.send(prompt)
        except UserError as error:
            refusals[attempt.chat] = str(error)

    await asyncio.gather(*(send(each) for each in held.attempts if each.chat in chats and each.has_worktree))
    return refusals


@command
async def stop(session: ClientSession, group: str) -> None:
    attempts = await _attempts(session)
    for attempt in (await attempts.groups.named(group)).attempts:
        attempts.judge.cancel_check(attempt.chat)
        if chat := attempts.groups.open_chat(attempt):
            with contextlib.suppress(UserError):
                await chat.stop()


@command
async def keep_on_branch(session: ClientSession, group: str, chat: str, launchers: Launchers | None) -> KeptBranch:
    _take_up(launchers)
    held = await _group(session, group)
    return await session.services.attempts.decider.keep_on_branch(held, held.attempt(chat))


@command
async def take_off_branch(session: ClientSession, group: str) -> None:
    held = await _group(session, group)
    await session.services.attempts.decider.take_off_branch(held, held.attempt(held.winner))


@query
async def leftovers_of_others(session: ClientSession, group: str, kept: str) -> dict[str, Leftovers]:
    return await session.services.attempts.decider.leftovers(await _group(session, group), kept)


@command
async def discard(session: ClientSession, group: str, agreed: dict[str, Leftovers]) -> None:
    await session.services.attempts.decider.discard(await _group(session, group), agreed)


@query
def standings(session: ClientSession, since: int) -> list[Standing]:
    """Count the attempts that began, by agent and model. The original of a replay is not one."""
    counted: dict[tuple[str, str], Standing] = {}
    for group in (group for group in all_groups() if group.time >= since):
        for attempt in group.attempts:
            if attempt.is_original or not attempt.has_begun:
                continue
            name = attempt.contender.name, attempt.contender.model
            standing = counted.setdefault(name, Standing(*name))
            standing.tried += 1
            standing.checked += attempt.check in ("passed", "failed")
            standing.passed += attempt.check == "passed"
            standing.kept += attempt.chat == group.winner
            standing.cost += attempt.cost or 0
            standing.priced += attempt.cost is not None
            standing.is_estimated |= attempt.is_cost_estimated
    return list(counted.values())


async def _attempts(session: ClientSession) -> "Attempts":
    attempts = session.services.attempts
    await attempts.recovered()
    return attempts


async def _group(session: ClientSession, group: str) -> AttemptGroup:
    return await (await _attempts(session)).groups.named(group)


async def _starter(session: ClientSession, launchers: Launchers | None) -> Starter:
    _take_up(launchers)
    attempts = await _attempts(session)
    return Starter(attempts.groups, attempts.judge, session.services.tracker_of, session.machine.serve)


def _take_up(launchers: Launchers | None) -> None:
    """A client on another computer sends none, and its programs get the environment of its bridge."""
    if launchers:
        launchers.remember_keys()
        CLIENTS_LAUNCHERS.set(launchers)
