"""Where a chat is: all that it takes to open it again."""

from pathlib import Path

from msgspec import Struct


class FileAddress(Struct, frozen=True, tag="file"):
    """A transcript, or a journal of ours."""

    file: str
    session: str = ""
    """Which conversation of `file`, where that is a database."""

    @property
    def path(self) -> Path:
        return Path(self.file)


class NewChatAddress(Struct, frozen=True, tag="new"):
    """A chat with an agent in which nothing has been sent."""

    agent: tuple[str, ...]
    """A preset's id and its arguments."""
    folder: str
    journal: str = ""
    """The file that the first prompt will make, once that is known."""


class ServerAddress(Struct, frozen=True, tag="server"):
    """A chat on a Loop server."""

    server: str
    session: str = ""
    """Empty until something has been sent, since the server does not list or save a chat before that."""
    folder: str = ""


class SampleAddress(Struct, frozen=True, tag="sample"):
    """The bundled conversation."""


ChatAddress = FileAddress | NewChatAddress | ServerAddress | SampleAddress


class ContinuedAddress(Struct, frozen=True, tag="continued"):
    """The chat in which a saved one goes on with the agent that wrote it."""

    saved: FileAddress
