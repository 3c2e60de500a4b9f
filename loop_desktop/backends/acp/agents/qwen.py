"""Qwen Code. It starts in the approval mode that its user has configured, which the composer names."""

import re
from collections import Counter
from collections.abc import Sequence

from loop_desktop.backends.acp.agents.agent import Agent, Launch, McpPlan
from loop_desktop.backends.acp.fields import Json, at, integer, string

_COUNTS = "inputTokens", "outputTokens", "totalTokens", "thoughtTokens", "cachedReadTokens"
_PHASES = {"progress": "in_progress", "done": "completed"}


def _tool_name(call: Json) -> str:
    """A call through its bridge gets its true name later."""
    name = string(call, "_meta", "toolName")
    return "" if name == "tool_call" else name


class Qwen(Agent):
    id = "qwen"
    name = "Qwen Code"
    usual_command = ("qwen", "--acp")
    install = "npm install -g @qwen-code/qwen-code"
    compacts = True
    compact_command = "/compress"

    def __init__(self, arguments: Sequence[str] = ()) -> None:
        super().__init__(arguments)
        self._spent: Counter[str] = Counter()

    def with_servers(self, launch: Launch, servers: McpPlan) -> Launch:
        """Unless it waits for them, it never tells its model of their tools."""
        waiting = {"QWEN_CODE_LEGACY_MCP_BLOCKING": "1"} if servers.given else {}
        return Launch(launch.command, waiting | launch.env)

    def asked_call(self, call: Json) -> Json:
        return call | {"name": _tool_name(call)}

    def begin_turn(self) -> None:
        """A session that is loaded repeats the tokens of its earlier turns."""
        self._spent = Counter()

    def turn_usage(self, answer: Json) -> Json | None:
        return dict(self._spent) or None

    def model_of(self, choice: str) -> str:
        return re.sub(r"\([\w-]+\)$", "", choice.rpartition("|")[2])

    def rewrite(self, update: Json) -> list[Json]:
        meta = update.get("_meta")
        self._spent.update({name: count for name in _COUNTS if (count := integer(meta, "usage", name))})
        parent = string(meta, "parentToolCallId")
        if status := _PHASES.get(string(meta, "contextCompression", "phase")):
            return [{"sessionUpdate": "compaction_update", "status": status}]
        if "toolCallId" not in update:
            return [] if parent else [update]
        if at(meta, "subagentProgress"):
            return []
        update["name"] = _tool_name(update)
        update["parentCall"] = parent
        if update.get("rawInput") == {}:
            del update["rawInput"]
        if string(update, "rawOutput", "type") == "shell_result":
            self._unwrap_command(update, update["rawOutput"])
        return [update]

    def _unwrap_command(self, update: Json, result: Json) -> None:
        update["content"] = []
        update["output"] = string(result, "output") or string(result, "error")
        if result.get("outcome") == "cancelled":
            update["status"] = "stopped"
        else:
            update["exitCode"] = result.get("exitCode")
