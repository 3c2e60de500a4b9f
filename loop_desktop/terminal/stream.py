"""What the core tells a window of its terminals. None of it is ever written to disk."""

from typing import Annotated

from msgspec import Meta, Struct

from loop_desktop.terminal.screen import Size

KEPT_BYTES = 512 << 10
"""A window that is further behind gets a snapshot."""
LARGEST_PIECE = 16 << 10
LARGEST_SNAPSHOT = 128 << 20


class TerminalFacts(Struct, frozen=True, omit_defaults=True):
    id: str
    folder: str
    name: str
    """The shell's, or that of the command which runs in its place."""
    is_shell: bool = True
    program: str = ""
    """What it is running, which closing it would end."""
    exit_code: int | None = None
    """Set once a command has ended. A shell's tab goes when it does."""
    is_lost: bool = False
    """Its core has ended. Only a window's own list has such a terminal."""


class TerminalList(Struct, frozen=True):
    revision: str = ""
    terminals: tuple[TerminalFacts, ...] = ()
    core: str = ""
    """Differs for each run of the core."""


class TerminalUpdate(Struct, frozen=True, omit_defaults=True):
    position: int
    """How many pieces the window has had, with these."""
    pieces: tuple[Annotated[bytes, Meta(max_length=LARGEST_PIECE)] | Size, ...] = ()
    """Output and changes of size, in their order."""
    snapshot: bytes = b""
    """The whole state, compressed, for a window that is new or has fallen behind."""
    emulator: str = ""
    """The version that made the snapshot."""
