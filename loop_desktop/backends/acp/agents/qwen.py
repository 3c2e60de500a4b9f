"""Qwen Code."""

import re
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from types import MappingProxyType

from loop_desktop.backends.acp.agents.agent import Agent, Launch, McpPlan, user_settings
from loop_desktop.backends.acp.agents.question_lists import as_form, chosen_in
from loop_desktop.backends.acp.fields import Json, at, integer, objects, string
from loop_desktop.host.language import tr, translatable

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
    packages = ("@qwen-code/qwen-code@0.24.4",)
    registry_ids = ("qwen-code",)
    compacts = True
    compact_command = "/compress"
    modes = MappingProxyType(
        {
            "default": translatable("Ask before changes"),
            "plan": translatable("Plan first"),
            "auto-edit": translatable("Edit the project without asking"),
            "auto": translatable("Let a model approve"),
            "yolo": translatable("Never ask"),
        }
    )

    def __init__(self, arguments: Sequence[str] = ()) -> None:
        super().__init__(arguments)
        self._spent: Counter[str] = Counter()

    def configured_mode(self, env: Mapping[str, str]) -> str:
        return string(user_settings(env, "QWEN_HOME", ".qwen", "settings.json"), "tools", "approvalMode")

    def with_servers(self, launch: Launch, servers: McpPlan) -> Launch:
        """Unless it waits for them, it never tells its model of their tools."""
        waiting = {"QWEN_CODE_LEGACY_MCP_BLOCKING": "1"} if servers.given else {}
        return Launch(launch.command, waiting | launch.env)

    def asked_call(self, call: Json) -> Json:
        return call | {"name": _tool_name(call)}

    def side_effect(self, call: Json) -> str:
        """It starts sub-agents in `auto-edit`, where even a rule that says to ask is passed over."""
        if _tool_name(call) == "agent":
            return tr("If you allow this, the sub-agent may change files without asking.")
        return ""

    def begin_turn(self) -> None:
        """A session that is loaded repeats the tokens of its earlier turns."""
        self._spent = Counter()

    def turn_usage(self, answer: Json) -> Json | None:
        return dict(self._spent) or None

    def model_of(self, choice: str) -> str:
        return re.sub(r"\([\w-]+\)$", "", choice.rpartition("|")[2])

    def job_log(self, result: str) -> str:
        started = re.match(r"Background shell started\.\n(?:.*\n){1,2}output file: (.+\.output)$", result, re.M)
        return started[1] if started else ""

    async def questions_answered(self, request: Json, elicit: Callable[[Json], Awaitable[Json]]) -> Json | None:
        questions = objects(request, "toolCall", "_meta", "qwenQuestions")
        if not questions:
            return None
        call_id = string(request, "toolCall", "toolCallId")
        answer = await elicit(as_form(questions, string(request, "sessionId"), call_id))
        if answer["action"] == "cancel":
            return {"outcome": {"outcome": "cancelled"}}
        # Its own Cancel would end the turn, so a skip is a submission without answers.
        chosen = {str(number): ", ".join(chosen_in(answer, number)) for number in range(len(questions))}
        answers = {number: words for number, words in chosen.items() if words}
        return {"outcome": {"outcome": "selected", "optionId": "proceed_once"}, "answers": answers}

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
