"""Filling in an attempt's row when its turn ends: its figures, and then the project's check."""

import asyncio
import contextlib
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from loop_desktop.backends.acp.journal_files import journal_path
from loop_desktop.backends.address import FileAddress
from loop_desktop.changes.ledger import ledger_of
from loop_desktop.changes.scratch import ScratchCopy
from loop_desktop.chats.attempts.check_traces import leaving_no_trace
from loop_desktop.chats.attempts.groups import Groups, note_state
from loop_desktop.chats.attempts.work import diffs_of
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.saved.facts import indexed_uses
from loop_desktop.conversation.branches import ORIGINS
from loop_desktop.conversation.masking import Masker
from loop_desktop.conversation.messages import Message
from loop_desktop.conversation.outcome import final_reply
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.spending import spending_in_turn
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import launcher_for
from loop_desktop.host.programs import user_environment
from loop_desktop.library.usage import total_of
from loop_desktop.workspace.attempts import Attempt, AttemptGroup
from loop_desktop.workspace.checks import CommandOutput, run_check

LONGEST_REPLY = 400
LONGEST_OUTPUT = 8000


class Judge:
    def __init__(self, groups: Groups) -> None:
        self._groups = groups
        self._one_at_a_time = asyncio.Lock()
        self._checks: dict[str, asyncio.Task[None]] = {}

    async def after_turn(self, chat: Chat) -> None:
        group = await self._groups.holding(chat.id)
        if group is None or not group.attempt(chat.id).has_worktree:
            return
        attempt = group.attempt(chat.id)
        own = _own_messages(chat.conversation)
        note_state(attempt, chat, is_working=False)
        attempt.check = ""
        attempt.check_output = ""
        attempt.contender = replace(attempt.contender, model=attempt.contender.model or _model_of(chat.conversation))
        await note_figures(attempt, chat.conversation, own)
        await self._groups.save(group)
        if attempt.state == "idle" and (attempt.reply or attempt.files) and chat in self._groups.chats.chats:
            await chat.queue.turns.wait_for(self.start_check(group, attempt), tr("Running the check…"))
            await self.stop_check(chat.id)

    def start_check(self, group: AttemptGroup, attempt: Attempt) -> asyncio.Task[None]:
        task = asyncio.ensure_future(self._check(group, attempt))
        self._checks[attempt.chat] = task
        return task

    def cancel_check(self, chat: str) -> None:
        if (task := self._checks.get(chat)) and not task.cancelling():
            task.cancel()

    async def stop_check(self, chat: str) -> None:
        self.cancel_check(chat)
        if task := self._checks.pop(chat, None):
            await asyncio.wait([task])

    async def close(self) -> None:
        await asyncio.gather(*map(self.stop_check, list(self._checks)))

    async def _check(self, group: AttemptGroup, attempt: Attempt) -> None:
        if not group.check:
            return
        output = CommandOutput()
        attempt.check = "queued"
        try:
            await self._groups.save(group)
            async with self._one_at_a_time:
                attempt.check = "running"
                self._groups.announce()
                run = _check_original if attempt.is_original else _check_in_place
                attempt.check = "failed" if await run(attempt, group.check, output) else "passed"
        except UserError as error:
            output.add(f"\n{error}")
        finally:
            if attempt.check in ("queued", "running"):
                attempt.check = ""
            attempt.check_output = Masker().text(output.text())[-LONGEST_OUTPUT:]
            await self._groups.save(group)


async def note_figures(attempt: Attempt, conversation: Conversation, own: Sequence[Message]) -> None:
    """`own` are the attempt's messages, without the history that it began with."""
    timings = filter(None, (conversation.timings.get(message.key) for message in own))
    attempt.milliseconds = sum(timing.finished - timing.started for timing in timings if timing.finished)
    attempt.reply = final_reply(own)[:LONGEST_REPLY]
    if spent := own and spending_in_turn(conversation, own):
        attempt.cost = (spent.cost or 0) + spent.listed or None
        attempt.is_cost_estimated = bool(spent.listed)
    await _note_indexed_cost(attempt)
    await _note_changes(attempt)


async def look_again(attempt: Attempt) -> None:
    """Follow an undo in the attempt's chat, after which its check says nothing, and the index's prices."""
    await _note_indexed_cost(attempt)
    if attempt.has_worktree:
        before = attempt.files, attempt.added, attempt.removed
        await _note_changes(attempt)
        if before != (attempt.files, attempt.added, attempt.removed):
            attempt.check = ""
            attempt.check_output = ""


async def _note_changes(attempt: Attempt) -> None:
    with contextlib.suppress(UserError):
        files = await asyncio.to_thread(lambda: diffs_of(attempt).files())
        attempt.files = len(files)
        attempt.added = sum(file.difference.added for file in files)
        attempt.removed = sum(file.difference.removed for file in files)


async def _note_indexed_cost(attempt: Attempt) -> None:
    """The index has list prices and the sub-agents' tokens, but may not have read the latest turn yet."""
    if not attempt.is_original:
        total = total_of(await asyncio.to_thread(indexed_uses, FileAddress(str(journal_path(attempt.chat)))))
        if total.cost and total.cost > (attempt.cost or 0):
            attempt.cost = total.cost
            attempt.is_cost_estimated = total.is_estimated


def _model_of(conversation: Conversation) -> str:
    models = (option for option in conversation.options.options if option.category == "model")
    return next((choice.label for option in models for choice in option.choices if choice.id == option.current), "")


def _own_messages(conversation: Conversation) -> list[Message]:
    messages = conversation.messages
    start = max((index + 1 for index, message in enumerate(messages) if message.notice in ORIGINS), default=0)
    return messages[start:]


async def _check_in_place(attempt: Attempt, line: str, output: CommandOutput) -> int:
    """The worktree has the dependencies."""
    folder = Path(attempt.folder)
    async with leaving_no_trace(attempt):
        return await run_check(attempt.folder, line, await user_environment(launcher_for(folder)), output)


async def _check_original(attempt: Attempt, line: str, output: CommandOutput) -> int:
    """The project has moved on since that turn, so the check runs in a copy."""
    folder = Path(attempt.folder)
    runs = (await asyncio.to_thread(ledger_of, attempt.chat, folder)).of_prompt(attempt.turn)
    copy = await asyncio.to_thread(ScratchCopy, folder)
    try:
        await asyncio.to_thread(copy.move_to, runs[-1].after)
        places = {"LOOP_DESKTOP_PROJECT": attempt.folder, "LOOP_DESKTOP_WORKTREE": str(copy.folder)}
        env = await user_environment(launcher_for(folder)) | places
        if copy.recipe.set_up and await run_check(str(copy.folder), copy.recipe.set_up, env, output):
            raise UserError(tr("The set-up command failed, so the check did not run."))
        return await run_check(str(copy.folder), line, env, output)
    finally:
        await asyncio.to_thread(copy.remove)
