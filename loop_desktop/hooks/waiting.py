"""Which sessions in the user's terminal wait for an answer. Each has a file, which holds its agent's process id."""

import contextlib
from pathlib import Path

from loop_desktop.hooks.events import AGENT_NAMES
from loop_desktop.host.folders import hooks_folder


def waiting_folder() -> Path:
    return hooks_folder() / "waiting"


def note(agent: str, session: str, process: int) -> None:
    waiting_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    (waiting_folder() / f"{agent}.{session}").write_text(str(process))


def is_noted(agent: str, session: str) -> bool:
    return (waiting_folder() / f"{agent}.{session}").exists()


def clear(agent: str, session: str) -> bool:
    """Return whether it was waiting."""
    with contextlib.suppress(OSError):
        (waiting_folder() / f"{agent}.{session}").unlink()
        return True
    return False


def waiting_sessions() -> dict[tuple[str, str], int]:
    """Return since when each has waited, by its agent's name and its id. One whose agent has gone is forgotten."""
    from loop_desktop.host.offspring import is_alive

    found = {}
    for file in waiting_folder().glob("*.*"):
        agent, _, session = file.name.partition(".")
        with contextlib.suppress(OSError, ValueError, KeyError):
            if is_alive(int(file.read_bytes() or 0)):
                found[AGENT_NAMES[agent], session] = file.stat().st_mtime_ns // 1_000_000
            else:
                file.unlink()
    return found
