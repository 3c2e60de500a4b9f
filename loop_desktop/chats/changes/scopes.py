"""Where the diffs of each scope of the Changes panel come from."""

import asyncio
import os
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from loop_desktop.changes import coverage
from loop_desktop.changes.from_calls import CallDiffs, calls_in, can_change_anything
from loop_desktop.changes.ledger import Checkpoint, Ledger
from loop_desktop.changes.repository import Repository, repository_of
from loop_desktop.changes.review import Diffs, RepositoryDiffs
from loop_desktop.changes.run_diffs import diffs_of
from loop_desktop.changes.snapshots import take_snapshot
from loop_desktop.changes.store import opened
from loop_desktop.chats.changes.chat_ledger import ChatLedger
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.messages import Message, Role
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.timeline.reported_changes import changes_by_file, changes_in_turn, some_of
from loop_desktop.timeline.turns import turn_around
from loop_desktop.trust.folder import FolderTrust


class Scope(StrEnum):
    TURN = "turn"
    CHAT = "chat"
    UNCOMMITTED = "uncommitted"
    BRANCH = "branch"


class Source(NamedTuple):
    diffs: Diffs
    remark: str = ""
    runs: tuple[Checkpoint, ...] = ()
    """The finished runs whose changes these are."""
    prompt: str = ""
    """The turn's, in that scope."""


async def source_of(chat: Chat, tracker: ChatLedger | None, scope: Scope, prompt: str = "") -> Source:
    """Without a `prompt`, the turn is the latest that changed a file."""
    if scope is Scope.CHAT:
        return await chat_source(chat, tracker, None)
    if scope is Scope.TURN:
        prompt = prompt or latest_changing_turn(chat)
        return (await chat_source(chat, tracker, prompt))._replace(prompt=prompt)
    return await asyncio.to_thread(repository_source, chat, scope)


def latest_changing_turn(chat: Chat) -> str:
    """Return the prompt of the running turn, else of the latest that changed a file, else nothing."""
    conversation = chat.conversation
    end = len(conversation.messages)
    while end:
        messages = conversation.messages[turn_around(conversation, end - 1).start : end]
        changes = changes_in_turn(conversation, messages)
        if conversation.running or (changes and (changes.files or changes.left_out or changes.remarks)):
            return messages[0].key
        end -= len(messages)
    return ""


async def chat_source(chat: Chat, tracker: ChatLedger | None, prompt: str | None) -> Source:
    """Return one turn's changes, or with None the whole chat's."""
    if tracker:
        ledger = tracker.ledger
        runs = [run for run in ledger.checkpoints if run.is_whole and (prompt is None or prompt in run.prompts)]
        running = tracker.running
        if running and not (running.before and (prompt is None or prompt in running.prompts)):
            running = None
        if runs or running:
            diffs = await asyncio.to_thread(
                _run_diffs, tracker.folder, ledger, runs, running, less_undone=prompt is None
            )
            covered = {key for run in (*runs, *filter(None, [running])) for key in run.prompts}
            is_partial = prompt is None and not covered.issuperset(_prompts(chat.conversation.messages))
            remarks = [tr("Turns without a checkpoint are left out.") * is_partial, *not_shown(runs)]
            return Source(diffs, " ".join(filter(None, remarks)), tuple(runs))
    conversation = chat.conversation
    messages = list(conversation.messages)
    if prompt is not None:
        index = conversation.index_of(prompt)
        turn = range(0) if index is None else turn_around(conversation, index)
        messages = messages[turn.start : turn.stop]
    changes = changes_by_file(messages, conversation.info.project)
    remark = tr(
        "There is no checkpoint, so these are the edits that the agent reported. Its commands may have changed more."
    )
    if not changes:
        ran = any(map(can_change_anything, calls_in(messages)))
        remark = tr("No tool call reported a change. There is no checkpoint to show what commands changed.") * ran
    if tracker and (obstacle := coverage.obstacle(tracker.folder)):
        remark = f"{obstacle} {remark}".strip()
    return Source(CallDiffs(changes), remark)


def repository_source(chat: Chat, scope: Scope) -> Source:
    """This waits for git."""
    repository = repository_in(chat)
    is_trusted = FolderTrust(repository.folder).allows_comparing
    if scope is Scope.UNCOMMITTED:
        return Source(RepositoryDiffs(repository, trusted=is_trusted))
    name, commit = repository.base()
    if not commit:
        raise UserError(tr("{branch} has no base branch to be compared with.", branch=repository.branch()))
    remark = tr("{branch} against {base}, with what is not committed yet.", branch=repository.branch(), base=name)
    return Source(RepositoryDiffs(repository, trusted=is_trusted, base=commit), remark)


def repository_in(chat: Chat) -> Repository:
    chat.workspace.require()
    repository = repository_of(Path(os.path.realpath(chat.workspace.folder)))
    if repository is None:
        raise UserError(tr("This folder is not in a git repository."))
    return repository


def not_shown(runs: Sequence[Checkpoint]) -> Iterator[str]:
    if hidden := tuple(dict.fromkeys(file.path for run in runs for file in run.files if not file.has_diff)):
        yield tr("Changed, but without a diff, such as ignored or large files: {paths}.", paths=some_of(hidden))
    if left_out := tuple(dict.fromkeys(path for run in runs for path in run.left_out)):
        yield tr("Also changed, but cannot be undone: {paths}", paths=some_of(left_out))


def _prompts(messages: Sequence[Message]) -> list[str]:
    return [message.key for message in messages if message.role is Role.USER]


def _run_diffs(
    folder: Path, ledger: Ledger, runs: list[Checkpoint], running: Checkpoint | None, *, less_undone: bool
) -> Diffs:
    with opened(folder) as store:
        if running:
            runs = [*runs, replace(running, after=take_snapshot(store, running.named, closing=True))]
        return diffs_of(store, ledger, runs, less_undone=less_undone)
