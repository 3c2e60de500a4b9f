"""OpenCode's older `storage/` tree, in which each session, message and part is a JSON file of its own."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from loop_desktop.backends.transcripts import opencode
from loop_desktop.backends.transcripts.reader import SaveFolder, home_of
from loop_desktop.backends.transcripts.records import RecordReader, mapping, milliseconds, string
from loop_desktop.host.decoding import parse_json


class OpenCodeTreeReader(RecordReader[dict[str, Any]]):
    decoder = msgspec.json.Decoder(dict[str, Any])
    appendable = False
    is_one_file = False
    _revert: object = None

    @staticmethod
    def recognises(records: Sequence[dict[str, Any]]) -> bool:
        return string(records[0].get("id")).startswith("ses") and "created" in mapping(records[0].get("time"))

    @staticmethod
    def places() -> list[SaveFolder]:
        return [
            SaveFolder(home_of("XDG_DATA_HOME", ".local/share") / "opencode" / "storage" / "session", ("*/*.json",))
        ]

    def read(self, info: dict[str, Any]) -> None:
        opencode.read_info(self.history, info)
        self._revert = info.get("revert")

    def read_elsewhere(self) -> Iterator[float]:
        messages = self._records("message", self.history.info.session_id)
        messages.sort(key=lambda message: milliseconds(mapping(message.get("time")).get("created")) or 0)
        session = opencode.SessionBuilder(self.history, self._revert)
        for done, message in enumerate(messages):
            session.add(message, self._records("part", string(message.get("id"))))
            yield done / len(messages)
        session.end()

    def _records(self, kind: str, owner: str) -> list[dict[str, Any]]:
        """Return a session's messages or a message's parts, in the order of their ids."""
        if not re.fullmatch(r"[\w-]{1,200}", owner):
            return []
        records = []
        for file in sorted((self.path.parent.parent.parent / kind / owner).glob("*.json")):
            if record := _record_in(file):
                records.append(record)
            else:
                self.history.skipped += 1
        return records


def _record_in(file: Path) -> dict[str, Any]:
    try:
        return mapping(parse_json(file.read_bytes())) if file.is_file() else {}
    except OSError:
        return {}
