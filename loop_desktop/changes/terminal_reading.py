"""What a terminal chat's transcript says of each run that its hooks recorded."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from loop_desktop.changes.from_calls import calls_in, can_change_anything
from loop_desktop.changes.ledger import Checkpoint
from loop_desktop.conversation.messages import Ending, Message, Role, ToolCall, ToolKind, ToolStatus, stops_in_a_turn

LONGEST_PAUSE_MS = 300_000
"""A prompt that comes after such a silence is no part of a turn whose end went unannounced."""
_BACKGROUND_ARGUMENTS = "run_in_background", "is_background", "background", "detach"


class Stretch(NamedTuple):
    """The messages of one run."""

    messages: list[Message]
    earlier_prompt: Message | None = None
    """The latest before them."""

    @property
    def prompts(self) -> list[Message]:
        """A run that the agent began by itself belongs to the latest prompt."""
        own = [message for message in self.messages if message.role is Role.USER]
        return own or list(filter(None, [self.earlier_prompt]))

    @property
    def was_cut_short(self) -> bool:
        return bool(self.messages) and _ends_turn_early(self.messages[-1])

    @property
    def is_answered(self) -> bool:
        return bool(self.messages) and not stops_in_a_turn(self.messages[-1])

    @property
    def last_time(self) -> int:
        return max((message.time or 0 for message in self.messages), default=0)


def with_rewound(messages: Sequence[Message]) -> list[Message]:
    """A turn that the agent's own rewind dropped has changed files all the same."""
    return [each for message in messages for each in message.rewound or (message,)]


def stretch_of(run: Checkpoint, messages: Sequence[Message]) -> Stretch:
    """A prompt goes with its reply, since agents date it on either side of the hook, but answer only after that."""
    end = run.finished or 1 << 62
    is_unannounced = bool(run.hooked and run.hooked.is_late) or run.finished is None
    own: list[Message] = []
    waiting: list[Message] = []
    earlier = None
    for message in messages:
        time = message.time or 0
        if message.role is Role.USER:
            if own and is_unannounced and time - (own[-1].time or time) > LONGEST_PAUSE_MS:
                break
            waiting.append(message)
        elif not _is_the_agents(message) or not (time or own):
            continue
        elif time and time < run.started and not own:
            earlier = waiting[-1] if waiting else earlier
            waiting = []
        elif time > end:
            break
        else:
            own += [*waiting, message]
            waiting = []
            if is_unannounced and _ends_turn_early(message):
                break
    return Stretch(own, earlier)


def unanswered_prompt(run: Checkpoint, messages: Sequence[Message], slack: int) -> Stretch:
    """Return the stretch of a run that ended before its agent had saved any reply."""
    times = range(run.started - slack, run.finished or 1 << 62)
    prompts = [message for message in messages if message.role is Role.USER and (message.time or 0) in times]
    return Stretch(sorted(prompts, key=lambda prompt: abs((prompt.time or 0) - run.started))[:1])


def command_spans(stretch: Stretch, started: int, finished: int) -> Iterator[tuple[int, int]]:
    """Yield when something may have run. A transcript dates only the message with the call, and the next one."""
    messages = stretch.messages
    for place, message in enumerate(messages):
        calls = [call for call in calls_in([message]) if call.status is not ToolStatus.REJECTED]
        calls = list(filter(can_change_anything, calls))
        if not calls:
            continue
        times = [message.time, *(request.time for request in message.requests)]
        following = (later.time for later in messages[place + 1 :] if later.role is Role.ASSISTANT)
        end = next(filter(None, following), finished)
        yield min(filter(None, times), default=started), finished if any(map(_goes_on, calls)) else end


def _goes_on(call: ToolCall) -> bool:
    is_detached = isinstance(call.arguments, dict) and any(map(call.arguments.get, _BACKGROUND_ARGUMENTS))
    return is_detached or call.kind in (ToolKind.TASK, ToolKind.MESSAGE)


def _is_the_agents(message: Message) -> bool:
    return message.role is Role.ASSISTANT or _ends_turn_early(message)


def _ends_turn_early(message: Message) -> bool:
    return message.ending in (Ending.ABORTED, Ending.FAILED)
