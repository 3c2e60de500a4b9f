"""The three presets, and the sandbox that holds commands to them."""

import functools
import subprocess
import sys
from enum import StrEnum
from pathlib import Path

from loop_desktop.host.folders import data_folder
from loop_desktop.host.lookup import find_program


class Preset(StrEnum):
    READ_ONLY = "read-only"
    WORKSPACE_WRITE = "workspace-write"
    FULL_ACCESS = "full-access"


_SEATBELT = """(version 1) (deny default)
(allow file-read* process-exec process-fork sysctl-read ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-write-data (literal "/dev/null") (subpath "/dev/fd"))"""


def inside(path: Path, folder: Path) -> bool:
    """Compare by identity as well as by name, since a file system may ignore case."""
    if path.is_relative_to(folder.resolve()):
        return True
    return folder.exists() and any(place.exists() and place.samefile(folder) for place in (path, *path.parents))


def sandbox(writable: list[Path]) -> list[str]:
    """Return the words that go before a command so that it has no network, and can write only in `writable`."""
    data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    storage = data_folder().resolve()
    # Renaming a folder above the storage would let a command put its own in that place.
    above = [place for place in reversed(storage.parents) if any(inside(place, folder) for folder in writable)]
    if sys.platform == "darwin":
        rules = [("allow file-write*", "subpath", folder) for folder in writable]
        rules += [("deny file-write-unlink", "literal", folder) for folder in above]
        rules += [("deny file-write*", "subpath", storage)]
        profile = "".join(f'({rule} ({match} (param "P{i}")))' for i, (rule, match, _) in enumerate(rules))
        values = [word for i, (_, _, path) in enumerate(rules) for word in ("-D", f"P{i}={path}")]
        return ["/usr/bin/sandbox-exec", "-p", _SEATBELT + profile, *values]
    words = [_bubblewrap(), "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    # A read-only mount does not stop a connection to the desktop's sockets, and the keyring is behind one.
    for sockets in ("/run/user", "/run/dbus", "/tmp/.X11-unix"):
        words += ["--tmpfs", sockets, "--remount-ro", sockets] if Path(sockets).is_dir() else []
    for socket in {Path(name).resolve() for name in ("/run/docker.sock", "/run/podman/podman.sock")}:
        words += ["--ro-bind", "/dev/null", str(socket)] if _visible(socket) else []
    for folder in writable + above:
        words += ["--bind", str(folder), str(folder)]
    words += ["--ro-bind", str(storage), str(storage)]
    return [*words, "--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session", "--"]


def _visible(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return False


@functools.cache
def _bubblewrap() -> str:
    return find_program("bwrap") or "/usr/bin/bwrap"


@functools.cache
def sandbox_works() -> bool:
    """Try it, since bubblewrap is often installed where user namespaces are forbidden."""
    if sys.platform == "win32":
        return False
    try:
        trial = [*sandbox([]), "/bin/sh", "-c", ":"]
        return subprocess.run(trial, stdin=subprocess.DEVNULL, capture_output=True, timeout=10).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
