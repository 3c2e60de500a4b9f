"""The first frame of each video in sight."""

import asyncio
import contextlib
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage

from loop_desktop.files.kinds import extension
from loop_desktop.files.threads import in_thread
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.processes import DEVNULL, own_command, spawn
from loop_desktop.markup.targets import local_path
from loop_desktop.ui.media.images import decode
from loop_desktop.ui.media.thumbnails import Name, Thumbnails

SIZE = QSize(400, 225)
DEADLINE_SECONDS = 20


class Posters(Thumbnails):
    async def _decode(self, name: Name, ratio: float) -> QImage:
        try:
            return await decode(await self._first_frame(name[1]), "png", SIZE * ratio)
        except OSError as error:
            raise UserError(reason(error)) from error

    async def _first_frame(self, target: str) -> bytes:
        folder = await in_thread(lambda: TemporaryDirectory(prefix="loop-desktop-", ignore_cleanup_errors=True))
        video = Path(folder.name, f"copy.{extension(local_path(target))}")
        picture = Path(folder.name, "poster.png")
        try:
            if await self._gate.copy_for_poster(target, video):
                command = own_command("poster", str(video), str(picture))
                async with await spawn(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL) as child:
                    with contextlib.suppress(TimeoutError):
                        async with asyncio.timeout(DEADLINE_SECONDS):
                            await child.process.wait()
            return await in_thread(picture.read_bytes)
        finally:
            await asyncio.shield(in_thread(folder.cleanup))
