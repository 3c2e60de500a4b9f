"""A turn from the user's own terminal is tried again with another agent."""

from pathlib import Path

from loop_desktop.conversation.state import Prompt
from loop_desktop.core.requests import attempts
from loop_desktop.core.requests.attempts import AttemptsOrder
from loop_desktop.core.state import FileAddress
from tests.core.clients import client
from tests.core.test_attempts import FAKE, settled
from tests.driving import in_loop


@in_loop
async def test_a_terminal_turn_is_replayed_from_the_files_before_it(terminal, project):
    terminal.turn("Count", {"a.txt": "two\n"})
    terminal.turn("write b.txt theirs", {"b.txt": "ours\n", "c.txt": "ours\n"})
    address = FileAddress(str(terminal.file))
    async with client() as core:
        chat = await core.open(address)
        await chat.load_all()
        key = [message.key for message in chat.conversation.messages if message.role == "user"][-1]
        order = AttemptsOrder(str(project), Prompt(), [FAKE], "", source=address, replayed=key)
        link = await core.background()
        original, again = (await settled(link, await attempts.start(link, order, core.launchers()))).attempts
    assert (original.files, again.files) == (2, 1)
    texts = {path.name: path.read_text() for path in Path(again.folder).glob("?.txt")}
    assert texts == {"a.txt": "two\n", "b.txt": "theirs"}
