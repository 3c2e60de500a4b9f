"""The chats that we drove, as entries of the library."""

from pathlib import Path

from msgspec.structs import replace

from loop_desktop.backends.acp import journal
from loop_desktop.backends.transcripts.reader import Place
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.library.entries import Entry


def place() -> Place:
    return Place(journal.journal_folder(), ("*.jsonl",))


def is_journal(path: Path) -> bool:
    return journal.is_journal(path)


def read(entry: Entry) -> tuple[Entry, Conversation]:
    conversation = journal.load_journal(entry.path)
    listed = journal.describe_journal(entry.path)
    if listed:
        entry = replace(entry, agent=listed.agent, project=listed.project, session_id=listed.session_id)
    # A copy in one of the user's own folders is theirs, and not ours to continue or delete.
    ours = entry.path.parent.resolve() == journal.journal_folder().resolve()
    return replace(entry, id=entry.path.stem, ours=ours), conversation
