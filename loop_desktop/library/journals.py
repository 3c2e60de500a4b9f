"""The chats that we drove, as entries of the library."""

from pathlib import Path

from loop_desktop.backends.acp import journal
from loop_desktop.backends.transcripts.reader import Place


def place() -> Place:
    return Place(journal.journal_folder(), ("*.jsonl",))


def is_ours(path: Path) -> bool:
    """A copy in one of the user's own folders is theirs, and not ours to continue or delete."""
    return path.parent.resolve() == journal.journal_folder().resolve()
