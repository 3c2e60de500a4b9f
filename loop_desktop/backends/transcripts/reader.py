"""What every saved format provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from loop_desktop.backends.transcripts.history import History


class Reader(ABC):
    """Turns the lines of one file into history. It is fed again whenever the file grows."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.history = History()

    @staticmethod
    @abstractmethod
    def recognises(records: Sequence[dict[str, Any]]) -> bool:
        """Tell from a file's first JSON records whether it is in this format."""

    @abstractmethod
    def feed(self, lines: Sequence[bytes]) -> None:
        """Take complete lines, without their line feeds."""

    def finish(self, tail: bytes) -> bool:
        """The file ends here for now, with `tail` after its last line feed. Return whether `tail` was used up."""
        return False
