"""Usage as the bars of a chart: by day, week or month, and stacked by agent."""

import math
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from loop_desktop.library.usage import Total, Use, grouped, total_of, totals

MOST_BARS = 62
MOST_SERIES = 4
OTHERS = ""
"""Names the series of the agents that have none of their own."""


class Bar(NamedTuple):
    first: date
    last: date
    total: Total
    parts: tuple[Total, ...]
    """One for each series."""


class Chart(NamedTuple):
    bars: tuple[Bar, ...] = ()
    series: tuple[str, ...] = ()
    step: str = "day"
    """Or `week`, or `month`."""
    shows_cost: bool = True
    """Where nothing has a price, it shows tokens."""

    def height(self, total: Total) -> float:
        return (total.cost or 0) if self.shows_cost else total.tokens

    def ticks(self) -> list[float]:
        """Return two to four round values, of which the last is near the highest bar."""
        highest = max((self.height(bar.total) for bar in self.bars), default=0)
        if highest <= 0:
            return []
        power = 10 ** math.floor(math.log10(highest / 2))
        step = max(power * factor for factor in (1, 2, 5) if factor == 1 or power * factor <= highest / 2)
        return [step * number for number in range(1, int(highest / step) + 1)]


def chart_of(uses: Sequence[Use], since: date | None, today: date) -> Chart:
    by_day = grouped(uses, lambda use: use.used.day)
    days = {date.fromisoformat(day): own for day, own in by_day.items()}
    first = since or min([today - timedelta(6), *days])
    span = (today - first).days + 1
    if span <= MOST_BARS:
        step = "day"
    elif span <= 7 * MOST_BARS:
        step = "week"
    else:
        step = "month"
    agents = totals(uses, "agent")
    series = [agent.key for agent in agents]
    if len(series) > MOST_SERIES:
        series[MOST_SERIES - 1 :] = [OTHERS]
    bars = []
    while first <= today:
        last = min(today, _end_of(step, first))
        own = [use for offset in range((last - first).days + 1) for use in days.get(first + timedelta(offset), ())]
        by_series = grouped(own, lambda use: use.entry.agent if use.entry.agent in series else OTHERS)
        bars.append(Bar(first, last, total_of(own), tuple(total_of(by_series.get(name, ()), name) for name in series)))
        first = last + timedelta(1)
    return Chart(tuple(bars), tuple(series), step, not agents or any(agent.cost for agent in agents))


def _end_of(step: str, day: date) -> date:
    if step == "week":
        return day + timedelta(6 - day.weekday())
    if step == "month":
        return (day.replace(day=28) + timedelta(4)).replace(day=1) - timedelta(1)
    return day
