"""Bringing the kept copies up to date with their originals, by appending what is new."""

import hashlib
import os
import time
import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from glob import escape
from pathlib import Path
from typing import BinaryIO

import zstandard

from loop_desktop.backends.transcripts import kept as kept_format
from loop_desktop.backends.transcripts.reader import SaveFolder
from loop_desktop.backends.transcripts.source import read_history
from loop_desktop.host.atomic import replace_file, write_atomically
from loop_desktop.host.errors import UserError
from loop_desktop.library.entries import Entry
from loop_desktop.library.keeping import Copy, KeptCopies

_PIECE = 4 << 20
_WITNESS = 1024


def keep_up(kept: KeptCopies, chats: Iterable[tuple[Entry, str]], places: Sequence[SaveFolder]) -> None:
    """`chats` are the index's, each with its stamp."""
    stamps = {(copy.original, copy.session): copy.stamp for copy in kept.copies()}
    roots = [(Path(os.path.realpath(place.folder)), place) for place in places]
    for entry, stamp in chats:
        is_wanted = entry.id and stamp and not (entry.ours or entry.kept or entry.problem)
        if not is_wanted or stamps.get((entry.file, entry.session)) == stamp:
            continue
        root, place = next((pair for pair in roots if entry.path.is_relative_to(pair[0])), (None, None))
        if root is None or place is None:
            continue
        # An original that has just gone, or cannot be read, must not stop the others.
        with suppress(FileNotFoundError, UserError), kept.writing():
            if entry.is_one_file:
                folder = hashlib.sha256(os.fsencode(root)).hexdigest()[:8]
                name = f"{folder}/{entry.path.relative_to(root).as_posix().removesuffix('.zst')}.zst"
                copy = _copy_bytes(_known(kept, name, entry))
                _copy_companions(entry.path, copy.path, place.companions)
            else:
                copy = _copy_messages(
                    _known(kept, f"sessions/{kept_format.file_name(entry.id, entry.session_id)}", entry)
                )
            kept.put(copy._replace(stamp=stamp))


def _known(kept: KeptCopies, name: str, entry: Entry) -> Copy:
    """Return the copy as far as it is whole."""
    copy = next(iter(kept.copies(name)), None)
    if copy is None or not copy.path.is_file() or copy.path.stat().st_size < copy.packed:
        return Copy(name, entry.file, entry.session)
    if entry.file == f"{copy.original}.zst":
        # Its agent has compressed it, so it is smaller without having lost anything.
        return Copy(name, entry.file, entry.session)
    return copy._replace(original=entry.file, session=entry.session)


def _copy_bytes(copy: Copy) -> Copy:
    with Path(copy.original).open("rb") as original:
        size = os.fstat(original.fileno()).st_size
        has_grown = size > copy.size and _witness(original, copy.size) == copy.witness
        start = copy.size if has_grown else 0
        witness = _witness(original, size)
        original.seek(start)
        pieces: Iterable[bytes] = (original.read(min(_PIECE, size - done)) for done in range(start, size, _PIECE))
        if not copy.original.endswith(".zst"):
            pieces = map(_frame, pieces)
        packed = _write(copy, pieces, appends=has_grown, loses=size < copy.size)
    return copy._replace(size=size, packed=packed, witness=witness)


def _witness(original: BinaryIO, size: int) -> bytes:
    length = min(size, _WITNESS)
    original.seek(0)
    start = original.read(length)
    original.seek(size - length)
    return hashlib.sha256(start + original.read(length)).digest()


def _copy_messages(copy: Copy) -> Copy:
    """A session in a database or in many files is kept as our own records. A later one replaces an earlier one."""
    history = read_history(Path(copy.original), copy.session)
    records = list(kept_format.records_of(history))
    count = len(history.shown())
    appends = 0 < copy.size <= count
    known = set(array("I", copy.witness)) if appends else set()
    new = b"".join(record for record in records if zlib.crc32(record) not in known)
    packed = _write(copy, _frames(new), appends=appends, loses=count < copy.size)
    return copy._replace(size=count, packed=packed, witness=array("I", map(zlib.crc32, records)).tobytes())


def _frames(data: bytes) -> Iterator[bytes]:
    for start in range(0, len(data), _PIECE):
        yield _frame(data[start : start + _PIECE])


def _frame(data: bytes) -> bytes:
    return zstandard.ZstdCompressor(level=3, write_checksum=True).compress(data)


def _write(copy: Copy, frames: Iterable[bytes], *, appends: bool, loses: bool) -> int:
    """Return the copy's length. Where the original has lost something, the earlier copy is set aside."""
    path = copy.path
    target = path if appends else path.with_name(".new")
    path.parent.mkdir(parents=True, exist_ok=True)
    with target.open("ab") as file:
        file.truncate(copy.packed if appends else 0)
        file.writelines(frames)
        file.flush()
        os.fsync(file.fileno())
    if not appends:
        if loses:
            replace_file(path, path.with_name(f"{path.name}.before-{time.time_ns()}"))
        replace_file(target, path)
    return path.stat().st_size


def _copy_companions(original: Path, copy: Path, patterns: Sequence[str]) -> None:
    """These are copied as they are, to where the reader looks for them."""
    for pattern in patterns:
        for source in original.parent.glob(pattern.format(stem=escape(original.stem))):
            target = Path(os.path.normpath(copy.parent / source.relative_to(original.parent)))
            if source.is_symlink() or not source.is_file():
                continue
            if not target.exists() or target.stat().st_mtime_ns <= source.stat().st_mtime_ns:
                write_atomically(target, source.read_bytes())
