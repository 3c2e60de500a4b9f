"""The files of a chat's folder, and those that its replies link to."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from loop_desktop.conversation.changes import Comment
from loop_desktop.core.server.follower import Follower
from loop_desktop.core.table import query
from loop_desktop.host.errors import UserError
from loop_desktop.workspace.sources import copy_source, is_source

if TYPE_CHECKING:
    from loop_desktop.files.source import FileSource


@query
async def linked_size(follower: Follower, path: str, image: bool) -> int:
    return await _linked_files(follower).size(path, image=image)


@query
async def read_linked(follower: Follower, path: str, start: int, length: int, image: bool) -> bytes:
    return await _linked_files(follower).read(path, start, length, image=image)


@query
def sources_among(follower: Follower, names: list[str]) -> list[str]:
    """Return those of the names that are text files inside the project."""
    workspace = follower.chat.workspace
    return [name for name in names if is_source(workspace, name)]


@query
def read_text(follower: Follower, name: str) -> str:
    return follower.chat.workspace.read_text(name)


@query
def whole_path(follower: Follower, name: str) -> Path:
    """Return the regular file that the conversation names."""
    return follower.chat.workspace.file(name)


@query
def save_copy(follower: Follower, name: str, destination: Path) -> None:
    copy_source(follower.chat.workspace, name, destination)


@query
async def matching(follower: Follower, letters: str) -> list[str]:
    """Return the project's files that some letters could stand for, best first."""
    return await follower.served.project_files.matching(letters)


@query
def follow_comments(follower: Follower, comments: tuple[Comment, ...]) -> tuple[Comment, ...]:
    """Return the comments with the numbers that their lines have now."""
    from loop_desktop.markup.quoted_lines import followed

    workspace = follower.chat.workspace

    def moved(comment: Comment) -> Comment:
        if comment.on_old_side or not comment.quoted or not workspace.exists():
            return comment
        try:
            return followed(comment, workspace.read_text(comment.path).replace("\r\n", "\n").split("\n"))
        except UserError:
            return replace(comment, outdated=True)

    return tuple(map(moved, comments))


def _linked_files(follower: Follower) -> "FileSource":
    from loop_desktop.files.local import FolderFiles

    if server := follower.chat.backend.server:
        return server.files
    return FolderFiles(follower.chat.conversation.info.project)
