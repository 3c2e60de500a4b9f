"""Making a worktree: a new branch, the ignored files on the project's list, and perhaps a checkpoint's files."""

import os
import re
import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from loop_desktop.changes import disk
from loop_desktop.changes.differences import SUBMODULE, Version
from loop_desktop.changes.git import Git, fields
from loop_desktop.changes.repository import Repository, repository_of
from loop_desktop.changes.snapshots import notes_of
from loop_desktop.changes.store import opened
from loop_desktop.changes.survey import is_within
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr
from loop_desktop.workspace.worktrees import BRANCH_PREFIX, Recipe, Worktree, home_of, project_of, save_recipe

LONGEST_NAME = 40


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


def free_name(repository: Repository, words: str) -> str:
    """Return a name made of these words that no branch or worktree has."""
    stem = "-".join(re.findall(r"[^\W_]+", words.lower())[:5])[:LONGEST_NAME].strip("-") or "chat"
    taken = repository.plain.line("for-each-ref", "--format=%(refname:lstrip=3)", f"refs/heads/{BRANCH_PREFIX}").split()
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken and not (home_of(repository.top) / name).exists())


def make_worktree(repository: Repository, name: str, recipe: Recipe, start: Start | None, *, trusted: bool) -> Path:
    """Return the project's folder in the new worktree. Unless it is `trusted`, no hook or filter runs."""
    save_recipe(recipe)
    worktree = Worktree(home_of(repository.top) / free_name(repository, name), repository.top)
    git = Git(repository.folder) if trusted else repository.reader(trusted=False)
    commit = _commit_of(repository, start)
    git.run("worktree", "add", "--quiet", "--no-track", "-b", worktree.branch, str(worktree.top), commit)
    folder = worktree.top / repository.prefix
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _copy_listed(repository, recipe, worktree.top)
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
    """Names, in the main checkout's store, the uncommitted files that it last had in common with a worktree."""
    return f"refs/shared/{worktree.top.name}"


def versions_in(git: Git, tree: str) -> dict[str, Version]:
    entries = (entry.partition("\t") for entry in fields(git.run("ls-tree", "-r", "-z", tree)))
    return {path: Version(*description.split()[::2]) for description, _, path in entries}


def _commit_of(repository: Repository, start: Start | None) -> str:
    if start:
        with opened(start.folder) as store:
            head = notes_of(store, start.snapshot).head
        if head and repository.plain.ask("rev-parse", "--verify", "--quiet", f"{head}^{{commit}}"):
            return head
    return "HEAD"


def _copy_listed(repository: Repository, recipe: Recipe, destination: Path) -> None:
    """They are copied and never linked, so that the agent cannot change the main checkout through them."""
    for source in _listed_files(repository.top, recipe):
        path = source.relative_to(repository.top).as_posix()
        target = destination / path
        if not os.path.lexists(target) and not disk.in_the_way(destination, path):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, target)


def _listed_files(top: Path, recipe: Recipe) -> Iterator[Path]:
    for pattern in recipe.copied:
        if ".." in Path(pattern).parts or not Path(pattern.strip("/")).parts or Path(pattern).drive:
            continue
        for match in top.glob(pattern.strip("/")):
            found = match.rglob("*") if match.is_dir() else [match]
            yield from (file for file in found if file.is_file() and ".git" not in file.relative_to(top).parts)


def _take_files_of(start: Start, folder: Path) -> None:
    """The folder is a fresh checkout, so nothing in it can be lost."""
    checked_out = repository_of(folder)
    assert checked_out
    committed = versions_in(checked_out.plain, "HEAD")
    with opened(start.folder) as store:
        wanted = versions_in(store.git, start.snapshot)
        notes = notes_of(store, start.snapshot)
        if notes.large:
            wanted |= store.versions_in(notes.extras, *notes.large)
        for path, version in committed.items():
            if path not in wanted and version.mode != SUBMODULE and not is_within(path, notes.left_out):
                (folder / path).unlink(missing_ok=True)
        differing = [path for path, version in wanted.items() if committed.get(path) != version]
        for path, content in zip(differing, store.each_blob([wanted[path].blob for path in differing]), strict=True):
            if not disk.in_the_way(folder, path):
                disk.write(folder, path, wanted[path].mode, content, notes.permissions(path, wanted[path]))
