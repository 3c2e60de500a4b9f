"""The environment that programs in a folder run in: that of the launch which asked for them. It is never stored."""

import os
import sys
from contextvars import ContextVar
from pathlib import Path
from typing import Self

from msgspec import Struct

_by_folder: dict[str, "Launcher"] = {}


class Launcher(Struct, frozen=True):
    variables: dict[str, str]
    is_terminal: bool
    """A terminal has the login shell's variables already."""
    is_far: bool = False
    """The user is at another computer, and would not see a window that a program opens here."""

    @classmethod
    def own(cls) -> Self:
        """Return what launched this process."""
        return cls(child_environment(), any(map(os.isatty, (0, 1, 2))))


class Launchers(Struct, frozen=True):
    """A client's own launcher, and those that later launches brought for their folders."""

    own: Launcher
    by_folder: dict[str, Launcher]

    def remember_keys(self) -> None:
        """Have the providers' keys among these variables masked like this process's own."""
        from loop_desktop.host.keys import remember_provider_key
        from loop_desktop.host.model_profiles import PROVIDERS

        for launcher in (self.own, *self.by_folder.values()):
            for provider in PROVIDERS.values():
                remember_provider_key(launcher.variables.get(provider.variable, ""))


CLIENTS_LAUNCHERS: ContextVar[Launchers | None] = ContextVar("launchers", default=None)
"""In the core, a chat's work has those of the client that opened the chat."""


def child_environment() -> dict[str, str]:
    """Return our environment as the user had it: a frozen build's library path would break other programs."""
    env = dict(os.environ)
    if getattr(sys, "frozen", False):
        env.pop("LD_LIBRARY_PATH", None)
        if original := env.pop("LD_LIBRARY_PATH_ORIG", ""):
            env["LD_LIBRARY_PATH"] = original
        # PyInstaller points these at our own libraries.
        for name in env.keys() & {"PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"}:
            env[name] = _without_own_folders(env[name])
        # Without this, a frozen child would take itself for a part of this process and skip its own set-up.
        env["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    return env


def _without_own_folders(folders: str) -> str:
    own = Path(getattr(sys, "_MEIPASS", sys.executable))
    return os.pathsep.join(folder for folder in folders.split(os.pathsep) if not Path(folder).is_relative_to(own))


def current_launchers() -> Launchers:
    return CLIENTS_LAUNCHERS.get() or Launchers(Launcher.own(), dict(_by_folder))


def remember_launcher(folder: Path | str, launcher: Launcher) -> None:
    """Have what starts in a folder from now on, or below it, run in this launcher's environment."""
    real = os.path.realpath(folder)
    for inner in [known for known in _by_folder if Path(known).is_relative_to(real)]:
        del _by_folder[inner]
    _by_folder[real] = launcher


def launcher_for(folder: Path | str = "") -> Launcher:
    launchers = current_launchers()
    if folder and launchers.by_folder:
        real = Path(os.path.realpath(folder))
        for place in (real, *real.parents):
            if launcher := launchers.by_folder.get(str(place)):
                return launcher
    return launchers.own
