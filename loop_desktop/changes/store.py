"""One folder's snapshots, in a git directory of our own. It holds raw bytes, and runs no hook or filter."""

import hashlib
import json
import os
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from loop_desktop.changes.differences import LISTING, Difference, Version, differences_in, uncounted_in
from loop_desktop.changes.git import Git, terminated
from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.file_lock import FileLock
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr

VERSION = 1
LATEST = "refs/heads/latest"
DURABLY = {"core.fsync": "loose-object,reference", "core.fsyncMethod": "batch"}
_RAW_BYTES = b"* -text -eol -filter -ident -working-tree-encoding !diff !merge\n"
_SETTINGS = {
    "core.bare": "false",
    "core.compression": "1",
    "core.logAllRefUpdates": "false",
    "core.longpaths": "true",
    "core.precomposeUnicode": "false",
    "core.protectHFS": "false",
    "core.protectNTFS": "false",
    "core.symlinks": "true",
    "gc.auto": "0",
    "user.name": "Loop Desktop",
    "user.email": "",
}


def checkpoints_folder() -> Path:
    return data_folder().absolute() / "checkpoints"


def folder_key(folder: Path) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(folder))).hexdigest()[:20]


class Store:
    """Made by `opened`, and valid only while that holds the lock."""

    def __init__(self, folder: Path, lock: int | None) -> None:
        self.folder = folder
        self.path = checkpoints_folder() / "stores" / folder_key(folder)
        self.scratch = self.path / "scratch"
        place = folder if folder.is_dir() else self.path
        settings = _SETTINGS | {
            "core.excludesFile": str(self.path / "no-excludes"),
            "core.ignoreCase": str(_ignores_case(place)).lower(),
        }
        variables = {
            "GIT_DIR": str(self.path),
            "GIT_WORK_TREE": str(place),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "LC_ALL": "C",
        }
        self.git = Git(place, settings, variables, lock)

    def prepare(self) -> None:
        """Make the store, or clear away what a killed process left in it."""
        label = self.path / "store.json"
        # A backup may have dropped the empty ones.
        for name in ("objects/pack", "refs", "info", "scratch"):
            (self.path / name).mkdir(parents=True, exist_ok=True)
        if not label.exists():
            self._create(label)
        elif json.loads(label.read_bytes())["version"] > VERSION:
            raise UserError(tr("This folder's checkpoints come from a newer Loop Desktop."))
        for pattern in ("*.lock", "refs/**/*.lock", "objects/pack/tmp_*", "objects/pack/.tmp-*", "scratch/*"):
            for leftover in self.path.glob(pattern):
                remove_tree(leftover)

    def scratch_file(self) -> Path:
        return self.scratch / os.urandom(6).hex()

    def tree_of(self, versions: Mapping[str, Version]) -> str:
        git = self.git.using(DURABLY, GIT_INDEX_FILE=str(self.scratch_file()))
        entries = (f"{version.mode} {version.blob}\t{path}" for path, version in versions.items() if version.exists)
        git.run("update-index", "-z", "--index-info", feed=terminated(entries))
        return git.line("write-tree")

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

    def add_blob(self, data: bytes) -> str:
        return self.git.using(DURABLY).line("hash-object", "-w", "--no-filters", "--stdin", feed=data)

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

    def merged(self, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
        """Return `ours` with the edits that led from `base` to `theirs`, or None if they collide or are not text."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            files = {Path(folder, "ours"): ours, Path(folder, "base"): base, Path(folder, "theirs"): theirs}
            for file, content in files.items():
                file.write_bytes(content)
            done = self.git.call("merge-file", "--stdout", "--quiet", *map(str, files))
        return None if done.returncode else done.stdout

    def _create(self, label: Path) -> None:
        file_mode = "false" if os.name == "nt" else "true"
        (self.path / "config").write_bytes(f"[core]\nrepositoryformatversion = 0\nfilemode = {file_mode}\n".encode())
        (self.path / "HEAD").write_bytes(f"ref: {LATEST}\n".encode())
        (self.path / "info" / "attributes").write_bytes(_RAW_BYTES)
        write_atomically(label, json.dumps({"version": VERSION, "folder": str(self.folder)}).encode())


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
    labels = (checkpoints_folder() / "stores").glob("*/store.json")
    return [Path(json.loads(label.read_bytes())["folder"]) for label in labels]


def remove_tree(path: Path) -> None:
    """Remove a file or folder of the store's. Git makes its objects read-only, which stops that on Windows."""
    for item in (path, *path.rglob("*")):
        item.chmod(stat.S_IRWXU)
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()


def _ignores_case(folder: Path) -> bool:
    other = folder.parent / folder.name.swapcase()
    return other.name != folder.name and other.exists() and other.samefile(folder)
