"""What the user asks to be done in their own repository. Unlike reading, this runs with their whole configuration."""

import asyncio
import contextlib
import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import NamedTuple

from loop_desktop.changes import disk
from loop_desktop.changes.differences import ABSENT, LINK, SUBMODULE, Version
from loop_desktop.changes.git import fields, git_program, terminated, without_git_variables
from loop_desktop.changes.plans import FilePlan, UndoPlan, mark_obstructed
from loop_desktop.changes.repository import Repository
from loop_desktop.changes.review import RepositoryDiffs, ReviewedFile
from loop_desktop.changes.store import Store
from loop_desktop.host.atomic import replace_file
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr
from loop_desktop.host.processes import STDOUT
from loop_desktop.markup.patches import Stretch
from loop_desktop.timeline.reported_changes import some_of
from loop_desktop.workspace.workspace import Workspace

_FROM_INPUT = ("--pathspec-from-file=-", "--pathspec-file-nul")


class Committable(NamedTuple):
    """What could be committed."""

    repository: Repository
    branch: str
    staged: list[str]
    unstaged: list[ReviewedFile]
    has_hooks: bool


def move_files(repository: Repository, files: Sequence[ReviewedFile]) -> None:
    """Stage those that are not staged, and unstage those that are."""
    git = repository.full
    if marked := tuple(file.difference.path for file in files if file.conflict == "marked"):
        raise _unresolved(marked)
    # Unlike `add`, this takes exactly these paths, also where one has become a folder or the checkout is sparse.
    steps = [half for file in files if file.group == "unstaged" for half in file.difference.by_path()]
    if present := [step.path for step in steps if step.new.exists]:
        git.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", feed=terminated(present))
    if gone := [step.path for step in steps if not step.new.exists and step.path not in present]:
        git.run("update-index", "--force-remove", "-z", "--stdin", feed=terminated(gone))
    if staged := [f":(literal){path}" for file in files if file.group == "staged" for path in file.difference.paths]:
        git.run("reset", "--quiet", *_FROM_INPUT, feed=terminated(staged))


def move_group(diffs: RepositoryDiffs, group: str) -> None:
    files = [file for file in diffs.files() if file.group == group]
    move_files(diffs.repository, [file for file in files if not file.is_unresolved])
    if unresolved := tuple(file.difference.path for file in files if file.is_unresolved):
        raise _unresolved(unresolved)


def move_hunk(diffs: RepositoryDiffs, file: ReviewedFile, shown: bytes, hunk: Stretch) -> None:
    present = diffs.patch(file)
    if present.patch != shown:
        raise UserError(tr("{path} has just changed, so it was left alone. Try again.", path=file.difference.path))
    reverse = file.group == "staged"
    direction = ["--reverse"] if reverse else []
    patch = present.only(hunk, reverse=reverse)
    diffs.repository.full.run(
        "-C", str(diffs.repository.top), "apply", "--cached", "--whitespace=nowarn", *direction, feed=patch
    )


def staged_paths(repository: Repository) -> list[str]:
    """Return all that a commit would take, also outside the project's folder."""
    return fields(repository.plain.run("diff", "--cached", "--name-only", "--no-relative", "--no-renames", "-z"))


def pending_in(repository: Repository) -> Committable:
    files = RepositoryDiffs(repository, trusted=True).files()
    unstaged = [file for file in files if file.group == "unstaged" and not file.is_unresolved]
    return Committable(repository, repository.branch(), staged_paths(repository), unstaged, repository.has_hooks())


def plan_discard(store: Store, repository: Repository, files: Sequence[ReviewedFile]) -> UndoPlan:
    """Put files back as they are staged. An untracked one is deleted."""
    plan = UndoPlan("discard")
    unmerged = {file.difference.path for file in files if file.conflict}
    for step in (half for file in files for half in file.difference.by_path()):
        file = FilePlan(step.path, disk.version_at(store.folder, step.path), ABSENT)
        plan.files[step.path] = file
        if SUBMODULE in (step.old.mode, step.new.mode):
            file.conflict = tr("it is a repository of its own")
        elif step.path in unmerged:
            file.conflict = tr("it is in the middle of a merge")
        elif step.old.exists:
            reading = "blob" if step.old.mode == LINK else "--filters"
            file.content = repository.full.run("cat-file", reading, f":0:{repository.prefix}{step.path}")
            file.target = Version(step.old.mode, disk.blob_id(file.content))
    mark_obstructed(store, plan.listed)
    return plan


async def commit_listed(
    pending: Committable, also: Sequence[ReviewedFile], make_commit: Callable[[], Awaitable[bool]]
) -> bool:
    """Commit exactly the staged files that were listed, and `also` these. A failure leaves the staging as it was."""
    repository = pending.repository
    if await asyncio.to_thread(staged_paths, repository) != pending.staged:
        raise UserError(tr("Other files have been staged since this list was made. Cancel, and commit again."))
    if not also:
        return await make_commit()
    staging = await asyncio.to_thread(_Staging, repository)
    try:
        await asyncio.to_thread(move_files, repository, also)
        return await make_commit()
    finally:
        await asyncio.to_thread(staging.put_back_unless_committed)


class _Staging:
    """The repository's index as it is now."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._head = repository.head()
        self._index = repository.git_folder / "index"
        self._saved: tuple[bytes, int] | None = None
        with contextlib.suppress(FileNotFoundError):
            self._saved = (self._index.read_bytes(), self._index.stat().st_mtime_ns)

    def put_back_unless_committed(self) -> None:
        if self._repository.head() != self._head:
            return
        if self._saved is None:
            self._index.unlink(missing_ok=True)
            return
        content, modified = self._saved
        # This is git's own way of locking and replacing it.
        lock = self._index.with_name("index.lock")
        scratch = self._index.with_name(f"index.{os.urandom(6).hex()}.tmp")
        try:
            scratch.write_bytes(content)
            lock.touch(exist_ok=False)
            replace_file(scratch, lock)
        except OSError as error:
            scratch.unlink(missing_ok=True)
            raise UserError(tr("{path} cannot be written: {reason}.", path=lock, reason=reason(error))) from error
        # Git reads again the files that are as new as the index.
        os.utime(lock, ns=(modified, modified))
        replace_file(lock, self._index)


def _unresolved(paths: tuple[str, ...]) -> UserError:
    return UserError(tr("Not staged, because a merge conflict is not resolved: {paths}", paths=some_of(paths)))


async def commit(workspace: Workspace, message: str, env: Mapping[str, str], printed: Callable[[bytes], None]) -> bool:
    """Commit what is staged, and return whether that worked. `printed` gets git's and the hooks' output."""
    command = [git_program(), "commit", "--cleanup=whitespace", "--file=-"]
    async with await workspace.spawn(command, env=without_git_variables(env), stderr=STDOUT) as child:
        process = child.process
        assert process.stdin
        assert process.stdout
        process.stdin.write(message.encode(errors="replace"))
        process.stdin.close()
        while piece := await process.stdout.read(65536):
            printed(piece)
        return await process.wait() == 0
