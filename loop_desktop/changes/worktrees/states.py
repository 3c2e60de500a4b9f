"""Putting a file's states into a store in the form that a checkout has them, so that they can be merged."""

from loop_desktop.changes import disk
from loop_desktop.changes.coverage import LARGEST_FILE
from loop_desktop.changes.differences import ABSENT, LINK, Version
from loop_desktop.changes.repository import Repository
from loop_desktop.changes.store import Store


def checked_out(store: Store, own: Repository, commit: str, path: str, version: Version) -> Version:
    """Return a committed file as a checkout would have written it."""
    if not version.exists:
        return ABSENT
    reading = "blob" if version.mode == LINK else "--filters"
    content = own.full.run("cat-file", reading, f"{commit}:{own.prefix}{path}")
    return Version(version.mode, store.add_blob(content))


def with_line_ends_of(store: Store, checkout: Repository, path: str, states: list[Version]) -> list[Version]:
    """Where git converts a file's line ends, give each state those that this checkout's file has."""
    file = checkout.folder / path
    if not file.is_file() or file.stat().st_size > LARGEST_FILE:
        return states
    ours = file.read_bytes()
    if b"\0" in ours or b"\n" not in ours or ours.count(b"\r\n") not in (0, ours.count(b"\n")):
        return states
    ending = b"\r\n" if b"\r\n" in ours else b"\n"
    files = [state for state in states if state.is_file]
    contents = dict(zip(files, store.blobs([state.blob for state in files]), strict=True))
    converted = {state: content.replace(b"\r\n", b"\n").replace(b"\n", ending) for state, content in contents.items()}
    if converted == contents or any(b"\0" in content for content in contents.values()):
        return states
    if checkout.plain.line("hash-object", "--stdin", f"--path={path}", feed=b"a\r\n") != disk.blob_id(b"a\n"):
        return states
    stored = {state: Version(state.mode, store.add_blob(content)) for state, content in converted.items()}
    return [stored.get(state, state) for state in states]
