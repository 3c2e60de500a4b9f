"""Joins the parts that run attempts to one process's chats."""

import asyncio
from collections.abc import Callable

from loop_desktop.chats.attempts.deciding import Decider
from loop_desktop.chats.attempts.groups import Groups
from loop_desktop.chats.attempts.judging import Judge
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.host.errors import UserError


class Attempts:
    def __init__(self, chats: OpenChats, archive: Callable[[str], object], failed: Callable[[str], None]) -> None:
        self.groups = Groups(chats)
        self.judge = Judge(self.groups)
        self.decider = Decider(self.groups, archive)
        self._recovery = asyncio.ensure_future(self.decider.recover())
        self._failed = failed
        chats.closing.connect(lambda chat: self.judge.cancel_check(chat.id))

    async def recovered(self) -> None:
        await asyncio.shield(self._recovery)

    async def after_turn(self, chat: Chat) -> None:
        try:
            await self.recovered()
            await self.judge.after_turn(chat)
        except UserError as error:
            self._failed(str(error))

    async def close(self) -> None:
        await self.recovered()
        await self.judge.close()
