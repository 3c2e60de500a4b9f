"""Claude Code, through its ACP adapter.

The adapter does not say when the session or the mode changes, a turn begins unprompted, or work goes on in the
background. Those are read from the messages of Claude Code's own that it passes on when asked to.
"""

import asyncio
import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType

from loop_desktop.backends.acp.agents.agent import Agent, Ask, Launch, McpPlan, fork_at_text, user_settings
from loop_desktop.backends.acp.agents.servers_file import ServersFile
from loop_desktop.backends.acp.fields import Json, at, integer, objects, string, text_of
from loop_desktop.conversation.branches import ForkPoint
from loop_desktop.conversation.state import Limit
from loop_desktop.host.language import tr, translatable

_WANTED = "init", "status", "session_state_changed", "background_tasks_changed", "task_started"
_OUTPUT_FILE = re.compile(r"\bID:? (\w+)\b.*?Output is being written to: (.+?\.output)", re.S)
_WAKE_UP = "wake-up"
_AUTO_IN_PLAN = "useAutoModeDuringPlan"


class ClaudeCode(Agent):
    id = "claude"
    name = "Claude Code"
    usual_command = ("claude-agent-acp",)
    packages = ("@agentclientprotocol/claude-agent-acp@0.101.0",)
    registry_ids = "claude-acp", "claude-code-acp"
    compacts = True
    mcp_files = MappingProxyType({".mcp.json": "mcpServers"})
    modes = MappingProxyType(
        {
            "default": translatable("Ask before changes"),
            "plan": translatable("Plan first"),
            "acceptEdits": translatable("Edit the project without asking"),
            "auto": translatable("Let a model approve"),
            "bypassPermissions": translatable("Never ask"),
        }
    )

    def __init__(self, arguments: Sequence[str] = ()) -> None:
        super().__init__(arguments)
        self._tasks: dict[str, str] = {}
        self._timers: dict[str, str] = {}
        """The titles of prompts that it has scheduled for itself."""
        self._details: dict[str, Json] = {}
        self._servers_file = ServersFile()
        self._settings: Json = {}

    async def launch(self) -> Launch:
        launch = await super().launch()
        self._tasks = {}
        self._timers = {}
        # Left to itself, its plan mode lets a model approve commands in the user's place.
        own = await asyncio.to_thread(_own_settings, launch.env)
        is_wanted = own.get(_AUTO_IN_PLAN, string(own, "permissions", "defaultMode") == "auto")
        self._settings = {_AUTO_IN_PLAN: bool(is_wanted)}
        return launch

    def configured_mode(self, env: Mapping[str, str]) -> str:
        return string(_own_settings(env), "permissions", "defaultMode")

    def session_fields(self, servers: McpPlan) -> Json:
        wanted = [{"type": "system", "subtype": subtype} for subtype in _WANTED]
        # A suggestion for the next prompt costs a request to the model, and we would not show it.
        options: Json = {"promptSuggestions": False, "settings": dict(self._settings)}
        if servers.refused:
            options["settings"]["disabledMcpjsonServers"] = servers.refused
        # The adapter would put them on Claude Code's command line, which every user of this computer can read.
        # It can sign in only to an address that it is told of, so a bare one is left to it.
        filed = [server for server in servers.given if not _is_bare_address(server)]
        if filed:
            options["extraArgs"] = {"mcp-config": str(self._servers_file.write(filed))}
        meta = {"claudeCode": {"emitRawSDKMessages": wanted, "options": options}}
        return {"mcpServers": [*filter(_is_bare_address, servers.given)], "_meta": meta}

    def shut_down(self) -> None:
        """The file lasts until now, since the adapter may start Claude Code again."""
        self._servers_file.delete()

    def can_fork(self, point: ForkPoint, *, moves: bool) -> bool:
        return True

    async def fork(self, point: ForkPoint, place: Json, ask: Ask) -> Json:
        return await fork_at_text(point, place, ask)

    def notified(self, method: str, params: Json) -> list[Json]:
        message = params.get("message") if method == "_claude/sdkMessage" else None
        match string(message, "subtype"):
            case "init":
                self._timers.pop(_WAKE_UP, None)
                return [{"sessionUpdate": "_session", "id": string(message, "session_id")}, self._jobs()]
            case "status" if mode := string(message, "permissionMode"):
                return [{"sessionUpdate": "_true_mode", "id": mode}]
            case "session_state_changed":
                return [{"sessionUpdate": "_busy", "busy": string(message, "state") != "idle"}]
            case "task_started":
                self._details.setdefault(string(message, "task_id"), {})["toolCallId"] = at(message, "tool_use_id")
                return [self._jobs()]
            case "background_tasks_changed":
                tasks = (task for task in objects(message, "tasks") if not task.get("ambient"))
                self._tasks = {string(task, "task_id"): string(task, "description") for task in tasks}
                return [self._jobs()]
        return []

    def rewrite(self, update: Json) -> list[Json]:
        if reported := at(update, "_meta", "_claude/rateLimit"):
            return [update, {"sessionUpdate": "_limit", "limit": _limit(reported)}]
        if "toolCallId" not in update:
            return [update]
        tool = string(update, "_meta", "claudeCode", "toolName")
        self._note_timer(tool, at(update, "_meta", "claudeCode", "toolResponse"))
        # `content` holds the same text inside Markdown fences.
        if output := string(update, "rawOutput") or text_of(objects(update, "rawOutput")):
            update["output"] = output
            code = re.match(r"Exit code (\d{1,9})\b", output)
            if code and tool == "Bash" and update.get("status") == "failed":
                update["exitCode"] = int(code[1])
        printed = output or string(update, "_meta", "terminal_output_delta", "data")
        if started := _OUTPUT_FILE.search(printed[:1000]):
            self._details.setdefault(started[1], {})["outputFile"] = started[2]
        return [update, self._jobs()] if self._tasks or tool.startswith(("Cron", "Schedule")) else [update]

    def _note_timer(self, tool: str, response: object) -> None:
        if not isinstance(response, dict):
            return
        if tool == "CronCreate":
            self._timers[string(response, "id")] = tr(
                "Scheduled prompt: {when}", when=string(response, "humanSchedule")
            )
        elif tool == "CronDelete":
            self._timers.pop(string(response, "id"), None)
        elif tool == "ScheduleWakeup":
            self._timers[_WAKE_UP] = tr("Waiting to continue automatically")

    def _jobs(self) -> Json:
        titles = self._tasks | self._timers
        jobs = [{"id": name, "title": title} | self._details.get(name, {}) for name, title in titles.items()]
        return {"sessionUpdate": "_jobs", "jobs": jobs}


def _own_settings(env: Mapping[str, str]) -> Json:
    return user_settings(env, "CLAUDE_CONFIG_DIR", ".claude", "settings.json")


def _is_bare_address(server: Json) -> bool:
    """Tell whether a server is an address with no header, and with no room for a secret in it."""
    return bool(re.fullmatch(r"https?://[^/@?]+(/[a-z.-]{0,15}\d?)*", server.get("url", ""))) and not server["headers"]


def _limit(reported: object) -> Limit:
    used = at(reported, "utilization")
    resets = integer(reported, "resetsAt")
    return Limit(
        string(reported, "rateLimitType"),
        float(used) if type(used) in (int, float) else None,
        resets * 1000 if resets else None,
        near=string(reported, "status") == "allowed_warning",
        reached=string(reported, "status") == "rejected",
    )
