"""One folder's snapshots, in a git directory of our own. It holds raw bytes, and runs no hook or filter."""

import contextlib
import hashlib
import json
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec

from loop_desktop.changes.coverage import LARGEST_FILE
from loop_desktop.changes.differences import LISTING, Difference, Version, differences_in, uncounted_in
from loop_desktop.changes.git import Git, fields, terminated
from loop_desktop.changes.spelling import Spelling
from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.file_lock import FileLock
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr

VERSION = 1
LATEST = "refs/heads/latest"
DURABLY = {"core.fsync": "loose-object,pack,pack-metadata,reference", "core.fsyncMethod": "batch"}
_READ_TOGETHER = 32 * 1024 * 1024
_COLLISIONS = range(1, 128)
"""The statuses in which `git merge-file` counts them."""
_RAW_BYTES = b"* -text -eol -filter -ident -working-tree-encoding !diff !merge\n"
_SETTINGS = {
    "core.bare": "false",
    "core.bigFileThreshold": str(LARGEST_FILE),
    "core.compression": "1",
    "core.ignoreCase": "false",
    "core.logAllRefUpdates": "false",
    "core.longpaths": "true",
    "core.precomposeUnicode": "false",
    "core.protectHFS": "false",
    "core.protectNTFS": "false",
    "core.symlinks": "true",
    "core.untrackedCache": "false",
    "gc.auto": "0",
    "user.name": "Loop Desktop",
    "user.email": "",
}


def checkpoints_folder() -> Path:
    return data_folder().absolute() / "checkpoints"


def folder_key(folder: Path) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(folder))).hexdigest()[:20]


def store_path(folder: Path) -> Path:
    return checkpoints_folder() / "stores" / folder_key(folder)


class Store:
    """Made by `opened`, and valid only while that holds the lock."""

    def __init__(self, folder: Path, lock: int | None) -> None:
        self.folder = folder
        self.path = store_path(folder)
        self.scratch = self.path / "scratch"
        place = folder if folder.is_dir() else self.path
        self.spelling = Spelling(folder)
        settings = _SETTINGS | {"core.excludesFile": str(self.path / "no-excludes")}
        variables = {
            "GIT_DIR": str(self.path),
            "GIT_WORK_TREE": str(place),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "LC_ALL": "C",
        }
        self.git = Git(place, settings, variables, lock)

    def prepare(self) -> None:
        """Make the store, or mend its own files and clear away what a killed process left in it."""
        label = self.path / "store.json"
        # A backup may have dropped the empty ones.
        for name in ("objects/pack", "refs", "info", "scratch"):
            (self.path / name).mkdir(parents=True, exist_ok=True)
        stored = _read_label(label)
        if stored and stored.version > VERSION:
            raise UserError(tr("This folder's checkpoints come from a newer Loop Desktop."))
        self._write_fixed_files()
        if stored is None:
            if label.exists():
                set_aside(self.folder, label)
            write_atomically(label, json.dumps({"version": VERSION, "folder": str(self.folder)}).encode())
        for pattern in ("*.lock", "refs/**/*.lock", "objects/pack/tmp_*", "objects/pack/.tmp-*", "scratch/*"):
            for leftover in self.path.glob(pattern):
                remove_tree(leftover)

    def scratch_file(self) -> Path:
        return self.scratch / os.urandom(6).hex()

    def tree_of(self, versions: Mapping[str, Version]) -> str:
        git = self.git.using(DURABLY, GIT_INDEX_FILE=str(self.scratch_file()))
        entries = (f"{version.mode} {version.blob}\t{path}" for path, version in versions.items() if version.is_stored)
        git.run("update-index", "-z", "--index-info", feed=terminated(entries))
        return git.line("write-tree")

    def save_files(self, index: Path, paths: Collection[str]) -> dict[str, Version]:
        """Put the folder's files into a scratch index, whatever their size, and return what that then holds."""
        git = self.git.using(DURABLY, GIT_INDEX_FILE=str(index))
        large = {path for path in paths if (self.folder / path).lstat().st_size > LARGEST_FILE}
        add = ("update-index", "-z", "--add", "--remove", "--stdin")
        git.run(*add, feed=terminated(path for path in paths if path not in large))
        if large:
            # Git writes these straight into a pack, which it loses if it is flushing in a batch.
            git.using({"core.fsyncMethod": "fsync"}).run(*add, feed=terminated(large))
        entries = (entry.partition("\t") for entry in fields(git.run("ls-files", "-z", "--stage")))
        return {path: Version(*description.split()[:2]) for description, _, path in entries}

    def keep(self, name: str, commit: str) -> None:
        self.git.using(DURABLY).run("update-ref", name, commit)

    def kept(self, prefix: str) -> list[str]:
        return self.git.line("for-each-ref", "--format=%(refname)", prefix).split()

    def let_go(self, names: Collection[str]) -> None:
        self.git.run("update-ref", "--stdin", feed="".join(f"delete {name}\n" for name in names).encode())

    def differences(self, old: str, new: str) -> list[Difference]:
        return differences_in(self.git.run("diff-tree", "-r", "-M", *LISTING, old, new))

    def steps(self, old: str, new: str) -> list[Difference]:
        """Return the differences path by path, without reading any file to count lines or find renames."""
        return uncounted_in(self.git.run("diff-tree", "-r", "-z", "--raw", old, new))

    def versions_in(self, tree: str, *paths: str) -> dict[str, Version]:
        entries = (entry.partition("\t") for entry in fields(self.git.run("ls-tree", "-r", "-z", tree, "--", *paths)))
        return {path: Version(*description.split()[::2]) for description, _, path in entries}

    def objects_in(self, *revisions: str) -> list[str]:
        """Return the objects that these lead to, as far as the store has them."""
        return self.git.line("rev-list", "--objects", "--no-object-names", "--missing=allow-any", *revisions).split()

    def folders_in(self, tree: str) -> list[str]:
        return [f"{path}/" for path in fields(self.git.run("ls-tree", "-r", "-d", "-z", "--name-only", tree))]

    def sizes(self, ids: Collection[str]) -> dict[str, int]:
        """Return those of the blobs that the store has."""
        feed = "".join(f"{blob}\n" for blob in ids).encode()
        lines = self.git.run("cat-file", "--batch-check=%(objectname) %(objectsize)", feed=feed).decode().splitlines()
        return {blob: int(size) for blob, size in map(str.split, lines) if size.isdigit()}

    def each_blob(self, ids: Sequence[str]) -> Iterator[bytes]:
        """Yield the contents in order, without holding them all in memory."""
        sizes = self.sizes(ids)
        start = 0
        size = 0
        for end, blob in enumerate(ids, 1):
            size += sizes.get(blob, 0)
            if size >= _READ_TOGETHER or end == len(ids):
                yield from self.blobs(ids[start:end])
                start = end
                size = 0

    def add_blob(self, data: bytes) -> str:
        return self.git.using(DURABLY | {"core.fsyncMethod": "fsync"}).line(
            "hash-object", "-w", "--no-filters", "--stdin", feed=data
        )

    def blobs(self, ids: Collection[str]) -> list[bytes]:
        output = self.git.run("cat-file", "--batch", feed="".join(f"{blob}\n" for blob in ids).encode())
        contents = []
        start = 0
        for _ in ids:
            header_end = output.index(b"\n", start)
            size = output[start:header_end].split()[-1]
            if not size.isdigit():
                raise UserError(tr("A checkpoint is damaged: part of it is missing."))
            start = header_end + 1 + int(size)
            contents.append(output[header_end + 1 : start])
            start += 1
        return contents

    def merged(self, base: bytes, ours: bytes, theirs: bytes, *, on_collision: Sequence[str] = ()) -> bytes | None:
        """Return `ours` with the edits that led from `base` to `theirs`, or None if they are not text.

        Edits that collide also give None, unless `on_collision` has the options with which `git merge-file` goes on.
        """
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            files = {Path(folder, "ours"): ours, Path(folder, "base"): base, Path(folder, "theirs"): theirs}
            for file, content in files.items():
                file.write_bytes(content)
            done = self.git.call("merge-file", "--stdout", "--quiet", *on_collision, *map(str, files))
        if done.returncode == 0 or (on_collision and done.returncode in _COLLISIONS):
            return done.stdout
        return None

    def _write_fixed_files(self) -> None:
        file_mode = str(os.name != "nt").lower()
        contents = {
            self.path / "config": f"[core]\nrepositoryformatversion = 0\nfilemode = {file_mode}\n".encode(),
            self.path / "HEAD": f"ref: {LATEST}\n".encode(),
            self.path / "info" / "attributes": _RAW_BYTES,
        }
        for file, content in contents.items():
            if not file.exists():
                write_atomically(file, content)
            # The data folder may have come from another system.
            elif file.read_bytes().replace(b"false", b"true") != content.replace(b"false", b"true"):
                set_aside(self.folder, file)
                write_atomically(file, content)


class _Label(msgspec.Struct):
    version: int
    folder: str = ""


@contextmanager
def locked(folder: Path) -> Iterator[FileLock]:
    """Hold the one lock on a folder's store and on the ledgers of its chats. An `OSError` becomes a `UserError`."""
    try:
        checkpoints_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(checkpoints_folder() / "locks" / folder_key(folder)) as lock:
            yield lock
    except OSError as error:
        place = error.filename or checkpoints_folder()
        raise UserError(tr("{path} could not be used: {reason}.", path=place, reason=reason(error))) from error


@contextmanager
def opened(folder: Path) -> Iterator[Store]:
    with locked(folder) as lock:
        store = Store(folder, lock.descriptor)
        store.prepare()
        yield store


def stored_folders() -> list[Path]:
    labels = map(_read_label, (checkpoints_folder() / "stores").glob("*/store.json"))
    return [Path(label.folder) for label in labels if label and label.version <= VERSION]


def set_aside(folder: Path, damaged: Path) -> Path:
    """Move a damaged file of a folder's checkpoints out of use, and return where it is now."""
    place = _damaged_folder(folder)
    place.mkdir(parents=True, exist_ok=True)
    (place / "untold").touch()
    return damaged.rename(place / f"{time.time_ns()}-{damaged.parent.name}-{damaged.name}")


def news_of_damage(folder: Path) -> str:
    """Return, only once, the words that say that something was set aside."""
    with contextlib.suppress(OSError):
        (_damaged_folder(folder) / "untold").unlink()
        return tr(
            "The checkpoints of {name} were damaged, and have been repaired. Some earlier turns may be lost. "
            "The damaged files are in {path}.",
            name=folder.name,
            path=_damaged_folder(folder),
        )
    return ""


def remove_tree(path: Path) -> None:
    """Remove a file or folder of the store's. Git makes its objects read-only, which stops that on Windows."""
    for item in (path, *path.rglob("*")):
        item.chmod(stat.S_IRWXU)
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()


def _damaged_folder(folder: Path) -> Path:
    return checkpoints_folder() / "damaged" / folder_key(folder)


def _read_label(file: Path) -> _Label | None:
    try:
        return msgspec.convert(json.loads(file.read_bytes()), _Label)
    except (FileNotFoundError, ValueError, msgspec.ValidationError):
        return None
