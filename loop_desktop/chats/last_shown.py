"""The address of the chat on show, to and from the fields of `library.json`."""

import os

from loop_desktop.backends.address import ChatAddress, FileAddress, NewChatAddress, ServerAddress
from loop_desktop.library.marks import WindowState


def fields_for(address: ChatAddress | None, *, has_draft: bool) -> dict[str, object]:
    """Return fields of a `WindowState`. Until something is sent in a chat, only its draft is worth coming back to."""
    fields: dict[str, object] = {"file": "", "session": "", "agent": (), "server": ""}
    match address:
        case FileAddress():
            fields.update(file=address.file, session=address.session)
        case NewChatAddress():
            fields.update(file=address.journal, project=address.folder)
            if has_draft:
                fields.update(agent=address.agent)
        case ServerAddress() if address.session:
            fields.update(server=address.server, session=address.session)
        case ServerAddress() if has_draft:
            fields.update(server=address.server, project=address.folder)
    return fields


def address_in(state: WindowState) -> ChatAddress | None:
    if state.file and os.path.exists(state.file):  # noqa: PTH110 (Path.exists raises in a locked folder)
        return FileAddress(state.file, state.session)
    if state.agent:
        return NewChatAddress(state.agent, state.project)
    if state.server:
        return ServerAddress(state.server, state.session, state.project)
    return None
