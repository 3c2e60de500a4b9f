"""Where a chat's files come from: this computer, or a server."""

from typing import Protocol

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

MIB = 1024 * 1024
LARGEST_EMBEDDED = 10 * MIB
LARGEST_IMAGE = 32 * MIB
LARGEST_FILE = 512 * MIB


class FileSource(Protocol):
    """`path` is what `markup.targets.local_path` gives. A refusal is a `UserError` that says why."""

    async def size(self, path: str, *, image: bool) -> int: ...

    async def read(self, path: str, start: int, length: int, *, image: bool) -> bytes: ...

    def address(self, path: str) -> str:
        """Return a URL from which a player may fetch ranges of the file by itself, or nothing.

        The path is the last value in its query.
        """


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise UserError(tr("It is larger than {limit} MiB.", limit=limit // MIB))
