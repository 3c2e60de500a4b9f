"""Bringing a worktree's work, committed or not, into the main checkout's files. A conflict stops it until settled."""

import dataclasses
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from pathlib import Path

from loop_desktop.changes import coverage, disk
from loop_desktop.changes.differences import ABSENT, Difference, Version
from loop_desktop.changes.git import fields, terminated
from loop_desktop.changes.ledger import ledger_of
from loop_desktop.changes.plans import FilePlan, UndoPlan, mark_obstructed, plan_redo, take_back
from loop_desktop.changes.repository import Repository
from loop_desktop.changes.review import RepositoryDiffs
from loop_desktop.changes.runs import require_rest
from loop_desktop.changes.spelling import Spelling
from loop_desktop.changes.store import Store, folder_key, opened
from loop_desktop.changes.survey import is_real_folder, is_within
from loop_desktop.changes.undo import at_rest, carry_out
from loop_desktop.changes.worktrees import conflicts, making
from loop_desktop.changes.worktrees.conflicts import Conflict, Side, Sides
from loop_desktop.changes.worktrees.records import read_record, write_record
from loop_desktop.changes.worktrees.states import checked_out, with_line_ends_of
from loop_desktop.conversation.changes import Doubt
from loop_desktop.host.language import tr
from loop_desktop.workspace.worktrees import Worktree, home_of, project_of

_IGNORED = ("status", "--porcelain", "-z", "--ignored=matching", "-unormal", "--no-renames", "--ignore-submodules=all")


class Bringing:
    """`plan` comes first. All of this waits for git, which runs the repository's filters."""

    def __init__(self, worktree: Worktree, folder: Path) -> None:
        self._worktree = worktree
        self._folder = folder
        self._main_folder = Path(project_of(str(folder)))
        self._ledger = f"worktrees-{home_of(worktree.main_top).name[-8:]}"
        self._record = making.brought_reference(worktree)
        self._theirs: dict[str, Version] = {}
        self._conflicts: dict[str, Conflict] = {}
        """Those in which a side can be taken."""
        self._marked: set[str] = set()
        """The files that the agent has been asked to resolve, and has not."""

    def plan(self) -> UndoPlan:
        require_rest(self._folder)
        plan = UndoPlan("bring")
        with at_rest(self._ledger, self._main_folder) as (store, _):
            plan.files = {file.path: file for file in self._files(store, plan.left_out)}
            mark_obstructed(store, plan.listed)
        plan.left_out[:0] = _ignored_changes(self._worktree, making.worktree_repository(self._folder))
        return plan

    def is_all_in(self) -> bool:
        """Tell whether the main checkout's files have all the work, apart from ignored files."""
        left_out: list[str] = []
        with opened(self._main_folder) as store:
            return not any(file.changes_anything for file in self._files(store, left_out)) and not left_out

    def has_edits(self) -> bool:
        """Tell whether the worktree has uncommitted changes besides those that it began with."""
        own = making.worktree_repository(self._folder)
        files = RepositoryDiffs(own, trusted=True, base="HEAD").files()
        with opened(self._main_folder) as store:
            began = self._began_with(store, own)
        paths = (path for file in files for path in file.difference.paths)
        is_edited = any(disk.version_on_disk(self._folder, path) != began.get(path) for path in paths)
        return is_edited or bool(self._outside(own, "HEAD"))

    def sides_of(self, path: str) -> Sides | None:
        """Return None for a conflict in which no side can be taken, such as a folder that is in the way."""
        if path not in self._conflicts:
            return None
        with opened(self._main_folder) as store:
            return conflicts.sides_of(store, self._conflicts[path])

    def settled(self, plan: UndoPlan, taken: Mapping[str, Side]) -> UndoPlan:
        """Return the plan with a side taken in these conflicts, and without the others."""
        files = {path: file for path, file in plan.files.items() if not file.conflict}
        with opened(self._main_folder) as store:
            for path in taken.keys() & self._conflicts.keys():
                target = conflicts.taking(store, self._conflicts[path], taken[path])
                files[path] = FilePlan(path, plan.files[path].present, target)
        return dataclasses.replace(plan, files=files)

    def hand_to_agent(self) -> list[str]:
        """Put both sides of each conflict in text into the worktree's file, and return the files that have both.

        The main checkout's side then counts as shared, so whatever the agent makes of the two can be brought in.
        """
        marking = UndoPlan("bring")
        with opened(self._main_folder) as store:
            for path, conflict in self._conflicts.items():
                if both := conflicts.marked(store, conflict):
                    mode, content = both
                    marking.files[path] = FilePlan(
                        path, self._theirs[path], Version(mode, disk.blob_id(content)), content
                    )
        with at_rest(f"merges-{folder_key(self._folder)}", self._folder) as (store, ledger):
            carry_out(store, ledger, marking, marking.files, "")
        with opened(self._main_folder) as store:
            shared = {path: self._conflicts[path].main for path in marking.files}
            write_record(store, self._record, read_record(store, self._record) | shared)
        return sorted({*marking.files, *self._marked})

    def carry_out(self, plan: UndoPlan, chosen: Collection[str]) -> None:
        """Only the files that the plan has doubts about can be left out of a bringing in."""
        if plan.kind == "bring":
            chosen = {path for path, file in plan.files.items() if path in chosen or file.conflict or not file.doubt}
        with at_rest(self._ledger, self._main_folder) as (store, ledger):
            done = carry_out(store, ledger, plan, chosen, self._worktree.top.name)
            brought = read_record(store, self._record)
            if plan.kind == "bring":
                write_record(store, f"{self._record}-before-{done.id}", brought)
                write_record(store, self._record, brought | {path: self._theirs[path] for path in chosen})
            elif store.kept(before := f"{self._record}-before-{plan.takes_back}"):
                # A conflict that was settled is open again.
                staying = {file.path for file in plan.listed if file.path not in chosen}
                kept = {path: version for path, version in brought.items() if path in staying}
                write_record(store, self._record, read_record(store, before) | kept)

    def last_brought(self) -> dict[str, Version]:
        """Return the worktree's files as the main checkout last got them."""
        with opened(self._main_folder) as store:
            return read_record(store, self._record)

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

    def _files(self, store: Store, left_out: list[str]) -> Iterator[FilePlan]:
        """Yield what becomes of each file in the main checkout, and add to `left_out` those that cannot come."""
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
        left_out += self._outside(own, base)
        brought = read_record(store, self._record)
        shared = self._began_with(store, own) | brought
        earlier = {path for path in shared if shared[path] != committed.get(path, ABSENT)} - changed
        self._theirs = {}
        self._conflicts = {}
        self._marked = set()
        for path in changed | (earlier - _ignored(main, earlier - committed.keys())):
            if (self._folder / path / ".git").exists() or is_within(f"{path}/", submodules):
                left_out.append(path)
                continue
            theirs = disk.version_on_disk(self._folder, path, spelling)
            if path not in changed and theirs == shared[path]:
                continue
            content = b""
            if theirs.exists:
                content = disk.content_on_disk(self._folder / path)
                theirs = Version(theirs.mode, store.add_blob(content))
            self._theirs[path] = theirs
            original = checked_out(store, own, base, path, committed.get(path, ABSENT))
            states = with_line_ends_of(store, main, path, [original, shared.get(path, original), theirs])
            file = _plan_file(store, path, *states)
            if path in brought and file.changes_anything and conflicts.has_markers(content):
                file.conflict = tr("the worktree’s file still has conflict markers")
                self._marked.add(path)
            elif file.conflict:
                self._conflicts[path] = _conflict_in(store, file, *states)
            elif file.action == "delete" and path not in committed and path not in brought:
                file.doubt = Doubt.MAIN_CHECKOUTS
            yield file

    def _began_with(self, store: Store, own: Repository) -> dict[str, Version]:
        name = making.shared_reference(self._worktree)
        if not store.kept(name):
            return {}
        if store.git.line("cat-file", "-t", name) == "tree":
            # An earlier release kept here what it had brought in.
            return store.versions_in(name)
        return making.files_of(store, name, making.versions_in(own.plain, making.commit_of(own, store, name)))

    def _outside(self, own: Repository, base: str) -> list[str]:
        """Return the changed files outside the project's folder, unless the main checkout has the same."""
        if not own.prefix:
            return []
        files = RepositoryDiffs(making.worktree_repository(self._worktree.top), trusted=True, base=base).files()
        paths = (file.difference.path for file in files)
        return [path for path in paths if not path.startswith(own.prefix) and _differs(self._worktree, path)]


def _plan_file(store: Store, path: str, original: Version, shared: Version, theirs: Version) -> FilePlan:
    """Merge a file from the commit that both sides started at, by way of the state that they last shared.

    The first step brings again what the main checkout has discarded, and fails if it has built on that instead.
    """
    for states in ((original, shared, theirs), (shared, theirs), (original, theirs)):
        file = _merged_through(store, path, *states)
        if not file.conflict:
            return file
        if shared == theirs != original:
            # The main checkout has had this state, and has its own answer to it.
            return FilePlan(path, file.present, file.present)
    file.conflict = tr("the main checkout has other changes there")
    return file


def _merged_through(store: Store, path: str, *states: Version) -> FilePlan:
    plan = UndoPlan("bring")
    for earlier, later in pairwise(states):
        take_back(store, plan, Difference(path, later, earlier))
    return plan.files[path]


def _conflict_in(store: Store, file: FilePlan, original: Version, shared: Version, theirs: Version) -> Conflict:
    """The main checkout's side first gets again what was discarded there, as it would without a conflict."""
    ours = file.present
    if ours.exists:
        ours = Version(ours.mode, store.add_blob(disk.content_on_disk(store.folder / file.path)))
    caught_up = _merged_through(store, file.path, original, shared)
    if caught_up.content is not None and not caught_up.conflict:
        ours = Version(caught_up.target.mode, store.add_blob(caught_up.content))
    return Conflict(shared, ours, theirs)


def _ignored(main: Repository, paths: Collection[str]) -> set[str]:
    git = main.plain.using(GIT_LITERAL_PATHSPECS="")
    asked = terminated(f"./{path}" for path in paths)
    return {path[2:] for path in fields(git.call("check-ignore", "--no-index", "-z", "--stdin", feed=asked).stdout)}


def _ignored_changes(worktree: Worktree, own: Repository) -> list[str]:
    """Return the ignored files and folders that the main checkout lacks or has otherwise, files first."""
    ignored = (record[3:] for record in fields(own.plain.run(*_IGNORED)) if record.startswith("!"))
    differing = sorted((path for path in ignored if _differs(worktree, path)), key=lambda path: path.endswith("/"))
    return [path.removeprefix(own.prefix) for path in differing]


def _differs(worktree: Worktree, path: str) -> bool:
    """Dependencies and build output are nobody's work."""
    path = path.removesuffix("/")
    place = worktree.top / path
    try:
        if not is_real_folder(place):
            return disk.version_at(worktree.top, path).blob != disk.version_at(worktree.main_top, path).blob
        if coverage.is_generated(place, is_ignored=True):
            return False
        return any(_differs(worktree, f"{path}/{inner.name}") for inner in place.iterdir())
    except OSError:
        return True
