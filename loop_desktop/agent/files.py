"""Reading and changing files for the model."""

import itertools
import os
import re
from pathlib import Path
from typing import Any

from loop_desktop.agent.masks import pattern_for, unmasked
from loop_desktop.agent.wire import meta
from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

MOST_LINES = 2000
MOST_BYTES = 50 * 1024


def resolve(project: Path, path: str) -> Path:
    return Path(os.path.realpath(project / Path(path).expanduser()))


def _require_regular(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise UserError(tr("{path} is not a regular file.", path=path))


def clipped(text: str, most_bytes: int) -> str:
    data = text.encode(errors="replace")
    if len(data) <= most_bytes:
        return text
    return data[:most_bytes].decode(errors="ignore") + f"\n[This is only the start of {len(data):,} bytes.]"


def read(path: Path, offset: int, limit: int, most_bytes: int) -> str:
    if path.is_dir():
        names = sorted(entry.name + "/" * entry.is_dir() for entry in path.iterdir())
        return clipped("\n".join(names[offset - 1 :][:limit]), most_bytes) or "(empty folder)"
    _require_regular(path)
    kept = b""
    count = 0
    with path.open("rb") as file:
        binary = b"\0" in file.peek()
        if not binary:
            for line in itertools.islice(file, offset - 1, None):
                binary = binary or b"\0" in line
                if count >= min(limit, MOST_LINES) or len(kept) + len(line) > most_bytes:
                    if not count:
                        kept = line[:most_bytes] + b"\n[This line is cut short.]\n"
                        count = 1
                    kept += f"\n[There is more. Continue with offset={offset + count}.]".encode()
                    break
                kept = kept + line
                count = count + 1
    if binary:
        raise UserError(tr("{path} is not a text file.", path=path))
    if not count and offset > 1:
        raise UserError(tr("The offset {offset} is past the end of {path}.", offset=offset, path=path))
    return kept.decode(errors="replace") or "(empty file)"


class FileRewrite:
    """One exact replacement of one file, worked out before anybody is asked."""

    def __init__(self, project: Path, given: str) -> None:
        self._project = project
        self._given = given
        self.path = resolve(project, given)
        self.old = self._current()
        self.new = b""

    def write(self, content: str) -> None:
        self.new = unmasked(self._in_style(content), self.old or b"")

    def edit(self, edits: list[tuple[str, str]]) -> None:
        if self.old is None:
            raise UserError(tr("{path} does not exist.", path=self.path))
        spans = []
        for number, (old, new) in enumerate(edits, 1):
            lines = old.replace("\r\n", "\n").encode().split(b"\n")
            # Looking ahead also counts matches that overlap each other.
            pattern = rb"(?=(%s))" % rb"(?:\r\n|(?<!\r)\n)".join(map(pattern_for, lines))
            found = list(itertools.islice(re.finditer(pattern, self.old), 2))
            if not found:
                raise UserError(tr("The oldText of edit {n} is not in the file. Read the file again.", n=number))
            if found[1:]:
                raise UserError(tr("The oldText of edit {n} occurs more than once. Include more lines.", n=number))
            spans.append((*found[0].span(1), unmasked(self._in_style(new), found[0][1])))
        position = 0
        for start, end, replacement in sorted(spans):
            if start < position:
                raise UserError(tr("Two of the edits overlap. Join them into one."))
            self.new += self.old[position:start] + replacement
            position = end
        self.new += self.old[position:]

    def diff(self) -> dict[str, Any]:
        old = None if self.old is None else self.old.decode(errors="replace")
        new = self.new.decode(errors="replace")
        return {"type": "diff", "path": str(self.path), "oldText": old, "newText": new} | meta(wholeFile=True)

    def apply(self) -> None:
        if resolve(self._project, self._given) != self.path or self._current() != self.old:
            raise UserError(tr("{path} changed while the approval waited, so nothing was written.", path=self.path))
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path, self.new, private=False)

    def _current(self) -> bytes | None:
        _require_regular(self.path)
        return self.path.read_bytes() if self.path.exists() else None

    def _in_style(self, text: str) -> bytes:
        if not self.old or b"\n" not in self.old:
            return text.encode()
        ending = b"\r\n" if self.old.count(b"\r\n") * 2 > self.old.count(b"\n") else b"\n"
        return text.encode().replace(b"\r\n", b"\n").replace(b"\n", ending)
