"""A call in a few words, for the brief and the transcript."""

from loop_desktop.conversation.messages import ToolCall, ToolStatus

_OUTCOMES = {
    ToolStatus.SUCCESS: "succeeded",
    ToolStatus.ERROR: "failed",
    ToolStatus.STOPPED: "stopped by the user",
    ToolStatus.REJECTED: "rejected by the user",
}


def name_of(call: ToolCall) -> str:
    return " ".join((call.name or call.kind).split())[:80]


def outcome_of(call: ToolCall) -> str:
    outcome = _OUTCOMES.get(call.status, "no result")
    if call.result and call.result.exit_code:
        return f"{outcome}, exit {call.result.exit_code}"
    return outcome
