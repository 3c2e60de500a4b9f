"""The words that the timeline adds of its own: tool actions, batch summaries and durations."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from loop_desktop.conversation.messages import UNFINISHED, ToolCall, ToolKind, ToolStatus
from loop_desktop.conversation.state import Timing
from loop_desktop.host.language import plural, tr, translatable


class KindLabels(NamedTuple):
    icon: str
    plain: str
    """For a call that waits or did not succeed."""
    running: str
    succeeded: str
    fallback_target: str
    counted: Callable[[int], str] | None = None
    mixed: str = ""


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
    ),
    ToolKind.COMMAND: KindLabels(
        "terminal",
        translatable("Run {target}"),
        translatable("Running {target}"),
        translatable("Ran {done}"),
        translatable("command"),
        lambda n: plural(n, "Ran {n} command", "Ran {n} commands"),
        translatable("Ran commands"),
    ),
    ToolKind.SEARCH: KindLabels(
        "search",
        translatable("Search for {target}"),
        translatable("Searching for {target}"),
        translatable("Searched for {done}"),
        "",
    ),
    ToolKind.FETCH: KindLabels(
        "globe", translatable("Fetch {target}"), translatable("Fetching {target}"), translatable("Fetched {done}"), ""
    ),
    ToolKind.SKILL: KindLabels(
        "sparkles",
        translatable("Load skill {target}"),
        translatable("Loading skill {target}"),
        translatable("Loaded skill {done}"),
        "",
    ),
    ToolKind.TASK: KindLabels(
        "bot",
        translatable("Delegate {target}"),
        translatable("Delegating {target}"),
        translatable("Delegated {done}"),
        "",
    ),
    ToolKind.PLAN: KindLabels(
        "list-checks",
        translatable("Update {target}"),
        translatable("Updating {target}"),
        translatable("Updated {done}"),
        translatable("the plan"),
    ),
    ToolKind.MCP: KindLabels(
        "plug", translatable("Call {target}"), translatable("Calling {target}"), translatable("Called {done}"), ""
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
    target = (call.kind is not ToolKind.OTHER and call.target.strip()) or tr(labels.fallback_target)
    if not target:
        labels = KINDS[ToolKind.OTHER]
        target = call.title or call.name
    verbs = {ToolStatus.RUNNING: labels.running, ToolStatus.SUCCESS: labels.succeeded}
    return tr(verbs.get(call.status, labels.plain), target=target, done=target).strip()


def active_call(batch: Sequence[ToolCall], *, generating: bool) -> ToolCall | None:
    """Return the call that names an unfinished batch: asking, else the newest while generating, running or queued."""
    unfinished = [call for call in batch if call.status in UNFINISHED]
    if asking := next((call for call in unfinished if call.asking), None):
        return asking
    if generating:
        return batch[-1]
    running = [call for call in unfinished if call.status is ToolStatus.RUNNING]
    return (running or unfinished)[-1] if unfinished else None


def batch_summary(batch: Sequence[ToolCall]) -> str:
    successes = Counter(
        (call.kind, "" if KINDS[call.kind].counted else call.name)
        for call in batch
        if call.status is ToolStatus.SUCCESS
    )
    phrases = []
    for (kind, name), count in successes.items():
        labels = KINDS[kind]
        if labels.counted:
            phrases.append(labels.counted(count) if len(successes) == 1 else tr(labels.mixed))
        else:
            phrases.append(tr("Used {name}", name=name) if name else tr("Used tools"))
    statuses = Counter(call.status for call in batch)
    if count := statuses[ToolStatus.ERROR]:
        phrases.append(plural(count, "{n} tool failed", "{n} tools failed"))
    if count := statuses[ToolStatus.STOPPED]:
        phrases.append(plural(count, "{n} tool stopped", "{n} tools stopped"))
    if count := statuses[ToolStatus.REJECTED]:
        phrases.append(plural(count, "{n} tool rejected", "{n} tools rejected"))
    if count := statuses[ToolStatus.NO_RESULT]:
        phrases.append(plural(count, "{n} tool has no result", "{n} tools have no result"))
    if len(phrases) == 1:
        return phrases[0]
    return tr("{first} and {last}", first=tr(", ").join(phrases[:-1]), last=phrases[-1])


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
