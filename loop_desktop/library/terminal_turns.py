"""Settling the turns that hooks recorded, from their transcripts. It is done when somebody asks for them."""

import contextlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

from loop_desktop.backends.address import FileAddress
from loop_desktop.backends.pictures import NoShelf, shelving
from loop_desktop.backends.transcripts.source import read_history, saved_file
from loop_desktop.changes import settling
from loop_desktop.changes.ledger import Ledger, TerminalSession, all_ledgers, load_ledger, unsettled_ledgers
from loop_desktop.changes.runs import overlap
from loop_desktop.changes.store import locked
from loop_desktop.changes.terminal_reading import stretch_of, with_rewound
from loop_desktop.conversation.messages import Message, Request
from loop_desktop.host.errors import UserError
from loop_desktop.host.offspring import is_alive
from loop_desktop.library.entries import Entry

_WRITING_MS = 100


class Listed(Protocol):
    """What the library knows of the other chats."""

    def entries(self) -> list[Entry]: ...

    def priced_requests(self, entry: Entry, since: int = 0) -> list[Request]: ...


def terminal_chat_of(entry: Entry) -> str:
    """Return the name of the ledger that has the chat's turns in a terminal."""
    return TerminalSession((entry.saved or entry).agent, entry.session_id).chat


def folder_of(entry: Entry, real: Callable[[str], str] = os.path.realpath) -> Path | None:
    """Return where a chat works. Merely looking at a network share would connect to its host."""
    theirs = entry.folder or entry.project
    return None if theirs[:2] in ("", "//", "\\\\") else Path(real(theirs))


def settle(library: Listed, near: Path, at_hand: Mapping[str, Sequence[Message]]) -> None:
    """Settle all that can be in or around a path. `at_hand` has the messages of ledgers whose chats are open.

    This waits for git. A store that cannot be used is passed over: whoever next needs it says why.
    """
    ledgers = [ledger for ledger in unsettled_ledgers() if ledger.terminal and overlap(near, Path(ledger.folder))]
    if not ledgers:
        return
    for folder in {Path(ledger.folder) for ledger in ledgers}:
        # A hook lets its agent go before it has written down the end of the turn.
        with contextlib.suppress(UserError), locked(folder):
            pass
    entries: list[Entry] = []
    with contextlib.suppress(UserError):
        entries = library.entries()
    ledgers = [ledger for name in [each.chat for each in ledgers] for ledger in all_ledgers(chat=name)]
    read: dict[str, Sequence[Message]] = {}
    for ledger in ledgers:
        with contextlib.suppress(UserError):
            if ledger.chat in at_hand:
                read[ledger.chat] = at_hand[ledger.chat]
            elif not _is_at_work(ledger, entries):
                read[ledger.chat] = _messages_of(ledger)
            if ledger.chat in read:
                settling.find_ends(ledger, read[ledger.chat])
    for ledger in ledgers:
        if ledger.chat in read:
            with contextlib.suppress(UserError):
                settling.judge(ledger, read[ledger.chat], partial(_worked_between, library, entries, ledger))


def settle_chat(library: Listed, chat: str, shown: Sequence[Message] | None) -> None:
    """Bring a saved chat's ledger, if it has one, in step with these messages, or else with its transcript."""
    ledger = load_ledger(chat)
    if ledger and shown is None:
        settle(library, Path(ledger.folder), {})
    elif ledger and shown is not None:
        if any(map(settling.is_unsettled, ledger.checkpoints)):
            with locked(Path(ledger.folder)):
                ledger = load_ledger(chat) or ledger
        messages = with_rewound(shown)
        unsettled = filter(settling.is_unsettled, ledger.checkpoints)
        if any(settling.is_over(run, stretch_of(run, messages)) for run in unsettled):
            settle(library, Path(ledger.folder), {chat: messages})
        settling.follow_keys(ledger, messages)


def _is_at_work(ledger: Ledger, entries: Iterable[Entry]) -> bool:
    """Tell whether all that is unsettled is a running turn, whose transcript need not be read over and over."""
    runs = list(filter(settling.is_unsettled, ledger.checkpoints))
    if len(runs) != 1 or runs[0].finished or not (runs[0].hooked and is_alive(runs[0].hooked.process)):
        return False
    session = ledger.terminal.session if ledger.terminal else ""
    return any(entry.unfinished and entry.session_id == session and _is_current(entry) for entry in entries)


def _is_current(entry: Entry) -> bool:
    """Tell whether nothing has been added to the file since the last message that the index has."""
    with contextlib.suppress(OSError):
        return bool(entry.session) or entry.path.stat().st_mtime_ns // 1_000_000 <= entry.updated + _WRITING_MS
    return False


def _messages_of(ledger: Ledger) -> list[Message]:
    """Return those of every branch, or none where the agent saved nothing."""
    terminal = ledger.terminal
    assert terminal
    address: FileAddress | None = FileAddress(terminal.transcript)
    if not os.path.isfile(terminal.transcript):  # noqa: PTH113 (pathlib raises for a folder that is closed)
        address = saved_file(terminal.agent, terminal.session)
    if address is None:
        return []
    with shelving(NoShelf()):
        return read_history(address.path, address.session).messages


def _worked_between(library: Listed, entries: Iterable[Entry], ledger: Ledger, start: int, end: int) -> bool:
    own = ledger.terminal.session if ledger.terminal else ""
    for entry in entries:
        if entry.updated <= start or own in (entry.session_id, entry.parent):
            continue
        folder = folder_of(entry)
        is_near = folder and overlap(folder, Path(ledger.folder))
        if is_near and any(start < (request.time or 0) < end for request in library.priced_requests(entry, start)):
            return True
    return False
