"""The messages read from a file so far, as a tree, and the events that bring a conversation up to date with it."""

from msgspec.structs import replace

from loop_desktop.backends.decisions import DECIDING_TOOLS, lacks_plan, plan_written_by, with_decision, with_plan
from loop_desktop.backends.tool_kinds import after_task_call
from loop_desktop.conversation.branches import without_note
from loop_desktop.conversation.events import Event, Put, Reset, Truncate
from loop_desktop.conversation.messages import (
    Ending,
    Message,
    Notice,
    Part,
    Request,
    Role,
    Step,
    ToolCall,
    ToolKind,
    ToolResult,
    ToolStatus,
    with_part,
    with_result,
)
from loop_desktop.conversation.state import Info, Limit, Plan, Timing, UnshownRequests

ROOT = -1
LONGEST_STEP_SECONDS = 300
"""A turn that has had nothing added for this long is taken to have been given up."""
_PLAN = ToolKind.PLAN
_USER = Role.USER


class History:
    """Every message is a node, numbered in file order. The conversation is the path from the root to `tip`.

    A format without branches only calls `add`. One with branches tells `link` which node each record leads to, hidden
    records too, and calls `move_to` with the `node_of` a record's parent before adding to it.
    """

    def __init__(self) -> None:
        self.info = Info()
        self.skipped = 0
        self.parent = ""
        """The id of the session that started this one, if it is a sub-agent's."""
        self.forked_from = ""
        """The id of the session whose requests this one may have replayed."""
        self.started = 0
        """When the session was made, if the file says."""
        self.first_name = ""
        """The bare name of the session's first file, if it has gone on in another."""
        self.reached_limit: Limit | None = None
        """The usage limit that the latest request ran into."""
        self.tip = ROOT
        self.messages: list[Message] = []
        self._parents: list[int] = []
        self._links: dict[str, int] = {}
        self._riders: dict[int, int] = {}
        self._calls: dict[str, tuple[int, int]] = {}
        self._timings: dict[int, Timing] = {}
        self._prompts: list[int] = []
        self._sent: list[int] = []
        self._sent_places: dict[int, int] = {}
        self._sent_info: Info | None = None
        self._altered: set[int] = set()
        self._planning: set[int] = set()
        self._sent_plan = Plan()
        self._resumptions: dict[int, int] = {}
        self._loose: dict[object, Request] = {}
        self._sent_unshown = UnshownRequests()
        self._sent_rewinds: dict[int, Message] = {}

    def describe(self, **fields: str) -> None:
        self.info = replace(self.info, **fields)

    def link(self, record_id: str, node: int) -> None:
        self._links[record_id] = node

    def node_of(self, record_id: str) -> int:
        """Return the node that a record leads to. A record that was lost is bridged by file order."""
        node = self._links.get(record_id, self.tip)
        while node in self._riders:
            node = self._riders[node]
        return node

    def move_to(self, node: int) -> None:
        self.tip = node

    def dropped_by(self, node: int) -> list[Message]:
        """Return the messages that going back to a node would drop. There are none if it is on another branch."""
        dropped = []
        later = self.tip
        while later > node:
            dropped.append(self.messages[later])
            later = self._parents[later]
        return dropped[::-1] if later == node else []

    def last(self) -> Message | None:
        return None if self.tip == ROOT else self.messages[self.tip]

    def next_key(self) -> str:
        return f"{len(self.messages)}"

    def add(self, message: Message) -> int:
        """Add a message, keyed with `next_key`, after the tip."""
        node = len(self.messages)
        parent = self.tip
        if message.role is _USER:
            message = without_note(message)
        self.messages.append(message)
        self._parents.append(parent)
        self._prompts.append(node if message.role is _USER or parent == ROOT else self._prompts[parent])
        self.tip = node
        for index, part in enumerate(message.parts):
            if type(part) is ToolCall:
                self._calls[part.id] = node, index
                if part.kind is _PLAN:
                    self._planning.add(node)
        return node

    def add_notice(self, notice: Notice, parts: tuple[Part, ...], time: int | None) -> None:
        self.add(Message(self.next_key(), Role.NOTICE, parts, time, notice=notice))

    def add_failure(self, error: str, time: int | None) -> None:
        """End the turn with an error, unless it has just ended with that one."""
        last = self.last()
        if not (last and last.ending is Ending.FAILED and last.error == error):
            self.add(Message(self.next_key(), Role.ASSISTANT, (), time, Ending.FAILED, error))
        self.end_turn(time)

    def add_stop(self, time: int | None) -> None:
        """End the turn as stopped by the user."""
        self.stop_calls()
        self.end_turn(time, stopped=True)
        self.add(Message(self.next_key(), Role.NOTICE, (), time, Ending.ABORTED))

    def undo_turns(self, count: int) -> None:
        while count > 0 and self.tip != ROOT:
            self.tip = self._parents[self._prompts[self.tip]]
            count = count - 1

    def ride(self, node: int) -> None:
        """Keep a node that no record can name in the path of whatever follows its parent."""
        if node != ROOT:
            self._riders[self._parents[node]] = node

    def update(self, node: int, message: Message) -> None:
        self.messages[node] = without_note(message) if message.role is _USER else message
        self._altered.add(node)

    def add_parts(self, node: int, parts: list[Part], **fields: object) -> None:
        message = self.messages[node]
        for index, part in enumerate(parts, len(message.parts)):
            if type(part) is ToolCall:
                self._calls[part.id] = node, index
                if part.kind is _PLAN:
                    self._planning.add(node)
        self.messages[node] = replace(message, parts=(*message.parts, *parts), **fields)
        self._altered.add(node)

    def call(self, call_id: str) -> ToolCall | None:
        """Return the latest call with this id."""
        place = self._calls.get(call_id)
        part = place and self.messages[place[0]].parts[place[1]]
        return part if type(part) is ToolCall else None

    def update_call(self, call: ToolCall) -> None:
        node, index = self._calls[call.id]
        if call.name in DECIDING_TOOLS:
            call = self.decided(call)
        self.messages[node] = with_part(self.messages[node], index, call)
        self._altered.add(node)

    def decided(self, call: ToolCall) -> ToolCall:
        """Return a call with the plan or questions that it put to the user, if any."""
        call = with_decision(call)
        if lacks_plan(call):
            parts = (part for message in self.shown() for part in message.parts)
            return with_plan(call, plan_written_by(part for part in parts if type(part) is ToolCall))
        return call

    def add_result(self, result: ToolResult) -> None:
        """Merge a result into its call, or show it alone."""
        if call := self.call(result.call_id):
            self.update_call(with_result(call, result))
        else:
            self.add(Message(self.next_key(), Role.ASSISTANT, (result,), None, Ending.CONTINUES))

    def add_request(self, request: Request) -> None:
        """Count a request with the tip."""
        if self.tip == ROOT:
            self.put_loose_request(request)
        else:
            message = self.messages[self.tip]
            self.update(self.tip, replace(message, requests=(*message.requests, request)))

    def put_loose_request(self, request: Request, number: int | None = None) -> None:
        """Count a request that belongs to no message. It replaces an earlier one with its id or `number`."""
        self._loose[request.id or (len(self._loose) if number is None else number)] = request

    def loose_requests(self) -> list[Request]:
        return list(self._loose.values())

    def requests(self) -> list[Request]:
        """Return every request in the file, on whichever branch."""
        return [*(request for message in self.messages for request in message.requests), *self._loose.values()]

    def stop_calls(self) -> None:
        """Mark the tip's unanswered calls as stopped."""
        if self.tip != ROOT:
            for part in self.messages[self.tip].parts:
                if isinstance(part, ToolCall) and part.result is None and self.call(part.id) is part:
                    self.update_call(replace(part, status=ToolStatus.STOPPED))

    def time_attempt(self, started: int, finished: int, *, stopped: bool) -> None:
        """Record the time taken by the messages that will follow the tip."""
        if self.tip != ROOT:
            self._timings[self.tip] = Timing(self.messages[self.tip].key, started, finished, stopped)
            self._altered.add(self.tip)

    def resume_turn(self) -> None:
        """The tip, which is no prompt, sets the agent to work again. The wait before it was not work."""
        if self.tip != ROOT:
            self._resumptions[self._prompts[self.tip]] = self.tip

    def reopen_turn(self, node: int) -> None:
        """Take back the end of a turn that turns out to go on."""
        opening = self._opening(node)
        timing = self._timings.get(opening)
        if timing and timing.finished is not None:
            self._timings[opening] = replace(timing, finished=None)
            self._altered.add(opening)

    def _opening(self, node: int) -> int:
        prompt = self._prompts[node]
        return self._resumptions.get(prompt, prompt)

    def end_turn(
        self, finished: int | None, *, stopped: bool = False, duration: int | None = None, last: int | None = None
    ) -> None:
        """Record how long the turn of `last`, or of the tip, took, if the file says when it began and ended."""
        if last is None:
            last = self.tip
        if last == ROOT:
            return
        node = self._opening(last)
        prompt = self.messages[node]
        started = prompt.time
        if duration is not None:
            started = started or 0
            finished = started + duration
        if prompt.role is not Role.ASSISTANT and started is not None and finished is not None:
            self._timings[node] = Timing(prompt.key, started, finished, stopped)
            self._altered.add(node)

    def shown(self) -> list[Message]:
        """Return the conversation: the messages from the root to the tip."""
        return [self.messages[node] for node in self._path()]

    def forget_parts(self) -> None:
        """Free what has been said so far, for a caller that wants only what comes next."""
        self.messages = [replace(message, parts=()) if message.parts else message for message in self.messages]
        self._calls.clear()

    def _path(self) -> list[int]:
        node = self.tip
        path = []
        while node != ROOT:
            path.append(node)
            node = self._parents[node]
        return path[::-1]

    def take_over(self, earlier: "History") -> None:
        """Go on from an earlier reading of the same source, so that `events` holds only what differs."""
        sent = earlier._sent
        if sent and self._path()[: len(sent)] == sent and earlier._timings.keys() <= self._timings.keys():
            self._sent = sent
            self._sent_places = earlier._sent_places
            self._sent_info = earlier._sent_info
            self._sent_unshown = earlier._sent_unshown
            self._sent_rewinds = earlier._sent_rewinds
            self._altered = earlier._altered | {
                node
                for node in sent
                if self.messages[node] != earlier.messages[node]
                or self._timings.get(node) != earlier._timings.get(node)
            }

    def events(self) -> list[Event]:
        """Return what has changed since the last call."""
        is_blank = not any(message.parts or message.error for message in self.messages)
        info = replace(self.info, skipped_records=self.skipped, is_blank=is_blank)
        events: list[Event] = [] if info == self._sent_info else [info]
        first = self._sent_info is None
        self._sent_info = info
        node = self.tip
        added = []
        sent = self._sent_places
        parents = self._parents
        while node != ROOT and node not in sent:
            added.append(node)
            node = parents[node]
        added.reverse()
        kept = self._sent_places.get(node, -1) + 1
        if abandoned := self._sent[kept:]:
            events.append(Truncate(self.messages[abandoned[0]].key))
            for node in abandoned:
                del self._sent_places[node]
        changed = sorted(self._altered & self._sent_places.keys()) + added
        self._altered.clear()
        self._sent[kept:] = added
        self._sent_places.update(zip(added, range(kept, len(self._sent)), strict=True))
        dropped = self._dropped()
        rewinds = self._rewinds(dropped)
        is_whole = first or rewinds != self._sent_rewinds
        self._sent_rewinds = rewinds
        if is_whole:
            changed = self._sent
        if (plan := self._plan()) != self._sent_plan or (plan.steps and added) or first:
            plans = [plan]
        else:
            plans = []
        self._sent_plan = plan
        if (unshown := self._unshown(dropped)) != self._sent_unshown:
            self._sent_unshown = unshown
            events.append(unshown)
        messages = [self.messages[node] for node in changed]
        timings = [self._timings[node] for node in changed if node in self._timings]
        if is_whole:
            for fork in sorted(rewinds, reverse=True):
                messages.insert(self._sent_places.get(fork, -1) + 1, rewinds[fork])
            return [*events, Reset(tuple(messages), tuple(timings)), *plans]
        return [*events, *map(Put, messages), *timings, *plans]

    def _dropped(self) -> list[int]:
        """Return the nodes that are not in the conversation."""
        if len(self._sent) == len(self.messages):
            return []
        return sorted(range(len(self.messages)) - self._sent_places.keys())

    def _rewinds(self, dropped: list[int]) -> dict[int, Message]:
        """Return the notices that hold the dropped messages, each by the node that it follows."""
        forks: dict[int, int] = {}
        groups: dict[int, list[Message]] = {}
        for node in dropped:
            parent = self._parents[node]
            forks[node] = forks.get(parent, parent)
            message = self.messages[node]
            if message.parts or message.error:
                groups.setdefault(forks[node], []).append(message)
        return {
            fork: Message(f"rewound:{fork}", Role.NOTICE, notice=Notice.REWOUND, rewound=tuple(group))
            for fork, group in groups.items()
        }

    def _unshown(self, dropped: list[int]) -> UnshownRequests:
        requests = list(self._loose.values())
        for node in dropped:
            requests += self.messages[node].requests
        return UnshownRequests(tuple(requests))

    def _plan(self) -> Plan:
        steps: tuple[Step, ...] = ()
        nodes = sorted(node for node in self._planning if node in self._sent_places)
        for node in nodes:
            for part in self.messages[node].parts:
                if type(part) is ToolCall and part.kind is _PLAN and part.status is ToolStatus.SUCCESS:
                    steps = part.steps or after_task_call(steps, part)
        plan = Plan(tuple(step for step in steps if step.status not in ("cancelled", "deleted")))
        if nodes and plan.is_done and self._prompts[nodes[-1]] != self._prompts[self.tip]:
            return Plan()
        return plan
