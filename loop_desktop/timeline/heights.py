"""Rows with their heights, in chunks with prefix sums, so that no operation visits every row."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from loop_desktop.timeline.rows import Key, Row

CHUNK = 256


class _Chunk:
    __slots__ = ("heights", "keys", "number", "rows")

    def __init__(self, rows: list[Row], heights: list[int]) -> None:
        self.rows = rows
        self.keys = [row.key for row in rows]
        self.heights = heights
        self.number = 0


class HeightIndex:
    def __init__(self) -> None:
        self._chunks = [_Chunk([], [])]
        self._chunk_of: dict[Key, _Chunk] = {}
        self._counts = [0]
        self._totals = [0]
        self._starts = [0, 0]
        self._tops: list[int] | None = None

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> Row:
        chunk, offset = self._locate(index)
        return chunk.rows[offset]

    def __contains__(self, key: Key) -> bool:
        return key in self._chunk_of

    @property
    def total(self) -> int:
        return self._chunk_tops()[-1]

    def index_of(self, key: Key | None) -> int | None:
        if key is None or (chunk := self._chunk_of.get(key)) is None:
            return None
        return self._starts[chunk.number] + chunk.keys.index(key)

    def height(self, index: int) -> int:
        chunk, offset = self._locate(index)
        return chunk.heights[offset]

    def top(self, index: int) -> int:
        chunk, offset = self._locate(index)
        return self._chunk_tops()[chunk.number] + sum(chunk.heights[:offset])

    def index_at(self, y: int) -> int:
        """Return the row that covers `y`, or the nearest one."""
        tops = self._chunk_tops()
        chunk = self._chunks[min(max(0, bisect_right(tops, y) - 1), len(self._chunks) - 1)]
        offset = bisect_right(list(accumulate(chunk.heights)), y - tops[chunk.number])
        return min(self._starts[chunk.number] + offset, len(self) - 1)

    def set_height(self, index: int, height: int) -> None:
        chunk, offset = self._locate(index)
        if change := height - chunk.heights[offset]:
            chunk.heights[offset] = height
            self._totals[chunk.number] += change
            self._tops = None

    def splice(self, start: int, count: int, rows: Sequence[Row]) -> None:
        """Replace `count` rows. A new row starts with the height of the one that had its key, else its estimate."""
        first, offset = self._locate(start)
        last = self._locate(start + count - 1)[0] if count else first
        span = slice(first.number, last.number + 1)
        if last is not first:
            all_rows = [row for chunk in self._chunks[span] for row in chunk.rows]
        else:
            all_rows = first.rows
        if last is not first:
            heights = [h for chunk in self._chunks[span] for h in chunk.heights]
        else:
            heights = first.heights
        gone = slice(offset, offset + count)
        known = {row.key: height for row, height in zip(all_rows[gone], heights[gone], strict=True)}
        for key in known:
            del self._chunk_of[key]
        all_rows[gone] = rows
        heights[gone] = [(count and known.get(row.key)) or row.estimate() for row in rows]
        if last is first and 0 < len(all_rows) <= 2 * CHUNK:
            keys = [row.key for row in rows]
            first.keys[gone] = keys
            self._chunk_of.update(dict.fromkeys(keys, first))
            self._counts[first.number] = len(all_rows)
            self._totals[first.number] = sum(heights)
        else:
            self._rechunk(span, all_rows, heights)
        self._starts = list(accumulate(self._counts, initial=0))
        self._tops = None

    def _rechunk(self, span: slice, rows: list[Row], heights: list[int]) -> None:
        chunks = [_Chunk(rows[at : at + CHUNK], heights[at : at + CHUNK]) for at in range(0, len(rows), CHUNK)]
        if not chunks and span.stop - span.start == len(self._chunks):
            chunks = [_Chunk([], [])]
        self._chunks[span] = chunks
        self._counts[span] = [len(chunk.rows) for chunk in chunks]
        self._totals[span] = [sum(chunk.heights) for chunk in chunks]
        for chunk in chunks:
            self._chunk_of.update(dict.fromkeys(chunk.keys, chunk))
        for number, chunk in enumerate(self._chunks):
            chunk.number = number

    def _locate(self, index: int) -> tuple[_Chunk, int]:
        number = min(bisect_right(self._starts, index), len(self._chunks)) - 1
        return self._chunks[number], index - self._starts[number]

    def _chunk_tops(self) -> list[int]:
        if self._tops is None:
            self._tops = list(accumulate(self._totals, initial=0))
        return self._tops
