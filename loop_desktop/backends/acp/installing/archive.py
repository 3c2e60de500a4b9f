"""Agents that come as an archive, or as one program."""

import asyncio
import hashlib
import lzma
import stat
import sys
import tarfile
import zipfile
import zlib
from contextlib import aclosing
from pathlib import Path

import msgspec

from loop_desktop.backends.acp.installed import Release
from loop_desktop.backends.acp.installing.download import pieces_of
from loop_desktop.backends.acp.installing.source import Report, Source, Step
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

_MOST_MEGABYTES = 2000
_DAMAGE = tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError


class Build(msgspec.Struct, frozen=True):
    """One system's download, as the registry describes it."""

    archive: str
    cmd: str
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    sha256: str = ""


class Archive(Source):
    def __init__(self, build: Build, version: str) -> None:
        super().__init__(build.args, build.env)
        self._build = build
        self._version = version

    def describe(self) -> str:
        return tr("This fetches {url} and unpacks it.", url=self._build.archive)

    async def fetch(self, folder: Path, report: Report) -> Release:
        program = Path(self._build.cmd.replace("\\", "/"))
        if program.anchor or ".." in program.parts or not program.parts:
            raise UserError(tr("The registry names a program outside the download: {path}", path=self._build.cmd))
        download = folder / ".download"
        await self._download(download, report)
        report(Step(tr("Unpacking…")))
        try:
            await asyncio.to_thread(_unpack, download, folder, program)
        except _DAMAGE as error:
            raise UserError(tr("The download could not be unpacked: {reason}", reason=error)) from error
        return Release(folder.name, self._version, program.as_posix(), self.arguments, self.variables)

    async def _download(self, target: Path, report: Report) -> None:
        digest = hashlib.sha256()
        with await asyncio.to_thread(target.open, "wb") as file:
            async with aclosing(pieces_of(self._build.archive, _MOST_MEGABYTES)) as pieces:
                async for piece in pieces:
                    await asyncio.to_thread(file.write, piece.data)
                    digest.update(piece.data)
                    fraction = min(1, piece.done / piece.total) if piece.total else None
                    report(Step(tr("Downloading… {n} MB", n=piece.done >> 20), fraction))
        if self._build.sha256.lower() not in ("", digest.hexdigest()):
            raise UserError(tr("The download is not the file that the registry lists: its checksum differs."))


def _unpack(download: Path, folder: Path, program: Path) -> None:
    with download.open("rb") as file:
        # A program that unpacks itself can end in a ZIP file too.
        is_zip = file.read(2) == b"PK"
    if is_zip:
        _unzip(download, folder)
    elif tarfile.is_tarfile(download):
        _untar(download, folder)
    else:
        (folder / program).parent.mkdir(parents=True, exist_ok=True)
        download.rename(folder / program)
    download.unlink(missing_ok=True)
    if (folder / program).is_file():
        (folder / program).chmod(0o755)


def _unzip(download: Path, folder: Path) -> None:
    with zipfile.ZipFile(download) as archive:
        for member in archive.infolist():
            path = Path(archive.extract(member, folder))
            if member.external_attr >> 16 & stat.S_IXUSR:
                path.chmod(0o755)


def _untar(download: Path, folder: Path) -> None:
    if sys.version_info < (3, 11, 4):
        raise UserError(tr("Unpacking this safely needs Python 3.11.4 or later."))
    with tarfile.open(download) as archive:
        archive.extractall(folder, filter="data")
