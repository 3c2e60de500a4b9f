"""The folders that a new chat can begin in: earlier projects, and those that a typed path leads to."""

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from loop_desktop.chats.recent import load_recent
from loop_desktop.host.folders import is_installed_here
from loop_desktop.library.entries import Entry
from loop_desktop.workspace.workspace import Workspace

MOST_COMPLETIONS = 100
_PATH_START = re.compile(r"[/\\~]|\.\.?[/\\]|[A-Za-z]:")


class Project(NamedTuple):
    path: str
    shown: str
    """The path, with `~` for the home folder."""
    used: int = 0


def recent_projects(chats: Iterable[Entry]) -> list[Project]:
    """Return the projects that still exist, latest first. This waits for the disk."""
    used = dict.fromkeys(reversed(load_recent().projects), 0)
    for chat in chats:
        used[chat.project] = max(chat.updated, used.get(chat.project, 0))
    projects = [_project(path, moment) for path, moment in used.items() if _is_usable(path)]
    return sorted(projects, key=lambda project: -project.used)


def completions(typed: str) -> list[Project]:
    """Return the folder that a path names, and those that it is the start of. This waits for the disk."""
    if not _PATH_START.match(typed) or "\0" in typed:
        return []
    whole = os.path.expanduser(typed)  # noqa: PTH111 (pathlib raises for ~nobody)
    parent, start = os.path.split(whole)
    if typed == "~":
        parent, start = whole, ""
    names = []
    with contextlib.suppress(OSError), os.scandir(parent) as entries:
        names = [entry.name for entry in entries if _completes(entry, start)]
    paths = [str(Path(parent, name)) for name in sorted(names, key=str.casefold)[:MOST_COMPLETIONS]]
    if Workspace(whole).exists():
        paths.insert(0, whole)
    return [_project(path) for path in dict.fromkeys(map(os.path.abspath, paths))]


def _completes(entry: os.DirEntry[str], start: str) -> bool:
    is_hidden = entry.name.startswith(".") and not start
    return not is_hidden and entry.name.casefold().startswith(start.casefold()) and Workspace(entry.path).exists()


def _is_usable(path: str) -> bool:
    # A saved chat may name a network share, and merely looking at one would connect to its host.
    if path.replace("\\", "/").startswith("//") or not Path(path).is_absolute():
        return False
    return Workspace(path).exists() and not is_installed_here(Path(path))


def _project(path: str, used: int = 0) -> Project:
    if Path(path).is_relative_to(Path.home()):
        return Project(path, str("~" / Path(path).relative_to(Path.home())), used)
    return Project(path, path, used)
