"""Reading a saved chat once, for the subcommands."""

import asyncio
from pathlib import Path

from loop_desktop.backends.acp.journal import load_journal
from loop_desktop.backends.acp.journal_files import is_journal
from loop_desktop.backends.transcripts.backend import TranscriptBackend
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.reducer import Conversation


def read_saved(path: Path) -> Conversation:
    if is_journal(path):
        return load_journal(path)
    chat = Chat(TranscriptBackend(path))
    asyncio.run(chat.open())
    return chat.conversation
