"""What a window comes back to: its shape, the chat on show and each chat's reading place, in `library.json`."""

import asyncio
import os
from collections.abc import Callable

from msgspec.structs import replace

from loop_desktop.backends.address import ChatAddress, FileAddress, NewChatAddress, ServerAddress
from loop_desktop.conversation.state import ReadingPlace
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.signals import Signal
from loop_desktop.host.task_set import TaskSet
from loop_desktop.library.marks import UNMARKED, MarkStore, WindowState


class WindowMemory:
    """The file is read once, before the window is shown. Changes are written in order, in a thread."""

    def __init__(self) -> None:
        self._marks = MarkStore(data_folder() / "library.json")
        self.state = self._marks.window
        self.problem = self._marks.problem
        self.failed: Signal[[str]] = Signal()
        self._places: dict[str, ReadingPlace | None] = {}
        self._in_order = asyncio.Lock()
        self._saving = TaskSet()

    def place_in(self, chat_id: str) -> ReadingPlace | None:
        return self._places.get(chat_id, self._marks.chats.get(chat_id, UNMARKED).place)

    def keep_place(self, chat_id: str, place: ReadingPlace | None) -> None:
        if place != self.place_in(chat_id):
            self._places[chat_id] = place
            self._saving.start(self._save(lambda: self._marks.change(chat_id, place=place)))

    def keep(self, **fields: object) -> None:
        """Change fields of the `WindowState`."""
        state = replace(self.state, **fields)
        if state != self.state:
            self.state = state
            self._saving.start(self._save(lambda: self._marks.set_window(**fields)))

    async def saved(self) -> None:
        await self._saving.wait()

    async def _save(self, write: Callable[[], None]) -> None:
        async with self._in_order:
            try:
                await asyncio.to_thread(write)
            except UserError as error:
                self.failed.emit(str(error))


def fields_for(address: ChatAddress | None, machine: str = "", *, has_draft: bool) -> dict[str, object]:
    """Return fields of a `WindowState`. Until something is sent in a chat, only its draft is worth coming back to."""
    fields: dict[str, object] = {"file": "", "session": "", "agent": (), "server": "", "machine": machine}
    match address:
        case FileAddress():
            fields.update(file=address.file, session=address.session)
        case NewChatAddress():
            fields.update(file=address.journal, project=address.folder, project_machine=machine)
            if has_draft:
                fields.update(agent=address.agent)
        case ServerAddress() if address.session:
            fields.update(server=address.server, session=address.session)
        case ServerAddress() if has_draft:
            fields.update(server=address.server, project=address.folder, project_machine=machine)
    return fields


def address_in(state: WindowState) -> ChatAddress | None:
    """Return the chat that was on show, if it is still there. This waits for the disk."""
    if state.machine and state.agent:
        return NewChatAddress(state.agent, state.project, state.file)
    if state.machine and state.file:
        return FileAddress(state.file, state.session)
    if state.file and os.path.exists(state.file):  # noqa: PTH110 (Path.exists raises in a locked folder)
        return FileAddress(state.file, state.session)
    if state.agent:
        return NewChatAddress(state.agent, state.project)
    if state.server:
        return ServerAddress(state.server, state.session, state.project)
    return None
