"""The chats that are to continue when a usage limit resets, in `continuing.json`, so that a new core takes them up."""

import asyncio
import contextlib
from pathlib import Path

from msgspec import Struct

from loop_desktop.backends.acp.journal_files import journal_path
from loop_desktop.backends.address import FileAddress
from loop_desktop.conversation.limits import ended_at_a_limit
from loop_desktop.core.server.machine import Machine
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.stored_json import NewerFile, read_stored, write_stored

VERSION = 1


class _Stored(Struct):
    chats: dict[str, int] = {}
    """When each one's limit resets."""


def continuing_file() -> Path:
    """It exists only while a chat waits."""
    return data_folder() / "continuing.json"


async def keep_continuing(machine: Machine) -> None:
    """Take up the stored waits, then store each change until cancelled."""
    chats = machine.services.chats
    stored: dict[str, int] | None = None
    try:
        stored = (await asyncio.to_thread(read_stored, continuing_file(), VERSION, _Stored) or _Stored()).chats
    except NewerFile as error:
        machine.services.failed.emit(str(error))
        return
    except UserError as error:
        machine.services.failed.emit(str(error))
    for chat, resets in (stored or {}).items():
        await _take_up(machine, chat, resets)
    while True:
        waits = {chat.id: chat.limit_wait.until for chat in chats.chats if chat.limit_wait.until}
        if waits == stored:
            await chats.changed.next()
            continue
        stored = waits
        try:
            await asyncio.to_thread(_store, waits)
        except UserError as error:
            machine.services.failed.emit(str(error))


async def _take_up(machine: Machine, name: str, resets: int) -> None:
    # The chat may have been deleted.
    with contextlib.suppress(UserError):
        chat = await machine.services.chats.open(FileAddress(str(journal_path(name))))
        if ended_at_a_limit(chat.conversation):
            chat.limit_wait.start(max(resets, now_ms()))
        await machine.serve(chat)


def _store(waits: dict[str, int]) -> None:
    if waits:
        write_stored(continuing_file(), VERSION, _Stored(waits))
    else:
        with contextlib.suppress(OSError):
            continuing_file().unlink()
