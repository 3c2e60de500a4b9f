"""The branch that a folder is on, read from git's files so that merely opening a chat starts no program."""

import contextlib
from pathlib import Path

from loop_desktop.workspace.workspace import Workspace

_BRANCH = "ref: refs/heads/"


def git_folder_of(workspace: Workspace) -> Path | None:
    """Return where the HEAD and the index of the workspace's repository are."""
    if workspace.folder.replace("\\", "/").startswith("//") or not workspace.exists():
        return None
    folder = Path(workspace.folder).absolute()
    with contextlib.suppress(OSError, ValueError):
        for marker in (parent / ".git" for parent in (folder, *folder.parents)):
            if marker.is_dir():
                return marker
            if marker.is_file():
                return marker.parent / _first_line(marker).removeprefix("gitdir: ")
    return None


def branch_of(workspace: Workspace) -> str:
    """Return the branch's name, the start of a detached commit's id, or nothing."""
    git_folder = git_folder_of(workspace)
    head = ""
    with contextlib.suppress(OSError, ValueError):
        if git_folder and (git_folder / "HEAD").is_file():
            head = _first_line(git_folder / "HEAD")
    if not head.startswith(_BRANCH):
        return head[:7]
    # A repository that keeps its references in a table has only this placeholder here.
    return head.removeprefix(_BRANCH).removesuffix(".invalid")


def _first_line(file: Path) -> str:
    with file.open(encoding="utf-8", errors="replace") as opened:
        return opened.readline(4096).strip()
