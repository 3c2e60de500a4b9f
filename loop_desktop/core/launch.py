"""What a launch of the program asks for."""

from msgspec import Struct

from loop_desktop.backends.address import FileAddress
from loop_desktop.host.launcher import Launcher, current_launchers, remember_launcher


class LaunchRequest(Struct, frozen=True, forbid_unknown_fields=True):
    version: int = 3
    """Raised with every change of the fields, so that a window of another version refuses the request whole."""
    path: str = ""
    """Absolute, because another process may carry the request out."""
    agent: tuple[str, ...] = ()
    """A preset's id and its arguments."""
    machine: str = ""
    """The one that the path, the agent and the source are on. It is for that machine to work them out."""
    agent_name: str = ""
    """What the user typed for an agent on another machine."""
    mode: str = ""
    """The id or name of the mode to start in."""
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
    launcher: Launcher | None = None
    """The environment of a second launch."""

    def take_environment_for(self, folder: str) -> None:
        """Have agents, commands and git in a folder run in this launch's environment."""
        if self.launcher and folder and not self.machine:
            remember_launcher(folder, self.launcher)
            current_launchers().remember_keys()
