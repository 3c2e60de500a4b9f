"""What there is to tell about a chat as a whole."""

import asyncio

from loop_desktop.backends.address import FileAddress
from loop_desktop.backends.interface import Backend
from loop_desktop.backends.transcripts.backend import TranscriptBackend
from loop_desktop.conversation.events import Event
from loop_desktop.conversation.messages import Request, ToolCall, ToolStatus
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.spending import all_requests
from loop_desktop.host.errors import UserError
from loop_desktop.timeline.calls import inside


def calls_of(conversation: Conversation) -> list[ToolCall]:
    return [part for message in conversation.messages for part in message.parts if isinstance(part, ToolCall)]


def changed_files(conversation: Conversation) -> list[str]:
    """Return the files that successful calls named, relative to the project."""
    changes = (
        change for call in calls_of(conversation) if call.status is ToolStatus.SUCCESS for change in call.changes
    )
    return sorted({inside(conversation.info.project, change.path) for change in changes})


async def sub_agent_requests(backend: Backend, conversation: Conversation) -> list[Request]:
    """Return the requests in the records of a chat's sub-agents, and of theirs. Each record counts once."""
    requests: list[Request] = []
    seen: set[FileAddress | None] = {None, backend.record}
    parents = [(backend, conversation)]
    for parent, said in parents:
        for session in dict.fromkeys(call.child_session for call in calls_of(said) if call.child_session):
            try:
                found = await asyncio.to_thread(parent.find_child, session)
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
