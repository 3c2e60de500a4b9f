"""Guarded paths that a command created. They are moved out of the project until the user lets them back."""

import contextlib
import os
import shutil
import stat
from pathlib import Path

from loop_desktop.agent.guarded import Guarded
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr


class Planted:
    """What one command left. All of this waits for the disk."""

    def __init__(self, project: Path, call: str) -> None:
        self.folder = data_folder() / "agent" / "set-aside" / call
        self.names: list[str] = []
        self.stuck: list[str] = []
        """Those that could not be moved."""
        self._project = project
        self._restored_links: set[str] = set()

    def set_aside(self, guarded: Guarded) -> None:
        """Moving one can uncover another, or end the need to move it, so they are looked for again."""
        while paths := guarded.created({self._project / name for name in (*self.names, *self.stuck)}):
            for path in paths:
                name = str(path.relative_to(self._project))
                try:
                    self._move_out(path, self.folder / name, guarded.former_link(path))
                    self.names.append(name)
                except OSError:
                    self.stuck.append(name)
        self.names.sort()

    def put_back(self) -> None:
        for name in list(self.names):
            path = self._project / name
            if name in self._restored_links and path.is_symlink():
                path.unlink()
            if os.path.lexists(path) and not _remove_if_empty(path):
                raise UserError(tr("{path} changed while the approval waited, so nothing was written.", path=path))
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self.folder / name, path)
            self.names.remove(name)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _move_out(self, path: Path, place: Path, former_link: str) -> None:
        """It is renamed first, since copying to another disk takes time and can fail."""
        harmless = path.with_name(f"{path.name}.{self.folder.name}")
        if not os.access(path.parent, os.W_OK):
            path.parent.chmod(path.parent.stat().st_mode | stat.S_IRWXU)
        path.rename(harmless)
        if former_link:
            path.symlink_to(former_link)
            self._restored_links.add(str(path.relative_to(self._project)))
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(harmless, place)


def _remove_if_empty(folder: Path) -> bool:
    with contextlib.suppress(OSError):
        folder.rmdir()
        return True
    return False
