"""The last step into Linux's sandbox: closing Unix sockets and FIFOs, which a read-only mount leaves open.

It runs inside bubblewrap, which could mount nothing once Landlock is on, and then becomes the command. It is run as a
script, so it imports only the standard library.
"""

import ctypes
import errno
import os
import platform
import signal
import struct
import sys
from collections.abc import Sequence
from typing import NoReturn

PASSED_IN = "PATH", "HOME", "LANG", "LC_ALL", "TERM", "TZ", "TMPDIR", "TMP", "TEMP"

_CREATE_RULESET = 444
_ADD_RULE = 445
_RESTRICT_SELF = 446
_WRITE_FILE = 1 << 1
_REFER = 1 << 13
_RESOLVE_UNIX = 1 << 16
_FIRST_THAT_RENAMES = 2
"""The first version of Landlock forbids moving any file to another folder."""
_FIRST_WITH_SOCKETS = 9

_SET_SECCOMP = 22
_IO_URING_SETUP = 425
_MACHINES = {"x86_64": (0xC000003E, 41, 53), "aarch64": (0xC00000B7, 198, 199), "riscv64": (0xC00000F3, 198, 199)}
"""Each one's number in seccomp, and the numbers of its `socket` and `socketpair`."""


def run_confined(arguments: list[str]) -> NoReturn:
    """`arguments` are the writable folders, `--`, and the command."""
    end = arguments.index("--")
    version = landlock_version()
    if version >= _FIRST_THAT_RENAMES:
        _apply_landlock(["/dev", "/proc", *arguments[:end]], closes_sockets=version >= _FIRST_WITH_SOCKETS)
    if version < _FIRST_WITH_SOCKETS:
        _refuse_unix_sockets()
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    command = arguments[end + 1 :]
    os.execve(command[0], command, {name: os.environ[name] for name in PASSED_IN if name in os.environ})


def landlock_version() -> int:
    try:
        return _call("syscall", _CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


def _apply_landlock(writable: Sequence[str], *, closes_sockets: bool) -> None:
    """No rule allows a socket, which leaves only those that the command itself makes."""
    handled = _WRITE_FILE | _REFER
    if closes_sockets:
        handled |= _RESOLVE_UNIX
    ruleset = _call("syscall", _CREATE_RULESET, struct.pack("Q", handled), 8, 0)
    for folder in writable:
        rule = struct.pack("=Qi", _WRITE_FILE | _REFER, os.open(folder, os.O_RDONLY))
        _call("syscall", _ADD_RULE, ruleset, 1, rule, 0)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)


def _refuse_unix_sockets() -> None:
    """A connected pair is harmless, but a datagram pair can send to any address, and io_uring can make sockets."""
    machine, socket, socketpair = _MACHINES[platform.machine()]
    load, mask, if_equal, if_at_least, give = 0x20, 0x54, 0x15, 0x35, 0x06
    unix, stream, packets = 1, 1, 5
    # Each step has its operation, where to go if that holds and if not, and its operand.
    steps = {
        "load machine": (load, "", "", 4),
        "is native": (if_equal, "", "refuse", machine),
        "load call": (load, "", "", 0),
        "is x32": (if_at_least, "refuse", "", 0x40000000),
        "is io_uring": (if_equal, "refuse", "", _IO_URING_SETUP),
        "is pair": (if_equal, "load type", "", socketpair),
        "is socket": (if_equal, "", "allow", socket),
        "load family": (load, "", "", 16),
        "is unix": (if_equal, "refuse", "allow", unix),
        "load type": (load, "", "", 24),
        "drop flags": (mask, "", "", 0xF),
        "is stream": (if_equal, "allow", "", stream),
        "is packets": (if_equal, "allow", "refuse", packets),
        "allow": (give, "", "", 0x7FFF0000),
        "refuse": (give, "", "", 0x00050000 | errno.EPERM),
    }
    names = list(steps)
    code = b""
    for place, (operation, yes, no, operand) in enumerate(steps.values(), 1):
        skips = [names.index(target) - place if target else 0 for target in (yes, no)]
        code += struct.pack("HBBI", operation, *skips, operand)
    program = ctypes.create_string_buffer(code)
    _call("prctl", _SET_SECCOMP, 2, struct.pack("HP", len(steps), ctypes.addressof(program)), 0, 0)


def _call(function: str, *arguments: int | bytes) -> int:
    typed = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = ctypes.CDLL(None, use_errno=True)[function](*typed)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


if __name__ == "__main__":
    run_confined(sys.argv[1:])
