"""A chat's history: one JSON line for each entry, only ever appended, in a form that belongs to no provider."""

import json
import os
import re
import uuid
from pathlib import Path
from typing import Any, Literal, Self

import msgspec

from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import data_folder
from loop_desktop.host.keys import without_keys
from loop_desktop.host.language import tr

VERSION = 1


def new_id() -> str:
    return uuid.uuid4().hex


class _Entry(msgspec.Struct, tag=str.lower, kw_only=True):
    at: int = msgspec.field(default_factory=now_ms)
    id: str = msgspec.field(default_factory=new_id)


class PromptEntry(_Entry, tag="prompt"):
    text: str
    images: list[tuple[str, str]] = []
    """Media type and base64 data."""
    skills: dict[str, str] = {}
    """The instructions of each chosen skill, as they were then."""
    note: str = ""
    """What the client told the model besides. It is not the user's words."""
    steers: bool = False
    """It joined a turn that was running."""


class Part(msgspec.Struct, omit_defaults=True):
    kind: Literal["text", "thinking", "call"]
    text: str = ""
    """For a call, its arguments as JSON."""
    name: str = ""
    id: str = ""
    """Our id for a call. Some servers use the same one for every call."""
    native: dict[str, Any] = {}
    """Signatures and ids that only the model that wrote the part can use."""


class ReplyEntry(_Entry, tag="reply"):
    model: str
    parts: list[Part] = []
    ended: Literal["complete", "length", "refusal", "error", "aborted"] = "error"
    tokens: int = 0
    native: dict[str, Any] = {}
    """What the provider said of the reply as a whole, such as that it dropped stale thinking."""
    refused_images: list[str] = []
    """The images that the model would not take, as `PROMPT ID/INDEX`. They are not sent to it again."""

    @property
    def calls(self) -> list[Part]:
        return [part for part in self.parts if part.kind == "call"]

    @property
    def usable(self) -> bool:
        return self.ended in ("complete", "length") and any(p.kind == "call" or p.kind == "text" for p in self.parts)


class Result(_Entry):
    call: str
    name: str
    text: str
    outcome: str = "completed"
    diff: dict[str, Any] | None = None
    exit_code: int | None = None


class Compaction(_Entry):
    summary: str
    first_kept: str
    """The id of the first prompt or reply that the summary does not cover. Empty if it covers all before it."""
    trigger: str


class Choices(_Entry):
    preset: str
    effort: str
    planning: bool = False


Message = PromptEntry | ReplyEntry | Result
Entry = Message | Compaction | Choices


def _line(entry: Entry) -> bytes:
    return json.dumps(_masked(msgspec.to_builtins(entry)), ensure_ascii=False).encode(errors="replace")


def _masked(value: Any) -> Any:
    """Keys are masked before the encoding, which would spell some of them differently."""
    if isinstance(value, dict):
        return {name: _masked(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_masked, value))
    return without_keys(value) if isinstance(value, str) else value


class SessionLog:
    def __init__(self, session: str, project: Path) -> None:
        self.session = session
        self.project = project
        self.path = data_folder() / "agent" / f"{session}.jsonl"
        self.entries: list[Entry] = []
        self.damaged = 0

    @classmethod
    def load(cls, session: str, project: Path) -> Self:
        history = cls(session, project)
        if not re.fullmatch("[0-9a-f]{32}", session) or not history.path.is_file():
            raise UserError(tr("There is no saved chat {id}.", id=session))
        try:
            header, *lines = history.path.read_bytes().splitlines()
            if json.loads(header)["version"] > VERSION:
                raise UserError(tr("This chat was saved by a newer Loop Desktop. Update to continue it."))
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise UserError(tr("{path} is damaged or cannot be read.", path=history.path)) from error
        for line in filter(None, lines):
            try:
                history.entries.append(msgspec.json.decode(line, type=Entry))
            except ValueError:
                history.damaged += 1
        return history

    def add(self, entry: Entry) -> None:
        line = _line(entry)
        try:
            if not self.path.exists():
                write_atomically(self.path, self._header())
            with self.path.open("ab") as file:
                # The break comes first, so that a line torn by a crash cannot swallow this one.
                file.write(b"\n" + line)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise UserError(tr("The chat cannot be saved: {reason}.", reason=reason(error))) from error
        self.entries.append(msgspec.json.decode(line, type=Entry))

    def fork(self, through: str) -> "SessionLog":
        """Save a copy that ends with the turn that holds a message or a call. With no id, it is all copied."""
        copy = SessionLog(new_id(), self.project)
        kept = self.entries[: self._end_of_turn(through)] if through else self.entries
        # Permissions are given to a session, and are not inherited.
        copy.entries = [entry for entry in kept if not isinstance(entry, Choices)]
        try:
            write_atomically(copy.path, b"\n".join([copy._header(), *map(_line, copy.entries)]))
        except OSError as error:
            raise UserError(tr("The chat cannot be saved: {reason}.", reason=reason(error))) from error
        return copy

    def _end_of_turn(self, through: str) -> int:
        found = False
        for index, entry in enumerate(self.entries):
            if found and isinstance(entry, PromptEntry):
                return index
            calls = entry.calls if isinstance(entry, ReplyEntry) else []
            found = found or through in (entry.id, *(call.id for call in calls))
        if not found:
            raise UserError(tr("This chat has no message {id}.", id=through))
        return len(self.entries)

    def _header(self) -> bytes:
        return json.dumps({"version": VERSION, "project": str(self.project)}).encode()

    def context(self) -> tuple[str, list[Message]]:
        """Return the summary and the messages that the model gets. Every call has a result, and no result is alone."""
        last = next((entry for entry in reversed(self.entries) if isinstance(entry, Compaction)), None)
        first = last and (last.first_kept or last.id)
        start = next((i for i, entry in enumerate(self.entries) if entry.id == first), 0)
        results = self.results()
        messages: list[Message] = [*self._prompts_of_turn_cut_at(start)]
        for entry in self.entries[start:]:
            if isinstance(entry, PromptEntry):
                messages.append(entry)
            elif isinstance(entry, ReplyEntry) and entry.usable:
                messages += [entry, *(results[call.id] for call in entry.calls)]
        return last.summary if last else "", messages

    def _prompts_of_turn_cut_at(self, start: int) -> list[PromptEntry]:
        """The user's own words outlast a compaction within their turn."""
        prompts: list[PromptEntry] = []
        if start and not isinstance(self.entries[start], PromptEntry):
            for entry in reversed(self.entries[:start]):
                if isinstance(entry, PromptEntry):
                    prompts.insert(0, entry)
                    if not entry.steers:
                        break
        return prompts

    def latest_call(self, name: str) -> Part | None:
        """Return the newest call of a tool that succeeded."""
        done = {entry.call for entry in self.entries if isinstance(entry, Result) and entry.outcome == "completed"}
        calls = (
            call for entry in reversed(self.entries) if isinstance(entry, ReplyEntry) for call in entry.calls[::-1]
        )
        return next((call for call in calls if call.name == name and call.id in done), None)

    def results(self) -> dict[str, Result]:
        """Return the result of every call. One that has none was cut off by a crash."""
        results = {entry.call: entry for entry in self.entries if isinstance(entry, Result)}
        text = tr("Interrupted: this call has no result. It may have run in part or not at all, so check first.")
        for entry in self.entries:
            if isinstance(entry, ReplyEntry):
                for call in entry.calls:
                    if call.id not in results:
                        results[call.id] = Result(call.id, call.name, text, "interrupted", at=entry.at)
        return results
