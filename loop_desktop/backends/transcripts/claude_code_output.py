"""Long tool output that Claude Code moved to the session's `tool-results/`, leaving a stub in the transcript."""

import re
import stat
from pathlib import Path

LARGEST = 8 * 1024 * 1024
_STUB = re.compile(r"<persisted-output>\n.{0,80}saved to: .*tool-results[/\\]([\w-]{1,200}\.\w{1,8})\n")


class MovedOutput:
    """Only the file's name is taken from a stub: the folder is the transcript's own, wherever that is now."""

    def __init__(self, transcript: Path) -> None:
        above = (folder.parent for folder in transcript.parents[:3] if folder.name == "subagents")
        self._session = next(above, transcript.parent / transcript.name.partition(".json")[0])
        self._texts: dict[str, str] = {}

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_texts": {}}

    def whole(self, text: str) -> str:
        """Return the output that a stub stands for. Any other text, or a stub without its file, stays as it is."""
        if not (stub := _STUB.match(text, 0, 5000)):
            return text
        if stub[1] not in self._texts:
            self._texts[stub[1]] = self._read(stub[1])
        return self._texts[stub[1]] or text

    def _read(self, name: str) -> str:
        path = self._session / "tool-results" / name
        try:
            status = path.lstat()
            linked = self._session.is_symlink() or path.parent.is_symlink()
            if linked or not stat.S_ISREG(status.st_mode) or status.st_size > LARGEST:
                return ""
            return path.read_bytes().decode("utf-8", "replace")
        except OSError:
            return ""
