"""Keeping a check away from the real project, and noticing when it reads that all the same."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from loop_desktop.changes import coverage
from loop_desktop.changes.git import fields, without_git_variables
from loop_desktop.changes.scratch import ScratchCopy
from loop_desktop.changes.store import opened


class RealFolderWatch:
    """All that looks at the disk here belongs in a thread."""

    def __init__(self, copy: ScratchCopy) -> None:
        self._copy = copy
        self._project = copy.project
        self._compiled = copy.home / "compiled"

    def environment(self, given: Mapping[str, str], *, for_set_up: bool = False) -> dict[str, str]:
        """Return one whose paths lead into the copy. The check keeps the project's installed tools.

        A set-up command does not, since it would install into them.
        """
        env = {}
        for name, value in without_git_variables(given).items():
            paths = (self._moved(path, with_tools=for_set_up) for path in value.split(os.pathsep))
            env[name] = os.pathsep.join(paths)
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        env["PWD"] = str(self._copy.folder)
        env["GIT_CEILING_DIRECTORIES"] = str(self._copy.home)
        # Python then leaves no file in the project, and a trace here of each module that it imports.
        env["PYTHONPYCACHEPREFIX"] = str(self._compiled)
        if for_set_up:
            env |= {"LOOP_DESKTOP_PROJECT": str(self._project), "LOOP_DESKTOP_WORKTREE": str(self._copy.folder)}
        return env

    def forget_compiled(self) -> None:
        """Python would take two versions of a file for one if their size and their second were the same."""
        for folder in (self._copy.folder, self._project):
            shutil.rmtree(self._compiled / folder.relative_to(folder.anchor), ignore_errors=True)

    def named_in(self, text: str) -> str:
        """Return a path of the project's own that a command or its output names, if any."""
        for match in re.finditer(re.escape(str(self._project)) + r"(?![\w.-])[^\s'\":;,()<>|&]*", text):
            if self._is_source(Path(match[0])):
                return match[0]
        return ""

    def imported(self) -> str:
        """Return a folder of the project's own from which Python has imported a module, if any."""
        for place, _, files in os.walk(self._compiled):
            source = Path(os.path.realpath(Path(self._project.anchor, Path(place).relative_to(self._compiled))))
            if files and self._is_source(source):
                return str(source)
        return ""

    def leading_back(self, snapshot: str) -> str:
        """Return a file of the snapshot's that names the project's folder, if any."""
        with opened(self._project) as store:
            found = store.git.run("grep", "-z", "-I", "-l", "-F", "-e", str(self._project), snapshot, ok=(0, 1))
        return next((name.partition(":")[2] for name in fields(found)), "")

    def linking_back(self, paths: list[str]) -> str:
        """Return one of these files of the copy that is a link into the project, if any."""
        links = (path for path in paths if (self._copy.folder / path).is_symlink())
        return next((path for path in links if self._is_source(Path(os.path.realpath(self._copy.folder / path)))), "")

    def _moved(self, path: str, *, with_tools: bool) -> str:
        if not Path(path).is_relative_to(self._project):
            return path
        if with_tools or self._is_source(Path(path)):
            return str(self._copy.folder / Path(path).relative_to(self._project))
        return path

    def _is_source(self, path: Path) -> bool:
        """Tell whether a path is in the project, and not among its dependencies or in its `.git`."""
        if not path.is_relative_to(self._project) or path.is_relative_to(self._copy.home):
            return False
        inner = (folder for folder in (path, *path.parents) if self._project in folder.parents)
        return not any(folder.name == ".git" or coverage.is_generated(folder, is_ignored=False) for folder in inner)
