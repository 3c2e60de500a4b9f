"""What a model costs, and when."""

from msgspec import Struct

DAY = 24 * 60 * 60 * 1000


class Rates(Struct, frozen=True):
    """Dollars for a million tokens, where a request has more than `above` tokens of input."""

    above: int
    input: float
    cache_read: float
    cache_write: float
    cache_write_1h: float
    output: float
    thousand_requests: float


class Period(Struct, frozen=True):
    """Prices change with the date, and some with the time of day. Times are milliseconds in UTC."""

    tiers: tuple[Rates, ...]
    since: int = 0
    daily_start: int = 0
    daily_length: int = DAY

    def includes(self, time: int) -> bool:
        return max(time, 0) >= self.since and (time - self.daily_start) % DAY < self.daily_length
