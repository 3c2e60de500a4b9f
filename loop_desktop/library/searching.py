"""One search through the index's passages."""

from collections.abc import Callable, Iterator

from loop_desktop.library.catalogue import Catalogue
from loop_desktop.library.entries import Entry, Hit, Scope
from loop_desktop.library.index import Index
from loop_desktop.library.passages import Query, Said
from loop_desktop.library.words import match_expression

_PATIENCE = 3


class Searching:
    """A common word is in nearly every passage, and asking the index for them all costs more than reading the latest.

    So passages are read in turn for as long as most of them match, and only then is the index asked.
    """

    def __init__(self, index: Index, query: Query) -> None:
        self._index = index
        self._query = query
        self._candidates: Callable[[int], list[int]] | None = None
        self._patience = _PATIENCE

    def hits(self, catalogue: Catalogue, scope: Scope, *, counted: bool) -> Iterator[Hit]:
        times = scope.times()
        is_limited = scope != Scope()
        for number, entry in catalogue.chats.items():
            if self._candidates and not self._candidates(number):
                continue
            if is_limited and not (entry.updated >= times.start and scope.covers(entry)):
                continue
            matching = (said for said in self._matching(number) if (said[1] or entry.updated) in times)
            if latest := next(matching, None):
                yield self._hit(entry, latest, 1 + sum(1 for _ in matching) if counted else 0)

    def _matching(self, chat: int) -> Iterator[Said]:
        query = self._query
        for data in self._passages(chat):
            for said in reversed(query.narrowed(data)):
                if query.matches(said[2]):
                    yield said

    def _passages(self, chat: int) -> Iterator[bytes]:
        """Yield, latest first, those in which the index would find every word."""
        index = self._index
        query = self._query
        read: set[int] = set()
        if self._candidates is None:
            for row in reversed(index.rows_of(chat)):
                data = query.unpacked(index.passage(row) or b"")
                if query.surely_begins_words(data):
                    self._patience += 1
                    yield data
                elif self._patience > 0 and query.is_surely_missing(data):
                    self._patience -= 1
                else:
                    break
                read.add(row)
            else:
                return
            self._candidates = index.candidates(match_expression(query.terms))
        for row in reversed(self._candidates(chat)):
            if row not in read:
                yield query.unpacked(index.passage(row) or b"")

    def _hit(self, entry: Entry, said: Said, matches: int) -> Hit:
        key, time, texts = said
        searchable, offset = self._query.locate(texts)
        snippet, spans = self._query.snippet(searchable, offset)
        return Hit(entry, key, searchable[0], offset, snippet, spans, time or entry.updated, matches)
