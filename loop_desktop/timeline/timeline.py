"""The rows of the revealed part of a conversation, kept in step with it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat

from loop_desktop.conversation.messages import Message, Role, Text
from loop_desktop.conversation.reducer import Change, Conversation
from loop_desktop.timeline.differences import shared_end, shared_start
from loop_desktop.timeline.heights import HeightIndex
from loop_desktop.timeline.message_rows import Display, MessageRows
from loop_desktop.timeline.rows import BatchRow, BlockRow, Key, Pending, Row
from loop_desktop.timeline.skeleton import skeleton_of
from loop_desktop.timeline.status_rows import STATUS, status_rows
from loop_desktop.timeline.turns import NO_MARKS, TurnMarks, is_running, marks_of, rounds_before, turn_around

ROUNDS = 3
_MANY = 2000
_SAMPLE = 199
_UNCHANGED_STRETCH = 100


class Timeline:
    """A revealed message is one `Pending` row until `resolve` is called for it.

    After the conversation has changed, `sync` must come before any other call.
    """

    def __init__(self, conversation: Conversation, display: Display | None = None) -> None:
        self.conversation = conversation
        self.display = display or Display()
        self.rows = HeightIndex()
        self.splice: Callable[[int, int, Sequence[Row]], None] = self.rows.splice
        """Every change to `rows` goes through here, so that a model can announce it."""
        self._shown: dict[str, list[Row]] = {}
        self._builders: dict[str, MessageRows] = {}
        self._marks: dict[str, dict[str, TurnMarks]] = {}
        self._first: str | None = None
        self._status: list[Row] = []
        self.holds_turns = False
        """Set by a view, which then calls `release_turns`."""
        self._held: set[str] = set()
        """The first keys of the turns that have run, and not been out of sight since."""
        self.sync(Change(removal=True))

    @property
    def start(self) -> int:
        """The index of the first revealed message."""
        return self.conversation.index_of(self._first or "") or 0

    def sync(self, change: Change) -> None:
        conversation = self.conversation
        if change.removal or self._first is None:
            self._rebuild()
        elif conversation.messages:
            indexes = sorted(i for key in change.messages if (i := conversation.index_of(key)) is not None)
            start = self.start
            new = [i for i in indexes if i >= start and conversation.messages[i].key not in self._shown]
            stale = {conversation.messages[i].key for i in indexes} & self._shown.keys()
            # A whole chat is priced at once. The marks of a turn that nobody has looked at can wait until then.
            indexes = [i for i in indexes if i >= start or conversation.messages[i].key in self._marks]
            # The end of a run, or a new prompt, can give the turn before it its footer.
            self._refresh(stale | self._remark([*indexes, new[0] - 1 if new else len(conversation.messages) - 1]))
            if new:
                self._insert(len(self.rows) - len(self._status), conversation.messages[new[0] :])
        status = self._status
        self._status = status_rows(conversation)
        self._replace(len(self.rows) - len(status), status, self._status)

    def release_turns(self, in_sight: Iterable[Key]) -> bool:
        """Give the finished turns that have none of these rows their final order. Return whether any changed."""
        if not self._held:
            return False
        conversation = self.conversation
        seen = {conversation.index_of(key.message) for key in in_sight}
        changed: set[str] = set()
        for key in list(self._held):
            index = conversation.index_of(key)
            if index is None:
                self._held.remove(key)
            elif not is_running(conversation, turn := turn_around(conversation, index)) and seen.isdisjoint(turn):
                self._held.remove(key)
                changed |= self._remark([index])
        self._refresh(changed)
        return bool(changed)

    def reveal(self, index: int | None = None) -> None:
        """Reveal three more rounds, or all from the turn that holds the message at `index`."""
        conversation = self.conversation
        start = self.start
        if index is None:
            first = rounds_before(conversation, start, ROUNDS)
        else:
            first = turn_around(conversation, index).start
        if first < start:
            self._first = conversation.messages[first].key
            self._insert(0, conversation.messages[first:start])

    def resolve(self, index: int) -> None:
        """Replace a `Pending` row with its message's rows, or with some more of them."""
        key = self.rows[index].key.message
        if key not in self._builders:
            self._builders[key] = MessageRows(self.display)
        self._refresh({key})

    def first_row_of(self, key: str) -> int:
        """Return the index of a message's first row, revealing and parsing it if need be."""
        index = self.conversation.index_of(key)
        assert index is not None
        self.reveal(index)
        if key not in self._builders:
            self.resolve(self._row_index(key))
        return self._row_index(key)

    def row_index(self, key: Key) -> int | None:
        """Return the index of a row, revealing and parsing all of its message if need be."""
        for _ in self.parsing_to(key):
            pass
        return self.rows.index_of(key)

    def parsing_to(self, key: Key) -> Iterator[None]:
        """Reveal and parse a message until it has a row or is complete, yielding after each further step."""
        self.first_row_of(key.message)
        while key not in self.rows and (builder := self._builders.get(key.message)) and builder.unfinished:
            self._refresh({key.message})
            yield

    def set_expanded(self, key: Key, expanded: bool) -> None:
        self.display.set_open(key, expanded)
        index = self.rows.index_of(key)
        row = None if index is None else self.rows[index]
        if isinstance(row, BatchRow) and len(row.calls) == 1:
            # Its details are on show, and must stay so when a second call joins it.
            self.display.set_open(key._replace(section="tool"), expanded)
        self.rebuild(key.message)

    def open_sections(self, sections: frozenset[str]) -> None:
        """Open every row of these kinds, and close all others."""
        self.display.open_sections = sections
        self.display.expanded.clear()
        self.display.collapsed.clear()
        self._refresh(set(self._builders))

    def rebuild(self, message: str) -> None:
        """Build a message's rows again after a change to `display`."""
        self._refresh({message})

    def set_thinking(self, shown: bool) -> None:
        self.display.thinking = shown
        self._refresh(set(self._builders))

    def group(self, row: BlockRow) -> Iterator[BlockRow]:
        """Yield all pieces of the long block that a row belongs to."""
        message, section, _ = row.key
        for piece in self.rows_of(message):
            if isinstance(piece, BlockRow) and piece.group == row.group and piece.key.section == section:
                yield piece

    def all_rows(self, first: str | None = None) -> Iterator[Row]:
        """Yield every row from a message on, revealed or not. The timeline itself stays as it is."""
        if first != STATUS:
            for message in self.conversation.messages[self.conversation.index_of(first or "") or 0 :]:
                yield from self.rows_of(message.key)
        yield from self._status

    def rows_of(self, key: str) -> list[Row]:
        """Return all rows of a message, revealed or not."""
        builder = self._builders.get(key)
        message = self.conversation.message(key)
        if builder and not builder.unfinished:
            return builder.rows
        if not message:
            return []
        return MessageRows(self.display).build_whole(message, self._marks_for(key))

    def skeleton_of(self, message: Message) -> list[Row]:
        return skeleton_of(message, self.display, self._marks_for(message.key))

    def _rebuild(self) -> None:
        conversation = self.conversation
        start = conversation.index_of(self._first or "")
        if start is None:
            start = rounds_before(conversation, len(conversation.messages), ROUNDS)
        messages = conversation.messages[start:]
        self._first = messages[0].key if messages else None
        self._marks.clear()
        self._builders = {m.key: self._builders[m.key] for m in messages if m.key in self._builders}
        self._shown = {message.key: self._build(message) for message in messages}
        self.splice(0, len(self.rows) - len(self._status), [row for rows in self._shown.values() for row in rows])

    def _insert(self, index: int, messages: list[Message]) -> None:
        names = [message.key for message in messages]
        if len(messages) < _MANY:
            pending: list[Row] = [_pending(message) for message in messages]
        else:
            # A jump across a huge chat: looking into each message would take most of its time.
            sample = messages[:: len(messages) // _SAMPLE]
            size = sum(_pending(message).size for message in sample) // len(sample)
            keys = map(tuple.__new__, repeat(Key), [(name, "pending", 0) for name in names])
            pending = list(map(Pending, keys, repeat(size)))
        self._shown.update(zip(names, [[row] for row in pending], strict=True))
        self.splice(index, 0, pending)

    def _refresh(self, keys: set[str]) -> None:
        for key in keys:
            if key in self._shown and (message := self.conversation.message(key)):
                index = self._row_index(key)
                old = self._shown[key]
                self._shown[key] = self._build(message)
                self._replace(index, old, self._shown[key])

    def _build(self, message: Message) -> list[Row]:
        builder = self._builders.get(message.key)
        if builder:
            return builder.build(message, self._marks_for(message.key))
        return [_pending(message)]

    def _replace(self, index: int, old: list[Row], new: list[Row]) -> None:
        start = shared_start(old, new)
        if _changes_alone(old, new, start):
            # A batch's heading changes along with its last rows, and thousands can lie between.
            self.splice(index + start, 1, [new[start]])
            start += 1 + shared_start(old[start + 1 :], new[start + 1 :])
        end = shared_end(old, new, min(len(old), len(new)) - start)
        if len(old) > start + end or len(new) > start + end:
            self.splice(index + start, len(old) - start - end, new[start : len(new) - end])

    def _row_index(self, key: str) -> int:
        """Return where a revealed message's rows begin, or would if it had any."""
        if shown := self._shown[key]:
            return self.rows.index_of(shown[0].key) or 0
        for index in range((self.conversation.index_of(key) or 0) - 1, self.start - 1, -1):
            if shown := self._shown[self.conversation.messages[index].key]:
                return (self.rows.index_of(shown[-1].key) or 0) + 1
        return 0

    def _marks_for(self, key: str) -> TurnMarks:
        if key not in self._marks:
            self._remark([self.conversation.index_of(key) or 0])
        return self._marks[key].get(key, NO_MARKS)

    def _remark(self, indexes: list[int]) -> set[str]:
        """Work out the marks of these messages' turns again. Return the messages whose marks changed."""
        changed: set[str] = set()
        turn = range(0)
        messages = self.conversation.messages
        for index in sorted(indexes):
            if index not in turn:
                turn = turn_around(self.conversation, index)
                first = messages[turn.start].key
                if self.holds_turns and is_running(self.conversation, turn):
                    self._held.add(first)
                old = self._marks.get(first, {})
                new = marks_of(self.conversation, turn, is_held=first in self._held)
                changed |= {key for key, _ in old.items() ^ new.items()}
                self._marks.update(dict.fromkeys([messages[i].key for i in turn], new))
        return changed


def _changes_alone(old: list[Row], new: list[Row], index: int) -> bool:
    """Tell whether the row at an index keeps its key, and a long stretch after it is as it was."""
    stretch = slice(index + 1, index + 1 + _UNCHANGED_STRETCH)
    is_long = min(len(old), len(new)) >= stretch.stop
    return is_long and old[index].key == new[index].key and old[stretch] == new[stretch]


def _pending(message: Message) -> Pending:
    shows_text = message.role is not Role.NOTICE
    if shows_text:
        size = sum([len(part.text) for part in message.parts if type(part) is Text])
    else:
        size = 0
    return Pending(Key(message.key, "pending", 0), size)
