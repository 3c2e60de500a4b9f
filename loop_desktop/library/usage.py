"""Tokens and cost, added up by day, project, agent, model or chat."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from loop_desktop.conversation.spending import Spending
from loop_desktop.host.language import plural, tr
from loop_desktop.library.catalogue import Catalogue
from loop_desktop.library.entries import Entry
from loop_desktop.library.tallies import Use
from loop_desktop.timeline.labels import dollars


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

    def add(self, used: "Total") -> None:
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
    "day": attrgetter("day"),
    "project": attrgetter("entry.project"),
    "agent": attrgetter("entry.agent"),
    "model": attrgetter("model"),
    "chat": attrgetter("entry.id"),
}


def uses_in(catalogue: Catalogue, sums: list[Use], recorded_rows: Iterable[int]) -> list[Use]:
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
    uses = [use for use in sums if use.chat in entries]
    for use in uses:
        use.entry = entries[use.chat]
        if use.chat in sub_agents:
            use.by_sub_agent = True
            use.prompts = 0
    return uses


def total_of(uses: Sequence[Use], key: str = "") -> Total:
    total = amounts_of(uses, key)
    total.chats = chats_in(uses)
    return total


def chats_in(uses: Iterable[Use]) -> dict[str, Entry]:
    return {use.entry.id: use.entry for use in uses}


def amounts_of(uses: Iterable[Use], key: str = "") -> Total:
    """Return a total that leaves out which chats it is of."""
    # The usage page comes through here twice for each use, and locals take half the time of `Total.add`.
    uncached = cache_read = cache_write = output = priced = unpriced = prompts = 0
    recorded = listed = 0.0
    for used in uses:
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
        if use.priced or use.unpriced:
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
