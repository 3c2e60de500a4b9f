"""The three presets, and where a path lies."""

import os
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from loop_desktop.host.folders import data_folder


class Preset(StrEnum):
    READ_ONLY = "read-only"
    WORKSPACE_WRITE = "workspace-write"
    FULL_ACCESS = "full-access"


@dataclass
class Rights:
    """What the user allows at present. It can change in the middle of a turn."""

    preset: Preset
    planning: bool = False
    """Nothing may change, whatever the preset, until a plan is approved."""


def inside(path: Path, folder: Path) -> bool:
    """Compare by identity as well as by name, since a file system may ignore case."""
    if path.is_relative_to(os.path.realpath(folder)):
        return True
    return _visible(folder) and any(_visible(place) and place.samefile(folder) for place in (path, *path.parents))


def is_our_storage(path: Path, project: Path) -> bool:
    """A chat's own worktree lies in the storage folder, but is the project."""
    worktrees = Path(os.path.realpath(data_folder() / "worktrees"))
    in_worktree = worktrees in project.parents[1:] and inside(path, project)
    return inside(path, data_folder()) and not in_worktree


def repository_of(project: Path) -> Path:
    """Return the top of the project's repository, or else the project."""
    return next((folder for folder in (project, *project.parents) if _visible(folder / ".git")), project)


def _visible(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return False
