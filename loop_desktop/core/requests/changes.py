"""A chat's changed files and their diffs; staging and committing them."""

import asyncio
import base64
from functools import partial
from pathlib import PurePosixPath

from msgspec import Struct

from loop_desktop.changes import progress, staging
from loop_desktop.changes.differences import EXECUTABLE, LINK, SUBMODULE, Difference
from loop_desktop.changes.progress import ReviewProgress
from loop_desktop.changes.review import Diffs, RepositoryDiffs, ReviewedFile
from loop_desktop.chats.changes import scopes
from loop_desktop.chats.changes.scopes import Scope
from loop_desktop.chats.changes.triggers import Triggers
from loop_desktop.conversation.delivery import MilestoneKind
from loop_desktop.core.server.follower import Follower
from loop_desktop.core.table import command, lasting_query, query
from loop_desktop.host.launcher import launcher_for
from loop_desktop.host.programs import environment_of
from loop_desktop.markup.diffs import Hunk
from loop_desktop.markup.patches import FilePatch, Stretch
from loop_desktop.workspace.branch import git_folder_of

__all__ = ["EXECUTABLE", "LINK", "SUBMODULE", "Difference", "ReviewProgress", "ReviewedFile", "Scope"]

_PICTURES = frozenset({".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp"})


class ChangeList(Struct, frozen=True):
    """The files that have changed in one scope."""

    token: str = ""
    """Names this list in further requests."""
    files: list[ReviewedFile] = []
    remark: str = ""
    prompt: str = ""
    """The turn's, in that scope."""
    prompts: tuple[str, ...] = ()
    """Those of the finished turns whose changes these are."""
    undoable: frozenset[str] = frozenset()
    undone: frozenset[str] = frozenset()
    is_of_repository: bool = False


class FileDiff(Struct, frozen=True):
    patch: bytes = b""
    separate_hunks: list[Hunk] = []
    """What stands in for the patch where only tool calls tell of a change."""
    before: str = ""
    after: str = ""
    """A picture's two versions, in base64."""


class CommitList(Struct, frozen=True):
    token: str
    branch: str
    staged: list[str]
    unstaged: list[str]
    has_hooks: bool


@query
async def list_changes(follower: Follower, scope: Scope, prompt: str, replaces: str) -> ChangeList:
    """Without a `prompt`, the turn is the latest that changed a file. `replaces` is the token of the last list."""
    tracker = follower.served.tracker
    source = await scopes.source_of(follower.chat, tracker, scope, prompt)
    files = await asyncio.to_thread(source.diffs.files)
    undoable: set[str] = set()
    undone: set[str] = set()
    if tracker:
        for run in source.runs:
            undoable.update(path for file in tracker.ledger.remaining(run) for path in file.paths)
            undone.update(tracker.ledger.undone(run))
    return ChangeList(
        follower.machine.hold(source.diffs, replaces),
        files,
        source.remark,
        source.prompt,
        tuple(dict.fromkeys(prompt for run in source.runs for prompt in run.prompts)),
        frozenset(undoable),
        frozenset(undone),
        is_of_repository=scope in (Scope.UNCOMMITTED, Scope.BRANCH),
    )


@query
def read_diff(follower: Follower, token: str, file: ReviewedFile, ignores_space: bool = False) -> FileDiff:
    return diff_of(follower.machine.held(token, Diffs), file, ignores_space=ignores_space)  # type: ignore[type-abstract]


def diff_of(diffs: Diffs, file: ReviewedFile, *, ignores_space: bool = False) -> FileDiff:
    difference = file.difference
    if difference.is_binary and PurePosixPath(difference.path).suffix.lower() in _PICTURES:
        sides = difference.old, difference.new
        before, after = (diffs.content(file, side) if side.exists else b"" for side in sides)
        return FileDiff(before=base64.b64encode(before).decode(), after=base64.b64encode(after).decode())
    if difference.is_binary or SUBMODULE in (difference.old.mode, difference.new.mode):
        return FileDiff()
    patch: FilePatch = diffs.patch(file, ignores_space=ignores_space)
    return FileDiff(patch.patch, patch.separate_hunks)


@query
async def wait_for_change(follower: Follower) -> None:
    """Return when the chat's changes may differ."""
    chat = follower.chat
    git_folder = await asyncio.to_thread(lambda: git_folder_of(chat.workspace))
    fired = asyncio.Event()
    triggers = Triggers(chat, follower.served.tracker, git_folder, follower.services.watch, fired.set)
    try:
        await fired.wait()
    finally:
        triggers.stop()


@query
def load_progress(follower: Follower) -> ReviewProgress:
    if follower.chat.id:
        return progress.load_progress(follower.chat.id)
    return ReviewProgress()


@command
def save_progress(follower: Follower, reached: ReviewProgress) -> None:
    if follower.chat.id:
        progress.save_progress(follower.chat.id, reached)


@command
def move_file(follower: Follower, token: str, file: ReviewedFile) -> None:
    """Stage a file, or unstage it."""
    staging.move_files(follower.machine.held(token, RepositoryDiffs).repository, [file])


@command
def move_hunk(follower: Follower, token: str, file: ReviewedFile, shown: bytes, hunk: Stretch) -> None:
    staging.move_hunk(follower.machine.held(token, RepositoryDiffs), file, shown, hunk)


@command
def move_group(follower: Follower, token: str, group: str) -> None:
    staging.move_group(follower.machine.held(token, RepositoryDiffs), group)


@query
def list_for_commit(follower: Follower) -> CommitList:
    repository = scopes.repository_in(follower.chat)
    found = staging.pending_in(repository)
    unstaged = [repository.prefix + file.difference.path for file in found.unstaged]
    return CommitList(follower.machine.hold(found), found.branch, found.staged, unstaged, found.has_hooks)


@lasting_query
async def commit(follower: Follower, token: str, message: str, with_unstaged: bool) -> bool:
    """Commit what was listed, and return whether that worked. Cancelling this ends git and its hooks."""
    listed = follower.machine.held(token, staging.Committable)
    printed = follower.served.begin_git_output()
    workspace = await asyncio.to_thread(lambda: follower.chat.workspace)
    environment = await asyncio.to_thread(lambda: environment_of(launcher_for(workspace.folder)))
    make_commit = partial(staging.commit, workspace, message, environment, printed)
    if not await staging.commit_listed(listed, listed.unstaged if with_unstaged else [], make_commit):
        return False
    subject = await asyncio.to_thread(listed.repository.plain.ask, "log", "-1", "--format=%h %s")
    await (await follower.services.deliveries.of(follower.chat)).add(MilestoneKind.COMMIT, subject=subject[:200])
    return True
