"""Keeping a tail in the cache for each large chat, and for no other file."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from loop_desktop.backends import tails
from loop_desktop.backends.acp.journal import load_journal
from loop_desktop.backends.acp.journal_files import is_journal
from loop_desktop.backends.pictures import DiskShelf, shelving
from loop_desktop.backends.transcripts.source import is_database, read_history
from loop_desktop.conversation.events import Event
from loop_desktop.conversation.pages import tail_events
from loop_desktop.conversation.reducer import Conversation


def keep_tails(sizes: Mapping[str, int]) -> None:
    """Save the tails that the files of these sizes lack, and delete all others."""
    large = [
        Path(file) for file, size in sizes.items() if size >= tails.SMALLEST or file.endswith(tails.FOLDER_ENTRANCE)
    ]
    wanted = {path: file for file in large if (path := tails.tail_path(file))}
    for stale in set(tails.tails_folder().glob("*")) - wanted.keys():
        with suppress(OSError):
            stale.unlink()
    for path, file in wanted.items():
        if not path.exists():
            tails.save_tail(path, _tail_of(file))


def _tail_of(file: Path) -> list[Event]:
    """Read a file just as opening it does. The indexer's own reading lacks pictures, long output and early messages."""
    # Whatever one file does to its reader, an empty tail keeps it from being tried again.
    with suppress(Exception), shelving(DiskShelf()):
        if is_journal(file):
            return tail_events(load_journal(file))
        if not is_database(file):
            conversation = Conversation()
            for event in read_history(file).events():
                conversation.apply(event)
            return tail_events(conversation)
    return []
