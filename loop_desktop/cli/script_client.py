"""The subcommands that drive chats from a script: `run`, `send`, `status` and `stop`. They never approve anything."""

import contextlib
import json
import os
from collections.abc import AsyncIterator, Callable

from loop_desktop.backends.acp.journal_files import is_own_journal
from loop_desktop.conversation.outcome import failure_in, final_reply, was_stopped
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.beginning import begin
from loop_desktop.core.client.core import Core
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.core.requests import chats, projects
from loop_desktop.core.state import ContinuedAddress, FileAddress
from loop_desktop.export.controls import without_controls
from loop_desktop.host.language import tr
from loop_desktop.host.settings import SettingsStore

NEEDS_USER = 3


class Script:
    """One use of a subcommand. Each method returns the exit status."""

    def __init__(self, say: Callable[[str], None], complain: Callable[[str], None]) -> None:
        self._say = say
        self._complain = complain

    async def run(self, request: LaunchRequest, *, waits: bool, as_json: bool) -> int:
        async with connected(self._complain) as core:
            await projects.require_trust(core, await _folder_of(core, request), request.agent)
            chat = await begin(core, request)
            await _refuse_untrusted(core, chat)
            await chat.send_prompt(Prompt(request.prompt))
            if not (waits or as_json):
                self._say(chat.id)
                return 0
            if waits:
                await _turn_ended(chat)
            if as_json:
                self._say(json.dumps([_described(chat)], indent=2))
            return self._outcome(chat, prints_reply=not as_json) if waits else 0

    async def send(self, address: FileAddress, text: str, *, waits: bool) -> int:
        async with connected(self._complain) as core:
            is_ours = is_own_journal(address.path)
            chat = await core.open(address if is_ours else ContinuedAddress(address))
            await _refuse_untrusted(core, chat)
            await chat.send_prompt(Prompt(text))
            if not waits:
                return 0
            await _turn_ended(chat)
            return self._outcome(chat, prints_reply=True)

    async def status(self, *, as_json: bool) -> int:
        async with connected(self._complain) as core:
            described = [_described(chat) for chat in await core.driven_chats() if chat.conversation.messages]
        if as_json:
            self._say(json.dumps(described, indent=2))
        else:
            for chat in described:
                fields = (" ".join(chat[name].split()) for name in ("id", "state", "agent", "folder", "title"))
                self._say(printable("\t".join(fields)))
        return 0

    async def stop(self, address: FileAddress | None) -> int:
        """Stop one chat's turn and its jobs, or those of all."""
        async with connected(self._complain) as core:
            if address is None:
                await core.stop_other_version()
            for chat in await core.driven_chats():
                if address is None or _is_same_file(chat.state.record, address):
                    await chats.stop_everything(chat)
        return 0

    def _outcome(self, chat: ChatReplica, *, prints_reply: bool) -> int:
        conversation = chat.conversation
        if conversation.is_waiting:
            self._complain(tr("The chat {id} is waiting for you. Open Loop Desktop to answer it.", id=chat.id))
            return NEEDS_USER
        if prints_reply and (reply := final_reply(conversation.messages)):
            self._say(printable(reply))
        if failure := _failure(chat):
            self._complain(printable(failure))
            return 1
        if was_stopped(conversation) or chat.queue.prompts:
            self._complain(tr("The turn was stopped."))
            return 1
        return 0


@contextlib.asynccontextmanager
async def connected(complain: Callable[[str], None]) -> AsyncIterator[Core]:
    core = Core(SettingsStore(), lambda *_: lambda: None, is_window=False)
    core.failed.connect(complain)
    try:
        yield core
    finally:
        await core.close()


async def _folder_of(core: Core, request: LaunchRequest) -> str:
    if request.source and request.keeps_folder:
        source = await core.open(request.source)
        if source.folder.exists:
            return source.folder.path
    return request.path


async def _refuse_untrusted(core: Core, chat: ChatReplica) -> None:
    if chat.state.is_driven and chat.folder.exists and not chat.conversation.running:
        await projects.require_trust(core, chat.folder.path, chat.state.agent_choice)


async def _turn_ended(chat: ChatReplica) -> None:
    while chat.state.is_working and not chat.conversation.is_waiting:
        await chat.changed.next()


def _failure(chat: ChatReplica) -> str:
    return " ".join(filter(None, [failure_in(chat.conversation), chat.queue.problem]))


def _described(chat: ChatReplica) -> dict[str, str]:
    state = "idle"
    if chat.conversation.is_waiting:
        state = "waiting"
    elif chat.state.is_working:
        state = "running"
    elif chat.state.continues_at:
        state = "scheduled"
    elif _failure(chat):
        state = "failed"
    agent = chat.conversation.info.agent
    return {"id": chat.id, "agent": agent, "title": chat.title, "folder": chat.folder.path, "state": state}


def _is_same_file(record: FileAddress | None, other: FileAddress) -> bool:
    return record is not None and os.path.realpath(record.file) == os.path.realpath(other.file)


def printable(text: str) -> str:
    return without_controls(text.encode(errors="replace")).decode()
