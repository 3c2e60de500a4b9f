"""Where the worktrees that we make lie, and which project each belongs to.

A worktree is `worktrees/KEY/NAME` in the data folder, on the branch `loop/NAME`. `KEY/project.json` names its project
and outlives it, so that its chats stay listed there.
"""

import hashlib
import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.stored_json import overwrite_stored, read_stored
from loop_desktop.workspace.workspace import Workspace

VERSION = 1
BRANCH_PREFIX = "loop/"
OTHER_PREFIX = "loop_"
"""A branch named `loop` leaves no room for `loop/NAME`. The folder is then named like the branch."""
_RECORD = "project.json"


class Recipe(msgspec.Struct, frozen=True):
    """How a repository's worktrees are prepared. The user wrote or approved all of it."""

    top: str
    """The main checkout."""
    version: int = VERSION
    copied: tuple[str, ...] = (".env", ".env.*")
    """Patterns of ignored files, from the repository's top."""
    set_up: str = ""


class Worktree(NamedTuple):
    top: Path
    main_top: Path

    @property
    def branch(self) -> str:
        """The one that it was made on."""
        if self.top.name.startswith(OTHER_PREFIX):
            return self.top.name
        return BRANCH_PREFIX + self.top.name


def home_of(main_top: Path) -> Path:
    """Return the folder that holds a repository's worktrees."""
    key = hashlib.sha256(os.fsencode(os.path.normcase(main_top))).hexdigest()[:8]
    return _root(data_folder()) / f"{main_top.name}-{key}"


def load_recipe(main_top: Path) -> Recipe:
    return _read(home_of(main_top) / _RECORD) or Recipe(str(main_top))


def has_recipe(main_top: Path) -> bool:
    return _read(home_of(main_top) / _RECORD) is not None


def save_recipe(recipe: Recipe) -> None:
    overwrite_stored(home_of(Path(recipe.top)) / _RECORD, VERSION, recipe)


def worktree_at(folder: str) -> Worktree | None:
    """Return the worktree of ours that holds a folder, even if it has been removed."""
    if "worktrees" not in folder:
        return None
    root = _root(data_folder())
    steps = Path(folder).relative_to(root).parts if Path(folder).is_relative_to(root) else ()
    recipe = _read(root / steps[0] / _RECORD) if len(steps) > 1 else None
    return Worktree(root / steps[0] / steps[1], Path(recipe.top)) if recipe else None


def project_of(folder: str) -> str:
    """Return the same place in the main checkout if this is in a worktree of ours, else the folder itself."""
    worktree = worktree_at(folder)
    if worktree is None:
        return folder
    return str(worktree.main_top / Path(folder).relative_to(worktree.top))


def workspace_at(folder: str) -> Workspace:
    project = project_of(folder)
    return Workspace(folder, "" if project == folder else project)


@lru_cache(maxsize=4)
def _root(data: Path) -> Path:
    return Path(os.path.realpath(data / "worktrees"))


def _read(path: Path) -> Recipe | None:
    try:
        return _parsed(path, path.stat().st_mtime_ns)
    except (OSError, UserError):
        return None


@lru_cache(maxsize=256)
def _parsed(path: Path, modified: int) -> Recipe | None:
    return read_stored(path, VERSION, Recipe)
