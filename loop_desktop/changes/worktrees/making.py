"""Making a worktree: a new branch, the ignored files on the project's list, and perhaps a checkpoint's files."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from loop_desktop.changes import disk
from loop_desktop.changes.differences import ABSENT, SUBMODULE, Version
from loop_desktop.changes.git import Git, fields
from loop_desktop.changes.repository import Repository, repository_of
from loop_desktop.changes.snapshots import notes_of
from loop_desktop.changes.store import Store, locked, opened
from loop_desktop.changes.survey import delete_tree, is_within
from loop_desktop.changes.worktrees import bases
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr
from loop_desktop.workspace.worktrees import (
    BRANCH_PREFIX,
    OTHER_PREFIX,
    Recipe,
    Worktree,
    home_of,
    load_recipe,
    project_of,
    save_recipe,
    worktree_at,
)

LONGEST_NAME = 40
LONGEST_OUTPUT = 500
_TRIES = 3
FORK = "refs/loop-desktop/fork"
"""In a worktree that has a repository of its own, the commit that it began at."""


class Start(NamedTuple):
    """A snapshot whose files a new worktree begins with."""

    folder: Path
    snapshot: str


def main_repository(folder: str) -> Repository:
    """Return the repository that worktrees of this folder are made from. This waits for git."""
    project = Path(os.path.realpath(project_of(folder)))
    repository = repository_of(project)
    if repository is None:
        raise UserError(tr("A worktree needs a git repository, and {path} is not in one.", path=project))
    if not repository.head():
        raise UserError(tr("A worktree starts from a commit, and {path} has none yet.", path=project))
    return repository


def worktree_repository(folder: Path) -> Repository:
    own = intact_repository(folder)
    if own is None:
        raise UserError(tr("{path} is no longer a worktree.", path=folder))
    return own


def intact_repository(folder: Path) -> Repository | None:
    """Return None if the folder is gone, or git no longer knows it as a worktree."""
    own = repository_of(folder) if folder.is_dir() else None
    # Without its `.git`, the folder would count as part of a repository around the data folder.
    if own is None or worktree_at(str(own.top)) is None or not (own.git_folder != own.common_folder or fork_of(own)):
        return None
    return own


def fork_of(own: Repository) -> str:
    """Return the commit that a repository of its own began at, or nothing for an ordinary worktree."""
    return own.plain.ask("rev-parse", "--verify", "--quiet", FORK)


def free_name(repository: Repository, words: str) -> str:
    """Return a name made of these words that no branch or worktree has."""
    stem = "-".join(re.findall(r"[^\W_]+", words.lower())[:5])[:LONGEST_NAME].strip("-") or "chat"
    prefix = branch_prefix(repository)
    branches = repository.plain.line("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/").lower().split()
    taken = {branch.removeprefix(prefix).partition("/")[0] for branch in branches if branch.startswith(prefix)}
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken and not _worktree(repository, prefix, name).top.exists())


def branch_prefix(repository: Repository) -> str:
    if repository.plain.ask("rev-parse", "--verify", "--quiet", f"refs/heads/{BRANCH_PREFIX[:-1]}"):
        return OTHER_PREFIX
    return BRANCH_PREFIX


def make_worktree(
    repository: Repository, name: str, recipe: Recipe, start: Start | None, *, trusted: bool, base: str = ""
) -> Path:
    """Return the project's folder in the new worktree. Unless it is `trusted`, no hook or filter runs.

    It starts from a snapshot, else from `base`, which `bases.base_named` explains.
    """
    # Several may be made at once, and must neither take the same name nor fetch into the same reference.
    with locked(home_of(repository.top)):
        origin = bases.starting_point(repository, base, trusted=trusted)
        if start:
            with opened(start.folder) as store:
                commit = repository.plain.line("rev-parse", commit_of(repository, store, start.snapshot))
            origin = replace(origin, commit=commit)
        save_recipe(recipe)
        if sys.platform == "win32" and not repository.plain.ask("config", "core.longpaths"):
            # A worktree's paths are longer than the main checkout's, also for the agent's own git.
            repository.plain.run("config", "core.longpaths", "true")
        worktree = planned_worktree(repository, name)
        repository.plain.run("branch", "--no-track", worktree.branch, origin.commit)
    try:
        bases.save_base(worktree, origin)
        _check_out(bases.git_for(repository, origin, trusted=trusted), worktree)
        return _fill(repository, worktree, recipe, start)
    except BaseException:
        # Nobody has worked in it yet.
        repository.plain.call("worktree", "remove", "--force", str(worktree.top))
        repository.plain.call("branch", "--delete", "--force", worktree.branch)
        bases.forget_base(worktree)
        raise


def _check_out(git: Git, worktree: Worktree) -> None:
    for _ in range(_TRIES):
        done = git.call("worktree", "add", "--quiet", str(worktree.top), worktree.branch)
        # Git gives up if it reads this file of another worktree's just as that is being written.
        if b"/commondir" not in done.stderr:
            break
    if done.returncode:
        printed = done.stderr.decode(errors="replace").strip()[-LONGEST_OUTPUT:]
        raise UserError(tr("Git or one of its hooks failed, so no worktree was made. {output}", output=printed))


def make_separate_copy(repository: Repository, name: str, recipe: Recipe, start: Start, *, trusted: bool) -> Path:
    """Do as `make_worktree`, but give it a repository of its own, which has no commit from after the snapshot."""
    save_recipe(recipe)
    worktree = planned_worktree(repository, name)
    with opened(start.folder) as store:
        commit = repository.plain.line("rev-parse", commit_of(repository, store, start.snapshot))
    try:
        Git(worktree.top.parent).run("init", "--quiet", "--template=", str(worktree.top))
        own = Repository(worktree.top, worktree.top / ".git", worktree.top / ".git", "")
        fetch = "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--update-shallow"
        source = str(repository.common_folder)
        own.plain.using({"protocol.version": "2"}, GIT_ALLOW_PROTOCOL="file").run(*fetch, source, f"{commit}:{FORK}")
        for setting in ("user.name", "user.email"):
            if value := repository.plain.ask("config", "--local", setting):
                own.plain.run("config", setting, value)
        own.reader(trusted=trusted).run("checkout", "--quiet", "-b", worktree.branch, commit)
        return _fill(repository, worktree, recipe, start)
    except BaseException:
        delete_tree(worktree.top)
        raise


def planned_worktree(repository: Repository, name: str) -> Worktree:
    """Return the worktree that would be made for a name."""
    return _worktree(repository, branch_prefix(repository), free_name(repository, name))


def _worktree(repository: Repository, prefix: str, name: str) -> Worktree:
    return Worktree(home_of(repository.top) / (prefix + name).removeprefix(BRANCH_PREFIX), repository.top)


def _fill(repository: Repository, worktree: Worktree, recipe: Recipe, start: Start | None) -> Path:
    folder = worktree.top / repository.prefix
    try:
        folder.mkdir(parents=True, exist_ok=True)
        copy_listed(repository.top, repository.folder, recipe, worktree.top)
    except OSError as error:
        text = tr("{path} could not be copied: {reason}.", path=error.filename, reason=reason(error))
        raise UserError(text) from error
    if start:
        _take_files_of(start, folder)
        if start.folder == repository.folder:
            with opened(start.folder) as store:
                store.keep(shared_reference(worktree), start.snapshot)
    return folder


def shared_reference(worktree: Worktree) -> str:
    """Names, in the main checkout's store, the snapshot that a worktree began with."""
    return f"refs/shared/{worktree.top.name}"


def brought_reference(worktree: Worktree) -> str:
    """Names, in the main checkout's store, the worktree's files as they were last brought in."""
    return f"{shared_reference(worktree)}.brought"


def files_of(store: Store, snapshot: str, committed: dict[str, Version]) -> dict[str, Version]:
    """Return the files that a worktree takes from a snapshot, and as absent the committed ones that it lacks.

    Git can set up a submodule only in an empty folder.
    """
    notes = notes_of(store, snapshot)
    held = store.versions_in(snapshot)
    files = {path: ABSENT for path in committed if path not in held and not is_within(path, notes.left_out)}
    files |= held
    if notes.large:
        files |= store.versions_in(notes.extras, *notes.large)
    submodules = submodules_in(committed)
    if not submodules:
        return files
    return {path: version for path, version in files.items() if not is_within(f"{path}/", submodules)}


def submodules_in(committed: dict[str, Version]) -> set[str]:
    return {f"{path}/" for path, version in committed.items() if version.mode == SUBMODULE}


def versions_in(git: Git, tree: str) -> dict[str, Version]:
    entries = (entry.partition("\t") for entry in fields(git.run("ls-tree", "-r", "-z", tree)))
    return {path: Version(*description.split()[::2]) for description, _, path in entries}


def staged_in(own: Repository) -> dict[str, Version]:
    entries = (entry.partition("\t") for entry in fields(own.plain.run("ls-files", "-z", "--stage")))
    return {path: Version(*description.split()[:2]) for description, _, path in entries}


def commit_of(repository: Repository, store: Store, snapshot: str) -> str:
    """Return the commit that was checked out at a snapshot, if the repository still has it."""
    head = notes_of(store, snapshot).head
    return repository.plain.ask("rev-parse", "--verify", "--quiet", f"{head}^{{commit}}") or "HEAD"


def copy_listed(top: Path, project: Path, recipe: Recipe, destination: Path) -> None:
    """Copy the files on the recipe's list. Through links to them, an agent could change the main checkout."""
    for source in _listed_files(top, project, recipe):
        path = source.relative_to(top).as_posix()
        target = destination / path
        if not os.path.lexists(target) and not disk.in_the_way(destination, path):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, target)


def listed_paths(repository: Repository) -> set[str]:
    """Return the files that a new worktree gets copies of, from the repository's top."""
    files = _listed_files(repository.top, repository.folder, load_recipe(repository.top))
    return {file.relative_to(repository.top).as_posix() for file in files}


def _listed_files(top: Path, project: Path, recipe: Recipe) -> Iterator[Path]:
    """A project in a subfolder has its own `.env`, so the patterns count from there too."""
    for pattern in recipe.copied:
        if ".." in Path(pattern).parts or not Path(pattern.strip("/")).parts or Path(pattern).drive:
            continue
        for match in {match for folder in {top, project} for match in folder.glob(pattern.strip("/"))}:
            found = match.rglob("*") if match.is_dir() else [match]
            yield from (file for file in found if file.is_file() and ".git" not in file.relative_to(top).parts)


def _take_files_of(start: Start, folder: Path) -> None:
    """The folder is a fresh checkout, so nothing in it can be lost."""
    committed = versions_in(worktree_repository(folder).plain, "HEAD")
    with opened(start.folder) as store:
        wanted = files_of(store, start.snapshot, committed)
        notes = notes_of(store, start.snapshot)
        for path, version in wanted.items():
            if not version.exists:
                (folder / path).unlink(missing_ok=True)
        differing = [path for path, version in wanted.items() if version.exists and committed.get(path) != version]
        for path, content in zip(differing, store.each_blob([wanted[path].blob for path in differing]), strict=True):
            if not disk.in_the_way(folder, path):
                permissions = notes.permissions(path, wanted[path])
                # Git has flushed none of the checkout, and a flush here would wait for all of it.
                disk.write(folder, path, wanted[path].mode, content, permissions, flushes=False)
