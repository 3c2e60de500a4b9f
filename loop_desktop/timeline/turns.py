"""What a message shows because of its place in a turn: the final reply's footer, durations and dates."""

from collections.abc import Sequence
from typing import NamedTuple

from loop_desktop.conversation.branches import BranchLink
from loop_desktop.conversation.changes import TurnChanges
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
from loop_desktop.timeline.change_rows import changes_in_turn
from loop_desktop.timeline.days import day_of, day_openers, span_of, time_before


class Marks(NamedTuple):
    final: bool = False
    before: Timing | None = None
    after: Timing | None = None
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


NO_MARKS = Marks()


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


def marks_of(conversation: Conversation, turn: range) -> dict[str, Marks]:
    """Return the marks of those messages of a turn that have any."""
    messages = conversation.messages[turn.start : turn.stop]
    running = turn.stop == len(conversation.messages) and conversation.run.activity is Activity.PROMPT
    replies = [message for message in messages if message.role is Role.ASSISTANT]
    last = next(filter(_is_shown, reversed(replies)), None)
    if last and not running and _can_be_final(last):
        marks = {last.key: Marks(final=True)}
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
    if conversation.branches:
        for message in messages:
            if links := conversation.branches.get(message.key):
                mark(message, branches=links)
    if turn.start or not conversation.has_earlier:
        for message in day_openers(messages, time_before(conversation.messages, turn.start)):
            mark(message, opens_day=True, only_day=_is_one_day(conversation))
    starts = [index for index, message in enumerate(messages) if message.key in conversation.timings]
    for start, end in zip(starts, [*starts[1:], len(messages) - 1], strict=False):
        opening = messages[start]
        attempt = messages[start + 1 : end + 1]
        timing = conversation.timings[opening.key]
        closing = next((m for m in reversed(attempt) if m.role is Role.ASSISTANT and _is_shown(m)), opening)
        for message in attempt:
            if timing.stopped and timing.finished is not None and message.ending is Ending.ABORTED:
                mark(message, stop_shown=True)
        if timing.finished is None:
            if running:
                mark(opening, after=timing)
        elif _failed_at_once(attempt) and not timing.stopped:
            continue
        elif closing is not opening and _can_be_final(closing):
            mark(closing, before=timing)
        else:
            mark(closing, after=timing)
    return marks


def _failed_at_once(attempt: Sequence[Message]) -> bool:
    """No work was done, so there is none to time."""
    replies = [message for message in attempt if message.role is Role.ASSISTANT]
    return bool(replies) and all(reply.ending is Ending.FAILED and not reply.parts for reply in replies)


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
