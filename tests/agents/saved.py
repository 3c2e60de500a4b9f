"""What the library finds of a chat that was driven."""

import asyncio

from loop_desktop.backends.address import FileAddress


def listed(user):
    library = user.services.directory.sources[0].library
    user.finish(asyncio.to_thread(library.update))
    return [entry for entry in user.finish(asyncio.to_thread(library.entries)) if not entry.parent]


def own_record(user):
    """End the agent, and return the chat as its own file has it."""
    user.finish(user.chat.backend.close())
    (entry,) = listed(user)
    return user.finish(user.services.chats.open(FileAddress(entry.saved.file, entry.saved.session))).conversation
