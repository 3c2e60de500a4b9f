"""Taking a snapshot: a commit whose message says what its tree does not hold, and whose parent holds the extras."""

import contextlib
import heapq
import json
import shutil
import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import msgspec

from loop_desktop.changes import attributes, coverage
from loop_desktop.changes.attributes import Attributes
from loop_desktop.changes.borrowing import copy_last_commit, hash_by_borrowing, is_worth_borrowing
from loop_desktop.changes.differences import EXECUTABLE, FOLDER, Version
from loop_desktop.changes.disk import blob_id
from loop_desktop.changes.extras import IgnoredFiles, StoredExtra, hold_extras, tree_of_extras
from loop_desktop.changes.git import Git, GitFailure, fields, terminated
from loop_desktop.changes.repair import repairing, seems_damaged
from loop_desktop.changes.repository import Repository, repository_of
from loop_desktop.changes.store import LATEST, Store
from loop_desktop.changes.survey import (
    HISTORY,
    TOO_LARGE,
    Survey,
    fits_in_a_command,
    folders_above,
    is_within,
    stamp_of,
)
from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

VERSION = 2
_MOST_REMEMBERED = 500
_DROP = ("update-index", "-z", "--force-remove", "--stdin")


class Notes(msgspec.Struct, frozen=True, omit_defaults=True):
    """A folder's path ends in a slash."""

    version: int = 1
    head: str = ""
    left_out: dict[str, str] = {}
    extras: str = ""
    """The commit that holds the ignored and the large files."""
    large: tuple[str, ...] = ()
    """The extras that are not ignored."""
    modes: dict[str, int] = msgspec.field(default_factory=dict, name="private")
    """The permissions that differ from the usual ones."""
    usual_file_mode: int | None = None
    usual_folder_mode: int | None = None
    links: dict[str, int] = {}
    empty_folders: tuple[str, ...] = ()

    def permissions(self, path: str, version: Version) -> int | None:
        """Return None where they are not known."""
        if version == FOLDER:
            return self.modes.get(path, self.usual_folder_mode)
        if not version.is_file:
            return None
        return self.modes.get(path, attributes.usual_mode(self.usual_file_mode, can_run=version.mode == EXECUTABLE))


class _Memory(msgspec.Struct):
    """What spares the next snapshot work. It can be lost."""

    rules: str = ""
    """A digest of what decides which files are ignored."""
    fresh: list[str] = []
    """Git compares whole seconds, so it could miss another change to these."""
    files: Attributes = msgspec.field(default_factory=Attributes)
    extras: dict[str, StoredExtra] = {}
    extras_commit: str = ""
    folders: list[str] = []
    repositories: list[str] = []
    generated: list[str] = []


def take_snapshot(
    store: Store, named: Collection[str] = (), *, closing: bool = False, captured: Callable[[], object] = lambda: None
) -> str:
    """Return the snapshot's id. The `named` files are read even if their size and times are as before.

    One that is `closing` a turn makes do with what there is room for, since the turn cannot be undone without it.
    `captured` is called once the files have been read, and may change again. A repair calls it a second time.
    """
    if not store.folder.is_dir():
        if closing:
            return commit(store.git, store.tree_of({}), Notes(VERSION))
        raise UserError(tr("The folder {path} was moved or deleted.", path=store.folder))
    try:
        if not seems_damaged(store):
            return _take(store, named, captured, closing=closing)
    except GitFailure as failure:
        # Otherwise a file changed its kind while git read it, or the store is damaged.
        if failure.interrupted:
            raise
    with repairing(store):
        return _take(store, named, captured, closing=closing)


def notes_of(store: Store, snapshot: str) -> Notes:
    message = store.git.run("cat-file", "commit", snapshot).partition(b"\n\n")[2]
    return msgspec.convert(json.loads(message), Notes)


def known_folders(store: Store) -> list[str]:
    """Return the folders that the latest snapshot looked into. This needs no lock."""
    return [folder for folder in _recall(store).folders if folder != attributes.ROOT]


def commit(git: Git, tree: str, notes: Notes, *parents: str) -> str:
    options = [word for parent in parents for word in ("-p", parent)]
    return git.line("commit-tree", *options, tree, feed=json.dumps(msgspec.to_builtins(notes)).encode())


def _take(store: Store, named: Collection[str], captured: Callable[[], object], *, closing: bool) -> str:
    if (store.path / "index").exists():
        return _capture(store, named, captured, closing=closing)
    from loop_desktop.changes.sharing import first_snapshot

    with first_snapshot(store) as is_shared:
        return _capture(store, named, captured, closing=closing, is_shared=is_shared)


def _capture(
    store: Store, named: Collection[str], captured: Callable[[], object], *, closing: bool, is_shared: bool = False
) -> str:
    git = store.git
    is_first = not (store.path / "index").exists()
    memory = _recall(store)
    repository = None
    with contextlib.suppress(UserError):
        repository = repository_of(store.folder)
    with ThreadPoolExecutor(1) as beside:
        copying = None
        if is_first and repository and is_worth_borrowing(store, repository):
            copying = beside.submit(copy_last_commit, store, repository)
        survey, ignored = _look(store, repository, memory)
        if not memory.folders:
            survey.touched = list(survey.held)
        doubted = [path for path in map(survey.spelling.of, named) if path in survey.held]
        doubted = [path for path in {*doubted, *memory.fresh} if survey.status_of(path)]
        survey.include(doubted)
        room = _make_room(store, survey, closing=closing)
        hashed_from = time.time() - 1
        if repository and copying:
            hash_by_borrowing(store, repository, survey.to_hash, copying)
            hashing = beside.submit(_update_index, git, [], ())
        else:
            hashing = beside.submit(_update_index, git, survey.to_drop + doubted, survey.to_hash)
        # Git would take a tree that was linked as proof that all below it is there too.
        writing = beside.submit(git.line, "write-tree", *["--ignore-cache-tree"] * is_shared)
        extras = hold_extras(store, survey, ignored.files | survey.large, memory.extras, room, closing=closing)
        _keep_extras(store, memory, extras)
        notes = _notes(store, survey, ignored, memory)
        if repository:
            notes = msgspec.structs.replace(notes, head=repository.head())
        hashing.result()
        captured()
        snapshot = commit(git, writing.result(), notes, *filter(None, [notes.extras]))
    git.run("update-ref", LATEST, snapshot)
    fresh = [path for path, status in survey.to_hash.items() if status.st_ctime >= hashed_from]
    memory.fresh = heapq.nlargest(_MOST_REMEMBERED, fresh, key=lambda path: survey.to_hash[path].st_ctime)
    write_atomically(store.path / "memory.json", json.dumps(msgspec.to_builtins(memory)).encode())
    return snapshot


def _update_index(git: Git, dropped: list[str], hashed: Collection[str]) -> None:
    """Each command rewrites the whole index, so one does both jobs where it can."""
    if not fits_in_a_command(dropped):
        git.run(*_DROP, feed=terminated(dropped))
        dropped = []
    if dropped or hashed:
        dropping = ["--force-remove", *(f"./{path}" for path in dropped), "--no-force-remove"]
        git.run("update-index", *dropping, "--add", "--remove", "--replace", "-z", "--stdin", feed=terminated(hashed))


def _recall(store: Store) -> _Memory:
    with contextlib.suppress(OSError, ValueError):
        if (store.path / "index").exists():
            return msgspec.convert(json.loads((store.path / "memory.json").read_bytes()), _Memory)
    return _Memory()


def _look(store: Store, repository: Repository | None, memory: _Memory) -> tuple[Survey, IgnoredFiles]:
    """Survey the folder. If the rules may have changed, the index first loses the files that they now ignore."""
    survey = Survey(store, repository)
    survey.look(memory.repositories, memory.generated)
    rules = _digest_of_rules(survey, repository)
    if rules != memory.rules or any(path.endswith(".gitignore") for path in (*survey.to_hash, *survey.to_drop)):
        listed = fields(store.git.run("ls-files", "-z", "--cached", "--ignored", "--exclude-standard"))
        if now_ignored := [path for path in listed if not any(survey.tracked_in(path))]:
            store.git.run(*_DROP, feed=terminated(now_ignored))
            memory.files.forget(now_ignored)
            memory.fresh = list(set(memory.fresh).difference(now_ignored))
            survey = Survey(store, repository)
            survey.look(memory.repositories, memory.generated)
    memory.rules = rules
    memory.generated = sorted(survey.generated)
    ignored = IgnoredFiles(survey)
    survey.include(path for path in ignored.tracked if path not in survey.held)
    return survey, ignored


def _digest_of_rules(survey: Survey, repository: Repository | None) -> str:
    """A `.gitignore` may ignore itself, and the user's index says which ignored files are tracked all the same."""
    folders = (path for path in survey.ignored if path.endswith("/"))
    files = [survey.folder / path for path in survey.ignored if path.endswith(".gitignore")]
    if repository:
        files.append(repository.git_folder / "index")
    stamps = []
    for file in files:
        with contextlib.suppress(OSError):
            stamps.append(stamp_of(file.lstat()))
    return blob_id(survey.rules + terminated([*stamps, *folders]))


def _make_room(store: Store, survey: Survey, *, closing: bool) -> int:
    """Leave out the largest files if not all fit, and return how many bytes of the disk remain for extras."""
    free = shutil.disk_usage(store.path).free - coverage.FREE_SPACE_FLOOR
    files = survey.to_hash
    size = sum(status.st_size for status in files.values())
    is_too_much = len(files) > coverage.MOST_NEW_FILES or size > coverage.MOST_NEW_BYTES
    if not is_too_much and size <= free:
        return free - size
    if not closing and is_too_much:
        raise UserError(tr("The folder has over 200,000 new files or 4 GB of them. List the bulk in .gitignore."))
    if not closing:
        raise UserError(tr("The disk is nearly full."))
    room = min(free, coverage.MOST_NEW_BYTES)
    for count, path in enumerate(sorted(files, key=lambda path: files[path].st_size), 1):
        room -= files[path].st_size
        if room < 0 or count > coverage.MOST_NEW_FILES:
            survey.leave_out(path, TOO_LARGE, files.pop(path))
            survey.to_drop.append(path)
    return max(0, free - sum(status.st_size for status in files.values()))


def _keep_extras(store: Store, memory: _Memory, held: dict[str, StoredExtra]) -> None:
    if not held:
        memory.extras_commit = ""
    elif held != memory.extras:
        memory.extras_commit = commit(store.git, tree_of_extras(store, held), Notes())
    memory.extras = held


def _notes(store: Store, survey: Survey, ignored: IgnoredFiles, memory: _Memory) -> Notes:
    memory.files.note({path: status for path in survey.touched if (status := survey.status_of(path))})
    memory.files.forget(survey.to_drop)
    memory.files.note(survey.to_hash)
    files = deepcopy(memory.files)
    extras = ignored.files | survey.large
    files.note({path: extras[path] for path in memory.extras})
    bare = dict(attributes.bare_folders(store.folder, survey.new_folders, {*survey.ignored, *survey.left_out}))
    emptied = {path.rpartition("/")[0] + "/" for path in survey.to_drop if "/" in path}
    for folder in {above for path in emptied for above in folders_above(path)}:
        if survey.is_reached(folder) and not is_within(folder, survey.left_out):
            bare[folder] = attributes.is_empty_folder(store.folder / folder)
    parents = {path[: path.rfind("/") + 1] for path in (*survey.touched, *survey.to_hash, *survey.ignored)}
    folders = {*memory.folders, *bare, *ignored.folders}.union(*map(folders_above, parents))
    modes = attributes.folder_modes(store.folder, folders)
    memory.folders = list(modes)
    inner = (folder for folder in modes if folder != attributes.ROOT and survey.is_repository(folder))
    memory.repositories = sorted(folder for folder in inner if survey.is_reached(folder))
    left_out = dict(survey.left_out)
    for folder in ("", *memory.repositories):
        with contextlib.suppress(OSError):
            path, stamp = attributes.history_of(store.folder, folder)
            left_out[path] = f"{HISTORY} {stamp}"
    usual = attributes.most_common(modes.values())
    return Notes(
        VERSION,
        left_out=left_out,
        extras=memory.extras_commit,
        large=tuple(path for path in survey.large if path in memory.extras),
        modes=files.modes | {folder: mode for folder, mode in modes.items() if mode != usual},
        usual_file_mode=files.usual,
        usual_folder_mode=usual,
        links=files.links,
        empty_folders=(*(folder for folder, is_empty in bare.items() if is_empty), *ignored.empty_folders),
    )
