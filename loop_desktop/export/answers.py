"""What agents may ask about earlier chats. Every answer is bounded, has secrets masked, and keeps to one project."""

import os
import re
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from loop_desktop.conversation.events import Reset
from loop_desktop.conversation.masking import Masker
from loop_desktop.conversation.messages import Message, Role
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.export.formats import encoded
from loop_desktop.export.secrets import mask_secrets
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.library import history_listing
from loop_desktop.library.edits import LONGEST_PROMPT
from loop_desktop.library.entries import Entry, SearchScope
from loop_desktop.library.history import LATEST, HistoryFilter
from loop_desktop.library.index import IndexDamaged
from loop_desktop.library.library import Library
from loop_desktop.library.terminal_turns import folder_of
from loop_desktop.library.trace import line_of
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.timeline import Timeline
from loop_desktop.timeline.turns import turn_around
from loop_desktop.workspace.worktrees import project_of

MOST_HITS = 10
MOST_ROWS = 50
MOST_FILES = 20
LONGEST_TEXT = 20_000
_AROUND_A_MATCH = 150
_FRESH_SECONDS = 2
Fields = dict[str, Any]


class Answers:
    """Its methods wait for the disk, and raise `UserError`."""

    def __init__(self, folder: Path, *, is_everywhere: bool) -> None:
        self._folder = folder
        self._project = Path(project_of(str(folder)))
        self._is_everywhere = is_everywhere
        self._library = Library()
        self._updated = -float("inf")
        self._masked_chat = lru_cache(maxsize=2)(self._read_masked)

    def search(self, query: str, agent: str, limit: int) -> list[Fields]:
        """A match counts only if it is still there once secrets are masked, lest a search tell what they are."""
        found: list[Fields] = []
        hits = self._current().search(query, None, SearchScope(agent=agent))
        for hit in [hit for hit in hits if self._covers(hit.entry)][: 3 * MOST_HITS]:
            conversation = self._masked_chat(hit.entry)
            place = conversation.index_of(hit.message)
            words = [hit.snippet[start:end] for start, end in hit.spans]
            if place is None or not (snippet := _snippet(conversation, place, [*query.split(), *words], query)):
                continue
            turn = sum(message.role is Role.USER for message in conversation.messages[: place + 1])
            found.append(_about(hit.entry, conversation) | {"turn": turn, "time": hit.time, "snippet": snippet})
            if len(found) >= min(limit, MOST_HITS):
                break
        return found

    def trace(self, file: str, line: int | None) -> Fields:
        path = Path(os.path.realpath(self._folder / file))
        if not (self._is_everywhere or path.is_relative_to(self._folder) or path.is_relative_to(self._project)):
            raise UserError(tr("{path} is outside this project.", path=file))
        found = self._current().trace(path, None if line is None else line_of(path, line))
        turns = [turn for turn in found.turns if self._covers(turn.entry)]
        listed = [
            {"chat": turn.entry.id, "agent": turn.entry.agent, "turn": turn.turn, "time": turn.time}
            | {"prompt": _masked_prompt(turn.prompt), "undone": turn.undone}
            for turn in turns[:MOST_ROWS]
        ]
        return {"turns": listed, "more": len(turns) - len(listed), "limits": found.limits}

    def history(self, wanted: HistoryFilter, before: int | None, limit: int) -> Fields:
        count = max(1, min(limit, MOST_ROWS))
        page = self._current().history(self._folder, min(before or LATEST, LATEST), count, wanted)
        rows = [row for row in page.rows if row.entry is None or self._covers(row.entry)]
        listed = [
            history_listing.fields_of(replace(row, prompt=_masked_prompt(row.prompt), files=row.files[:MOST_FILES]))
            | {"more_files": max(0, len(row.files) - MOST_FILES)}
            for row in rows[:count]
        ]
        return {"rows": listed, "before": rows[count - 1].time if rows[count:] else page.earlier or None}

    def read_chat(self, chat: str, turn: int | None, offset: int, *, with_tools: bool) -> Fields:
        entry = self._current().find(chat)
        if not self._covers(entry):
            raise UserError(tr("{name} does not exist, as a file or as the id of a chat.", name=chat))
        conversation = self._masked_chat(entry)
        prompts = [place for place, message in enumerate(conversation.messages) if message.role is Role.USER]
        places = range(len(conversation.messages))
        if turn is not None and not 1 <= turn <= len(prompts):
            raise UserError(tr("The turns of this chat are 1 to {last}.", last=len(prompts)))
        if turn is not None:
            places = turn_around(conversation, prompts[turn - 1])
        text = _text_of(conversation, conversation.messages[places.start : places.stop], with_tools=with_tools)
        start = max(0, offset)
        end = start + LONGEST_TEXT
        more = end if end < len(text) else None
        return _about(entry, conversation) | {"turns": len(prompts), "text": text[start:end], "next_offset": more}

    def _current(self) -> Library:
        if time.monotonic() - self._updated > _FRESH_SECONDS:
            try:
                self._library.update()
            except IndexDamaged:
                self._library.update()
            self._updated = time.monotonic()
        return self._library

    def _covers(self, entry: Entry) -> bool:
        """A server that was started in a home or root folder must not take every project for a part of it."""
        if self._is_everywhere:
            return True
        theirs = folder_of(replace(entry, folder=""))
        if theirs is None or Path.home().resolve().is_relative_to(self._project):
            return theirs == self._project
        return theirs.is_relative_to(self._project)

    def _read_masked(self, entry: Entry) -> Conversation:
        # The title in the index is cut short, perhaps in the middle of a secret.
        conversation = self._library.read(replace(entry, title=""))
        mask_secrets(conversation, tools=True, thinking=True)
        return conversation


def _about(entry: Entry, conversation: Conversation) -> Fields:
    return {"chat": entry.id, "title": conversation.title, "agent": entry.agent, "project": entry.project}


def _text_of(conversation: Conversation, messages: list[Message], *, with_tools: bool) -> str:
    shown = Conversation()
    shown.apply(conversation.info)
    shown.apply(Reset(tuple(messages)))
    shown.turn_changes = conversation.turn_changes
    return encoded("txt", Timeline(shown, Display(thinking=with_tools, all_tools=with_tools))).decode(errors="replace")


def _snippet(conversation: Conversation, place: int, words: list[str], query: str) -> str:
    """Return the text around the first of these words in a message, if that has every word of the query."""
    text = _text_of(conversation, conversation.messages[place : place + 1], with_tools=True)
    plain = text.lower()
    if not all(word in plain for word in re.findall(r"\w+", query.lower())):
        return ""
    start = next((found for word in words if (found := plain.find(word.lower())) >= 0), 0)
    return " ".join(text[max(0, start - _AROUND_A_MATCH) : start + _AROUND_A_MATCH].split())


def _masked_prompt(prompt: str) -> str:
    """A prompt that was cut may end in part of a secret, which no pattern would know."""
    if len(prompt) >= LONGEST_PROMPT:
        prompt = prompt.rstrip().rpartition(" ")[0] + "…"
    return Masker().text(prompt)
