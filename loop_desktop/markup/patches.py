"""One file's patch with all of its context, so that any part of it can be shown or staged."""

import re
from bisect import bisect_right
from itertools import accumulate, pairwise, starmap
from typing import NamedTuple

from loop_desktop.markup.diffs import Hunk

WHOLE_FILE = "--unified=10000000"
CONTEXT = 3
_BODY = re.compile(rb"^@@ .*\n((?:[-+ \\].*\n)*)", re.M)
_LINE_END = re.compile(rb"\n(?!\\)")
_NAMES = re.compile(rb"^(?:diff --git|---|\+\+\+) .*\n", re.M)
_NO_NEWLINE = b"\n\\ No newline at end of file"


class Stretch(NamedTuple):
    """Some lines of a patch, by their places in it."""

    start: int
    end: int


class FilePatch:
    def __init__(self, patch: bytes) -> None:
        self.patch = patch
        self.separate_hunks: list[Hunk] = []
        """What it is made of where there is no `patch`."""
        self._raw = _LINE_END.split(b"".join(_BODY.findall(patch)))[:-1]
        shown = b"\n".join(self._raw).replace(_NO_NEWLINE, b"").replace(b"\r\n", b"\n").removesuffix(b"\r")
        self.lines = shown.decode(errors="replace").split("\n") if self._raw else []
        """Each starts with a space, `-` or `+`."""
        self.signs = "".join(line[0] for line in self.lines)
        self._marks = [0]
        self._numbers = [(1, 1)]

    @classmethod
    def of_new_file(cls, content: bytes) -> "FilePatch":
        if not content:
            return cls(b"")
        return cls(b"@@ -0,0 +1 @@\n+" + content.removesuffix(b"\n").replace(b"\n", b"\n+") + b"\n")

    @property
    def differs_only_in_line_ends(self) -> bool:
        old = [line[1:] for line in self.lines if line[0] == "-"]
        return bool(old) and old == [line[1:] for line in self.lines if line[0] == "+"]

    def hunks(self) -> list[Stretch]:
        """Return the changed stretches with their context."""
        hunks: list[Stretch] = []
        for change in re.finditer("[-+]+", self.signs):
            start = max(0, change.start() - CONTEXT)
            if hunks and start <= hunks[-1].end + 1:
                start = hunks.pop().start
            hunks.append(Stretch(start, min(len(self.signs), change.end() + CONTEXT)))
        return hunks

    def numbers_at(self, place: int) -> tuple[int, int]:
        """Return the numbers that the next old line and the next new line have there."""
        known = bisect_right(self._marks, place) - 1
        start = self._marks[known]
        old, new = self._numbers[known]
        old += place - start - self.signs.count("+", start, place)
        new += place - start - self.signs.count("-", start, place)
        if place > self._marks[-1]:
            self._marks.append(place)
            self._numbers.append((old, new))
        return old, new

    def new_content(self, *, without: Stretch | None = None) -> bytes:
        """Return the file as the patch leaves it, or as it would without one hunk."""
        reverted = range(*without) if without else range(0)
        kept = (line for place, line in enumerate(self._raw) if self.signs[place] != "-+"[place in reverted])
        return b"".join(line[1:] + b"\n" for line in kept).replace(_NO_NEWLINE + b"\n", b"")

    def only(self, hunk: Stretch, *, reverse: bool) -> bytes:
        """Return a patch of one hunk, numbered for the side that it will be applied to."""
        old, new = self.numbers_at(hunk.start)
        signs = self.signs[hunk.start : hunk.end]
        line = new if reverse else old
        header = b"@@ -%d,%d +%d,%d @@\n" % (line, len(signs) - signs.count("+"), line, len(signs) - signs.count("-"))
        names = b"".join(_NAMES.findall(self.patch)[:3])
        return names + header + b"\n".join(self._raw[hunk.start : hunk.end]) + b"\n"


class CallsPatch(FilePatch):
    """Separate hunks, of which not all know their place in the file. An unknown line number is 0."""

    def __init__(self, hunks: list[Hunk]) -> None:
        super().__init__(b"")
        self.separate_hunks = hunks
        pieces = [[line or " " for line in hunk.text.replace("\r\n", "\n").split("\n")] for hunk in hunks]
        self.lines = [line for piece in pieces for line in piece]
        self.signs = "".join(line[0] for line in self.lines)
        self._edges = list(accumulate(map(len, pieces), initial=0))
        self._starts = dict(zip(self._edges, hunks, strict=False))

    def hunks(self) -> list[Stretch]:
        return list(starmap(Stretch, pairwise(self._edges)))

    def numbers_at(self, place: int) -> tuple[int, int]:
        hunk = self._starts[place]
        return hunk.old_start or 0, hunk.new_start or 0
