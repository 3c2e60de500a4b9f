"""What a batch of calls says of itself while it is closed: what was done, to what, and how it went."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from loop_desktop.conversation.messages import FileChange, ToolCall, ToolKind, ToolStatus
from loop_desktop.host.language import plural, tr
from loop_desktop.host.patterns import lazy_pattern
from loop_desktop.markup.targets import file_name
from loop_desktop.timeline.calls import counts
from loop_desktop.timeline.labels import KINDS, duration

NOTABLE_MS = 10_000
MOST_SUBJECTS = 12
LARGEST_COUNTED = 200_000
"""A batch with more changed text than this is compared only once it is opened."""

_ABOUT_FILES = ToolKind.READ, ToolKind.WRITE, ToolKind.EDIT
_FIRST_LINE = lazy_pattern(r"\S[^\r\n]*")


class Summary(NamedTuple):
    words: str
    subject: str = ""
    """The commands' first lines, the files' names and the like."""
    added: int = 0
    removed: int = 0
    outcome: str = ""
    """A long duration, and a lone command's exit code. Among several, each has its own in `subject`."""
    failure: str = ""
    """The clause of `words` that tells what failed."""

    def text(self) -> str:
        text = f"{self.words}: {self.subject}" if self.subject else self.words
        if self.added or self.removed:
            text += f" +{self.added} −{self.removed}"
        return f"{text} · {self.outcome}" if self.outcome else text


def summary_of(batch: Sequence[ToolCall]) -> Summary:
    failed = [call for call in batch if call.status is ToolStatus.ERROR]
    changes = tuple(change for call in batch if call.status is ToolStatus.SUCCESS for change in call.changes)
    added, removed = counts(changes) if sum(map(_size, changes)) <= LARGEST_COUNTED else (0, 0)
    # What failed comes first, where the end of the line cannot hide it.
    subject = _subject([*failed, *(call for call in batch if call.status is not ToolStatus.ERROR)])
    failure = _failures(batch) if failed else ""
    return Summary(counted_words(batch), subject, added, removed, _outcome(batch), failure)


def counted_words(batch: Sequence[ToolCall]) -> str:
    by_status: dict[ToolStatus, list[ToolCall]] = {}
    for call in batch:
        by_status.setdefault(call.status, []).append(call)
    troubles = []
    if ToolStatus.ERROR in by_status:
        troubles.append(_failures(batch))
    if count := len(by_status.get(ToolStatus.STOPPED, ())):
        troubles.append(plural(count, "{n} tool was stopped", "{n} tools were stopped"))
    if count := len(by_status.get(ToolStatus.REJECTED, ())):
        troubles.append(plural(count, "{n} tool was rejected", "{n} tools were rejected"))
    if count := len(by_status.get(ToolStatus.NO_RESULT, ())):
        troubles.append(plural(count, "{n} tool has no result", "{n} tools have no result"))
    done = _listed(_successes(by_status.get(ToolStatus.SUCCESS, [])))
    if done and troubles:
        return tr("{done}, but {trouble}", done=done, trouble=_listed(troubles))
    return done or _listed(troubles)


def _listed(phrases: list[str]) -> str:
    """Join phrases into one sentence. Each begins with a word of ours, never with a name."""
    if len(phrases) <= 1:
        return "".join(phrases)
    *between, last = (phrase[0].lower() + phrase[1:] for phrase in phrases[1:])
    return tr("{first} and {last}", first=tr(", ").join([phrases[0], *between]), last=last)


def _successes(calls: list[ToolCall]) -> list[str]:
    actions = Counter((call.kind, "" if KINDS[call.kind].counted else call.name) for call in calls)
    phrases = []
    for (kind, name), count in actions.items():
        counted = KINDS[kind].counted
        if len(actions) > 1 and counted:
            phrases.append(tr(KINDS[kind].mixed))
        elif len(actions) > 1:
            phrases.append(tr("Used {name}", name=name) if name else tr("Used tools"))
        elif kind in _ABOUT_FILES and counted:
            phrases.append(counted(len({path or call.id for call in calls for path in _paths(call)})))
        elif counted:
            phrases.append(counted(count))
        elif name:
            phrases.append(plural(count, "Used {name} once", "Used {name} {n} times", name=name))
        else:
            phrases.append(plural(count, "Used {n} tool", "Used {n} tools"))
    return phrases


def _failures(batch: Sequence[ToolCall]) -> str:
    calls = [call for call in batch if call.status is ToolStatus.ERROR]
    kinds = {call.kind for call in calls}
    if len(kinds) == 1 and kinds == {call.kind for call in batch if call.status is ToolStatus.SUCCESS}:
        return plural(len(calls), "{n} other failed", "{n} others failed")
    if len(kinds) == 1 and (failed := KINDS[calls[0].kind].failed):
        return failed(len(calls))
    return plural(len(calls), "{n} tool failed", "{n} tools failed")


def _paths(call: ToolCall) -> list[str]:
    return [change.path for change in call.changes] or [call.target.strip()]


def _subject(calls: list[ToolCall]) -> str:
    named = (name for call in calls[: 10 * MOST_SUBJECTS] for name in _names(call, among_others=len(calls) > 1))
    names = list(dict.fromkeys(filter(None, named)))
    if len(names) > MOST_SUBJECTS:
        names[MOST_SUBJECTS:] = ["…"]
    only_files = all(call.kind in _ABOUT_FILES for call in calls)
    return (", " if only_files else " · ").join(names)


def _names(call: ToolCall, *, among_others: bool) -> list[str]:
    if call.kind in _ABOUT_FILES:
        return [file_name(path.rstrip("/\\")) for path in _paths(call)]
    if call.kind is ToolKind.PLAN:
        return [_progress(call)]
    if call.kind is ToolKind.OTHER:
        is_named_already = call.status is ToolStatus.SUCCESS and call.title in ("", call.name)
        return [] if is_named_already else [call.title or call.name]
    line = _FIRST_LINE.search(call.target)
    if not line:
        return []
    if among_others and call.result and call.result.exit_code:
        return [f"{line[0].rstrip()} ({tr('exit {code}', code=call.result.exit_code)})"]
    return [line[0].rstrip()]


def _progress(call: ToolCall) -> str:
    """Return the step under way, else how many are done."""
    if doing := next((step.text for step in call.steps if step.status == "in_progress"), ""):
        return doing
    if not call.steps:
        return call.target
    return tr(
        "{done} of {total} done", done=sum(step.status == "completed" for step in call.steps), total=len(call.steps)
    )


def _outcome(batch: Sequence[ToolCall]) -> str:
    results = [call.result for call in batch if call.result]
    # Calls may have run side by side, so their times are not added.
    longest = max((result.duration_ms or 0 for result in results), default=0)
    notes = []
    if len(batch) == 1 and results and results[0].exit_code:
        notes.append(tr("exit {code}", code=results[0].exit_code))
    if longest > NOTABLE_MS:
        notes.append(duration(longest))
    return " · ".join(notes)


def _size(change: FileChange) -> int:
    return len(change.patch) + len(change.old_text or "") + len(change.new_text or "")
