"""What a message shows because of its place in a turn: the final reply's footer, durations and dates."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from loop_desktop.conversation.branches import BranchLink
from loop_desktop.conversation.changes import TurnChanges
from loop_desktop.conversation.delivery import BEFORE_ANY_PROMPT, Milestone
from loop_desktop.conversation.mending import was_added
from loop_desktop.conversation.messages import (
    Ending,
    Message,
    Role,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
)
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.spending import Spending, spending_in_turn
from loop_desktop.conversation.state import Activity, Timing
from loop_desktop.host.language import tr
from loop_desktop.timeline.days import day_of, day_openers, span_of, time_before
from loop_desktop.timeline.reported_changes import changes_in_turn


class Deferred(NamedTuple):
    """Calls that were found missing from a turn while it was in sight."""

    calls: tuple[ToolCall, ...] = ()

    def __hash__(self) -> int:
        return len(self.calls)


class TurnMarks(NamedTuple):
    final: bool = False
    before: Timing | None = None
    after: Timing | None = None
    standstill: str = ""
    stop_shown: bool = False
    """A duration row already says that this message was stopped."""
    changes: TurnChanges | None = None
    """What the turn that ends with this message changed."""
    opens_day: bool = False
    only_day: bool = False
    """The whole chat took place on the day that it opens."""
    spent: Spending | None = None
    """What the turn that ends with this message used."""
    ends_turn: bool = False
    branches: tuple[BranchLink, ...] = ()
    milestones: tuple[Milestone, ...] = ()
    earlier_milestones: tuple[Milestone, ...] = ()
    is_deferred: bool = False
    """Its calls are shown at the end of the turn for now, as that message's `deferred`."""
    deferred: Deferred = Deferred()
    is_at_work: bool = False
    """Another program is running its calls that have no result yet."""


NO_MARKS = TurnMarks()
_STEERING_MS = 250


def turn_around(conversation: Conversation, index: int) -> range:
    """Return the indexes of the turn that holds a message: a prompt and all up to the next one."""
    messages = conversation.messages
    start = index
    end = index + 1
    while start > 0 and messages[start].role is not Role.USER:
        start -= 1
    while end < len(messages) and messages[end].role is not Role.USER:
        end += 1
    return range(start, end)


def rounds_before(conversation: Conversation, index: int, rounds: int) -> int:
    """Return the index at which that many rounds before `index` begin."""
    while rounds and index > 0:
        index = turn_around(conversation, index - 1).start
        rounds -= 1
    return index


def is_running(conversation: Conversation, turn: range) -> bool:
    is_at_work = conversation.run.activity is Activity.PROMPT or conversation.elsewhere.is_working
    return is_at_work and turn.stop == len(conversation.messages)


def marks_of(conversation: Conversation, turn: range, *, is_held: bool = False) -> dict[str, TurnMarks]:
    """Return the marks of those messages of a turn that have any.

    A turn that `is_held` has been in sight since it ran, so nothing is put in or taken out above its text.
    """
    messages = conversation.messages[turn.start : turn.stop]
    running = is_running(conversation, turn)
    replies = [message for message in messages if message.role is Role.ASSISTANT]
    last = next(filter(_is_shown, reversed(replies)), None)
    if last and not running and _can_be_final(last):
        marks = {last.key: TurnMarks(final=True)}
    else:
        marks = {}

    def mark(message: Message, **fields: object) -> None:
        marks[message.key] = marks.get(message.key, NO_MARKS)._replace(**fields)  # type: ignore[arg-type]

    if not running and (changes := changes_in_turn(conversation, messages)):
        mark(last or messages[-1], changes=changes)
    if last and not running:
        mark(last, ends_turn=True)
    if last and not running and (spent := spending_in_turn(conversation, messages)):
        mark(last, spent=spent)
    if is_held and last and (added := [message for message in replies if was_added(message) and message is not last]):
        for message in added:
            mark(message, is_deferred=True)
        calls = (part for message in added for part in message.parts if isinstance(part, ToolCall))
        mark(last, deferred=Deferred(tuple(calls)))
    if last and running and conversation.elsewhere.is_working:
        mark(last, is_at_work=True)
    if done := conversation.milestones.get(messages[0].key):
        mark(messages[-1], milestones=done.milestones)
    if not (turn.start or conversation.has_earlier) and (early := conversation.milestones.get(BEFORE_ANY_PROMPT)):
        mark(messages[0], earlier_milestones=early.milestones)
    if conversation.branches:
        for message in messages:
            if links := conversation.branches.get(message.key):
                mark(message, branches=links)
    if turn.start or not conversation.has_earlier:
        for message in day_openers(messages, time_before(conversation.messages, turn.start)):
            mark(message, opens_day=True, only_day=_is_one_day(conversation))
    if (running or is_held) and (watched := _watched_timing(conversation, messages, running=running)):
        mark(messages[0], after=watched)
    starts = [index for index, message in enumerate(messages) if message.key in conversation.timings]
    for start, end in zip(starts, [*starts[1:], len(messages) - 1], strict=False):
        opening = messages[start]
        attempt = messages[start + 1 : end + 1]
        timing = conversation.timings[opening.key]
        if _steered_at(conversation, turn.start + start, turn.start + end + 1):
            continue
        if start == 0:
            timing = replace(timing, started=_first_start(conversation, turn.start))
        closing = next((m for m in reversed(attempt) if m.role is Role.ASSISTANT and _is_shown(m)), opening)
        for message in attempt:
            if timing.stopped and timing.finished is not None and message.ending is Ending.ABORTED:
                mark(message, stop_shown=True)
        if timing.finished is None:
            if running:
                mark(opening, after=timing, standstill=_standstill_of(conversation))
        elif is_held:
            mark(opening, after=timing)
        elif closing is not opening and _can_be_final(closing):
            mark(closing, before=timing)
        else:
            mark(closing, after=timing)
    return marks


def _watched_timing(conversation: Conversation, messages: Sequence[Message], *, running: bool) -> Timing | None:
    """Time a turn by its messages. A file gives its duration only at its end, when a new row would move text."""
    opening = messages[0]
    if opening.role is not Role.USER or not opening.time or any(m.key in conversation.timings for m in messages):
        return None
    if conversation.elsewhere.is_working and running:
        return Timing(opening.key, opening.time)
    finished = messages[-1].time
    if running or not finished or finished <= opening.time:
        return None
    return Timing(opening.key, opening.time, finished)


def _steered_at(conversation: Conversation, opening: int, prompt: int) -> bool:
    """Tell whether the attempt that opens at one index went on with the prompt at another, as one piece of work."""
    messages = conversation.messages
    if prompt >= len(messages) or messages[prompt].role is not Role.USER:
        return False
    earlier = conversation.timings.get(messages[opening].key)
    later = conversation.timings.get(messages[prompt].key)
    if not earlier or not later or earlier.stopped or earlier.finished is None:
        return False
    was_cut = prompt - 1 == opening or messages[prompt - 1].ending is Ending.CONTINUES
    return was_cut and 0 <= later.started - earlier.finished < _STEERING_MS


def _first_start(conversation: Conversation, prompt: int) -> int:
    """Return when the work that a prompt belongs to began, which is earlier if the prompt steered it."""
    while prompt and _steered_at(conversation, earlier := turn_around(conversation, prompt - 1).start, prompt):
        prompt = earlier
    return conversation.timings[conversation.messages[prompt].key].started


def _is_one_day(conversation: Conversation) -> bool:
    return len(set(map(day_of, span_of(conversation.messages) or ()))) <= 1


def _is_shown(message: Message) -> bool:
    return message.ending is Ending.FAILED or any(
        not _is_blank(part.text) if isinstance(part, Text) else not isinstance(part, Thinking) for part in message.parts
    )


def _can_be_final(message: Message) -> bool:
    if message.ending in (Ending.OPEN, Ending.CONTINUES):
        return False
    if any(isinstance(part, ToolCall | ToolResult) for part in message.parts):
        return False
    return any(isinstance(part, Text) and not part.commentary and not _is_blank(part.text) for part in message.parts)


def _is_blank(text: str) -> bool:
    return not text or text.isspace()


def _standstill_of(conversation: Conversation) -> str:
    if conversation.is_waiting:
        return tr("Paused")
    return tr("Working when last heard from") if conversation.is_cut_off else ""
