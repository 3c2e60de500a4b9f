"""The machines that there are to suggest: the hosts of the user's ssh configuration, and WSL's distributions."""

import glob
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from loop_desktop.remote.saved import SavedMachine

_LINE = re.compile(r"\s*(host|include)(?:\s*=\s*|\s+)(.*)", re.I)


def suggested_machines() -> list[SavedMachine]:
    """This waits for the disk."""
    hosts = dict.fromkeys(_hosts_in(Path.home() / ".ssh" / "config", set()))
    found = [SavedMachine(host, "ssh", host) for host in hosts]
    return found + [SavedMachine(name, "wsl", name) for name in _distributions()]


def _hosts_in(file: Path, seen: set[str]) -> Iterator[str]:
    if os.path.realpath(file) in seen:
        return
    seen.add(os.path.realpath(file))
    try:
        lines = file.read_text("utf-8-sig", "replace").splitlines()
    except OSError:
        return
    for found in filter(None, map(_LINE.match, lines)):
        words = _words(found[2])
        if found[1].lower() == "host":
            yield from (word for word in words if word and not set(word) & set("*?!"))
            continue
        for word in words:
            pattern = os.path.expanduser(word)  # noqa: PTH111 (pathlib raises for ~nobody)
            for name in sorted(glob.glob(pattern, root_dir=Path.home() / ".ssh")):  # noqa: PTH207 (it may be absolute)
                yield from _hosts_in(Path.home() / ".ssh" / name, seen)


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text.replace("\\", "/"), comments=True)
    except ValueError:
        return []


def _distributions() -> list[str]:
    if sys.platform != "win32":
        return []
    try:
        done = subprocess.run(
            ["wsl.exe", "--list", "--quiet"],
            capture_output=True,
            timeout=10,
            check=True,
            creationflags=subprocess.CREATE_NO_WINDOW,
        )
    except (OSError, subprocess.SubprocessError):
        return []
    return done.stdout.decode("utf-16-le" if b"\0" in done.stdout else "utf-8", "replace").split()
