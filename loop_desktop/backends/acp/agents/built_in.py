"""Our own agent, and its additions to ACP."""

import json
from types import MappingProxyType
from typing import Self

from loop_desktop.backends.acp.agents.agent import Agent, Ask, Launch
from loop_desktop.backends.acp.fields import Json, at, objects, string
from loop_desktop.conversation.branches import ForkPoint
from loop_desktop.conversation.state import Prompt
from loop_desktop.host.catalogue import language_environment
from loop_desktop.host.folders import data_folder
from loop_desktop.host.keys import LENT_KEYS
from loop_desktop.host.language import translatable
from loop_desktop.host.lent import LENT
from loop_desktop.host.processes import own_command
from loop_desktop.host.programs import user_environment


class BuiltIn(Agent):
    """Its `arguments` are those of the `agent` subcommand, so a chat outlives a move of the program."""

    id = "built-in"
    name = "Built-in"
    compacts = True
    forks_whole_turns = True
    mcp_files = MappingProxyType({".mcp.json": "mcpServers"})
    is_given_project_servers = True
    modes = MappingProxyType(
        {
            "read-only": translatable("Ask before changes"),
            "workspace-write": translatable("Edit the project without asking"),
        }
    )

    @classmethod
    def using(cls, model: str, base_url: str | None = None, permission: str | None = None) -> Self:
        given = {"--model": model, "--base-url": base_url, "--permission": permission}
        return cls([word for flag, value in given.items() if value for word in (flag, value)])

    @property
    def command(self) -> list[str]:
        return own_command("agent", *self.arguments)

    async def launch(self) -> Launch:
        # The login shell may name another data folder than the one that the window uses.
        home = {"LOOP_DESKTOP_HOME": str(data_folder().absolute())}
        keys = {LENT_KEYS: json.dumps(LENT.secrets.keys)} if LENT.secrets.keys else {}
        return Launch(self.command, await user_environment(self.launcher) | language_environment() | home | keys)

    def prompt_fields(self, prompt: Prompt) -> Json:
        if prompt.skills:
            return {"_meta": {"loopDesktop": {"skills": list(prompt.skills)}}}
        return {}

    def can_fork(self, point: ForkPoint, *, moves: bool) -> bool:
        return bool(point.message)

    async def fork(self, point: ForkPoint, place: Json, ask: Ask) -> Json:
        meta = {"loopDesktop": {"through": point.message}}
        return await ask("session/fork", place | {"sessionId": point.session, "_meta": meta})

    def rewrite(self, update: Json) -> list[Json]:
        for command in objects(update, "availableCommands"):
            command["skill"] = string(command, "_meta", "loopDesktop", "skill")
        meta = at(update, "_meta", "loopDesktop")
        if not isinstance(meta, dict):
            return [update]
        if update.get("sessionUpdate") == "session_info_update" and "status" in meta:
            abandon = {"sessionUpdate": "_abandon", "messageId": meta.get("abandoned")}
            return [abandon, {"sessionUpdate": "_status", "text": meta["status"]}]
        if meta.get("outcome") in ("stopped", "skipped"):
            update["status"] = "stopped"
        elif meta.get("outcome") == "rejected":
            update["status"] = "rejected"
        update["compactable"] = meta.get("compactionAvailable")
        return [update | {name: meta[name] for name in ("argumentsDelta", "breakdown", "totalTokens") if name in meta}]
