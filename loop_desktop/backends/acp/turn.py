"""One run of an agent: a prompt, a compaction, or a turn that it began by itself."""

import asyncio
import contextlib
import time
from collections.abc import Coroutine, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from loop_desktop.backends.acp.calls import LiveCall
from loop_desktop.backends.acp.fields import Json
from loop_desktop.backends.acp.steering import SteeringReceipt
from loop_desktop.conversation.messages import Ending, ToolKind
from loop_desktop.conversation.state import Activity


class Interruption(Enum):
    """Why the user is ending a turn early."""

    STOP = auto()
    REJECTION = auto()
    """The user rejected a call with a reason, which ends the turn as it does in the agent's own terminal."""


@dataclass(eq=False)
class Turn:
    """All that holds for just one run. The next run gets a new one, so nothing is ever reset."""

    activity: Activity = Activity.IDLE
    is_sent: bool = False
    """The agent has been given it."""
    interruption: Interruption | None = None
    ending: Ending | None = None
    ended_at: float = 0
    """By `time.monotonic`."""
    error: str = ""
    """A failure that came as an update."""
    prompt_keys: tuple[str, ...] = ()
    """The messages that began it, which an agent that forgets stopped turns must be given again."""
    was_model_interrupted: bool = False
    """Stop came while the model was answering, and not during a tool."""
    was_call_rejected: bool = False
    """The latest answer was a no, which some agents take as the end of their turn."""
    calls: list[LiveCall] = field(default_factory=list)
    proposal: LiveCall | None = None
    """The call that shows its latest plan."""
    steering: SteeringReceipt = field(default_factory=SteeringReceipt)
    joined: list[asyncio.Task[Json]] | None = None
    """While its prompt is open, the further prompts that have joined it."""

    @property
    def is_stopping(self) -> bool:
        return self.interruption is not None and self.ending is None

    @property
    def takes_steering(self) -> bool:
        return self.activity is Activity.PROMPT and self.joined is not None and not self.is_stopping

    @property
    def is_declined(self) -> bool:
        """A rejection is what cut it short, which is no Stop."""
        if self.interruption:
            return self.interruption is Interruption.REJECTION
        return self.was_call_rejected

    @property
    def commands(self) -> list[LiveCall]:
        return [call for call in self.calls if call.executes and call.call().kind is ToolKind.COMMAND]

    @property
    def is_delegating(self) -> bool:
        return any(call.unfinished and call.call().kind is ToolKind.TASK for call in self.calls)

    def send(self, prompt_keys: tuple[str, ...] = ()) -> None:
        self.is_sent = True
        self.prompt_keys = prompt_keys

    @contextlib.contextmanager
    def open_prompt(self, *beside: Coroutine[Any, Any, None]) -> Iterator[list[asyncio.Task[Json]]]:
        """Run `beside` while the prompt waits for its answer, and yield the list of the prompts that join it."""
        tasks = list(map(asyncio.create_task, beside))
        joined: list[asyncio.Task[Json]] = []
        self.joined = joined
        try:
            yield joined
        finally:
            self.joined = None
            for task in (*tasks, *joined):
                task.cancel()

    def interrupt(self, cause: Interruption, *, is_model_answering: bool) -> None:
        if self.interruption is None:
            self.was_model_interrupted = self.is_sent and is_model_answering and cause is Interruption.STOP
        if self.interruption is not Interruption.REJECTION:
            self.interruption = cause
        for call in self.calls:
            call.cancelled |= call.unfinished

    def note_answer(self, *, allows: bool) -> None:
        self.was_call_rejected = not allows

    def end(self, ending: Ending) -> None:
        self.ending = ending
        self.ended_at = time.monotonic()

    def may_be_followed_unasked(self, says_it_is_busy: bool | None, quiet: float) -> bool:
        """Tell whether what the agent sends now begins a turn of its own, rather than trailing this one."""
        rest = time.monotonic() - self.ended_at
        if not self.is_sent:
            return False
        if says_it_is_busy is None:
            return self.ending is Ending.DONE and rest > quiet / 2
        return says_it_is_busy and (self.ending is not Ending.ABORTED or rest > quiet)
