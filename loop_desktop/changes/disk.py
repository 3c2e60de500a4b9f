"""Reading and replacing single files of the project, never through a linked folder."""

import contextlib
import hashlib
import os
import stat
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from loop_desktop.changes.coverage import SCRATCH_NAME
from loop_desktop.changes.differences import ABSENT, EXECUTABLE, LINK, PLAIN, Version
from loop_desktop.changes.survey import is_real_folder, is_within
from loop_desktop.host.atomic import replace_file


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()


def version_on_disk(folder: Path, path: str) -> Version:
    """Return what is there now, by its bytes. A folder, or a file behind a linked one, counts as absent."""
    file = folder / path
    if _first_non_folder(folder, path) or not os.path.lexists(file):
        return ABSENT
    status = file.lstat()
    if stat.S_ISLNK(status.st_mode):
        return Version(LINK, blob_id(content_on_disk(file)))
    if not stat.S_ISREG(status.st_mode):
        return ABSENT
    digest = hashlib.sha1(b"blob %d\0" % status.st_size, usedforsecurity=False)
    with file.open("rb") as opened:
        hashlib.file_digest(opened, lambda: digest)
    is_executable = os.name != "nt" and status.st_mode & stat.S_IXUSR
    return Version(EXECUTABLE if is_executable else PLAIN, digest.hexdigest())


def content_on_disk(file: Path) -> bytes:
    if file.is_symlink():
        # Pathlib would tidy the target, and git keeps it as written.
        return os.fsencode(os.readlink(file).replace(os.sep, "/"))  # noqa: PTH115
    return file.read_bytes()


def in_the_way(folder: Path, path: str) -> list[str]:
    """Return what must be deleted before a file can be written at `path`."""
    if above := _first_non_folder(folder, path):
        return [above] if os.path.lexists(folder / above) else []
    if is_real_folder(folder / path):
        return list(_files_in(folder, path))
    if os.path.lexists(folder / path) and not ((folder / path).is_file() or (folder / path).is_symlink()):
        return [path]
    return []


def write(folder: Path, path: str, mode: str, content: bytes, private_mode: int | None) -> None:
    file = folder / path
    if is_real_folder(file):
        for inner, _, _ in os.walk(file, topdown=False):
            Path(inner).rmdir()
    file.parent.mkdir(parents=True, exist_ok=True)
    scratch = file.with_name(SCRATCH_NAME)
    scratch.unlink(missing_ok=True)
    try:
        if mode == LINK:
            scratch.symlink_to(os.fsdecode(content))
        else:
            _write_file(scratch, content, _permissions(file, mode, private_mode), mode)
        _make_writable(file)
        replace_file(scratch, file)
    finally:
        scratch.unlink(missing_ok=True)


def delete(file: Path) -> None:
    _make_writable(file)
    file.unlink()


def remove_empty_folders(folder: Path, path: str, kept: Collection[str]) -> None:
    """Remove the folders that held only a deleted file, except those that were there before it."""
    for parent in PurePosixPath(path).parents[:-1]:
        if is_within(f"{parent}/", kept) or _first_non_folder(folder, f"{parent}/."):
            return
        try:
            (folder / parent).rmdir()
        except OSError:
            return


def sweep(folder: Path, path: str) -> None:
    """Remove what a killed `write` left."""
    if not _first_non_folder(folder, path):
        with contextlib.suppress(OSError):
            (folder / path).with_name(SCRATCH_NAME).unlink()


def _make_writable(file: Path) -> None:
    """Windows neither replaces nor deletes a read-only file."""
    if os.name == "nt" and file.is_file() and not file.is_symlink():
        file.chmod(stat.S_IWRITE)


def _write_file(file: Path, content: bytes, permissions: int | None, mode: str) -> None:
    usual = 0o777 if mode == EXECUTABLE else 0o666
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    with os.fdopen(os.open(file, flags, usual if permissions is None else 0o600), "wb") as opened:
        opened.write(content)
        opened.flush()
        os.fsync(opened.fileno())
    if permissions is not None:
        file.chmod(permissions)


def _permissions(file: Path, mode: str, private_mode: int | None) -> int | None:
    """A file keeps its present permissions, apart from whether it can be run."""
    permissions = private_mode
    if file.is_file() and not file.is_symlink():
        permissions = stat.S_IMODE(file.stat().st_mode)
    if permissions is None:
        return None
    if mode != EXECUTABLE:
        return permissions & ~0o111
    if permissions & stat.S_IXUSR:
        return permissions
    return permissions | stat.S_IXUSR | (permissions & 0o044) >> 2


def _first_non_folder(folder: Path, path: str) -> str:
    steps = path.split("/")
    parents = ("/".join(steps[:depth]) for depth in range(1, len(steps)))
    return next((parent for parent in parents if not is_real_folder(folder / parent)), "")


def _files_in(folder: Path, path: str) -> Iterator[str]:
    for item in (folder / path).iterdir():
        if is_real_folder(item):
            yield from _files_in(folder, f"{path}/{item.name}")
        else:
            yield f"{path}/{item.name}"
