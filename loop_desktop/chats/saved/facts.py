"""What there is to tell about a chat as a whole."""

import asyncio

from loop_desktop.backends.address import FileAddress
from loop_desktop.backends.interface import Backend
from loop_desktop.backends.transcripts.backend import TranscriptBackend
from loop_desktop.conversation.events import Event
from loop_desktop.conversation.messages import Request, Role, ToolCall, ToolStatus
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.spending import all_requests
from loop_desktop.host.errors import UserError
from loop_desktop.library.library import Library
from loop_desktop.library.tallies import Use
from loop_desktop.timeline.calls import inside


def calls_of(conversation: Conversation) -> list[ToolCall]:
    return [part for message in conversation.messages for part in message.parts if isinstance(part, ToolCall)]


def changed_files(conversation: Conversation) -> list[str]:
    """Return each turn's files, from its checkpoints or else from its successful calls, relative to the project."""
    files: set[str] = set()
    is_recorded = False
    for message in conversation.messages:
        if message.role is Role.USER:
            known = conversation.turn_changes.get(message.key)
            is_recorded = bool(known and known.recorded)
            files.update(file.path for file in (known.files if known and is_recorded else ()))
        elif not is_recorded:
            calls = (part for part in message.parts if isinstance(part, ToolCall) and part.status is ToolStatus.SUCCESS)
            files.update(inside(conversation.info.project, change.path) for call in calls for change in call.changes)
    return sorted(files)


def indexed_uses(record: FileAddress) -> list[Use]:
    """Return what the indexer has counted for a chat and its sub-agents. Call it in a thread."""
    library = Library()
    try:
        entry = library.entry_at(record.file, record.session)
        return library.uses(chat=entry) if entry else []
    except UserError:
        return []


async def sub_agent_requests(backend: Backend, conversation: Conversation) -> list[Request]:
    """Return the requests in the records of a chat's sub-agents, and of theirs. Each record counts once."""
    requests: list[Request] = []
    seen: set[FileAddress | None] = {None, backend.record}
    parents = [(backend, conversation)]
    for parent, said in parents:
        for session in dict.fromkeys(call.child_session for call in calls_of(said) if call.child_session):
            if parent.saved is None:
                continue
            try:
                found = await asyncio.to_thread(parent.saved.find_child, session)
                if found is None or found in seen:
                    continue
                seen.add(found)
                child = TranscriptBackend(found.path, session=found.session)
                read = await _read(child)
            except UserError:
                continue
            requests += all_requests(read)
            parents.append((child, read))
    return requests


async def _read(backend: Backend) -> Conversation:
    conversation = Conversation()

    def apply(event: Event) -> None:
        conversation.apply(event)

    await backend.open(apply)
    await backend.close()
    return conversation
