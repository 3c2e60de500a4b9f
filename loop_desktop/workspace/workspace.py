"""The folder that a chat's agent works in."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from subprocess import PIPE
from typing import TYPE_CHECKING

from msgspec import Struct

from loop_desktop.host.decoding import encoding_of
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr

if TYPE_CHECKING:
    from loop_desktop.host.processes import Child

LARGEST_FILE = 32 * 1024 * 1024
_SNIFFED = 8192


class Workspace(Struct, frozen=True):
    """Whatever touches the folder may block, and raises `UserError`."""

    folder: str = ""
    listed_under: str = ""
    """The project that the folder belongs to, if it is not the project's own."""
    is_local: bool = True
    """False for a folder on a server's computer, which is not ours to read even if ours has the same path."""

    @property
    def project(self) -> str:
        return self.listed_under or self.folder

    def exists(self) -> bool:
        return self.is_local and os.path.isdir(self.folder)  # noqa: PTH112 (pathlib takes no name for the current one)

    def require(self) -> None:
        self._require_local()
        if not self.exists():
            raise UserError(tr("The folder {path} does not exist.", path=self.folder))

    async def spawn(
        self,
        command: Sequence[str],
        *,
        env: Mapping[str, str] | None = None,
        stdin: int = PIPE,
        stderr: int = PIPE,
    ) -> "Child":
        self.require()
        from loop_desktop.host.processes import spawn

        return await spawn(command, cwd=self.folder, env=env, stdin=stdin, stderr=stderr)

    def full_name(self, name: str) -> str:
        """Return the whole path of a file that the conversation names, without looking at it."""
        return str(PurePath(self.folder) / name)

    def file(self, name: str) -> Path:
        """Return the regular file that the conversation names."""
        self._require_local()
        # Merely looking at a network share would connect to its host.
        if any(text.replace("\\", "/").startswith("//") for text in (name, self.folder)):
            raise UserError(tr("{path} is on a network share, which is not opened from a chat.", path=name))
        try:
            path = (Path(self.folder) / os.path.expanduser(name)).absolute()  # noqa: PTH111
            if not path.exists():
                raise UserError(tr("{path} does not exist.", path=path))
            if not path.is_file():
                raise UserError(tr("{path} is not a regular file.", path=path))
        except (OSError, ValueError) as error:
            raise UserError(tr("{path} cannot be read: {reason}.", path=name, reason=error)) from error
        return path

    def read_text(self, name: str) -> str:
        path = self.file(name)
        try:
            with path.open("rb") as file:
                data = file.read(LARGEST_FILE + 1)
        except OSError as error:
            raise UserError(tr("{path} cannot be read: {reason}.", path=path, reason=reason(error))) from error
        if len(data) > LARGEST_FILE:
            raise UserError(tr("{path} is larger than 32 MiB. Open it in an editor instead.", path=path))
        text = data.decode(encoding_of(data), "replace")
        if "\0" in text[:_SNIFFED]:
            raise UserError(tr("{path} is not a text file.", path=path))
        return text

    def _require_local(self) -> None:
        if not self.is_local:
            raise UserError(tr("This chat's files are on its server, not on this computer."))
