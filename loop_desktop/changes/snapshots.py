"""Taking a snapshot: a commit whose message says what its tree does not hold, and whose parent holds the extras."""

import contextlib
import heapq
import json
import shutil
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import msgspec

from loop_desktop.changes import attributes, coverage
from loop_desktop.changes.attributes import Attributes
from loop_desktop.changes.differences import EXECUTABLE, FOLDER, Version
from loop_desktop.changes.disk import blob_id
from loop_desktop.changes.extras import Held, IgnoredFiles, hold_extras, tree_of_extras
from loop_desktop.changes.git import Git, GitFailure, fields, terminated
from loop_desktop.changes.repair import repairing, seems_damaged
from loop_desktop.changes.repository import Repository, repository_of
from loop_desktop.changes.store import LATEST, Store
from loop_desktop.changes.survey import HISTORY, TOO_LARGE, Survey, folders_above, stamp_of
from loop_desktop.host.atomic import replace_file, write_atomically
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

VERSION = 2
_MOST_REMEMBERED = 500
_WORTH_BORROWING = 200
_ADD = ("update-index", "-z", "--add", "--remove", "--replace")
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
    extras: dict[str, Held] = {}
    extras_commit: str = ""
    repositories: list[str] = []
    generated: list[str] = []


def take_snapshot(store: Store, named: Collection[str] = (), *, closing: bool = False) -> str:
    """Return the snapshot's id. The `named` files are read even if their size and times are as before.

    One that is `closing` a turn makes do with what there is room for, since the turn cannot be undone without it.
    """
    if not store.folder.is_dir():
        if closing:
            return commit(store.git, store.tree_of({}), Notes(VERSION))
        raise UserError(tr("The folder {path} was moved or deleted.", path=store.folder))
    try:
        if not seems_damaged(store):
            return _take(store, named, closing=closing)
    except GitFailure as failure:
        # Otherwise a file changed its kind while git read it, or the store is damaged.
        if failure.interrupted:
            raise
    with repairing(store):
        return _take(store, named, closing=closing)


def notes_of(store: Store, snapshot: str) -> Notes:
    message = store.git.run("cat-file", "commit", snapshot).partition(b"\n\n")[2]
    return msgspec.convert(json.loads(message), Notes)


def commit(git: Git, tree: str, notes: Notes, *parents: str) -> str:
    options = [word for parent in parents for word in ("-p", parent)]
    return git.line("commit-tree", *options, tree, feed=json.dumps(msgspec.to_builtins(notes)).encode())


def _take(store: Store, named: Collection[str], *, closing: bool) -> str:
    git = store.git
    is_first = not (store.path / "index").exists()
    memory = _recall(store)
    repository = None
    with contextlib.suppress(UserError):
        repository = repository_of(store.folder)
    # `status` passes over a file whose permissions alone have changed.
    touched = fields(git.run("diff-files", "-z", "--name-only"))
    survey, ignored = _look(store, repository, memory)
    if not memory.files.usual:
        touched = list(survey.held)
    doubted = [path for path in map(survey.spelling.of, {*named, *memory.fresh}) if survey.status_of(path)]
    doubted = [path for path in doubted if path in survey.held]
    survey.include(doubted)
    room = _make_room(store, survey, closing=closing)
    hashed_from = time.time() - 1
    if dropped := survey.to_drop + doubted:
        git.run(*_DROP, feed=terminated(dropped))
    if is_first and repository and len(survey.to_hash) > _WORTH_BORROWING:
        _hash_by_borrowing(store, repository, survey.to_hash)
    elif survey.to_hash:
        git.run(*_ADD, "--stdin", feed=terminated(survey.to_hash))
    tree = git.line("write-tree")
    memory.files.note({path: status for path in touched if (status := survey.status_of(path))})
    memory.files.forget(survey.to_drop)
    memory.files.note(survey.to_hash)
    extras = ignored.files | survey.large
    _keep_extras(store, memory, hold_extras(store, survey, extras, memory.extras, room, closing=closing))
    notes = _notes(store, survey, ignored, memory, tree)
    if repository:
        notes = msgspec.structs.replace(notes, head=repository.head())
    snapshot = commit(git, tree, notes, *filter(None, [notes.extras]))
    # `status` is quick only against a commit that matches the index.
    git.run("update-ref", LATEST, snapshot)
    fresh = [path for path, status in survey.to_hash.items() if status.st_ctime >= hashed_from]
    memory.fresh = heapq.nlargest(_MOST_REMEMBERED, fresh, key=lambda path: survey.to_hash[path].st_ctime)
    write_atomically(store.path / "memory.json", json.dumps(msgspec.to_builtins(memory)).encode())
    return snapshot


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


def _keep_extras(store: Store, memory: _Memory, held: dict[str, Held]) -> None:
    if not held:
        memory.extras_commit = ""
    elif held != memory.extras:
        memory.extras_commit = commit(store.git, tree_of_extras(store, held), Notes())
    memory.extras = held


def _notes(store: Store, survey: Survey, ignored: IgnoredFiles, memory: _Memory, tree: str) -> Notes:
    files = deepcopy(memory.files)
    extras = ignored.files | survey.large
    files.note({path: extras[path] for path in memory.extras})
    others = fields(store.git.run("ls-files", "-z", "--others", "--directory", "--exclude-standard"))
    outermost = (path for path in others if path.endswith("/"))
    bare = dict(attributes.bare_folders(store.folder, outermost, {*survey.ignored, *survey.left_out}))
    folders = {*store.folders_in(tree), *bare, *ignored.folders}
    folders.update(folder for path in survey.ignored for folder in folders_above(path))
    memory.repositories = sorted(filter(survey.is_repository, folders))
    left_out = dict(survey.left_out)
    for folder in ("", *memory.repositories):
        with contextlib.suppress(OSError):
            path, stamp = attributes.history_of(store.folder, folder)
            left_out[path] = f"{HISTORY} {stamp}"
    modes = attributes.folder_modes(store.folder, folders)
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


def _hash_by_borrowing(store: Store, repository: Repository, paths: Collection[str]) -> None:
    """Copy the objects that the user's repository has compressed already, and compress only the rest.

    Adding files while its objects are in reach would touch their times, so the files are first only hashed.
    """
    index = store.scratch_file()
    git = store.git.using(GIT_INDEX_FILE=str(index))
    with ThreadPoolExecutor(1) as beside:
        copying = beside.submit(_copy_last_commit, store, repository)
        git.run(*_ADD, "--info-only", "--stdin", feed=terminated(paths))
        entries = fields(git.run("ls-files", "-z", "--stage"))
        copying.result()
    have = set(git.line("cat-file", "--batch-all-objects", "--batch-check=%(objectname)", "--unordered").split())
    if rest := terminated(entry.partition("\t")[2] for entry in entries if entry[7:47] not in have):
        git.run(*_DROP, feed=rest)
        git.run(*_ADD, "--stdin", feed=rest)
    replace_file(index, store.path / "index")


def _copy_last_commit(store: Store, repository: Repository) -> None:
    """Whatever cannot be copied is merely compressed again."""
    tree = repository.plain.ask("rev-parse", "--verify", "--quiet", f"HEAD:{repository.prefix}")
    lender = store.git.using(GIT_ALTERNATE_OBJECT_DIRECTORIES=_quoted(str(repository.common_folder / "objects")))
    small = f"--filter=blob:limit={coverage.LARGEST_FILE}"
    listed = lender.call("rev-list", "--objects", "--no-object-names", "--missing=allow-any", small, tree or "--")
    if not listed.returncode:
        lender.call("pack-objects", "--quiet", "--window=0", str(store.path / "objects/pack/pack"), feed=listed.stdout)


def _quoted(path: str) -> str:
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"') + '"'
