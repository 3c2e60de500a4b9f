"""Codex, through its ACP adapter."""

from collections.abc import Mapping
from types import MappingProxyType

from loop_desktop.backends.acp.agents.agent import (
    Agent,
    Ask,
    Launch,
    McpPlan,
    fork_at_text,
    user_settings,
    with_configuration,
)
from loop_desktop.backends.acp.fields import Json, at, integer, objects, string, text_of
from loop_desktop.conversation.branches import ForkPoint
from loop_desktop.host.language import translatable

_BUILT_IN_PERMISSIONS = {":workspace": "workspace-write", ":danger-full-access": "danger-full-access"}


class Codex(Agent):
    id = "codex"
    name = "Codex"
    usual_command = ("codex-acp",)
    packages = ("@agentclientprotocol/codex-acp@2.13.0",)
    registry_ids = ("codex-acp",)
    compacts = True
    forks_whole_turns = True
    commands_survive_cancel = True
    mcp_files = MappingProxyType({".codex/config.toml": "mcp_servers"})
    modes = MappingProxyType(
        {
            "read-only": translatable("Ask before changes"),
            "workspace-write": translatable("Edit the project without asking"),
            "agent": translatable("Let a model approve"),
            "agent-full-access": translatable("Never ask"),
        }
    )
    _failing = False

    def configured_mode(self, env: Mapping[str, str]) -> str:
        """Return the nearest mode that is no looser than Codex's own settings, which the adapter ignores."""
        if chosen := env.get("INITIAL_AGENT_MODE"):
            return chosen
        settings = user_settings(env, "CODEX_HOME", ".codex", "config.toml")
        if profile := at(settings, "profiles", string(settings, "profile")):
            settings |= profile
        sandbox = string(settings, "sandbox_mode")
        policy = string(settings, "approval_policy")
        if permissions := string(settings, "default_permissions"):
            sandbox = _BUILT_IN_PERMISSIONS.get(permissions, "")
            if not sandbox:
                return f"permission-profile:{permissions}"
        if policy == "untrusted" or sandbox not in ("workspace-write", "danger-full-access"):
            return ""
        if sandbox == "danger-full-access" and policy == "never":
            return "agent-full-access"
        if string(settings, "approvals_reviewer") == "auto_review":
            return "agent"
        return "workspace-write"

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
