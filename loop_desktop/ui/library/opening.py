"""Going from an answer of the library's to its chat."""

from loop_desktop.core.requests.library import Entry
from loop_desktop.ui.shell import Shell


def open_chat(shell: Shell, entry: Entry, message: str = "", call: str = "") -> None:
    directory = shell.core.directory

    async def show() -> None:
        if not message:
            await shell.pages.show_where_left(await directory.open(directory.on_server(entry) or entry))
            return
        # A server's copy has other keys.
        chat = await directory.open(entry)
        await chat.load_all(until=message)
        shell.pages.show_chat(chat, lambda page: page.show_call(message, call))

    shell.pages.start_opening(show())
