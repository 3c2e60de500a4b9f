"""Tokens and cost, added up by day, project, agent, model or chat."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace

from loop_desktop.conversation.spending import Spending
from loop_desktop.host.language import plural, tr
from loop_desktop.library.catalogue import Catalogue
from loop_desktop.library.entries import Entry
from loop_desktop.library.tallies import Sum
from loop_desktop.timeline.labels import dollars


class Use(Struct, frozen=True, gc=False):
    """What one listed chat, or one of its sub-agents, used of one model in one day."""

    entry: Entry
    used: Sum
    by_sub_agent: bool = False


@dataclass(slots=True)
class Total:
    key: str = ""
    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    recorded: float = 0
    listed: float = 0
    priced: int = 0
    unpriced: int = 0
    """How many requests have no cost, recorded or listed."""
    prompts: int = 0
    chats: dict[str, Entry] = field(default_factory=dict)

    @property
    def tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.output

    @property
    def cost(self) -> float | None:
        return self.recorded + self.listed if self.priced else None

    @property
    def is_estimated(self) -> bool:
        return self.listed > 1e-12

    def add(self, used: "Sum | Total") -> None:
        self.input += used.input
        self.cache_read += used.cache_read
        self.cache_write += used.cache_write
        self.output += used.output
        self.recorded += used.recorded
        self.listed += used.listed
        self.priced += used.priced
        self.unpriced += used.unpriced
        self.prompts += used.prompts

    def spending(self) -> Spending:
        return Spending((), self.input, self.cache_read, self.cache_write, self.output)


GROUPS: dict[str, Callable[[Use], str]] = {
    "day": lambda use: use.used.day,
    "project": lambda use: use.entry.project,
    "agent": lambda use: use.entry.agent,
    "model": lambda use: use.used.model,
    "chat": lambda use: use.entry.id,
}


def uses_in(catalogue: Catalogue, sums: list[Sum], recorded_rows: Iterable[int]) -> list[Use]:
    """A journal of ours holds only sums of turns, so it counts only where its agent's own file has no requests."""
    owners = catalogue.owners
    files = catalogue.files
    recorded = {
        owners[row]
        for row in recorded_rows
        if row in owners and not files[row].ours and row not in catalogue.sub_agents
    }
    entries = catalogue.owning_entries
    if recorded:
        entries = {row: entry for row, entry in entries.items() if not (files[row].ours and owners[row] in recorded)}
    sub_agents = catalogue.sub_agents
    return [
        Use(entry, replace(used, prompts=0), by_sub_agent=True) if used.chat in sub_agents else Use(entry, used)
        for used in sums
        if (entry := entries.get(used.chat)) is not None
    ]


def total_of(uses: Sequence[Use], key: str = "") -> Total:
    total = amounts_of(uses, key)
    total.chats = {use.entry.id: use.entry for use in uses}
    return total


def amounts_of(uses: Iterable[Use], key: str = "") -> Total:
    """Return a total that leaves out which chats it is of."""
    # The usage page comes through here three times for each use, and locals take half the time of `Total.add`.
    uncached = cache_read = cache_write = output = priced = unpriced = prompts = 0
    recorded = listed = 0.0
    for use in uses:
        used = use.used
        uncached += used.input
        cache_read += used.cache_read
        cache_write += used.cache_write
        output += used.output
        recorded += used.recorded
        listed += used.listed
        priced += used.priced
        unpriced += used.unpriced
        prompts += used.prompts
    return Total(key, uncached, cache_read, cache_write, output, recorded, listed, priced, unpriced, prompts)


def joined(parts: Iterable[Total], key: str = "") -> Total:
    total = Total(key)
    for part in parts:
        total.add(part)
    return total


def totals(uses: Iterable[Use], by: str) -> list[Total]:
    """Return days in order, and anything else with the dearest first."""
    key_of = GROUPS[by]
    groups: dict[str, list[Use]] = defaultdict(list)
    for use in uses:
        if use.used.priced or use.used.unpriced:
            groups[key_of(use)].append(use)
    found = [total_of(own, key) for key, own in groups.items()]
    if by == "day":
        return sorted(found, key=lambda total: total.key)
    return sorted(found, key=dearest_first)


def dearest_first(total: Total) -> tuple[float, int, str]:
    return -(total.cost or 0), -total.tokens, total.key


def cost_label(total: Total) -> str:
    if total.cost is None:
        return tr("no price")
    return "~" * total.is_estimated + dollars(total.cost) + "+" * bool(total.unpriced)


def cost_notes(total: Total) -> list[str]:
    """Return what the marks of `cost_label` mean."""
    notes = []
    if total.is_estimated:
        notes.append(tr("~ is an estimate from list prices. With a subscription, you pay a different amount."))
    if total.unpriced and total.priced:
        one = "+ leaves out {n} request whose model has no price."
        notes.append(plural(total.unpriced, one, "+ leaves out {n} requests whose model has no price."))
    return notes


def cost_parts(total: Total) -> str:
    """Return how much of a cost was recorded, and how much is at list prices."""
    parts = []
    if total.recorded > 1e-12:
        parts.append(tr("{cost} recorded", cost=dollars(total.recorded)))
    if total.is_estimated:
        parts.append(tr("{cost} at list prices", cost=dollars(total.listed)))
    return ", ".join(parts)
