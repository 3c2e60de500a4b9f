"""A branch's private folder, which holds its brief and the transcript that the brief names."""

import asyncio
import re
from collections.abc import Sequence
from pathlib import Path

from loop_desktop.backends.handover.brief import Material, write_brief
from loop_desktop.backends.handover.transcript import transcript
from loop_desktop.conversation.masking import Masker
from loop_desktop.conversation.messages import Message, Notice, Role, Step, Text, ToolCall, ToolStatus
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import plural, tr
from loop_desktop.host.slices import in_slices, write_in_slices


def branches_folder() -> Path:
    return data_folder().absolute() / "branches"


def folder_of(branch: str) -> Path:
    """The name may come from a journal that is not ours."""
    return branches_folder() / re.sub(r"[^\w-]", "_", branch or "_")


def remembered(messages: Sequence[Message]) -> Sequence[Message]:
    """Return those since the context was last cleared."""
    clear = Notice.CLEAR
    start = next((index + 1 for index in reversed(range(len(messages))) if messages[index].notice is clear), 0)
    return messages[start:]


def material_of(conversation: Conversation, count: int) -> Material:
    """Return what there is to tell of the first `count` messages."""
    messages = remembered(conversation.messages[:count])
    plan = conversation.plan.steps if count == len(conversation.messages) else ()
    return Material(messages, plan or _latest_plan(messages), *files_of(conversation, count))


def files_of(conversation: Conversation, count: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the files that the first `count` messages changed, by their checkpoints, and those that were undone."""
    if not conversation.turn_changes:
        return (), ()
    keys = {message.key for message in remembered(conversation.messages[:count])}
    files = [file for card in conversation.turn_changes.values() if card.prompt in keys for file in card.files]
    changed = [file.path for file in files if not file.undone]
    undone = [file.path for file in files if file.undone]
    return _latest_of_each(changed), _latest_of_each(undone)


async def compose_brief(branch: str, material: Material, masker: Masker) -> str:
    return await in_slices(write_brief(material, folder_of(branch) / "transcript.md", masker))


async def save_brief(branch: str, material: Material, masker: Masker) -> str:
    """Save the transcript and the brief. Return the brief."""
    await write_in_slices(folder_of(branch) / "transcript.md", transcript(material.messages, masker))
    brief = await compose_brief(branch, material, masker)
    await write_in_slices(folder_of(branch) / "brief.md", [brief.encode(errors="replace")])
    return brief


def masking_note(branch: str, count: int, time: int) -> Message:
    words = plural(
        count, "{n} secret was masked in what the agent is told.", "{n} secrets were masked in what the agent is told."
    )
    return Message(f"masked:{branch}", Role.NOTICE, (Text(words),), time, notice=Notice.NOTE)


async def saved_brief(branch: str) -> str:
    try:
        data = await asyncio.to_thread((folder_of(branch) / "brief.md").read_bytes)
    except OSError as error:
        raise UserError(tr("The summary that the agent was given no longer exists.")) from error
    return data.decode(errors="replace")


def _latest_of_each(paths: list[str]) -> tuple[str, ...]:
    return tuple(reversed(dict.fromkeys(reversed(paths))))


def _latest_plan(messages: Sequence[Message]) -> tuple[Step, ...]:
    for message in reversed(messages):
        for part in reversed(message.parts):
            if type(part) is ToolCall and part.steps and part.status is ToolStatus.SUCCESS:
                return part.steps
    return ()
