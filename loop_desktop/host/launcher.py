"""The environment that a second launch brings for its folder. It is never stored."""

import os
from pathlib import Path
from typing import Self

from msgspec import Struct

_by_folder: dict[Path, "Launcher"] = {}


class Launcher(Struct, frozen=True):
    variables: dict[str, str]
    is_terminal: bool
    """A terminal has the login shell's variables already."""

    @classmethod
    def own(cls) -> Self:
        """Return what launched this process."""
        from loop_desktop.host.processes import child_environment

        return cls(child_environment(), any(map(os.isatty, (0, 1, 2))))


def remember_launcher(folder: Path | str, launcher: Launcher) -> None:
    """Have what starts in a folder from now on, or below it, run in this launcher's environment."""
    real = Path(os.path.realpath(folder))
    for inner in [known for known in _by_folder if known.is_relative_to(real)]:
        del _by_folder[inner]
    _by_folder[real] = launcher


def launcher_for(folder: Path | str) -> Launcher:
    if folder and _by_folder:
        real = Path(os.path.realpath(folder))
        for place in (real, *real.parents):
            if launcher := _by_folder.get(place):
                return launcher
    return Launcher.own()
