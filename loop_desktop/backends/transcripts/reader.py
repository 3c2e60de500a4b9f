"""What every saved format provides."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from loop_desktop.backends.transcripts.history import History


class SaveFolder(NamedTuple):
    """A folder in which an agent saves, and its transcripts there as glob patterns with one `*` per level."""

    folder: Path
    patterns: tuple[str, ...]
    names_file: Path | None = None
    """Where the agent keeps its sessions' names, if that is apart from them."""
    name_of: Callable[[Path], str] | None = None
    companions: tuple[str, ...] = ()
    """Patterns of the other files that its reader needs, from a transcript's folder. `{stem}` is its bare name."""


def home_of(variable: str, usual: str) -> Path:
    """Return the folder that an environment variable names, else the usual one in the user's home."""
    chosen = os.environ.get(variable)
    if chosen:
        return Path(chosen).expanduser().absolute()
    return Path.home() / usual


class Reader(ABC):
    """Turns the lines of one file into history. It is fed again whenever the file grows."""

    appendable = True
    """False if any change to the file means reading it from the start."""

    is_one_file = True
    """False if `read_elsewhere` brings in the messages."""

    mixes_voices = False
    """While it is driven, its agent sends a sub-agent's words as its own. Only the file tells them apart."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.history = History()

    @staticmethod
    @abstractmethod
    def recognises(records: Sequence[dict[str, Any]]) -> bool:
        """Tell from a file's first JSON records whether it is in this format."""

    @staticmethod
    def places() -> list[SaveFolder]:
        return []

    def read_earlier(self, lines: Sequence[bytes]) -> Iterator[None]:
        """Read the history that a file with these first lines goes on from, yielding after each short step."""
        return iter(())

    @abstractmethod
    def feed(self, lines: Sequence[bytes]) -> None:
        """Take complete lines, without their line feeds."""

    def finish(self, tail: bytes) -> bool:
        """The file ends here for now, with `tail` after its last line feed. Return whether `tail` was used up."""
        return False

    def read_elsewhere(self) -> Iterator[float]:
        """Read what the file says is kept in another one, yielding the fraction done."""
        return iter(())
