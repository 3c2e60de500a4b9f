"""Opening the conversation of a sub-agent, which is found by its session id and by nothing else."""

import asyncio

from msgspec.structs import replace

from loop_desktop.backends.address import FileAddress
from loop_desktop.backends.interface import Backend, Emit
from loop_desktop.backends.transcripts.backend import TranscriptBackend
from loop_desktop.backends.transcripts.source import find_child
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.events import Reset
from loop_desktop.conversation.messages import Message, Part, Role, Text, ToolCall
from loop_desktop.conversation.output import whole_text
from loop_desktop.conversation.state import Info
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.watching import Watch


class _Overheard(Backend):
    """What the parent's agent told us of a child that has saved no record of its own."""

    def __init__(self, call: ToolCall, info: Info) -> None:
        self._call = call
        self._info = info

    async def open(self, emit: Emit) -> None:
        call = self._call
        report: tuple[Part, ...] = (Text(whole_text(call.result)),) if call.result else ()
        asked = call.arguments.get("prompt") if isinstance(call.arguments, dict) else None
        prompt = Message("prompt", Role.USER, (Text(asked if isinstance(asked, str) else call.target),))
        emit(replace(self._info, title="", session_id=call.child_session, skipped_records=0))
        emit(
            Reset(
                (prompt, Message("calls", Role.ASSISTANT, call.child_calls), Message("report", Role.ASSISTANT, report))
            )
        )

    async def close(self) -> None:
        """It holds nothing."""


async def open_child(parent: Backend, call: ToolCall, watch: Watch | None = None) -> Chat:
    found = await asyncio.to_thread(_saved, parent, call.child_session)
    if found:
        chat = Chat(TranscriptBackend(found.path, watch, found.session))
    elif call.child_calls:
        chat = Chat(_Overheard(call, parent.conversation.info))
    else:
        raise UserError(tr("The sub-agent’s conversation {name} was not found.", name=call.child_session))
    await chat.open()
    return chat


def _saved(parent: Backend, session: str) -> FileAddress | None:
    if parent.saved and (found := parent.saved.find_child(session)):
        return found
    from loop_desktop.library.library import Library

    try:
        entry = Library().find(parent.conversation.info.session_id)
    except UserError:
        return None
    return find_child((entry.saved or entry).path, session)
