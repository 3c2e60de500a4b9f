"""Codex, through its ACP adapter."""

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.fields import Json, integer, string


class Codex(Agent):
    id = "codex"
    name = "Codex"
    usual_command = ("codex-acp",)
    install = "npm install -g @agentclientprotocol/codex-acp"
    sign_in = "codex login"
    compacts = True
    commands_survive_cancel = True
    _failing = False

    def rewrite(self, update: Json) -> list[Json]:
        if status := string(update, "_meta", "codex", "threadStatus", "type"):
            self._failing = status == "systemError"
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
