"""Claude Code, through its ACP adapter."""

import re

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.fields import Json, at, objects, string, text_of


class ClaudeCode(Agent):
    id = "claude"
    name = "Claude Code"
    usual_command = ("claude-agent-acp",)
    install = "npm install -g @agentclientprotocol/claude-agent-acp"
    sign_in = "claude /login"
    compacts = True

    def rewrite(self, update: Json) -> list[Json]:
        if "toolCallId" not in update:
            return [update]
        # `content` holds the same text inside Markdown fences.
        if output := string(update, "rawOutput") or text_of(objects(update, "rawOutput")):
            update["output"] = output
            failed_command = (
                at(update, "_meta", "claudeCode", "toolName") == "Bash" and update.get("status") == "failed"
            )
            if failed_command and (code := re.match(r"Exit code (\d{1,9})\b", output)):
                update["exitCode"] = int(code[1])
        return [update]
