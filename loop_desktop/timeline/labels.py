"""The words that the timeline adds of its own: tool actions, durations and what a turn used."""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from loop_desktop.conversation.messages import UNFINISHED, ToolCall, ToolKind, ToolStatus
from loop_desktop.conversation.spending import Spending
from loop_desktop.conversation.state import Timing
from loop_desktop.host.language import plural, tr, translatable


class KindLabels(Struct, frozen=True):
    icon: str
    plain: str
    """For a call that waits or did not succeed."""
    running: str
    succeeded: str
    fallback_target: str
    counted: Callable[[int], str] | None = None
    """Sums up a batch of this kind alone. A kind without it keeps its tools' names."""
    mixed: str = ""
    failed: Callable[[int], str] | None = None


KINDS = {
    ToolKind.READ: KindLabels(
        "book-open",
        translatable("Read {target}"),
        translatable("Reading {target}"),
        # The same words in English, but not in other languages: the field's name keeps the two apart.
        translatable("Read {done}"),
        translatable("file"),
        lambda n: plural(n, "Read {n} file", "Read {n} files"),
        translatable("Read files"),
        lambda n: plural(n, "{n} read failed", "{n} reads failed"),
    ),
    ToolKind.WRITE: KindLabels(
        "file-plus",
        translatable("Write {target}"),
        translatable("Writing {target}"),
        translatable("Wrote {done}"),
        translatable("file"),
        lambda n: plural(n, "Wrote {n} file", "Wrote {n} files"),
        translatable("Wrote files"),
    ),
    ToolKind.EDIT: KindLabels(
        "pencil",
        translatable("Edit {target}"),
        translatable("Editing {target}"),
        translatable("Edited {done}"),
        translatable("file"),
        lambda n: plural(n, "Edited {n} file", "Edited {n} files"),
        translatable("Edited files"),
        lambda n: plural(n, "{n} edit failed", "{n} edits failed"),
    ),
    ToolKind.COMMAND: KindLabels(
        "terminal",
        translatable("Run {target}"),
        translatable("Running {target}"),
        translatable("Ran {done}"),
        translatable("command"),
        lambda n: plural(n, "Ran {n} command", "Ran {n} commands"),
        translatable("Ran commands"),
        lambda n: plural(n, "{n} command failed", "{n} commands failed"),
    ),
    ToolKind.SEARCH: KindLabels(
        "search",
        translatable("Search for {target}"),
        translatable("Searching for {target}"),
        translatable("Searched for {done}"),
        "",
        lambda n: plural(n, "Ran {n} search", "Ran {n} searches"),
        translatable("Ran searches"),
    ),
    ToolKind.FETCH: KindLabels(
        "globe",
        translatable("Fetch {target}"),
        translatable("Fetching {target}"),
        translatable("Fetched {done}"),
        "",
        lambda n: plural(n, "Fetched {n} page", "Fetched {n} pages"),
        translatable("Fetched pages"),
    ),
    ToolKind.SKILL: KindLabels(
        "sparkles",
        translatable("Load skill {target}"),
        translatable("Loading skill {target}"),
        translatable("Loaded skill {done}"),
        "",
        lambda n: plural(n, "Loaded {n} skill", "Loaded {n} skills"),
        translatable("Loaded skills"),
    ),
    ToolKind.TASK: KindLabels(
        "bot",
        translatable("Delegate {target}"),
        translatable("Delegating {target}"),
        translatable("Delegated {done}"),
        translatable("a task"),
        lambda n: plural(n, "Ran {n} sub-agent", "Ran {n} sub-agents"),
        translatable("Ran sub-agents"),
        lambda n: plural(n, "{n} sub-agent failed", "{n} sub-agents failed"),
    ),
    ToolKind.PLAN: KindLabels(
        "list-checks",
        translatable("Update {target}"),
        translatable("Updating {target}"),
        translatable("Updated {done}"),
        translatable("the to-do list"),
        lambda n: plural(n, "Updated the to-do list once", "Updated the to-do list {n} times"),
        translatable("Updated the to-do list"),
    ),
    ToolKind.MCP: KindLabels(
        "plug",
        translatable("Call {target}"),
        translatable("Calling {target}"),
        translatable("Called {done}"),
        "",
        lambda n: plural(n, "Called {n} tool", "Called {n} tools"),
        translatable("Called tools"),
    ),
    ToolKind.WAIT: KindLabels(
        "hourglass",
        translatable("Wait for {target}"),
        translatable("Waiting for {target}"),
        translatable("Waited for {done}"),
        translatable("background work"),
        lambda n: plural(n, "Waited for background work once", "Waited for background work {n} times"),
        translatable("Waited for background work"),
    ),
    ToolKind.MESSAGE: KindLabels(
        "message-square",
        translatable("Send {target}"),
        translatable("Sending {target}"),
        translatable("Sent {done}"),
        translatable("a message"),
        lambda n: plural(n, "Sent {n} message to an agent", "Sent {n} messages to agents"),
        translatable("Sent messages"),
    ),
    ToolKind.DISMISS: KindLabels(
        "circle-stop",
        translatable("End {target}"),
        translatable("Ending {target}"),
        translatable("Ended {done}"),
        translatable("background work"),
        lambda n: plural(n, "Ended {n} background task", "Ended {n} background tasks"),
        translatable("Ended background tasks"),
    ),
    ToolKind.OTHER: KindLabels(
        "layout-grid",
        translatable("Use tool {target}"),
        translatable("Using tool {target}"),
        translatable("Used tool {done}"),
        "",
    ),
}
STATUSES = {
    ToolStatus.WAITING: translatable("waiting"),
    ToolStatus.RUNNING: translatable("running"),
    ToolStatus.SUCCESS: translatable("succeeded"),
    ToolStatus.ERROR: translatable("failed"),
    ToolStatus.STOPPED: translatable("stopped"),
    ToolStatus.REJECTED: translatable("rejected"),
    ToolStatus.NO_RESULT: translatable("no result"),
}


def action_label(call: ToolCall) -> str:
    labels = KINDS[call.kind]
    target = (call.kind not in (ToolKind.OTHER, ToolKind.PLAN) and call.target.strip()) or tr(labels.fallback_target)
    if not target:
        labels = KINDS[ToolKind.OTHER]
        target = call.title or call.name
    verbs = {ToolStatus.RUNNING: labels.running, ToolStatus.SUCCESS: labels.succeeded}
    return tr(verbs.get(call.status, labels.plain), target=target, done=target).strip()


def action_parts(call: ToolCall) -> tuple[str, str]:
    """Return the label as its verb and the call's own argument, which is empty if the label does not end in one."""
    label = action_label(call)
    argument = call.target.strip()
    if call.kind is ToolKind.OTHER or not argument:
        argument = call.title or call.name
    if call.kind is ToolKind.PLAN or not label.endswith(f" {argument}"):
        return label, ""
    return label.removesuffix(f" {argument}"), argument


def active_call(batch: Sequence[ToolCall], *, generating: bool) -> ToolCall | None:
    """Return the call that names an unfinished batch: asking, else running, else the newest."""
    unfinished = [call for call in batch if call.status in UNFINISHED]
    if asking := next((call for call in unfinished if call.asking), None):
        return asking
    if running := [call for call in unfinished if call.status is ToolStatus.RUNNING]:
        return running[-1]
    if generating:
        return batch[-1]
    return unfinished[-1] if unfinished else None


def duration(milliseconds: int) -> str:
    minutes, seconds = divmod(max(0, milliseconds) // 1000, 60)
    return f"{minutes}m {seconds}s" if minutes else f"{seconds}s"


def timing_label(timing: Timing, now: int) -> str:
    """The words Working for and Worked for are English in every language, as in Loop."""
    if timing.finished is None:
        return f"Working for {duration(now - timing.started)}"
    took = duration(timing.finished - timing.started)
    if timing.stopped:
        return tr("You stopped after {duration}", duration=took)
    return f"Worked for {took}"


def model_name(model: str) -> str:
    """Leave out the vendor before a model's id, and the date after it."""
    return re.sub(r"[-@]20\d\d-?\d\d-?\d\d$", "", model.rpartition("/")[2])


def token_count(tokens: int) -> str:
    """Round to three figures."""
    if tokens >= 999_500_000:
        return f"{float(f'{tokens / 1e9:.3g}'):g}B"
    if tokens >= 999_500:
        return f"{float(f'{tokens / 1e6:.3g}'):g}M"
    if tokens >= 1000:
        return f"{tokens / 1000:.3g}k"
    return str(tokens)


def dollars(cost: float) -> str:
    return f"${cost:,.2f}" if cost >= 0.01 else f"${cost:.4f}"


def spending_label(spent: Spending) -> str:
    """Return the models, then the cost if it covers every request, else the tokens."""
    models = ", ".join(map(model_name, spent.models))
    if spent.listed and not spent.unpriced:
        amount = tr("{cost} at list prices", cost=dollars(spent.listed + (spent.cost or 0)))
    elif spent.cost and not spent.unpriced:
        amount = dollars(spent.cost)
    elif spent.tokens:
        amount = tr("{count} tokens", count=token_count(spent.tokens))
    else:
        amount = ""
    return " · ".join(filter(None, (models, amount)))


def token_lines(spent: Spending) -> list[str]:
    kinds = {
        tr("Input"): spent.input,
        tr("Read from the cache"): spent.cache_read,
        tr("Written to the cache"): spent.cache_write,
        tr("Output"): spent.output,
    }
    return [f"{name}: {tokens:,}" for name, tokens in kinds.items() if tokens]
