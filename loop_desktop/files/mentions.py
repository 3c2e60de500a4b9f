"""The files that a chat's assistant has linked to. Nothing else in a chat grants access to one."""

import asyncio

from loop_desktop.conversation.messages import Message, Role, Text
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.files.source import FileSource
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.markup.document import Document
from loop_desktop.markup.inline import links_in
from loop_desktop.markup.targets import file_name, local_path

Mention = tuple[str, bool]
"""A path, and whether it was written as an image."""

_BLOCKS_AT_ONCE = 50


class Mentions:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._read: dict[str, tuple[Message, set[Mention]]] = {}
        self._last_seen: dict[Mention, str] = {}

    async def include(self, path: str, *, image: bool) -> bool:
        mention = (path, image)
        name = file_name(path)
        known = self._conversation.message(self._last_seen.get(mention, ""))
        if known and mention in await self._of(known):
            return True
        replies = [message for message in reversed(self._conversation.messages) if message.role is Role.ASSISTANT]
        # The name is nearly always there as it is, which spares parsing the other replies.
        for clue in (name, "]"):
            for number, message in enumerate(replies):
                if any(clue in text for text in _texts(message)) and mention in await self._of(message):
                    self._last_seen[mention] = message.key
                    return True
                if number % 1000 == 999:
                    await asyncio.sleep(0)
        return False

    async def pictures(self) -> set[str]:
        found: set[Mention] = set()
        for message in list(self._conversation.messages):
            if any("![" in text for text in _texts(message)):
                found |= await self._of(message)
        return {path for path, is_image in found if path and is_image}

    async def _of(self, message: Message) -> set[Mention]:
        if (read := self._read.get(message.key)) and read[0] is message:
            return read[1]
        found: set[Mention] = set()
        if message.role is Role.ASSISTANT:
            for text in _texts(message):
                document = Document()
                document.set_text(text, finished=True)
                while document.unread:
                    document.advance()
                    await asyncio.sleep(0)
                for number, block in enumerate(document.blocks, 1):
                    found.update((local_path(link.target), link.is_image) for link in links_in(block))
                    if number % _BLOCKS_AT_ONCE == 0:
                        await asyncio.sleep(0)
        self._read[message.key] = message, found
        return found


def _texts(message: Message) -> list[str]:
    return [part.text for part in message.parts if isinstance(part, Text)]


class LinkedFiles:
    """Those of a source's files that a conversation links to."""

    def __init__(self, conversation: Conversation, source: FileSource) -> None:
        self._mentions = Mentions(conversation)
        self._source = source

    def address(self, path: str) -> str:
        return ""

    async def size(self, path: str, *, image: bool) -> int:
        await self._require_link(path, image=image)
        return await self._source.size(path, image=image)

    async def read(self, path: str, start: int, length: int, *, image: bool) -> bytes:
        await self._require_link(path, image=image)
        return await self._source.read(path, start, length, image=image)

    async def _require_link(self, path: str, *, image: bool) -> None:
        if not path or not await self._mentions.include(path, image=image):
            raise UserError(tr("No reply in this chat links to it."))
