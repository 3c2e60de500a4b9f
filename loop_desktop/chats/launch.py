"""What a launch of the program asks for."""

from msgspec import Struct

from loop_desktop.backends.address import FileAddress


class LaunchRequest(Struct, frozen=True):
    version: int = 1
    path: str = ""
    """Absolute, because another process may carry the request out."""
    agent: tuple[str, ...] = ()
    """A preset's id and its arguments."""
    prompt: str = ""
    worktree: bool = False
    """The new chat works in a worktree of its own."""
    source: FileAddress | None = None
    """The chat that the new one carries on, up to and including `turn`."""
    turn: int | None = None
    keeps_folder: bool = False
    """No folder was named, so `path` serves only if the source's own is missing."""
    server: str = ""
    """The address of a Loop server."""
    demo: bool = False
    from_desktop: bool = False
    """Nobody reads the standard error of this launch, so the window says why its path cannot be opened."""
