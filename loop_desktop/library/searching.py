"""One search through the index's passages."""

from collections.abc import Iterator

from loop_desktop.library.catalogue import Catalogue
from loop_desktop.library.entries import Entry, Hit, SearchScope
from loop_desktop.library.index import Index
from loop_desktop.library.passages import Query, Said
from loop_desktop.library.words import match_expression


def hits(index: Index, catalogue: Catalogue, query: Query, scope: SearchScope, *, counted: bool) -> Iterator[Hit]:
    times = scope.times()
    for number, rows in index.candidates(match_expression(query.terms), catalogue.chats):
        entry = catalogue.chats[number]
        if entry.updated >= times.start and scope.covers(entry):
            matching = (said for said in _matching(index, rows, query) if (said[1] or entry.updated) in times)
            if latest := next(matching, None):
                yield _hit(entry, latest, query, 1 + sum(1 for _ in matching) if counted else 0)


def _matching(index: Index, rows: list[int], query: Query) -> Iterator[Said]:
    for row in reversed(rows):
        packed = index.passage(row)
        for said in reversed(query.narrowed(packed) if packed else ()):
            if query.matches(said[2]):
                yield said


def _hit(entry: Entry, said: Said, query: Query, matches: int) -> Hit:
    key, time, texts = said
    searchable, offset = query.locate(texts)
    snippet, spans = query.snippet(searchable, offset)
    return Hit(entry, key, searchable[0], offset, snippet, spans, time or entry.updated, matches)
