"""The chats that we drove, as entries of the library."""

from pathlib import Path

from loop_desktop.backends.acp.journal_files import journal_folder
from loop_desktop.backends.transcripts.reader import SaveFolder


def place() -> SaveFolder:
    return SaveFolder(journal_folder(), ("*.jsonl",))


def is_ours(path: Path) -> bool:
    """A copy in one of the user's own folders is theirs, and not ours to continue or delete."""
    return path.parent.resolve() == journal_folder().resolve()
