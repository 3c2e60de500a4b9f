"""Reading and replacing single files of the project, never through a linked folder."""

import contextlib
import hashlib
import os
import stat
import sys
from collections.abc import Callable, Collection, Iterator
from pathlib import Path, PurePosixPath

from loop_desktop.changes.attributes import ROOT
from loop_desktop.changes.coverage import SCRATCH_NAME
from loop_desktop.changes.differences import ABSENT, EXECUTABLE, FOLDER, LINK, PLAIN, Version
from loop_desktop.changes.spelling import Spelling
from loop_desktop.changes.survey import folders_above, is_real_folder
from loop_desktop.host.atomic import replace_file


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()


def version_on_disk(folder: Path, path: str, spelling: Spelling | None = None) -> Version:
    """Return what is there now under exactly this name: to a disk that ignores case, `a.txt` is also `A.txt`."""
    if (spelling or Spelling(folder)).is_right(path):
        return version_at(folder, path)
    return ABSENT


def version_at(folder: Path, path: str) -> Version:
    """Return what a write to this path would replace, by its bytes.

    A folder counts as absent unless the path ends in a slash, and so does a file behind a linked folder.
    """
    file = folder / path
    if _first_non_folder(folder, path) or not os.path.lexists(file):
        return ABSENT
    if path.endswith("/"):
        return FOLDER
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


def permissions_of(file: Path) -> int | None:
    """Return None for a link, and where nothing is."""
    if file.is_symlink() or not file.exists():
        return None
    return stat.S_IMODE(file.stat().st_mode)


def in_the_way(folder: Path, path: str, spelling: Spelling | None = None) -> list[str]:
    """Return what must be deleted before a file can be written at `path`, or a folder made."""
    spelling = spelling or Spelling(folder)
    real = spelling.of(path)
    if above := _first_non_folder(folder, real):
        return [above] if os.path.lexists(folder / above) else []
    file = folder / real
    if path.endswith("/") or not os.path.lexists(file):
        return []
    if is_real_folder(file):
        return list(_files_in(folder, real))
    if spelling.is_right(path) and (file.is_file() or file.is_symlink()):
        return []
    return [real]


def is_blocked(folder: Path, path: str) -> bool:
    """Tell whether a file or a link stands where a folder above this path should be."""
    above = _first_non_folder(folder, path)
    return bool(above) and os.path.lexists(folder / above)


def make_folders(folder: Path, path: str, permissions: Callable[[str], int | None]) -> dict[Path, int]:
    """Make the missing folders above a path. Return those whose permissions are to be set once they are filled."""
    made = {}
    for name in (ROOT, *folders_above(path)):
        place = folder / name.lstrip("/")
        if not place.is_dir():
            wanted = permissions(name)
            place.mkdir(mode=(wanted or 0o777) | stat.S_IRWXU, parents=True)
            if wanted is not None:
                made[place] = wanted
    return made


def write(folder: Path, path: str, mode: str, content: bytes, permissions: int | None, *, flushes: bool = True) -> None:
    """Without `permissions`, a file keeps those that it has."""
    file = folder / path
    with _replacing(file) as scratch:
        if mode == LINK:
            scratch.symlink_to(os.fsdecode(content))
        else:
            _write_file(scratch, content, _permissions(file, mode, permissions), mode, flushes=flushes)


def write_in_place(file: Path, mode: str, content: bytes, permissions: int | None) -> None:
    """Change a file under all of its names at once. Unlike `write`, this can be cut off half-way."""
    with file.open("r+b") as opened:
        opened.write(content)
        opened.truncate()
        opened.flush()
        os.fsync(opened.fileno())
    file.chmod(_permissions(file, mode, permissions) or 0)


def link(file: Path, twin: Path) -> None:
    """Make a file another name for its twin, where the disk can."""
    if not file.samefile(twin):
        with contextlib.suppress(OSError), _replacing(file) as scratch:
            scratch.hardlink_to(twin)


def respell_folders(folder: Path, paths: Collection[str]) -> None:
    """Give the folders above these paths the case that they have in them."""
    for name in sorted({above for path in paths for above in folders_above(path)}):
        real = Spelling(folder).of(name[:-1])
        if real != name[:-1]:
            (folder / real).rename(folder / name)


def delete(file: Path) -> None:
    _make_writable(file)
    file.unlink()


def remove_empty_folders(folder: Path, path: str, kept: Collection[str]) -> None:
    """Remove the folders that held only a deleted file, except those that were there before it."""
    for parent in PurePosixPath(path).parents[:-1]:
        if f"{parent}/" in kept or _first_non_folder(folder, f"{parent}/."):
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


@contextlib.contextmanager
def _replacing(file: Path) -> Iterator[Path]:
    """Give a path to fill, which then takes the file's place in one step."""
    if is_real_folder(file):
        for inner, _, _ in os.walk(file, topdown=False):
            Path(inner).rmdir()
    file.parent.mkdir(parents=True, exist_ok=True)
    scratch = file.with_name(SCRATCH_NAME)
    scratch.unlink(missing_ok=True)
    try:
        yield scratch
        _make_writable(file)
        replace_file(scratch, file)
    finally:
        scratch.unlink(missing_ok=True)


def _make_writable(file: Path) -> None:
    """Windows neither replaces nor deletes a read-only file."""
    if sys.platform == "win32" and file.is_file() and not file.is_symlink():
        file.chmod(stat.S_IWRITE)


def _write_file(file: Path, content: bytes, permissions: int | None, mode: str, *, flushes: bool) -> None:
    usual = 0o777 if mode == EXECUTABLE else 0o666
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    with os.fdopen(os.open(file, flags, usual if permissions is None else 0o600), "wb") as opened:
        opened.write(content)
        if flushes:
            opened.flush()
            os.fsync(opened.fileno())
    if permissions is not None:
        file.chmod(permissions)


def _permissions(file: Path, mode: str, wanted: int | None) -> int | None:
    """Return those wanted, or else the file's present ones, with the executable bit that `mode` has."""
    permissions = wanted
    if permissions is None:
        permissions = permissions_of(file)
    if permissions is None or bool(permissions & stat.S_IXUSR) == (mode == EXECUTABLE):
        return permissions
    if mode != EXECUTABLE:
        return permissions & ~0o111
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
