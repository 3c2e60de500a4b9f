"""Usage as the bars of a chart: by day, week or month, and stacked by agent."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from loop_desktop.library.tallies import Use
from loop_desktop.library.usage import Total, amounts_of, chats_in, dearest_first, joined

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


def figures_of(uses: Sequence[Use], since: date | None, today: date) -> tuple[Total, Chart]:
    """Return the total and the chart. The total is the sum of the bars, which saves a pass over the uses."""
    chart = chart_of(uses, since, today)
    total = joined(bar.total for bar in chart.bars)
    total.chats = chats_in(uses)
    return total, chart


def chart_of(uses: Sequence[Use], since: date | None, today: date) -> Chart:
    days = {use.day for use in uses}
    first = since or date.fromisoformat(min([str(today - timedelta(6)), *days]))
    step = _step_for((today - first).days + 1)
    ends = _bar_ends(days, step, today)
    cells: dict[str, dict[date, list[Use]]] = defaultdict(lambda: defaultdict(list))
    for use in uses:
        cells[use.entry.agent][ends[use.day]].append(use)
    by_agent = {agent: {end: amounts_of(own) for end, own in by_end.items()} for agent, by_end in cells.items()}
    wholes = (joined(by_end.values(), agent) for agent, by_end in by_agent.items())
    ranked = sorted((whole for whole in wholes if whole.tokens or whole.cost), key=dearest_first)
    series = {whole.key: [whole.key] for whole in ranked}
    if len(series) > MOST_SERIES:
        names = list(series)
        series = {name: [name] for name in names[: MOST_SERIES - 1]} | {OTHERS: names[MOST_SERIES - 1 :]}
    bars = []
    while first <= today:
        last = min(today, _end_of(step, first))
        parts = tuple(
            joined((by_agent[agent][last] for agent in agents if last in by_agent[agent]), name)
            for name, agents in series.items()
        )
        # An agent that recorded no tokens has no series, but its prompts count.
        whole = joined(by_end[last] for by_end in by_agent.values() if last in by_end)
        bars.append(Bar(first, last, whole, parts))
        first = last + timedelta(1)
    return Chart(tuple(bars), tuple(series), step, not ranked or any(whole.cost for whole in ranked))


def _bar_ends(days: Iterable[str], step: str, today: date) -> dict[str, date]:
    """Return the last day of the bar that each day is in."""
    ends = {}
    end = today
    covered = ""
    for day in sorted(days):
        if day > covered:
            end = min(today, _end_of(step, date.fromisoformat(day)))
            covered = str(end)
        ends[day] = end
    return ends


def _step_for(days: int) -> str:
    if days <= MOST_BARS:
        return "day"
    return "week" if days <= 7 * MOST_BARS else "month"


def _end_of(step: str, day: date) -> date:
    if step == "week":
        return day + timedelta(6 - day.weekday())
    if step == "month":
        return (day.replace(day=28) + timedelta(4)).replace(day=1) - timedelta(1)
    return day
