"""After each turn that we drove, reading the agent's own file of it and correcting what the live stream got wrong."""

import asyncio
from contextlib import suppress

from loop_desktop.backends.interface import required
from loop_desktop.backends.pictures import DiskShelf, shelving
from loop_desktop.backends.transcripts.formats import reader_for
from loop_desktop.backends.transcripts.source import TranscriptSource, open_source, saved_file
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.mending import mended
from loop_desktop.conversation.messages import Ending, Message, Role
from loop_desktop.host.errors import UserError
from loop_desktop.host.slices import read_in_slices

_READINGS = 4
_PAUSE_SECONDS = 0.1
"""An agent may answer a prompt a moment before it has saved the end of the turn."""


class Mending:
    """A `TurnHook`. The file is followed from turn to turn, so only what was added is read."""

    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self._driving = required(chat.backend.driving)
        self._start: int | None = None
        self._session = ""
        self._source: TranscriptSource | None = None
        self._shelf = DiskShelf()

    async def before_turn(self) -> None:
        self._start = len(self._chat.conversation.messages)

    async def after_turn(self) -> None:
        start = self._start
        self._start = None
        conversation = self._chat.conversation
        if start is None:
            return
        live = conversation.messages[start:]
        if len(live) < 2 or live[0].role is not Role.USER or not live[0].time:
            return
        with suppress(UserError, OSError):
            saved = await self._saved_since(live[0].time, awaits_reply=live[-1].ending is Ending.DONE)
            if saved and not conversation.running:
                reader = reader_for(conversation.info.agent)
                turn = mended(conversation.messages[start:], saved, mixes_voices=bool(reader and reader.mixes_voices))
                self._driving.revise(start, turn)
                limit = self._source and self._source.history.reached_limit
                if limit and live[-1].ending is Ending.FAILED:
                    self._driving.note_limit(limit)

    async def _saved_since(self, time: int, *, awaits_reply: bool) -> list[Message]:
        info = self._chat.conversation.info
        if self._source is None or self._session != info.session_id:
            found = await asyncio.to_thread(saved_file, info.agent, info.session_id)
            self._session = info.session_id
            self._source = open_source(found.path, found.session) if found else None
        source = self._source
        if source is None:
            return []
        for _ in range(_READINGS):
            with shelving(self._shelf):
                await read_in_slices(source.read())
            saved = [message for message in source.history.shown() if (message.time or 0) >= time]
            if not awaits_reply or (
                saved and saved[-1].role is not Role.USER and saved[-1].ending is not Ending.CONTINUES
            ):
                break
            await asyncio.sleep(_PAUSE_SECONDS)
        source.history.forget_parts()
        return saved if source.history.info.session_id == info.session_id else []
