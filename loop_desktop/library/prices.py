"""List prices. Loading their table costs as much as several updates, so the index keeps those of the models in use."""

import sqlite3
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec

from loop_desktop import __version__
from loop_desktop.conversation.messages import Request
from loop_desktop.library.rates import Period, Rates

TABLES = (
    """CREATE TABLE prices (
        edition TEXT, model TEXT, provider TEXT, service TEXT, periods BLOB, UNIQUE (model, provider, service))""",
)
_LOCAL_SERVERS = frozenset({"llama.cpp", "llamacpp", "lm-studio", "lmstudio", "local", "ollama", "oss", "vllm"})


class PriceList:
    """It uses the database only in `load` and `save`, so that a fault of the index is never taken for a file's."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._periods: dict[tuple[str, str, str], list[Period]] = {}
        self._unsaved: list[tuple[str, str, str]] = []

    def load(self) -> None:
        query = "SELECT model, provider, service, periods FROM prices WHERE edition = ?"
        for model, provider, service, periods in self._database.execute(query, (_edition(),)):
            self._periods[model, provider, service] = msgspec.msgpack.decode(periods, type=list[Period])

    def save(self) -> None:
        while self._unsaved:
            names = self._unsaved.pop()
            row = _edition(), *names, msgspec.msgpack.encode(self._periods[names])
            # A name that is not valid text is looked up each time.
            with suppress(UnicodeEncodeError):
                self._database.execute("REPLACE INTO prices VALUES (?, ?, ?, ?, ?)", row)

    def tiers(self, request: Request, time: int) -> tuple[Rates, ...]:
        names = request.model, request.provider, request.service
        if names not in self._periods:
            self._periods[names] = _look_up(*names)
            self._unsaved.append(names)
        for period in self._periods[names]:
            if period.includes(time):
                return period.tiers
        return ()


def list_price(prices: PriceList, request: Request, time: int, *, is_sum: bool = False) -> float | None:
    """Return None for a model without a price. A sum of requests says nothing of their tiers, and takes the lowest.

    This gives what `genai_prices.calc_price` does, which would take longer than reading the files.
    """
    tiers = prices.tiers(request, time)
    if not tiers:
        return None
    rates = tiers[0]
    if not is_sum:
        for tier in tiers[1:]:
            if request.input + request.cache_read + request.cache_write > tier.above:
                rates = tier
    for_an_hour = min(request.cache_write_1h, request.cache_write)
    millionths = (
        request.input * rates.input
        + request.cache_read * rates.cache_read
        + (request.cache_write - for_an_hour) * rates.cache_write
        + for_an_hour * rates.cache_write_1h
        + request.output * rates.output
    )
    return millionths / 1e6 + rates.thousand_requests / 1000


def _look_up(model: str, provider: str, service: str) -> list[Period]:
    if not model or {provider.lower(), model.partition("/")[0].lower()} & _LOCAL_SERVERS:
        return []
    from loop_desktop.library.price_table import periods_of

    return periods_of(model, provider, service)


@cache
def _edition() -> str:
    """Differs after genai-prices is upgraded. A packaged program has no file for it, and is upgraded as a whole."""
    spec = find_spec("genai_prices")
    with suppress(OSError):
        if spec and spec.origin:
            return f"{__version__} {Path(spec.origin).stat().st_mtime_ns}"
    return __version__
