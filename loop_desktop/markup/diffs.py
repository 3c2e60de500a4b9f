"""A change to a file as unified lines, from old and new text or from a patch."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from loop_desktop.conversation.messages import FileChange
from loop_desktop.host.patterns import lazy_pattern

CONTEXT = 3
_COMPARED_CLOSELY = 40_000
"""Stretches whose lengths multiply to more than this are not searched for lines in common."""
_LONGEST_COMPARED_LINE = 400
_HUNK = lazy_pattern(r"\n@@(?: -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,\d+)? @@)?[^\n]*")
_NEXT_FILE = lazy_pattern(r"\n(?:diff --git |Index: |--- [^\n]*\n\+\+\+ )")
_WORD = lazy_pattern(r"\w+|\s+|.")

Run = tuple[int, int, int]
"""Lines in common: where they start in the old text and in the new, and how many."""


class Hunk(NamedTuple):
    text: str
    """Lines that each start with a space, `-` or `+`."""
    old_start: int | None = None
    new_start: int | None = None
    """Line numbers in the file, where they are truly known."""


class Diff(Struct, frozen=True):
    hunks: tuple[Hunk, ...]
    added: int
    removed: int


@lru_cache(maxsize=512)
def diff_of(change: FileChange) -> Diff:
    hunks = tuple(_patch_hunks(change.patch) if change.patch else _text_hunks(change))
    added, removed = (sum(hunk.text.count("\n" + sign) + hunk.text.startswith(sign) for hunk in hunks) for sign in "+-")
    return Diff(hunks, added, removed)


def changed_words(old: str, new: str) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """Return the ranges in which two lines differ; none if they are too unlike for that to help."""
    if max(len(old), len(new)) > _LONGEST_COMPARED_LINE:
        return [], []
    before = _WORD.findall(old)
    after = _WORD.findall(new)
    removed = []
    added = []
    kept = 0
    for kind, a, a_end, b, b_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind == "equal":
            kept += len("".join(before[a:a_end]).strip())
        else:
            removed.append((len("".join(before[:a])), len("".join(before[:a_end]))))
            added.append((len("".join(after[:b])), len("".join(after[:b_end]))))
    if 2 * kept >= min(len(old.strip()), len(new.strip())) > 0:
        return (removed, added)
    return ([], [])


def _patch_hunks(patch: str) -> Iterator[Hunk]:
    pieces = _HUNK.split("\n" + patch)
    if len(pieces) == 1:
        yield Hunk(patch.rstrip("\n"))
    for old, old_count, new, body in zip(pieces[1::4], pieces[2::4], pieces[3::4], pieces[4::4], strict=True):
        text = (
            _before_next_file(body, int(old_count or bool(old)))
            .replace("\n\\ No newline at end of file", "")[1:]
            .removesuffix("\n")
        )
        if text:
            yield Hunk(text, *((int(old), int(new)) if old else (None, None)))


def _before_next_file(body: str, old_count: int) -> str:
    """A removed `-- a` before an added `++ b` looks like a header, but comes while old lines are still owed."""
    for header in _NEXT_FILE.finditer(body):
        before = body[: header.start()]
        old_lines = before.count("\n") - before.count("\n+") - before.count("\n\\")
        if old_lines >= old_count or not header[0].startswith("\n-"):
            return before
    return body


def _text_hunks(change: FileChange) -> Iterator[Hunk]:
    if not change.old_text or not change.new_text:
        text, sign = (change.new_text, "+") if change.new_text else (change.old_text, "-")
        # Only a whole file is known to start at its first line.
        first = 1 if change.old_text is None or change.new_text is None else None
        if text:
            yield Hunk(sign + text.removesuffix("\n").replace("\n", "\n" + sign), first, first)
        return
    old = change.old_text.split("\n")
    new = change.new_text.split("\n")
    if old[-1] == new[-1] == "":
        del old[-1], new[-1]
    lines: list[str] = []
    a = 0
    b = 0
    starts: tuple[int, ...] = (1, 1) if change.whole else ()
    for old_at, new_at, count in (*_common(old, new), (len(old), len(new), 0)):
        lines += ["-" + line for line in old[a:old_at]] + ["+" + line for line in new[b:new_at]]
        a = old_at + count
        b = new_at + count
        same = old[old_at:a]
        at_end = a == len(old) and b == len(new)
        head = CONTEXT if lines else 0
        tail = 0 if at_end else CONTEXT
        if count > head + tail + 1:
            if lines:
                yield Hunk("\n".join(lines + [" " + line for line in same[:head]]), *starts)
            if change.whole:
                starts = a - tail + 1, b - tail + 1
            lines = []
            same = same[count - tail :]
        lines += [" " + line for line in same]
    if any(line[0] != " " for line in lines):
        yield Hunk("\n".join(lines), *starts)


def _common(old: list[str], new: list[str]) -> list[Run]:
    """Return the lines in common, in order. `difflib` alone takes quadratic time, so it only fills small gaps."""
    runs: list[Run] = []

    def add(a: int, b: int, count: int) -> None:
        if runs and (runs[-1][0] + runs[-1][2], runs[-1][1] + runs[-1][2]) == (a, b):
            runs[-1] = (*runs[-1][:2], runs[-1][2] + count)
        elif count:
            runs.append((a, b, count))

    a = 0
    b = 0
    for a_end, b_end in (*_anchors(old, new), (len(old), len(new))):
        same = 0
        while a + same < a_end and b + same < b_end and old[a + same] == new[b + same]:
            same += 1
        add(a, b, same)
        a = a + same
        b = b + same
        same = 0
        while a < a_end - same and b < b_end - same and old[a_end - same - 1] == new[b_end - same - 1]:
            same += 1
        if 1 < (a_end - same - a) * (b_end - same - b) <= _COMPARED_CLOSELY:
            matcher = SequenceMatcher(None, old[a : a_end - same], new[b : b_end - same], autojunk=False)
            for block in matcher.get_matching_blocks():
                add(a + block.a, b + block.b, block.size)
        add(a_end - same, b_end - same, same + (a_end < len(old)))
        a = a_end + 1
        b = b_end + 1
    return runs


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Return the longest chain, in order, of lines that occur exactly once in each text."""
    if len(old) * len(new) <= _COMPARED_CLOSELY:
        return []
    in_old = Counter(old)
    in_new = Counter(new)
    places = {line: at for at, line in enumerate(new) if in_new[line] == 1 and in_old[line] == 1}
    pairs = [(at, places[line]) for at, line in enumerate(old) if line in places]
    ends: list[int] = []
    lengths = []
    for _, at in pairs:
        length = bisect_left(ends, at)
        ends[length : length + 1] = [at]
        lengths.append(length)
    chain: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - 1 - len(chain):
            chain.append(pair)
    return chain[::-1]
