"""Some files' versions, deletions included, kept in a store under a name."""

from collections.abc import Mapping

from loop_desktop.changes.differences import ABSENT, Version
from loop_desktop.changes.snapshots import Notes, commit, notes_of
from loop_desktop.changes.store import Store


def read_record(store: Store, name: str) -> dict[str, Version]:
    if not store.kept(name):
        return {}
    return store.versions_in(name) | dict.fromkeys(notes_of(store, name).left_out, ABSENT)


def write_record(store: Store, name: str, files: Mapping[str, Version]) -> None:
    deleted = Notes(left_out={path: "deleted" for path, version in files.items() if not version.exists})
    store.keep(name, commit(store.git, store.tree_of(files), deleted))
