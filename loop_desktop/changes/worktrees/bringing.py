"""Bringing a worktree's work, committed or not, into the main checkout's files. It is all or nothing."""

from pathlib import Path

from loop_desktop.changes import disk
from loop_desktop.changes.differences import ABSENT, LINK, SUBMODULE, Difference, Version
from loop_desktop.changes.git import Git
from loop_desktop.changes.plans import FilePlan, RestorePlan, mark_obstructed, take_back
from loop_desktop.changes.repository import Repository, repository_of
from loop_desktop.changes.restoring import at_rest, carry_out
from loop_desktop.changes.review import RepositoryDiffs
from loop_desktop.changes.runs import require_rest
from loop_desktop.changes.store import Store
from loop_desktop.changes.worktrees.making import main_repository, shared_reference, versions_in
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.workspace.worktrees import Worktree, home_of, project_of


class Bringing:
    """`plan` comes first. Both wait for git, which runs the repository's filters."""

    def __init__(self, worktree: Worktree, folder: Path) -> None:
        self._worktree = worktree
        self._folder = folder
        self._main_folder = Path(project_of(str(folder)))
        self._ledger = f"worktrees-{home_of(worktree.main_top).name[-8:]}"
        self._theirs: dict[str, Version] = {}

    def plan(self) -> RestorePlan:
        require_rest(self._folder)
        main = main_repository(str(self._folder))
        own = repository_of(self._folder)
        if own is None:
            raise UserError(tr("This folder is not in a git repository."))
        base = own.plain.line("merge-base", "HEAD", main.head())
        files = RepositoryDiffs(own, trusted=True, base=base).files()
        steps = {half.path: half.old for file in files for half in file.difference.by_path()}
        committed = versions_in(own.plain, base)
        plan = RestorePlan("bring", left_out=self._outside(own, base))
        with at_rest(self._ledger, self._main_folder) as (store, _):
            shared = self._shared(store)
            for path in {*steps, *(path for path in shared if shared[path] != committed.get(path))}:
                if (self._folder / path / ".git").exists() or committed.get(path, ABSENT).mode == SUBMODULE:
                    plan.left_out.append(path)
                    continue
                bases = [shared[path]] if path in shared else []
                if path in steps:
                    bases.append(_checked_out(store, own, base, path, committed.get(path, ABSENT)))
                plan.files[path] = self._plan_file(store, path, bases)
            mark_obstructed(store, plan.listed)
        return plan

    def carry_out(self, plan: RestorePlan) -> None:
        with at_rest(self._ledger, self._main_folder) as (store, ledger):
            carry_out(store, ledger, plan, plan.files, "")
            store.keep(shared_reference(self._worktree), store.tree_of(self._shared(store) | self._theirs))

    def _shared(self, store: Store) -> dict[str, Version]:
        name = shared_reference(self._worktree)
        return versions_in(store.git, name) if store.kept(name) else {}

    def _plan_file(self, store: Store, path: str, bases: list[Version]) -> FilePlan:
        """Merge from the latest state that both sides had, else from the commit that they share."""
        theirs = disk.version_on_disk(self._folder, path)
        if theirs.exists:
            theirs = Version(theirs.mode, store.add_blob(disk.content_on_disk(self._folder / path)))
        self._theirs[path] = theirs
        attempts = [take_back(store, RestorePlan("bring"), Difference(path, theirs, base)) for base in bases]
        file = next((attempt for attempt in attempts if not attempt.conflict), attempts[0])
        if theirs == bases[0]:
            return FilePlan(path, file.present, file.present)
        if file.conflict:
            file.conflict = tr("the main checkout has other changes there")
        return file

    def _outside(self, own: Repository, base: str) -> list[str]:
        """Return the changed files of the repository that are not in the project's folder."""
        top = repository_of(self._worktree.top) if own.prefix else None
        files = RepositoryDiffs(top, trusted=True, base=base).files() if top else []
        return [file.difference.path for file in files if not file.difference.path.startswith(own.prefix)]


def _checked_out(store: Store, own: Repository, commit: str, path: str, version: Version) -> Version:
    """Return a committed file as a checkout would have written it."""
    if not version.exists:
        return ABSENT
    reading = "blob" if version.mode == LINK else "--filters"
    content = Git(own.folder).run("cat-file", reading, f"{commit}:{own.prefix}{path}")
    return Version(version.mode, store.add_blob(content))
