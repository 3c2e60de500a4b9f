"""Going from an answer of the library's to its chat."""

from loop_desktop.chats.listing.directory import ListedChat
from loop_desktop.library.entries import Entry
from loop_desktop.ui.shell import Shell


def open_chat(shell: Shell, entry: Entry, message: str = "", call: str = "") -> None:
    directory = shell.services.directory
    item = ListedChat(directory.sources[0], entry, None)
    if not message:
        # A server's copy has other keys.
        item = directory.owned(item)

    async def show() -> None:
        chat = await item.source.open(item.entry)
        if message:
            shell.pages.show_chat(chat, lambda page: page.show_call(message, call))
        else:
            shell.pages.show_chat(chat)

    shell.pages.start_opening(show())
