"""The three presets, and the sandbox that holds commands to them."""

import functools
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from loop_desktop.host.folders import data_folder
from loop_desktop.host.lookup import find_program


class Preset(StrEnum):
    READ_ONLY = "read-only"
    WORKSPACE_WRITE = "workspace-write"
    FULL_ACCESS = "full-access"


@dataclass
class Rights:
    """What the user allows at present. It can change in the middle of a turn."""

    preset: Preset
    planning: bool = False
    """Nothing may change, whatever the preset, until a plan is approved."""


class Confinement(NamedTuple):
    """Where a sandboxed command can write."""

    writable: Sequence[Path] = ()
    guarded: Sequence[Path] = ()
    """What stays read-only within those folders."""


# Apple's mktemp and the here-documents of its Bash do not use $TMPDIR.
_SEATBELT = r"""(version 1) (deny default)
(allow file-read* process-exec process-fork sysctl-read ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.bsd.dirhelper"))
(allow file-write-data (literal "/dev/null") (subpath "/dev/fd") (literal "/private/tmp") (literal "/private/var/tmp"))
(allow file-write* (regex #"^/private/(var/)?tmp/sh-thd[^/]*$") (regex #"^/private/var/folders/[^/]+/[^/]+/T/tmp\."))"""


def inside(path: Path, folder: Path) -> bool:
    """Compare by identity as well as by name, since a file system may ignore case."""
    if path.is_relative_to(os.path.realpath(folder)):
        return True
    return _visible(folder) and any(_visible(place) and place.samefile(folder) for place in (path, *path.parents))


def is_our_storage(path: Path, project: Path) -> bool:
    """A chat's own worktree lies in the storage folder, but is the project."""
    worktrees = Path(os.path.realpath(data_folder() / "worktrees"))
    in_worktree = worktrees in project.parents[1:] and inside(path, project)
    return inside(path, data_folder()) and not in_worktree


def confined_to(project: Path, guarded: Iterable[Path]) -> Confinement:
    """Return the rights of a command under `workspace-write`."""
    if is_our_storage(project, project):
        return Confinement()
    data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    targets = {Path(os.path.realpath(path)) for path in (*guarded, data_folder())}
    return Confinement([project], sorted(path for path in targets if inside(path, project)))


def sandbox(confinement: Confinement) -> list[str]:
    """Return the words that go before a command so that it has no network, and can write only where it may."""
    if sys.platform == "darwin":
        return seatbelt(confinement)
    words = [_bubblewrap(), "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    # A read-only mount does not stop a connection to the desktop's sockets, and the keyring is behind one.
    for sockets in ("/run/user", "/run/dbus", "/tmp/.X11-unix"):
        words += ["--tmpfs", sockets, "--remount-ro", sockets] if Path(sockets).is_dir() else []
    for socket in {Path(name).resolve() for name in ("/run/docker.sock", "/run/podman/podman.sock")}:
        words += ["--ro-bind", "/dev/null", str(socket)] if _visible(socket) else []
    for folder in (*confinement.writable, *filter(_visible, _pinned(confinement))):
        words += ["--bind", str(folder), str(folder)]
    for path in filter(_visible, confinement.guarded):
        words += ["--ro-bind", str(path), str(path)]
    return [*words, "--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session", "--"]


def seatbelt(confinement: Confinement) -> list[str]:
    rules = [("allow file-write*", "subpath", folder) for folder in confinement.writable]
    rules += [("deny file-write-unlink", "literal", folder) for folder in _pinned(confinement)]
    rules += [("deny file-write*", "subpath", path) for path in confinement.guarded]
    profile = "".join(f'({rule} ({match} (param "P{i}")))' for i, (rule, match, _) in enumerate(rules))
    values = [word for i, (_, _, path) in enumerate(rules) for word in ("-D", f"P{i}={path}")]
    return ["/usr/bin/sandbox-exec", "-p", _SEATBELT + profile, *values]


def _pinned(confinement: Confinement) -> list[Path]:
    """Renaming a folder above something guarded would let a command put its own in that place."""
    above = {folder for path in confinement.guarded for folder in path.parents}
    return sorted(folder for folder in above if any(inside(folder, root) for root in confinement.writable))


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
        trial = [*sandbox(Confinement()), "/bin/sh", "-c", ":"]
        return subprocess.run(trial, stdin=subprocess.DEVNULL, capture_output=True, timeout=10).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
