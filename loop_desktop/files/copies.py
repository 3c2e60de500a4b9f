"""A chat's pictures, copied for an export in another process, which must not look for them on this computer."""

import contextlib
import hashlib
from functools import partial
from pathlib import Path

from loop_desktop.conversation.reducer import Conversation
from loop_desktop.files.mentions import Mentions
from loop_desktop.files.source import LARGEST_IMAGE, FileSource, check_size
from loop_desktop.files.threads import in_thread
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

FOLDER_VARIABLE = "LOOP_DESKTOP_PICTURES"


async def copy_pictures(conversation: Conversation, source: FileSource, folder: Path) -> None:
    """One that cannot be read is left out, as it is from any export."""
    for path in await Mentions(conversation).pictures():
        with contextlib.suppress(UserError):
            size = await source.size(path, image=True)
            check_size(size, LARGEST_IMAGE)
            data = await source.read(path, 0, size, image=True)
            await in_thread(partial(_copy_of(path, folder).write_bytes, data))


class CopiedPictures:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def address(self, path: str) -> str:
        return ""

    async def size(self, path: str, *, image: bool) -> int:
        return len(await self.read(path, 0, LARGEST_IMAGE, image=image))

    async def read(self, path: str, start: int, length: int, *, image: bool) -> bytes:
        try:
            return _copy_of(path, self._folder).read_bytes()[start : start + length]
        except OSError as error:
            raise UserError(tr("The file does not exist.")) from error


def _copy_of(path: str, folder: Path) -> Path:
    return folder / hashlib.sha256(ascii(path).encode()).hexdigest()
