"""What a client and the core send each other."""

from typing import Any

from msgspec import Struct

from loop_desktop import __version__
from loop_desktop.conversation.records import Record
from loop_desktop.conversation.state import Alert
from loop_desktop.core.state import ChatState, QueueState

VERSION = f"{__version__}/3"
"""The second number is raised whenever a message or a request changes within a release."""
LARGEST_GREETING = 4096
LARGEST_CALL = 256 << 20
LARGEST_RESPONSE = 1 << 30


class Hello(Struct, tag="hello"):
    """A client's first message. This and `Greeting` stay the same in every version."""

    version: str
    stops_other_version: bool = False
    """A core of another version is to stop its turns, rather than finish them."""
    is_far: bool = False
    """It comes through a bridge, which sends its `Launcher` next. All after that goes through a `Channel`."""


class Greeting(Struct, tag="greeting"):
    """A core of another version says no more than this, and exits as soon as it is not busy."""

    version: str
    process: str
    """Differs from that of every other core, past or future."""
    busy_chats: int = 0


class Call(Struct, tag="call", omit_defaults=True):
    id: str
    """Never used twice, except to send a command again after the link dropped."""
    request: str
    arguments: dict[str, Any]
    chat: str = ""
    language: str = ""


class Cancel(Struct, tag="cancel"):
    id: str


class Response(Struct, tag="response", omit_defaults=True):
    id: str
    value: Any = None
    refusal: str = ""


class StreamPosition(Struct, frozen=True):
    """How much of a chat's stream a replica has."""

    stream: str
    """Differs each time that the chat is opened."""
    number: int
    first: str = ""
    """The key of the first message that it holds, if the core has earlier ones."""
    prompt: str = ""
    before_prompt: int = 0
    """The key of its last prompt, and how many messages it holds before that. A snapshot can leave those out."""


class Alerted(Struct, frozen=True, tag="alerted"):
    alert: Alert


class ChatUpdate(Struct, tag="update", omit_defaults=True):
    chat: str
    records: tuple[Record | Alerted, ...] = ()
    position: StreamPosition | None = None
    """None while more of a snapshot or a page is to come."""
    is_snapshot: bool = False
    keeps_earlier: bool = False
    """The snapshot begins at the replica's last prompt, and what is before that stands."""
    state: ChatState | None = None
    queue: QueueState | None = None


class ChatClosed(Struct, tag="closed"):
    chat: str


class FileOpening(Struct, tag="opening"):
    """A file is being read. The fraction is None when that ends."""

    name: str
    fraction: float | None


class Complaint(Struct, tag="complaint"):
    """Something went wrong that no request is waiting to hear of."""

    text: str


FromClient = Call | Cancel
FromCore = Response | ChatUpdate | ChatClosed | FileOpening | Complaint
