"""The sandbox that holds a command to its preset: bubblewrap on Linux, and Seatbelt on macOS."""

import contextlib
import functools
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from loop_desktop.agent import confine
from loop_desktop.agent.private import PrivatePlaces
from loop_desktop.host.lookup import find_program
from loop_desktop.host.processes import child_environment, own_command
from loop_desktop.host.shells import Invocation

# Apple's mktemp and the here-documents of its Bash do not use $TMPDIR. No rule allows a socket of any kind.
_SEATBELT = r"""(version 1) (deny default)
(allow file-read* process-exec process-fork sysctl-read ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.bsd.dirhelper"))
(allow file-write-data (literal "/dev/null") (subpath "/dev/fd") (literal "/private/tmp") (literal "/private/var/tmp"))
(allow file-write* (regex #"^/private/(var/)?tmp/sh-thd[^/]*$") (regex #"^/private/var/folders/[^/]+/[^/]+/T/tmp\."))
(deny file-read-data (require-all (vnode-type FIFO) (require-not (subpath "/dev/fd"))))"""
_SEATBELT_RULES = {
    "hidden": ("deny file-read-data file-write*", "subpath"),
    "shown": ("allow file-read-data", "subpath"),
    "writable": ("allow file-read-data file-write*", "subpath"),
    "pinned": ("deny file-write-unlink", "literal"),
    "guarded": ("deny file-write*", "subpath"),
    "reserved": ("deny file-write*", "subpath"),
}


class Confinement(NamedTuple):
    """What a sandboxed command can read and write. All paths are resolved."""

    private: PrivatePlaces
    writable: Sequence[Path] = ()
    guarded: Sequence[Path] = ()
    """What stays read-only within those folders."""
    reserved: Sequence[Path] = ()
    """Folders that do not exist there, and must not be filled."""
    pipes: Sequence[Path] = ()
    """The FIFOs there, at whose other end may be a program outside the sandbox."""


@contextlib.contextmanager
def sandboxed(command: Sequence[str], env: Mapping[str, str], confinement: Confinement) -> Iterator[Invocation]:
    """Yield how to run a command with no network, and with a temporary folder that lasts as long as this context."""
    with contextlib.ExitStack() as cleanup:
        ours = Path(cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))).resolve()
        scratch = ours / "tmp"
        scratch.mkdir()
        env = {name: env[name] for name in (*confine.PASSED_IN, "PYINSTALLER_RESET_ENVIRONMENT") if name in env}
        env |= dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(scratch))
        confinement = confinement._replace(writable=[*confinement.writable, scratch])
        if sys.platform == "darwin":
            words = seatbelt(confinement)
        else:
            (ours / "empty").touch()
            made = [folder for folder in confinement.reserved if _make_mount_point(folder, cleanup)]
            words = _bubblewrap(confinement._replace(reserved=made), ours / "empty")
        yield Invocation([*words, *command], env)


def seatbelt(confinement: Confinement) -> list[str]:
    rules = [(*_SEATBELT_RULES[access], path) for path, access in _layers(confinement)]
    profile = "".join(f'({rule} ({match} (param "P{i}")))' for i, (rule, match, _) in enumerate(rules))
    values = [word for i, (_, _, path) in enumerate(rules) for word in ("-D", f"P{i}={path}")]
    return ["/usr/bin/sandbox-exec", "-p", _SEATBELT + profile, *values]


def _bubblewrap(confinement: Confinement, empty_file: Path) -> list[str]:
    words = [_bubblewrap_program(), "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    last = ["--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session", "--"]
    for path, access in _layers(confinement):
        name = str(path)
        if access in ("writable", "pinned"):
            words += ["--bind-try", name, name]
        elif access in ("shown", "guarded"):
            words += ["--ro-bind-try", name, name]
        elif path.is_dir():
            words += ["--tmpfs", name]
            last = ["--remount-ro", name, *last]
        else:
            words += ["--ro-bind", str(empty_file), name]
    return [*words, *last, *_confining_command(), *map(str, confinement.writable), "--"]


def _confining_command() -> list[str]:
    if getattr(sys, "frozen", False):
        return own_command("agent", "--confine")
    # Isolated, Python starts quickly, and imports nothing that an earlier command could have written.
    return [sys.executable, "-I", "-S", confine.__file__]


def _layers(confinement: Confinement) -> list[tuple[Path, str]]:
    """Return each path with its kind of access, outermost first, since a later one overrides an earlier."""
    private = confinement.private
    hidden = [path for path in private.hidden if not private.hides(path.parent)] + [*confinement.pipes]
    guarded = [path for path in confinement.guarded if not private.hides(path)]
    # Renaming a folder above one of these would uncover it, or let a command put its own in that place.
    above = {folder for path in (*hidden, *guarded) for folder in path.parents}
    changeable = [folder for folder in above if any(map(folder.is_relative_to, confinement.writable))]
    pinned = [folder for folder in changeable if not any(map(folder.is_relative_to, guarded))]
    layers = dict.fromkeys((path for path in private.shown if private.hides(path.parent)), "shown")
    layers |= dict.fromkeys(confinement.writable, "writable")
    layers |= dict.fromkeys(filter(os.path.exists, guarded), "guarded")
    layers |= dict.fromkeys(confinement.reserved, "reserved")
    layers |= dict.fromkeys(hidden, "hidden")
    pins = [(folder, "pinned") for folder in pinned if not private.hides(folder)]
    return sorted([*layers.items(), *pins], key=lambda layer: layer[0])


def _make_mount_point(folder: Path, cleanup: contextlib.ExitStack) -> bool:
    def remove() -> None:
        with contextlib.suppress(OSError):
            folder.rmdir()

    try:
        folder.mkdir()
    except OSError:
        return False
    cleanup.callback(remove)
    return True


@functools.cache
def _bubblewrap_program() -> str:
    return find_program("bwrap") or "/usr/bin/bwrap"


@functools.cache
def sandbox_works() -> bool:
    """Try it, since bubblewrap is often installed where user namespaces are forbidden."""
    if sys.platform == "win32":
        return False
    try:
        with sandboxed(["/bin/sh", "-c", ":"], child_environment(), Confinement(PrivatePlaces())) as (words, env):
            trial = subprocess.run(words, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return trial.returncode == 0
