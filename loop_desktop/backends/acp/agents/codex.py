"""Codex, through its ACP adapter."""

from types import MappingProxyType

from loop_desktop.backends.acp.agents.agent import Agent, Ask, Launch, McpPlan, fork_at_text, with_configuration
from loop_desktop.backends.acp.fields import Json, at, integer, objects, string, text_of
from loop_desktop.conversation.branches import ForkPoint


class Codex(Agent):
    id = "codex"
    name = "Codex"
    usual_command = ("codex-acp",)
    install = "npm install -g @agentclientprotocol/codex-acp"
    compacts = True
    forks_whole_turns = True
    commands_survive_cancel = True
    mcp_files = MappingProxyType({".codex/config.toml": "mcp_servers"})
    _failing = False

    def with_servers(self, launch: Launch, servers: McpPlan) -> Launch:
        """The adapter makes Codex trust every folder."""
        entries = {name: {"enabled": False} for name in servers.refused}
        return with_configuration(launch, "CODEX_CONFIG", "mcp_servers", entries)

    def can_fork(self, point: ForkPoint, *, moves: bool) -> bool:
        return True

    async def fork(self, point: ForkPoint, place: Json, ask: Ask) -> Json:
        return await fork_at_text(point, place, ask)

    def rewrite(self, update: Json) -> list[Json]:
        if status := string(update, "_meta", "codex", "threadStatus", "type"):
            self._failing = status == "systemError"
            return [update, {"sessionUpdate": "_busy", "busy": status == "active"}]
        if (
            at(update, "_meta", "is_mcp_tool_call")
            or at(update, "rawInput", "server")
            or at(update, "rawOutput", "result", "content")
        ):
            return [self._as_mcp_call(update)]
        if update.get("sessionUpdate") == "agent_message_chunk" and not update.get("messageId"):
            text = string(update, "content", "text")
            if self._failing:
                self._failing = False
                return [{"sessionUpdate": "_error", "text": text}]
            if text.startswith("Warning: "):
                return [{"sessionUpdate": "notice", "title": text.removeprefix("Warning: ").strip()}]
        if (code := integer(update, "rawOutput", "exit_code")) is not None:
            update["exitCode"] = code
        return [update]

    def _as_mcp_call(self, update: Json) -> Json:
        """It calls them commands, without a name."""
        server = string(update, "rawInput", "server")
        tool = string(update, "rawInput", "tool")
        if server and tool:
            arguments = at(update, "rawInput", "arguments") or {}
            update |= {"name": f"mcp__{server}__{tool}", "title": f"{server}: {tool}", "rawInput": arguments}
        if output := text_of(objects(update, "rawOutput", "result", "content")):
            update["output"] = output
        return update | {"kind": "other"}
