"""The other files that hold the beginning of a Codex thread.

A fork, or a thread whose prompt was edited, copies nothing: its header's `history_base` names a rollout and the ordinal
before which that one counts. A thread's first rollout ends with its id, and each later one with `THREAD_ROLLOUT`.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from loop_desktop.backends.transcripts.history import ROOT
from loop_desktop.backends.transcripts.lines import LineFile
from loop_desktop.backends.transcripts.reader import Reader
from loop_desktop.backends.transcripts.records import count, mapping, string
from loop_desktop.conversation.messages import Notice, Text
from loop_desktop.host.decoding import parse_json
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

_ID_LENGTH = 36
_MOST_FILES = 200
_ORDINAL = re.compile(rb'"ordinal": ?(\d{1,15})\b')


class Lineage:
    """Feeds a reader the rollouts before its own. What an edit withdrew is read too, and left on a side branch."""

    def __init__(self, reader: Reader, go_back: Callable[[int], None]) -> None:
        self._reader = reader
        self._go_back = go_back
        self._tips: dict[str, list[tuple[int, int]]] = {rollout_id_of(reader.path): []}
        """By rollout, each record's ordinal with the history's tip after it."""

    def read(self, header: dict[str, Any]) -> Iterator[None]:
        earlier = earlier_rollouts(self._reader.path)
        if earlier:
            self._reader.history.first_name = bare_name(earlier[0])
        for path in earlier:
            if rollout_id_of(path) not in self._tips:
                yield from self._read_rollout(path, None)
        yield from self._go_to_base(header)

    def _go_to_base(self, header: dict[str, Any]) -> Iterator[None]:
        self._go_back(ROOT)
        base = mapping(header.get("history_base"))
        if not base:
            return
        name = string(base.get("thread_id"))
        end = count(base.get("end_ordinal_exclusive"))
        if name not in self._tips and len(self._tips) < _MOST_FILES and (path := find_rollout(self._reader.path, name)):
            yield from self._read_rollout(path, end)
        tips = self._tips.get(name)
        if not tips:
            words = tr("This chat begins in another of Codex’s files, which is missing or cannot be read.")
            self._reader.history.add_notice(Notice.NOTE, (Text(words),), None)
        elif before := bisect_left(tips, (end, ROOT)):
            self._go_back(tips[before - 1][1])

    def _read_rollout(self, path: Path, end: int | None) -> Iterator[None]:
        tips: list[tuple[int, int]] = []
        self._tips[rollout_id_of(path)] = tips
        ordinal = -1
        try:
            for lines in LineFile(path).read():
                for line in filter(bytes.strip, lines):
                    if not tips:
                        yield from self._go_to_base(mapping(mapping(parse_json(line)).get("payload")))
                    numbered = _ORDINAL.search(line, 0, 100)
                    ordinal = max(ordinal, int(numbered[1])) if numbered else ordinal + 1
                    if tips and end is not None and ordinal >= end:
                        return
                    self._reader.feed([line])
                    tips.append((ordinal, self._reader.history.tip))
                yield
        except UserError:
            self._reader.history.skipped += 1


def bare_name(rollout: Path) -> str:
    return rollout.name.partition(".json")[0]


def thread_id_of(rollout: Path) -> str:
    return bare_name(rollout).partition("_")[0][-_ID_LENGTH:]


def rollout_id_of(rollout: Path) -> str:
    return bare_name(rollout)[-_ID_LENGTH:]


def earlier_rollouts(rollout: Path) -> list[Path]:
    """Return the files that the same thread had before this one, oldest first."""
    if rollout_id_of(rollout) == thread_id_of(rollout):
        return []
    earlier = (path for path in _naming(rollout, thread_id_of(rollout)) if _age(path) < _age(rollout))
    return sorted({bare_name(path): path for path in earlier}.values(), key=_age)


def find_rollout(near: Path, rollout_id: str) -> Path | None:
    return next((path for path in _naming(near, rollout_id) if rollout_id_of(path) == rollout_id), None)


def _age(rollout: Path) -> tuple[bool, str]:
    """Rollout ids grow with time."""
    return rollout_id_of(rollout) != thread_id_of(rollout), rollout_id_of(rollout)


def _naming(near: Path, some_id: str) -> Iterator[Path]:
    """Yield the rollouts with an id in their name: beside a file, among those of other days, and in the archive."""
    if not re.fullmatch(r"[\w-]{8,64}", some_id):
        return
    searches = [(near.parent, "")]
    if near.parent.name == "archived_sessions":
        searches.append((near.parent.with_name("sessions"), "*/*/*/"))
    elif len(near.parents) > 4 and near.parent.name.isdigit():
        searches += [(near.parents[3], "*/*/*/"), (near.parents[4] / "archived_sessions", "")]
    for folder, days in searches:
        for suffix in (".jsonl", ".jsonl.zst"):
            yield from folder.glob(f"{days}rollout-*{some_id}*{suffix}")
