"""A chat's requests and prompts as rows of the index, each with the key that its copies share."""

from collections import Counter
from hashlib import blake2b

from loop_desktop.conversation.messages import Request, Role, source_text
from loop_desktop.host.decoding import mended
from loop_desktop.library.entries import Entry
from loop_desktop.library.prices import PriceList, list_price
from loop_desktop.library.readings import Reading
from loop_desktop.library.tallies import RequestRow

_REPLAY_MS = 1000
"""A fork writes its parent's requests again at once, and no request of its own is answered this soon."""


def request_rows(entry: Entry, reading: Reading, prices: PriceList) -> list[RequestRow]:
    rows = []
    seen: Counter[str] = Counter()

    def key_of(name: str) -> int:
        """What one file holds twice, it paid for twice."""
        seen[name] += 1
        return _key(name if seen[name] == 1 else f"{name} {seen[name]}")

    for place, request in reading.requests():
        counts = request.input, request.cache_read, request.cache_write, request.output
        if not request.cost and not any(counts):
            continue
        twin = None
        if request.id:
            name = f"{request.id} {request.model}"
        elif request.running_total:
            name = f"{entry.session_id or entry.id} {request.running_total} {counts}"
            if reading.forked_from and reading.forked_from != entry.session_id:
                twin = _key(f"{reading.forked_from} {request.running_total} {counts}")
        elif request.time:
            name = f"{request.time} {request.model} {counts}"
        else:
            name = f"{entry.id} {place}"
        time = request.time or entry.updated
        is_sum = request.is_sum or _is_sum(entry, request)
        listed = None if request.cost else list_price(prices, request, time, is_sum=is_sum)
        is_replay = twin is not None and time < reading.started + _REPLAY_MS
        costs = request.cost or 0, listed
        rows.append(RequestRow(key_of(name), twin, time, mended(request.model), *counts, *costs, 0, is_replay))
    model = ""
    for message in reversed(reading.messages):
        if message.requests:
            model = message.requests[0].model
        if message.role is Role.USER:
            name = f"{message.time} {source_text(message)[:200]}" if message.time else f"{entry.id} {message.key} asks"
            rows.append(RequestRow(key_of(name), None, message.time or entry.updated, mended(model), prompts=1))
    return rows


def _is_sum(entry: Entry, request: Request) -> bool:
    """Over ACP, an agent reports a whole turn at once."""
    return entry.ours and not request.id and not request.provider


def _key(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(errors="replace"), digest_size=8).digest()) >> 1
