"""What was answered to far clients' commands. A core may have come and gone before a client can ask again."""

import asyncio
import contextlib
import os

from loop_desktop.core.messages import Response
from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.folders import core_folder
from loop_desktop.host.frames import frame_of, frames_in

VERSION = 1
"""It is in the name of the file, which has no header."""
KEPT = 2000
_LARGEST = 4096


class Receipts:
    def __init__(self) -> None:
        """This waits for the disk."""
        self._path = core_folder() / f"receipts-{VERSION}"
        self._responses: dict[str, Response] = {}
        # The end of the file may be torn, so it is written again.
        with contextlib.suppress(OSError), self._path.open("rb") as file:
            for response in frames_in(file, Response):
                self._responses[response.id] = response
        with contextlib.suppress(OSError):
            write_atomically(self._path, b"".join(map(frame_of, list(self._responses.values())[-KEPT:])))

    def of(self, command: str) -> Response | None:
        return self._responses.get(command)

    async def keep(self, response: Response) -> None:
        frame = frame_of(response)
        if not response.refusal and len(frame) <= _LARGEST:
            self._responses[response.id] = response
            await asyncio.to_thread(self._append, frame)

    def _append(self, frame: bytes) -> None:
        with contextlib.suppress(OSError):
            descriptor = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            with os.fdopen(descriptor, "wb") as file:
                file.write(frame)
