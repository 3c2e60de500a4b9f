"""Bringing a worktree's work, committed or not, into the main checkout's files. It is all or nothing."""

from collections.abc import Collection
from itertools import pairwise
from pathlib import Path

from loop_desktop.changes import disk
from loop_desktop.changes.coverage import LARGEST_FILE
from loop_desktop.changes.differences import ABSENT, LINK, Difference, Version
from loop_desktop.changes.git import fields, terminated
from loop_desktop.changes.ledger import ledger_of
from loop_desktop.changes.plans import FilePlan, UndoPlan, mark_obstructed, plan_redo, take_back
from loop_desktop.changes.repository import Repository
from loop_desktop.changes.review import RepositoryDiffs
from loop_desktop.changes.runs import require_rest
from loop_desktop.changes.snapshots import Notes, commit, notes_of
from loop_desktop.changes.spelling import Spelling
from loop_desktop.changes.store import Store
from loop_desktop.changes.survey import is_within
from loop_desktop.changes.undo import at_rest, carry_out
from loop_desktop.changes.worktrees import making
from loop_desktop.conversation.changes import Doubt
from loop_desktop.host.language import tr
from loop_desktop.workspace.worktrees import Worktree, home_of, project_of


class Bringing:
    """`plan` comes first. All of this waits for git, which runs the repository's filters."""

    def __init__(self, worktree: Worktree, folder: Path) -> None:
        self._worktree = worktree
        self._folder = folder
        self._main_folder = Path(project_of(str(folder)))
        self._ledger = f"worktrees-{home_of(worktree.main_top).name[-8:]}"
        self._theirs: dict[str, Version] = {}

    def plan(self) -> UndoPlan:
        require_rest(self._folder)
        main = making.main_repository(str(self._folder))
        own = making.worktree_repository(self._folder)
        base = making.fork_of(own) or own.plain.line("merge-base", "HEAD", main.head())
        committed = making.versions_in(own.plain, base)
        files = RepositoryDiffs(own, trusted=True, base=base).files()
        changed = {path for file in files for path in file.difference.paths}
        spelling = Spelling(self._folder)
        # Where the disk ignores case, git does not notice that a file was renamed to another.
        changed.update(name for path in committed if not spelling.is_right(path) for name in (path, spelling.of(path)))
        submodules = making.submodules_in(committed)
        plan = UndoPlan("bring", left_out=self._outside(own, base))
        with at_rest(self._ledger, self._main_folder) as (store, _):
            brought = self._brought(store)
            shared = self._began_with(store, own) | brought
            earlier = {path for path in shared if shared[path] != committed.get(path, ABSENT)} - changed
            self._theirs = {}
            for path in changed | (earlier - _ignored(main, earlier - committed.keys())):
                if (self._folder / path / ".git").exists() or is_within(f"{path}/", submodules):
                    plan.left_out.append(path)
                    continue
                theirs = disk.version_on_disk(self._folder, path, spelling)
                if path not in changed and theirs == shared[path]:
                    continue
                if theirs.exists:
                    theirs = Version(theirs.mode, store.add_blob(disk.content_on_disk(self._folder / path)))
                self._theirs[path] = theirs
                original = _checked_out(store, own, base, path, committed.get(path, ABSENT))
                states = _with_line_ends_of(store, main, path, [original, shared.get(path, original), theirs])
                file = _plan_file(store, path, *states)
                if file.action == "delete" and path not in committed and path not in brought:
                    file.doubt = Doubt.MAIN_CHECKOUTS
                plan.files[path] = file
            mark_obstructed(store, plan.listed)
        return plan

    def carry_out(self, plan: UndoPlan, chosen: Collection[str]) -> None:
        """Only the files that the plan has doubts about can be left out of a bringing in."""
        if plan.kind == "bring":
            chosen = {path for path, file in plan.files.items() if path in chosen or file.conflict or not file.doubt}
        with at_rest(self._ledger, self._main_folder) as (store, ledger):
            carry_out(store, ledger, plan, chosen, self._worktree.top.name)
            if plan.kind == "bring":
                brought = self._brought(store) | {path: self._theirs[path] for path in chosen}
                deleted = Notes(left_out={path: "deleted" for path, version in brought.items() if not version.exists})
                store.keep(making.brought_reference(self._worktree), commit(store.git, store.tree_of(brought), deleted))

    def latest(self) -> str:
        """Return the latest bringing in of this worktree that can be taken back, or nothing."""
        standing = reversed(ledger_of(self._ledger, self._main_folder).standing)
        return next((done.id for done in standing if done.before and done.prompt == self._worktree.top.name), "")

    def settle_interruption(self) -> bool:
        """Take back a bringing in that was cut short, unless its files have changed since. Tell whether one stands."""
        with at_rest(self._ledger, self._main_folder) as (store, ledger):
            own = [done for done in ledger.standing if done.before and done.prompt == self._worktree.top.name]
            if own and not own[-1].complete:
                plan = plan_redo(store, ledger, own[-1].id)
                if not any(file.conflict or file.content is not None for file in plan.listed):
                    carry_out(store, ledger, plan, plan.files, self._worktree.top.name)
        return bool(self.latest())

    def plan_taking_back(self, bringing: str) -> UndoPlan:
        with at_rest(self._ledger, self._main_folder) as (store, ledger):
            return plan_redo(store, ledger, bringing)

    def _began_with(self, store: Store, own: Repository) -> dict[str, Version]:
        name = making.shared_reference(self._worktree)
        if not store.kept(name):
            return {}
        if store.git.line("cat-file", "-t", name) == "tree":
            # An earlier release kept here what it had brought in.
            return store.versions_in(name)
        return making.files_of(store, name, making.versions_in(own.plain, making.commit_of(own, store, name)))

    def _brought(self, store: Store) -> dict[str, Version]:
        name = making.brought_reference(self._worktree)
        if not store.kept(name):
            return {}
        return store.versions_in(name) | dict.fromkeys(notes_of(store, name).left_out, ABSENT)

    def _outside(self, own: Repository, base: str) -> list[str]:
        """Return the changed files of the repository that are not in the project's folder."""
        if not own.prefix:
            return []
        files = RepositoryDiffs(making.worktree_repository(self._worktree.top), trusted=True, base=base).files()
        return [file.difference.path for file in files if not file.difference.path.startswith(own.prefix)]


def _plan_file(store: Store, path: str, original: Version, shared: Version, theirs: Version) -> FilePlan:
    """Merge a file from the commit that both sides started at, by way of the state that they last shared.

    The first step brings again what the main checkout has discarded, and fails if it has built on that instead.
    """
    for states in ((original, shared, theirs), (shared, theirs), (original, theirs)):
        plan = UndoPlan("bring")
        for earlier, later in pairwise(states):
            file = take_back(store, plan, Difference(path, later, earlier))
        if not file.conflict:
            return file
    file.conflict = tr("the main checkout has other changes there")
    return file


def _with_line_ends_of(store: Store, main: Repository, path: str, states: list[Version]) -> list[Version]:
    """Where git converts a file's line ends, give each state those that the main checkout's file has."""
    file = main.folder / path
    if not file.is_file() or file.stat().st_size > LARGEST_FILE:
        return states
    ours = file.read_bytes()
    if b"\0" in ours or b"\n" not in ours or ours.count(b"\r\n") not in (0, ours.count(b"\n")):
        return states
    ending = b"\r\n" if b"\r\n" in ours else b"\n"
    files = [state for state in states if state.is_file]
    contents = dict(zip(files, store.blobs([state.blob for state in files]), strict=True))
    converted = {state: content.replace(b"\r\n", b"\n").replace(b"\n", ending) for state, content in contents.items()}
    if converted == contents or any(b"\0" in content for content in contents.values()):
        return states
    if main.plain.line("hash-object", "--stdin", f"--path={path}", feed=b"a\r\n") != disk.blob_id(b"a\n"):
        return states
    stored = {state: Version(state.mode, store.add_blob(content)) for state, content in converted.items()}
    return [stored.get(state, state) for state in states]


def _ignored(main: Repository, paths: Collection[str]) -> set[str]:
    git = main.plain.using(GIT_LITERAL_PATHSPECS="")
    asked = terminated(f"./{path}" for path in paths)
    return {path[2:] for path in fields(git.call("check-ignore", "--no-index", "-z", "--stdin", feed=asked).stdout)}


def _checked_out(store: Store, own: Repository, commit: str, path: str, version: Version) -> Version:
    """Return a committed file as a checkout would have written it."""
    if not version.exists:
        return ABSENT
    reading = "blob" if version.mode == LINK else "--filters"
    content = own.full.run("cat-file", reading, f"{commit}:{own.prefix}{path}")
    return Version(version.mode, store.add_blob(content))
