"""What differs between two states of a folder, as git lists it."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from loop_desktop.changes.git import fields

PLAIN = "100644"
EXECUTABLE = "100755"
LINK = "120000"
SUBMODULE = "160000"
LISTING = ("-z", "--raw", "--numstat", "--no-ext-diff", "--no-textconv")
"""The options of a git diff whose output `differences_in` reads."""


class Version(Struct, frozen=True, order=True, gc=False):
    """One state of a path. The default is its absence."""

    mode: str = "000000"
    blob: str = "0" * 40

    @property
    def exists(self) -> bool:
        return self.mode != "000000"

    @property
    def is_file(self) -> bool:
        return self.mode in (PLAIN, EXECUTABLE)

    @property
    def is_stored(self) -> bool:
        """False for a file that git has not hashed."""
        return bool(self.blob.strip("0"))


ABSENT = Version()
FOLDER = Version("040000")
UNSTORED = Version(PLAIN)
"""Something is there, whose bytes no snapshot holds."""


class Difference(NamedTuple):
    path: str
    old: Version
    new: Version
    added: int = 0
    removed: int = 0
    is_binary: bool = False
    renamed_from: str = ""

    @property
    def status(self) -> str:
        if self.renamed_from:
            return "renamed"
        if not self.old.exists:
            return "added"
        if not self.new.exists:
            return "deleted"
        return "modified"

    @property
    def paths(self) -> tuple[str, ...]:
        if self.renamed_from:
            return self.renamed_from, self.path
        return (self.path,)

    def by_path(self) -> list["Difference"]:
        """Return a rename as a removal and an addition."""
        if not self.renamed_from:
            return [self]
        return [Difference(self.renamed_from, self.old, ABSENT), Difference(self.path, ABSENT, self.new)]


def differences_in(output: bytes) -> list[Difference]:
    """A file whose times alone have changed has a raw record but no counts, and is left out."""
    items = iter(fields(output))
    listed: dict[str, Difference] = {}
    counted: dict[str, Difference] = {}
    for item in items:
        if item.startswith(":"):
            difference = _raw(item, items)
            listed[difference.path] = difference
            continue
        added, removed, path = item.split("\t", 2)
        if not path:
            next(items)
            path = next(items)
        if added == "-":
            counted[path] = listed[path]._replace(is_binary=True)
        else:
            counted[path] = listed[path]._replace(added=int(added), removed=int(removed))
    return list(counted.values())


def uncounted_in(output: bytes) -> list[Difference]:
    """Read a diff that was given only `-z --raw`."""
    items = iter(fields(output))
    return [_raw(record, items) for record in items]


def _raw(record: str, items: Iterator[str]) -> Difference:
    old_mode, new_mode, old_blob, new_blob, status = record[1:].split()
    source = next(items) if status.startswith("R") else ""
    return Difference(next(items), Version(old_mode, old_blob), Version(new_mode, new_blob), renamed_from=source)
