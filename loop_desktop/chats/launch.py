"""What a launch of the program asks for."""

from msgspec import Struct


class LaunchRequest(Struct, frozen=True):
    version: int = 1
    path: str = ""
    """Absolute, because another process may carry the request out."""
    agent: tuple[str, ...] = ()
    """A preset's id and its arguments."""
    prompt: str = ""
    worktree: bool = False
    """The new chat works in a worktree of its own."""
    server: str = ""
    """The address of a Loop server."""
    demo: bool = False
    from_desktop: bool = False
    """Nobody reads the standard error of this launch, so the window says why its path cannot be opened."""
