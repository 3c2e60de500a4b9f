"""The one way from a link in a chat to bytes that a decoder may see, or to a saved copy."""

import base64
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from loop_desktop.conversation.stored import loaded
from loop_desktop.files.kinds import check_signature, image_format, tag_length
from loop_desktop.files.source import LARGEST_EMBEDDED, LARGEST_FILE, LARGEST_IMAGE, MIB, FileSource, check_size
from loop_desktop.files.threads import in_thread
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr
from loop_desktop.markup.inline import is_web_address
from loop_desktop.markup.targets import local_path

CHUNK = 4 * MIB
REMOTE_SECONDS = 30
_HEAD = 4096


class ImageBytes(NamedTuple):
    data: bytes
    format: str


class Gate:
    """Each method takes a destination as the Markdown has it, and raises `UserError` with the reason to refuse it."""

    def __init__(self, source: FileSource | None) -> None:
        self._given = source

    @property
    def _source(self) -> FileSource:
        if not self._given:
            raise UserError(tr("Files cannot be opened here."))
        return self._given

    async def size(self, target: str) -> int:
        size = await self._source.size(local_path(target), image=False)
        check_size(size, LARGEST_FILE)
        return size

    async def image(self, target: str, encoded: str = "") -> ImageBytes:
        """`encoded` is an attached image's base64. A web address is fetched: the caller needs the user's consent."""
        if target[:5].lower() == "data:":
            encoded = unquote(target.partition(",")[2])
        if encoded or not target:
            data = await in_thread(lambda: _decoded(encoded))
        elif is_web_address(target):
            data = await in_thread(lambda: _download(target))
        elif path := local_path(target):
            size = await self._source.size(path, image=True)
            check_size(size, LARGEST_IMAGE)
            data = await self._source.read(path, 0, size, image=True)
        else:
            raise UserError(tr("This kind of address cannot be opened."))
        return ImageBytes(data, image_format(data))

    async def address_for_player(self, target: str) -> str:
        """Return where a server's large recording can be played from by ranges, or nothing if it must be copied."""
        address = self._source.address(local_path(target))
        if not address or await self.size(target) <= CHUNK:
            return ""
        await self._check_start(local_path(target))
        return address

    async def _check_start(self, path: str) -> None:
        start = tag_length(await self._source.read(path, 0, 10, image=False))
        check_signature(path, await self._source.read(path, start, _HEAD, image=False))

    async def copy_for_decoder(self, target: str, copy: Path, report: Callable[[float], None]) -> None:
        """Make a private copy of audio, video or a PDF, which nobody can swap once it has passed."""
        path = local_path(target)
        await self._check_start(path)
        await self.save(target, copy, report)
        with copy.open("rb") as file:
            file.seek(tag_length(file.read(10)))
            check_signature(path, file.read(_HEAD))

    async def copy_for_poster(self, target: str, copy: Path) -> bool:
        """Copy a video's start and end, which hold its first frame and its index, and leave a hole between them.

        Return False for a server's video, of which nothing is fetched until it is played.
        """
        path = local_path(target)
        if self._source.address(path):
            return False
        size = await self.size(target)
        start = await self._source.read(path, 0, min(size, CHUNK), image=False)
        check_signature(path, start[tag_length(start[:10]) :][:_HEAD])
        end_at = max(len(start), size - CHUNK)
        end = b""
        if end_at < size:
            end = await self._source.read(path, end_at, min(CHUNK, size - end_at), image=False)

        def write() -> None:
            with copy.open("xb") as file:
                file.write(start)
                file.seek(end_at)
                file.write(end)

        await in_thread(write)
        return True

    async def save(self, target: str, destination: Path, report: Callable[[float], None]) -> None:
        """Copy a file by ranges. Failing or being cancelled leaves the destination as it was."""
        path = local_path(target)
        size = await self.size(target)
        done = 0
        destination = Path(os.path.realpath(destination))
        scratch = destination.with_name(f".{os.urandom(6).hex()}.tmp")
        try:
            with scratch.open("xb") as file:
                while done < size:
                    data = await self._source.read(path, done, min(CHUNK, size - done), image=False)
                    if not data:
                        raise UserError(tr("The file shrank while it was being read."))
                    done += await in_thread(partial(file.write, data))
                    report(done / size)
            scratch.replace(destination)
        except OSError as error:
            raise UserError(
                tr("{path} cannot be written: {reason}.", path=destination, reason=reason(error))
            ) from error
        finally:
            if os.path.lexists(scratch):
                scratch.unlink()


def _decoded(attached: str) -> bytes:
    encoded = loaded(attached)
    if attached and not encoded:
        raise UserError(tr("The chat's file no longer holds this image."))
    check_size(len(encoded) * 3 // 4 - 2, LARGEST_EMBEDDED)
    try:
        return base64.b64decode(encoded + "==")
    except ValueError as error:
        raise UserError(tr("The image is damaged.")) from error


def _download(address: str) -> bytes:
    import httpx

    data = bytearray()
    deadline = time.monotonic() + REMOTE_SECONDS
    headers = {"Accept": "image/png, image/jpeg, image/gif, image/webp", "Accept-Encoding": "identity"}
    try:
        with httpx.stream("GET", address, headers=headers, follow_redirects=True, timeout=10) as response:
            if not response.is_success:
                raise UserError(tr("The server answered {status}.", status=response.status_code))
            for chunk in response.iter_raw():
                data += chunk
                check_size(len(data), LARGEST_IMAGE)
                if time.monotonic() > deadline:
                    raise UserError(tr("The server is too slow."))
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise UserError(tr("It could not be fetched: {reason}.", reason=str(error) or type(error).__name__)) from error
    return bytes(data)
