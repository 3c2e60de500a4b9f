"""Starting attempts. The group is saved before anything is made, so a crash loses neither the prompt nor a folder."""

import asyncio
import contextlib
import os
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from loop_desktop.backends.acp.agents.presets import saved_agent
from loop_desktop.backends.acp.journal_files import journal_path
from loop_desktop.backends.address import FileAddress, NewChatAddress
from loop_desktop.backends.interface import required
from loop_desktop.changes.checkpoints import Checkpoints
from loop_desktop.changes.store import opened
from loop_desktop.changes.worktrees import bases, making, outside, removing
from loop_desktop.changes.worktrees.making import Start
from loop_desktop.chats.attempts.groups import Groups
from loop_desktop.chats.attempts.judging import Judge, note_figures
from loop_desktop.chats.branching.branch import Branch
from loop_desktop.chats.branching.cuts import cut_after_turn, turn_of, turn_starts
from loop_desktop.chats.changes import worktrees
from loop_desktop.chats.changes.chat_ledger import ChatLedger
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.branches import BranchOrder
from loop_desktop.conversation.messages import Role
from loop_desktop.conversation.spending import requests_in
from loop_desktop.conversation.state import Prompt, prompt_of
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.trust.folder import FolderTrust
from loop_desktop.workspace.attempts import MOST_ATTEMPTS, Attempt, AttemptGroup, Contender, Phase, Source
from loop_desktop.workspace.saved_commands import check_command
from loop_desktop.workspace.worktrees import load_recipe, save_recipe, worktree_at


class AttemptsOrder(Struct, frozen=True):
    project: str
    prompt: Prompt
    contenders: list[Contender]
    check: str | None = None
    """By default, the project's Test command."""
    with_uncommitted: bool = True
    base: str = ""
    source: FileAddress | None = None
    turn: int | None = None
    """They go on from the end of this turn of the source, or else of its last."""
    replayed: str = ""
    """Or they try again the turn that holds the source's message with this key."""


class Starter:
    def __init__(
        self,
        groups: Groups,
        judge: Judge,
        ledger_of: Callable[[Chat], ChatLedger | None],
        serve: Callable[[Chat], Awaitable[object]],
    ) -> None:
        self._groups = groups
        self._chats = groups.chats
        self._judge = judge
        self._ledger_of = ledger_of
        self._serve = serve

    async def new_group(self, order: AttemptsOrder) -> AttemptGroup:
        """Fix the state that all attempts begin from. It has none yet."""
        group = AttemptGroup(os.urandom(6).hex(), order.project, order.prompt, now_ms())
        if order.source:
            async with self._opened(order.source) as source:
                await self._begin_from(group, source, order)
        await asyncio.to_thread(_fix_start, group, order)
        return group

    async def plan(self, group: AttemptGroup, contenders: Sequence[Contender]) -> list[Attempt]:
        """Add attempts to the record, with the folders that they will have."""
        trying = [each for each in group.attempts if each.has_worktree or each.phase is Phase.MAKING]
        if not group.can_grow or len(trying) + len(contenders) > MOST_ATTEMPTS:
            raise UserError(tr("Up to {n} agents can try one prompt.", n=MOST_ATTEMPTS))
        planned = await asyncio.to_thread(_planned, group, contenders)
        group.attempts += planned
        await self._groups.save(group)
        return planned

    async def carry_out(self, group: AttemptGroup, planned: Sequence[Attempt]) -> None:
        address = FileAddress(group.source.file, group.source.session) if group.source else None
        try:
            async with self._opened(address) as source:
                await asyncio.gather(*(self._start(group, attempt, source) for attempt in planned))
        except UserError as error:
            for attempt in planned:
                await give_up(self._groups, group, attempt, str(error))
        for original in (each for each in group.attempts if each.is_original and not each.check):
            await asyncio.wait([self._judge.start_check(group, original)])

    @contextlib.asynccontextmanager
    async def _opened(self, address: FileAddress | None) -> AsyncIterator[Chat | None]:
        if address is None:
            yield None
            return
        already_open = self._chats.chats
        chat = await self._chats.open(address)
        try:
            yield chat
        finally:
            if chat not in already_open and not chat.backend.driving:
                await self._chats.close(chat)

    async def _begin_from(self, group: AttemptGroup, source: Chat | None, order: AttemptsOrder) -> None:
        source = required(source)
        await source.queue.turns.ended()
        conversation = source.conversation
        if order.replayed:
            turn = turn_of(conversation, order.replayed)
        else:
            end = cut_after_turn(conversation, order.turn)
            turn = range(max((start for start in turn_starts(conversation.messages) if start < end), default=0), end)
        messages = conversation.messages[turn.start : turn.stop]
        tracker = self._ledger_of(source)
        runs = tracker.ledger.of_prompt(messages[0].key) if tracker and messages else []
        if not (tracker and runs and runs[0].before and runs[-1].after and messages[0].role is Role.USER):
            raise UserError(tr("That turn has no checkpoint, so its files are not known."))
        folder = tracker.ledger.folder
        address = required(order.source)
        group.project = folder
        group.snapshot = folder, runs[0].before if order.replayed else runs[-1].after
        group.source = Source(address.file, address.session, turn.start if order.replayed else turn.stop)
        if order.replayed:
            group.is_replay = True
            group.prompt = prompt_of(messages[0])
            model = next((request.model for request in requests_in(messages)), "")
            contender = Contender((), name=conversation.info.agent, model=model)
            original = Attempt(tracker.ledger.chat, contender, folder, Phase.STARTED, turn=messages[0].key)
            await note_figures(original, conversation, messages)
            group.attempts.append(original)

    async def _start(self, group: AttemptGroup, attempt: Attempt, source: Chat | None) -> None:
        try:
            chat = await self._open_chat(group, attempt, source)
        except UserError as error:
            await give_up(self._groups, group, attempt, str(error))
            return
        try:
            await chat.send(group.prompt)
        except UserError as error:
            attempt.problem = str(error)
            chat.queue.returned.emit(group.prompt)
        attempt.phase = Phase.STARTED
        await self._groups.save(group)

    async def _open_chat(self, group: AttemptGroup, attempt: Attempt, source: Chat | None) -> Chat:
        contender = attempt.contender
        start = Start(Path(group.snapshot[0]), group.snapshot[1]) if group.snapshot else None
        usual = await asyncio.to_thread(worktrees.usual_order, group.project, "", start)
        name = required(await asyncio.to_thread(worktree_at, attempt.folder)).top.name.removeprefix(usual.prefix)
        order = usual._replace(name=name, base=group.commit, is_separate=group.is_replay)
        attempt.folder = str(await asyncio.to_thread(worktrees.carry_out, order))
        if group.outside:
            top = required(await asyncio.to_thread(worktree_at, attempt.folder)).top
            await asyncio.to_thread(outside.copy_changes, Path(group.outside), start_reference(group), top)
        address: FileAddress | NewChatAddress
        if source and group.source:
            branch = BranchOrder(attempt.chat, group.source.cut, contender.choice, "")
            address = await Branch(source, branch).make(attempt.folder)
        else:
            address = NewChatAddress(contender.choice, attempt.folder, str(journal_path(attempt.chat)))
        chat = await self._chats.open(address)
        driving = required(chat.backend.driving)
        try:
            if contender.mode:
                driving.start_in_mode(contender.mode)
            if contender.choices:
                driving.prefer(contender.choices)
            await self._serve(chat)
            await worktrees.set_up(chat, order)
        except UserError:
            await self._chats.close(chat)
            raise
        return chat


async def give_up(groups: Groups, group: AttemptGroup, attempt: Attempt, problem: str) -> None:
    """Delete what has been made for an attempt whose agent has had no prompt."""
    if attempt.phase is not Phase.MAKING:
        return
    with contextlib.suppress(UserError):
        await asyncio.to_thread(lambda: removing.discard_worktree(required(worktree_at(attempt.folder))))
    attempt.phase = Phase.NOT_STARTED
    attempt.state = "failed"
    attempt.problem = problem
    await groups.save(group)


def start_reference(group: AttemptGroup) -> str:
    """Name the snapshot that attempts begin with, which keeps it for those that are added later."""
    return f"refs/shared/attempts.{group.id}"


def _fix_start(group: AttemptGroup, order: AttemptsOrder) -> None:
    repository = making.main_repository(group.project)
    own = Path(os.path.realpath(group.project))
    group.project = str(repository.folder)
    group.check = check_command(group.project) if order.check is None else order.check
    group.branch = order.base or repository.branch()
    if bases.base_named(repository, order.base).is_pull_request:
        raise UserError(tr("Attempts cannot start from a pull request, because the check would run its code unasked."))
    is_trusted = FolderTrust(group.project).allows_git
    group.commit = bases.starting_point(repository, order.base or "HEAD", trusted=is_trusted).commit
    if order.with_uncommitted and not (group.snapshot or order.base):
        group.snapshot = str(own), Checkpoints(group.id, own).snapshot()
        group.outside = str(outside.keep_changes(own, start_reference(group), trusted=is_trusted) or "")
    if group.snapshot:
        with opened(Path(group.snapshot[0])) as store:
            store.keep(start_reference(group), group.snapshot[1])
    save_recipe(load_recipe(repository.top))


def _planned(group: AttemptGroup, contenders: Sequence[Contender]) -> list[Attempt]:
    repository = making.main_repository(group.project)
    words = "-".join(re.findall(r"[^\W_]+", group.prompt.text)[:3])[:24]
    planned = []
    for number, contender in enumerate(contenders, len(group.attempts) + 1):
        agent = required(saved_agent(contender.choice[0], contender.choice[1:]))
        short = re.findall(r"[^\W_]+", f"{agent.id} agent")[0][:8]
        worktree = making.planned_worktree(repository, f"{words} {short}{number}")
        named = replace(contender, name=agent.label)
        planned.append(Attempt(os.urandom(12).hex(), named, str(worktree.top / repository.prefix)))
    return planned
