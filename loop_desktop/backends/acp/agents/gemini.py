"""Gemini CLI."""

import re

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.fields import Json, objects, string, text_of


class Gemini(Agent):
    id = "gemini"
    name = "Gemini CLI"
    usual_command = ("gemini", "--acp")
    install = "npm install -g @google/gemini-cli"
    sign_in = "gemini"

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
