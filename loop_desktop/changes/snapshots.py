"""Taking a snapshot: a commit without parents, whose message says what its tree does not hold."""

import heapq
import json
import shutil
import stat
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor

import msgspec

from loop_desktop.changes import coverage
from loop_desktop.changes.git import Git, GitFailure, fields, terminated
from loop_desktop.changes.repository import Repository, repository_of
from loop_desktop.changes.store import LATEST, Store
from loop_desktop.changes.survey import Survey
from loop_desktop.host.atomic import replace_file, write_atomically
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

_MOST_REMEMBERED = 500
_WORTH_BORROWING = 200
_ADD = ("update-index", "-z", "--add", "--remove", "--replace")


class Notes(msgspec.Struct, frozen=True, omit_defaults=True):
    head: str = ""
    left_out: dict[str, str] = {}
    private: dict[str, int] = {}
    """The modes of files that only their owner may read."""
    empty_folders: tuple[str, ...] = ()
    """Folders of which the tree holds nothing."""


class _Memory(msgspec.Struct):
    """What spares the next snapshot work. It can be lost."""

    users_index: str = ""
    tracked_but_ignored: list[str] = []
    fresh: list[str] = []
    """Git compares whole seconds, so it could miss another change to these."""
    private: list[str] = []


def take_snapshot(store: Store, named: Collection[str] = ()) -> str:
    """Return the snapshot's id. The `named` files are read even if their size and times are as before."""
    if not store.folder.is_dir():
        raise UserError(tr("The folder {path} does not exist.", path=store.folder))
    try:
        return _take(store, named)
    except GitFailure as failure:
        if failure.interrupted:
            raise
        # A file changed its kind while git read it, or the index is damaged.
        for cache in ("index", "memory.json", LATEST):
            (store.path / cache).unlink(missing_ok=True)
        return _take(store, named)


def notes_of(store: Store, snapshot: str) -> Notes:
    message = store.git.run("cat-file", "commit", snapshot).partition(b"\n\n")[2]
    return msgspec.convert(json.loads(message), Notes)


def commit(git: Git, tree: str, notes: Notes, *parents: str) -> str:
    options = [word for parent in parents for word in ("-p", parent)]
    return git.line("commit-tree", *options, tree, feed=json.dumps(msgspec.to_builtins(notes)).encode())


def _take(store: Store, named: Collection[str]) -> str:
    git = store.git
    is_first = not (store.path / "index").exists()
    memory = _Memory() if is_first else _recall(store)
    repository = repository_of(store.folder)
    (store.path / "info" / "exclude").write_bytes(coverage.ignore_rules(store.folder, repository))
    survey = Survey(git)
    survey.look()
    if repository:
        survey.include(path for path in _tracked_but_ignored(repository, memory) if survey.is_left_out(path))
    doubted = [path for path in {*named, *memory.fresh} if survey.status_of(path)]
    doubted = [path for path in doubted if path in memory.fresh or not survey.is_left_out(path)]
    survey.include(doubted)
    _require_room(store, survey)
    hashed_from = time.time() - 1
    if dropped := survey.to_drop + doubted:
        git.run("update-index", "-z", "--force-remove", "--stdin", feed=terminated(dropped))
    if is_first and repository and len(survey.to_hash) > _WORTH_BORROWING:
        _hash_by_borrowing(store, repository, survey.to_hash)
    elif survey.to_hash:
        git.run(*_ADD, "--stdin", feed=terminated(survey.to_hash))
    tree = git.line("write-tree")
    others = fields(git.run("ls-files", "-z", "--others", "--directory", "--exclude-standard"))
    private = _private_files(survey, memory)
    head = repository.head() if repository else ""
    snapshot = commit(git, tree, Notes(head, survey.left_out, private, tuple(p for p in others if p.endswith("/"))))
    # `status` is quick only against a commit that matches the index.
    git.run("update-ref", LATEST, snapshot)
    fresh = [path for path, status in survey.to_hash.items() if status.st_ctime >= hashed_from]
    memory.fresh = heapq.nlargest(_MOST_REMEMBERED, fresh, key=lambda path: survey.to_hash[path].st_ctime)
    memory.private = list(private)
    write_atomically(store.path / "memory.json", json.dumps(msgspec.to_builtins(memory)).encode())
    return snapshot


def _recall(store: Store) -> _Memory:
    try:
        return msgspec.convert(json.loads((store.path / "memory.json").read_bytes()), _Memory)
    except (OSError, ValueError):
        return _Memory()


def _tracked_but_ignored(repository: Repository, memory: _Memory) -> list[str]:
    index = repository.git_folder / "index"
    if not index.exists():
        return []
    status = index.stat()
    mark = f"{status.st_size} {status.st_mtime_ns}"
    if mark != memory.users_index:
        listed = repository.plain.call("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
        memory.users_index = mark
        memory.tracked_but_ignored = fields(listed.stdout)
    return memory.tracked_but_ignored


def _require_room(store: Store, survey: Survey) -> None:
    size = sum(status.st_size for status in survey.to_hash.values())
    if len(survey.to_hash) > coverage.MOST_NEW_FILES or size > coverage.MOST_NEW_BYTES:
        raise UserError(tr("The folder has over 200,000 new files or 4 GB of them. List the bulk in .gitignore."))
    if shutil.disk_usage(store.path).free < size + coverage.FREE_SPACE_FLOOR:
        raise UserError(tr("The disk is nearly full."))


def _private_files(survey: Survey, memory: _Memory) -> dict[str, int]:
    known = {path: survey.status_of(path) for path in memory.private} | survey.to_hash
    modes = {path: stat.S_IMODE(status.st_mode) for path, status in known.items() if status}
    private = sorted(path for path, mode in modes.items() if not mode & 0o077)
    return {path: modes[path] for path in private[:_MOST_REMEMBERED]}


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
        git.run("update-index", "-z", "--force-remove", "--stdin", feed=rest)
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
