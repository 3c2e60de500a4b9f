"""Gemini CLI."""

import asyncio
import contextlib
import os
import re
from collections.abc import Mapping
from types import MappingProxyType

from loop_desktop.backends.acp.agents.agent import Agent, Launch, McpPlan, user_settings
from loop_desktop.backends.acp.fields import Json, objects, string, text_of
from loop_desktop.backends.transcripts.reader import home_of
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr, translatable
from loop_desktop.workspace.workspace import Workspace


class Gemini(Agent):
    id = "gemini"
    name = "Gemini CLI"
    usual_command = ("gemini", "--acp")
    packages = ("@google/gemini-cli@0.72.0",)
    registry_ids = ("gemini",)
    forgets_stopped_turns = True
    mcp_files = MappingProxyType({".gemini/settings.json": "mcpServers"})
    modes = MappingProxyType(
        {
            "default": translatable("Ask before changes"),
            "plan": translatable("Plan first"),
            "autoEdit": translatable("Edit the project without asking"),
            "yolo": translatable("Never ask"),
        }
    )

    def configured_mode(self, env: Mapping[str, str]) -> str:
        settings = user_settings(env, "GEMINI_CLI_HOME", "", ".gemini/settings.json")
        return string(settings, "general", "defaultApprovalMode")

    def with_servers(self, launch: Launch, servers: McpPlan) -> Launch:
        """It takes only a list of those that may start, in which its own settings' servers must be too."""
        from loop_desktop.trust.servers import servers_named_in

        if not servers.refused:
            return launch
        own = servers_named_in(home_of("GEMINI_CLI_HOME", "") / ".gemini" / "settings.json", "mcpServers")
        names = {*servers.wanted, *(server.name for server in own)} - {*servers.refused}
        # An empty list would allow all, and it splits a name at a comma.
        listed = sorted(name for name in names if name and "," not in name) or [os.urandom(8).hex()]
        return Launch([*launch.command, f"--allowed-mcp-server-names={','.join(listed)}"], launch.env)

    def authentication(self, method_id: str, key: str) -> Json:
        if not key:
            return {"methodId": method_id}
        # Only its process holds a key, so every later one is given it too.
        Gemini.signed_in_with = {"methodId": method_id, "_meta": {"api-key": key}}
        return Gemini.signed_in_with

    def job_log(self, result: str) -> str:
        moved = re.match(r"Command (?:moved to|is running in) background\W+PID: (\d+)", result)
        folder = home_of("GEMINI_CLI_HOME", "") / ".gemini" / "tmp" / "background-processes"
        return str(folder / f"background-{moved[1]}.log") if moved else ""

    async def proposed_plan(self, call: Json) -> str:
        _, found, path = string(call, "title").partition("Requesting plan approval for: ")
        if found and string(call, "toolCallId").startswith("exit_plan_mode"):
            with contextlib.suppress(UserError):
                return await asyncio.to_thread(Workspace().read_text, path)
        return ""

    async def lasting_scope(self, call: Json) -> str:
        if call.get("kind") == "edit":
            return tr("Every edit, until the agent restarts")
        if call.get("kind") == "execute":
            return tr("Every command that runs the same programs, until the agent restarts")
        return ""

    def rewrite(self, update: Json) -> list[Json]:
        if mode := re.fullmatch(r"\[MODE_UPDATE\] (\w+)", string(update, "content", "text")):
            return [{"sessionUpdate": "current_mode_update", "currentModeId": mode[1]}]
        name, separator, _ = string(update, "toolCallId").partition("__")
        if separator:
            update.setdefault("name", name)
        if update.get("kind") == "execute" and update.get("status") == "completed":
            padded = text_of([item.get("content", {}) for item in objects(update, "content")])
            update["output"] = "\n".join(line.rstrip(" ") for line in padded.split("\n"))
        return [update]
