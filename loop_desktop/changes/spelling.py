"""How a path is really spelled, on a disk that also finds it in another case or another form of Unicode."""

import contextlib
import os
from pathlib import Path
from unicodedata import normalize


class Spelling:
    """It remembers the folders that it has listed, so it serves one look at the disk."""

    def __init__(self, folder: Path) -> None:
        self._root = os.fspath(folder) + os.sep
        self._folders = {"": ""}
        self._listings: dict[str, dict[str, str]] = {}

    def of(self, path: str) -> str:
        """Return the path as the disk lists it. What does not exist stays as it is."""
        parent, _, name = path.rpartition("/")
        if parent not in self._folders:
            self._folders[parent] = self.of(parent) + "/"
        above = self._folders[parent]
        if above not in self._listings and not self._may_differ(above, name):
            return above + name
        names = self._names_in(above)
        if name in names or not os.path.lexists(self._root + path):
            return above + name
        return above + names.get(f"/{folded(name)}", name)

    def is_right(self, path: str) -> bool:
        """Git on macOS gives composed names for files whose own are not, so only the case counts here."""
        return normalize("NFC", self.of(path)) == normalize("NFC", path)

    def _may_differ(self, folder: str, name: str) -> bool:
        if not name.isascii():
            return True
        return name != name.swapcase() and os.path.lexists(self._root + folder + name.swapcase())

    def _names_in(self, folder: str) -> dict[str, str]:
        """Return them by themselves, and by a slash and their folded form."""
        if folder not in self._listings:
            names = []
            with contextlib.suppress(OSError):
                names = os.listdir(self._root + folder)  # noqa: PTH208
            self._listings[folder] = {key: name for name in names for key in (name, f"/{folded(name)}")}
        return self._listings[folder]


def folded(path: str) -> str:
    return normalize("NFC", path).casefold()
