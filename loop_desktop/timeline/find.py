"""Finding text in a whole conversation: in rounds not yet revealed, in thinking, and in collapsed tool output."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from loop_desktop.conversation.messages import Message
from loop_desktop.timeline.calls import TEXT
from loop_desktop.timeline.message_rows import Display, MessageRows
from loop_desktop.timeline.prompt_rows import fold_key
from loop_desktop.timeline.rows import BatchRow, Disclosure, Key, Row
from loop_desktop.timeline.skeleton import skeleton_of, stands_for
from loop_desktop.timeline.turns import NO_MARKS

MOST_MATCHES = 10_000


class Match(NamedTuple):
    key: Key
    start: int
    end: int
    """Offsets in the text of the row, once that is shown."""


class _EveryKey(set[Key]):
    def __contains__(self, key: object) -> bool:
        return True


def pattern_for(text: str, *, match_case: bool, whole_word: bool) -> re.Pattern[str]:
    """Every character is taken literally, except that any white space matches any other."""
    words = r"\s+".join(map(_either_form, re.split(r"\s+", text)))
    return re.compile(rf"(?<!\w){words}(?!\w)" if whole_word else words, 0 if match_case else re.IGNORECASE)


def _either_form(word: str) -> str:
    """An accent can be part of its letter or follow it, as in a file name from macOS."""
    forms = dict.fromkeys([word, unicodedata.normalize("NFC", word), unicodedata.normalize("NFD", word)])
    return f"(?:{'|'.join(map(re.escape, forms))})"


def search(message: Message, pattern: re.Pattern[str]) -> Iterator[Match | None]:
    """Yield a message's matches in order, and None now and then so that the caller can pause."""
    builder = MessageRows(Display(thinking=True, expanded=_EveryKey(), json_view=TEXT))
    builder.build(message, NO_MARKS)
    while builder.unfinished:
        yield None
        builder.build(message, NO_MARKS)
    for row in builder.rows:
        for found in pattern.finditer(row.text()):
            yield Match(row.key, *found.span())
        yield None


def way_to_call(message: Message, call_id: str) -> list[Key]:
    """Return the rows to expand for a call's details: its batch, then its own row if the batch has several."""
    for row in skeleton_of(message, Display()):
        if isinstance(row, BatchRow) and any(call.id == call_id for call in row.calls):
            return [row.key] if len(row.calls) == 1 else [row.key, Key(message.key, "tool", call_id)]
    return []


def way_to(message: Message, key: Key) -> tuple[bool, set[Key]]:
    """Return whether thinking must be shown for a row to exist, and which rows must be expanded."""

    def rows(expanded: set[Key], *, thinking: bool = True) -> list[Row]:
        return skeleton_of(message, Display(thinking=thinking, expanded=expanded))

    def exists(expanded: set[Key], *, thinking: bool = True) -> bool:
        return any(stands_for(row, key) for row in rows(expanded, thinking=thinking))

    if key.section == "prompt" and key.item != 0:
        return False, {fold_key(key.message)}
    if exists(set(), thinking=False):
        return False, set()
    # Only the nearest disclosure of each kind above a row can hold it.
    nearest: dict[type, Key] = {}
    for row in rows(_EveryKey()):
        if stands_for(row, key):
            break
        if isinstance(row, Disclosure):
            nearest[type(row)] = row.key
    candidates = set(nearest.values())
    needed = {candidate for candidate in candidates if not exists(candidates - {candidate})}
    return not exists(needed, thinking=False), needed
