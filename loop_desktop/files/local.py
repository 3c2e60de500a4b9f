"""The files on this computer that a chat may read."""

import os
import re
import stat
import tempfile
from pathlib import Path

from loop_desktop.conversation.reducer import Conversation
from loop_desktop.files.copies import FOLDER_VARIABLE, CopiedPictures
from loop_desktop.files.mentions import LinkedFiles
from loop_desktop.files.source import LARGEST_FILE, LARGEST_IMAGE, check_size
from loop_desktop.files.threads import in_thread
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr

_LINE_NUMBER = re.compile(r"(?::\d+){1,2}(?:-\d+)?$|[#?][^/\\]*$")
_OPEN_FLAGS = sum(getattr(os, name, 0) for name in ("O_RDONLY", "O_BINARY", "O_NOFOLLOW", "O_NONBLOCK"))


class FolderFiles:
    """A project's files and the temporary ones. Every read checks again, since a file can be swapped between two."""

    def __init__(self, project: str) -> None:
        self._project = project

    def address(self, path: str) -> str:
        return ""

    async def size(self, path: str, *, image: bool) -> int:
        return (await self._take(path, 0, 0, image))[0]

    async def read(self, path: str, start: int, length: int, *, image: bool) -> bytes:
        return (await self._take(path, start, length, image))[1]

    async def _take(self, path: str, start: int, length: int, image: bool) -> tuple[int, bytes]:
        project = self._project
        limit = LARGEST_IMAGE if image else LARGEST_FILE
        try:
            return await in_thread(lambda: _read(_resolve(path, project), start, length, limit))
        except (FileNotFoundError, NotADirectoryError) as error:
            raise UserError(tr("The file does not exist.")) from error
        except OSError as error:
            raise UserError(tr("It cannot be read: {reason}.", reason=reason(error))) from error
        except ValueError as error:
            raise UserError(tr("Its name is not a valid path.")) from error


def local_files(conversation: Conversation) -> LinkedFiles:
    if copies := os.environ.get(FOLDER_VARIABLE):
        return LinkedFiles(conversation, CopiedPictures(Path(copies)))
    return LinkedFiles(conversation, FolderFiles(conversation.info.project))


def temporary_folders() -> list[str]:
    return [tempfile.gettempdir(), *(["/tmp"] if os.name == "posix" else [])]


def _resolve(path: str, project: str) -> Path:
    # Windows sends the user's credentials to a share as soon as its path is looked at.
    if _is_share(path) or (_is_share(project) and not Path(path).is_absolute()):
        raise UserError(tr("It is on a network share."))
    if os.name != "nt" and re.match(r"[A-Za-z]:[/\\]", path):
        raise UserError(tr("It is on a Windows drive, which this computer does not have."))
    if not project and not Path(path).is_absolute():
        raise UserError(tr("This chat has no project folder to look for it in."))
    base = Path() if _is_share(project) else Path(project)
    spellings = [base / name for name in (path, _LINE_NUMBER.sub("", path), path.replace("\\", "/"))]
    if any(_is_share(str(spelling)) for spelling in spellings):
        raise UserError(tr("It is on a network share."))
    real = Path(os.path.realpath(next(filter(os.path.lexists, spellings), spellings[0])))
    roots = [*([project] if base.is_absolute() else []), *temporary_folders()]
    if not any(real.is_relative_to(os.path.realpath(root)) for root in roots):
        raise UserError(tr("It is outside the project and the temporary folder."))
    return real


def _is_share(path: str) -> bool:
    return re.match(r"[/\\]{2}|[/\\]\?\?[/\\]", path) is not None


def _read(path: Path, start: int, length: int, limit: int) -> tuple[int, bytes]:
    # Merely opening a pipe or a device can have effects.
    _check_regular(path.stat())
    with os.fdopen(os.open(path, _OPEN_FLAGS), "rb") as file:
        status = os.fstat(file.fileno())
        _check_regular(status)
        check_size(status.st_size, limit)
        file.seek(start)
        return status.st_size, file.read(max(0, min(length, status.st_size - start)))


def _check_regular(status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise UserError(tr("It is not a regular file."))
