"""What the user asks to be done in their own repository. Unlike reading, this runs with their whole configuration."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from loop_desktop.changes import disk
from loop_desktop.changes.differences import ABSENT, LINK, SUBMODULE, Version
from loop_desktop.changes.git import Git, fields, git_program, terminated, without_git_variables
from loop_desktop.changes.patches import FilePatch, Stretch
from loop_desktop.changes.plans import FilePlan, RestorePlan, mark_obstructed
from loop_desktop.changes.repository import Repository
from loop_desktop.changes.review import RepositoryDiffs, ReviewedFile
from loop_desktop.changes.store import Store
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.processes import STDOUT
from loop_desktop.workspace.workspace import Workspace

_FROM_INPUT = ("--pathspec-from-file=-", "--pathspec-file-nul")


class Pending(NamedTuple):
    """What could be committed."""

    repository: Repository
    branch: str
    staged: list[str]
    unstaged: list[ReviewedFile]
    has_hooks: bool


def move_files(repository: Repository, files: Sequence[ReviewedFile]) -> None:
    """Stage those that are not staged, and unstage those that are."""
    git = Git(repository.folder)
    if unstaged := [path for file in files if file.group == "unstaged" for path in file.difference.paths]:
        git.run("add", "--all", "--force", *_FROM_INPUT, feed=terminated(unstaged))
    if staged := [path for file in files if file.group == "staged" for path in file.difference.paths]:
        git.run("reset", "--quiet", *_FROM_INPUT, feed=terminated(staged))


def move_group(diffs: RepositoryDiffs, group: str) -> None:
    move_files(diffs.repository, [file for file in diffs.files() if file.group == group])


def move_hunk(diffs: RepositoryDiffs, file: ReviewedFile, shown: FilePatch, hunk: Stretch) -> None:
    if diffs.patch(file).patch != shown.patch:
        raise UserError(tr("{path} has just changed, so it was left alone. Try again.", path=file.difference.path))
    reverse = file.group == "staged"
    direction = ["--reverse"] if reverse else []
    patch = shown.only(hunk, reverse=reverse)
    Git(diffs.repository.top).run("apply", "--cached", "--whitespace=nowarn", *direction, feed=patch)


def staged_paths(repository: Repository) -> list[str]:
    """Return all that a commit would take, also outside the project's folder."""
    return fields(repository.plain.run("diff", "--cached", "--name-only", "--no-relative", "-z"))


def pending_in(repository: Repository) -> Pending:
    unstaged = [file for file in RepositoryDiffs(repository, trusted=True).files() if file.group == "unstaged"]
    return Pending(repository, repository.branch(), staged_paths(repository), unstaged, repository.has_hooks())


def plan_discard(store: Store, repository: Repository, files: Sequence[ReviewedFile]) -> RestorePlan:
    """Put files back as they are staged. An untracked one is deleted."""
    plan = RestorePlan("discard")
    for step in (half for file in files for half in file.difference.by_path()):
        file = FilePlan(step.path, disk.version_on_disk(store.folder, step.path), ABSENT)
        plan.files[step.path] = file
        if SUBMODULE in (step.old.mode, step.new.mode):
            file.conflict = tr("it is a repository of its own")
        elif step.old.exists:
            reading = "blob" if step.old.mode == LINK else "--filters"
            file.content = Git(repository.folder).run("cat-file", reading, f":0:{repository.prefix}{step.path}")
            file.target = Version(step.old.mode, disk.blob_id(file.content))
    mark_obstructed(store, plan.listed)
    return plan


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
