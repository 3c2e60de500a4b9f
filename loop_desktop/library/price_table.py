"""A model's prices, from the table that comes with genai-prices. It loads pydantic, which takes a quarter second."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

from genai_prices import Usage, calc_price
from genai_prices.types import (
    ConditionalPrice,
    ModelInfo,
    ModelPrice,
    StartDateConstraint,
    TieredPrices,
    TimeOfDateConstraint,
)

from loop_desktop.library.rates import DAY, Period, Rates


def periods_of(name: str, provider: str, service: str = "") -> list[Period]:
    """The first period that includes a moment has its prices. A model without prices has none."""
    model = _model(name, provider)
    if model is None:
        return []
    if service:
        return _service_periods(model, service)
    if isinstance(model.prices, ModelPrice):
        return [Period(_tiers(model.prices))]
    return [*map(_period, reversed(model.prices)), Period(_tiers(model.prices[0].prices))]


def _service_periods(model: ModelInfo, service: str) -> list[Period]:
    """Return the prices of a faster or a cheaper service. Its first listed ones also stand for the time before them."""
    context = {"speed": service, "service_tier": service}
    variants = [variant for variant in model.price_variants or () if variant.when.items() <= context.items()]
    if not variants:
        return []
    first = min(_start_of(variant.constraint) for variant in variants)
    changes = [] if isinstance(model.prices, ModelPrice) else model.prices
    starts = {_start_of(variant.constraint) for variant in variants}
    starts |= {_start_of(change.constraint) for change in changes}
    periods = []
    for day in sorted((day for day in starts if day >= first), reverse=True):
        prices = model.get_prices(datetime.combine(day, time.min, UTC), price_context=context)
        periods.append(Period(_tiers(prices), since=0 if day == first else _moment(day, time.min)))
    return periods


def _start_of(constraint: object) -> date:
    return constraint.start_date if isinstance(constraint, StartDateConstraint) else date(1970, 1, 1)


def _period(price: ConditionalPrice) -> Period:
    tiers = _tiers(price.prices)
    constraint = price.constraint
    if isinstance(constraint, StartDateConstraint):
        return Period(tiers, since=_moment(constraint.start_date, time.min))
    if isinstance(constraint, TimeOfDateConstraint):
        start = _moment(date(1970, 1, 1), constraint.start_time)
        end = _moment(date(1970, 1, 1), constraint.end_time)
        return Period(tiers, daily_start=start, daily_length=(end - start) % DAY)
    return Period(tiers)


def _moment(day: date, hour: time) -> int:
    return int(datetime.combine(day, hour, hour.tzinfo or UTC).timestamp() * 1000)


def _tiers(prices: ModelPrice) -> tuple[Rates, ...]:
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
    return tuple(Rates(start, *(_rate(price, start) for price in kinds)) for start in sorted({-1, *starts}))


def _or_else(
    price: Decimal | TieredPrices | None, wider: Decimal | TieredPrices | None
) -> Decimal | TieredPrices | None:
    return wider if price is None else price


def _rate(price: Decimal | TieredPrices | None, above: int) -> float:
    if price is None or isinstance(price, Decimal):
        return float(price or 0)
    reached = [tier.price for tier in price.tiers if tier.start <= above]
    return float(reached[-1] if reached else price.base)


def _model(name: str, provider: str) -> ModelInfo | None:
    vendor, _, bare = name.partition("/")
    attempts = [(name, provider or None), (name, None)]
    if bare:
        attempts += [(bare, vendor), (name, "openrouter")]
    for model, provider_id in attempts:
        try:
            return calc_price(Usage(), model, provider_id=provider_id).model
        except (LookupError, ValueError):
            continue
    return None
