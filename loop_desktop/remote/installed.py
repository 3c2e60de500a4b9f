"""Where our program lies on a host, and its upkeep there. Each version is a virtual environment of its own."""

import contextlib
import os
import re
import shutil
import sys
from pathlib import Path

ROOT = ".local/share/loop-desktop-core"
"""In the home folder."""
CURRENT = "current"
"""A link to the latest version, for whatever must outlast an upgrade."""
_BUILD = re.compile(r"(\d[\w.]*-\d+)-[0-9a-f]+")


def version_in(build: str) -> tuple[int, ...]:
    """Return the numbers in the name of a version's folder, or none for any other name."""
    found = _BUILD.fullmatch(build)
    return tuple(int(digits[:9]) for digits in re.findall(r"[0-9]+", found[1])) if found else ()


def root_folder() -> Path:
    return Path.home() / ROOT


def lasting(command: list[str]) -> list[str]:
    """Return one of our own commands so that it still works once its version has been cleared."""
    if Path(sys.prefix).parent != root_folder():
        return command
    return [str(root_folder() / CURRENT / "bin" / "python"), *command[1:]]


def clear_old_versions() -> None:
    """Delete those that are no newer than this one, and that nothing is running from."""
    import psutil

    own = Path(sys.prefix)
    if own.parent != root_folder():
        return
    others = [path for path in own.parent.iterdir() if path != own and version_in(path.name)]
    kept = {own.with_name(CURRENT).resolve().name}
    for process in psutil.process_iter(["cmdline"]) if others else ():
        kept.update(*(Path(word).parts for word in (process.info["cmdline"] or ())[:1]))
    for path in others:
        if path.name not in kept and version_in(path.name) <= version_in(own.name):
            shutil.rmtree(path, ignore_errors=True)


def delete_all_versions() -> None:
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(os.path.realpath(root_folder()))
