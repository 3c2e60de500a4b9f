"""Whether the model has read what the user steered it with. Stop makes some agents drop what it has not."""

from loop_desktop.backends.acp.fields import Json, string

ACTIVITY = "agent_message_chunk", "agent_thought_chunk", "tool_call"


class SteeringReceipt:
    """No agent says so. A steered prompt goes with the model's next request, which follows its tools or its reply."""

    def __init__(self) -> None:
        self.unread: tuple[str, ...] = ()
        """The keys of the steered prompts that the model has not read yet."""
        self._reply_ended = False

    def expect(self, key: str) -> None:
        self.unread = *self.unread, key
        self._reply_ended = False

    def observe(self, update: Json, *, working: bool) -> None:
        kind = string(update, "sessionUpdate")
        tools_ended = update.get("status") in ("completed", "failed") and not working
        if tools_ended or (self._reply_ended and kind in ACTIVITY):
            self.unread = ()
        self._reply_ended |= kind == "usage_update"
