"""What the library finds of a chat that was driven."""

import asyncio

from loop_desktop.backends.address import FileAddress


def listed(user):
    library = user.library
    user.finish(asyncio.to_thread(library.update))
    return [entry for entry in user.finish(asyncio.to_thread(library.entries)) if not entry.parent]


def own_record(user):
    """End the agent, and return the chat as its own file has it."""
    user.end_agent()
    (entry,) = listed(user)
    return user.finish(user.core.open(FileAddress(entry.saved.file, entry.saved.session))).conversation
