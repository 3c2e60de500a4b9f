"""The files that a chat links to, read through the core."""

from typing import TYPE_CHECKING
from urllib.parse import quote_plus

from loop_desktop.conversation.reducer import Conversation
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import files
from loop_desktop.core.server.served_chat import PATH_PLACEHOLDER

if TYPE_CHECKING:
    from loop_desktop.files.source import FileSource


class _ChatFiles:
    def __init__(self, chat: ChatReplica) -> None:
        self._chat = chat

    async def size(self, path: str, *, image: bool) -> int:
        return await files.linked_size(self._chat, path, image)

    async def read(self, path: str, start: int, length: int, *, image: bool) -> bytes:
        return await files.read_linked(self._chat, path, start, length, image)

    def address(self, path: str) -> str:
        url = self._chat.state.files_url
        return url and url.removesuffix(PATH_PLACEHOLDER) + quote_plus(path)


def linked_files(chat: ChatReplica, shown: Conversation) -> "FileSource":
    """Return what reads the files that a part of a chat links to. A Loop server decides for itself which those are."""
    from loop_desktop.files.mentions import LinkedFiles

    if chat.state.is_on_server:
        return _ChatFiles(chat)
    return LinkedFiles(shown, _ChatFiles(chat))
