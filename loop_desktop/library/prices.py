"""List prices, from the table that comes with genai-prices. It loads pydantic, so the window never imports this."""

from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from loop_desktop.conversation.messages import Request

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, TieredPrices

_LOCAL_SERVERS = frozenset({"llama.cpp", "llamacpp", "lm-studio", "lmstudio", "local", "ollama", "oss", "vllm"})
_QUARTER_HOUR = 15 * 60 * 1000
"""Prices change with the date, and some with the time of day."""


class _Rates(NamedTuple):
    """Dollars for a million tokens, where a request has more than `above` tokens of input."""

    above: int
    input: float
    cache_read: float
    cache_write: float
    cache_write_1h: float
    output: float
    thousand_requests: float


def list_price(request: Request, time: int, *, is_sum: bool = False) -> float | None:
    """Return None for a model without a price. A sum of requests says nothing of their tiers, and takes the lowest.

    This gives what `genai_prices.calc_price` does, which would take longer than reading the files.
    """
    tiers = _tiers(request.model, request.provider, time // _QUARTER_HOUR)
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


@lru_cache(maxsize=4096)
def _tiers(model: str, provider: str, quarter: int) -> tuple[_Rates, ...]:
    known = _model(model, provider)
    if known is None:
        return ()
    from genai_prices.types import TieredPrices

    prices = known.get_prices(datetime.fromtimestamp(quarter * _QUARTER_HOUR / 1000, UTC))
    given = vars(prices)
    # Each kind of token that has no price of its own costs what the wider kind does.
    plain = given.get("input_mtok")
    read = _or_else(given.get("cache_read_mtok"), plain)
    written = _or_else(given.get("cache_write_mtok"), plain)
    for_an_hour = _or_else(given.get("cache_write_1h_mtok"), written)
    kinds = plain, read, written, for_an_hour, given.get("output_mtok"), given.get("requests_kcount")
    if all(price is None for price in kinds):
        return ()
    starts = {tier.start for price in kinds if isinstance(price, TieredPrices) for tier in price.tiers}
    return tuple(_Rates(start, *(_rate(price, start) for price in kinds)) for start in sorted({-1, *starts}))


def _or_else(
    price: "Decimal | TieredPrices | None", wider: "Decimal | TieredPrices | None"
) -> "Decimal | TieredPrices | None":
    return wider if price is None else price


def _rate(price: "Decimal | TieredPrices | None", above: int) -> float:
    if price is None or isinstance(price, Decimal):
        return float(price or 0)
    reached = [tier.price for tier in price.tiers if tier.start <= above]
    return float(reached[-1] if reached else price.base)


@lru_cache(maxsize=1024)
def _model(name: str, provider: str) -> "ModelInfo | None":
    vendor, _, bare = name.partition("/")
    if not name or {provider.lower(), vendor.lower()} & _LOCAL_SERVERS:
        return None
    from genai_prices import Usage, calc_price

    attempts = [(name, provider or None), (name, None)]
    if bare:
        attempts += [(bare, vendor), (name, "openrouter")]
    for model, provider_id in attempts:
        try:
            return calc_price(Usage(), model, provider_id=provider_id).model
        except (LookupError, ValueError):
            continue
    return None
