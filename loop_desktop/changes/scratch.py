"""A copy of a project as it was at a checkpoint, for trying things on. The project and its `.git` are only read."""

import contextlib
import os
from collections.abc import Collection, Mapping
from pathlib import Path

from loop_desktop.changes.differences import Version
from loop_desktop.changes.git import Git, fields
from loop_desktop.changes.repository import repository_of
from loop_desktop.changes.snapshots import notes_of
from loop_desktop.changes.store import Store, opened
from loop_desktop.changes.survey import delete_tree, folders_above, is_real_folder
from loop_desktop.changes.worktrees.making import copy_listed, files_of
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.file_lock import FileLock
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.workspace.worktrees import load_recipe, project_of


class ScratchCopy:
    """It is prepared like a worktree, but git knows it as a clone. Its methods wait for git, and raise `UserError`.

    Call `remove` when done with it. What a crash leaves is removed when the next copy is made.
    """

    def __init__(self, project: Path) -> None:
        self.project = project
        self.home = data_folder().absolute().resolve() / "cache" / "scratch" / os.urandom(6).hex()
        """A private folder around the copy, with room for other files that go when it does."""
        self._repository = repository_of(project) if project.is_dir() else None
        self._top = self._repository.top if self._repository else project
        self._copy_top = self.home / "copy" / self._top.name
        self.folder = self._copy_top / project.relative_to(self._top)
        """What stands for the project's folder."""
        self.recipe = load_recipe(Path(project_of(str(self._top))))
        self._lock = FileLock(self.home / "lock")
        self._kept: set[str] = set()
        self._tree = ""

    def move_to(self, snapshot: str, replaced: Mapping[str, Version] = {}) -> list[str]:
        """Give the copy a snapshot's files, with some of them `replaced`. Return those that differ from last time.

        Whatever else has appeared in it goes, unless `keep_additions` has been called since.
        """
        try:
            if not self._tree:
                self._make()
            with opened(self.project) as store:
                changed = self._fill(store, snapshot, replaced)
            copy_listed(self._top, self.project, self.recipe, self._copy_top)
        except OSError as error:
            text = tr("{path} could not be copied: {reason}.", path=error.filename, reason=reason(error))
            raise UserError(text) from error
        return changed

    def keep_additions(self) -> None:
        """Have what a set-up command has installed stay from now on."""
        with opened(self.project) as store:
            self._kept = set(self._others(self._git(store)))

    def remove(self) -> None:
        self._lock.release()
        delete_tree(self.home)

    def _make(self) -> None:
        self._lock.acquire()
        for other in self.home.parent.iterdir():
            lock = FileLock(other / "lock")
            if other != self.home and lock.path.exists() and lock.try_acquire():
                lock.release()
                delete_tree(other)
        self._copy_top.mkdir(parents=True)
        if self._repository:
            git = Git(self.home, {"core.hooksPath": os.devnull})
            source = str(self._repository.common_folder)
            git.run("clone", "--quiet", "--shared", "--no-checkout", "--template=", source, str(self._copy_top))
            # A check that pushes must not reach the project.
            self._clone.run("remote", "set-url", "--push", "origin", os.devnull)
        self.folder.mkdir(parents=True, exist_ok=True)

    @property
    def _clone(self) -> Git:
        return Git(self._copy_top, {"core.hooksPath": os.devnull})

    def _git(self, store: Store) -> Git:
        git = store.git.using(GIT_WORK_TREE=str(self.folder), GIT_INDEX_FILE=str(self.home / "index"))
        git.folder = self.folder
        return git

    def _fill(self, store: Store, snapshot: str, replaced: Mapping[str, Version]) -> list[str]:
        notes = notes_of(store, snapshot)
        tree = snapshot
        if notes.large or replaced:
            tree = store.tree_of(files_of(store, snapshot, {}) | dict(replaced))
        self._follow_commit(notes.head)
        git = self._git(store)
        git.run("read-tree", "--reset", "-u", tree)
        self._sweep(self._others(git), {above for path in self._kept for above in folders_above(path)})
        for folder in notes.empty_folders:
            with contextlib.suppress(OSError):
                (self.folder / folder).mkdir(parents=True, exist_ok=True)
        changed = [step.path for step in store.steps(self._tree or store.tree_of({}), tree)]
        self._tree = tree
        return changed

    def _follow_commit(self, head: str) -> None:
        """Some checks ask git. A project inside a larger repository also gets the rest of that, as committed."""
        if not self._repository or not self._clone.ask("rev-parse", "--verify", "--quiet", f"{head}^{{commit}}"):
            return
        self._clone.run("update-ref", "--no-deref", "HEAD", head)
        self._clone.run("read-tree", "--reset", *["-u"] * bool(self._repository.prefix), head)
        self.folder.mkdir(parents=True, exist_ok=True)

    def _others(self, git: Git) -> list[str]:
        return fields(git.run("ls-files", "-z", "--others", "--directory"))

    def _sweep(self, paths: Collection[str], around_kept: Collection[str]) -> None:
        for path in paths:
            if path in around_kept and path not in self._kept:
                inner = (self.folder / path).iterdir()
                self._sweep([path + item.name + "/" * is_real_folder(item) for item in inner], around_kept)
            elif self._kept.isdisjoint((path, *folders_above(path))):
                delete_tree(self.folder / path)
