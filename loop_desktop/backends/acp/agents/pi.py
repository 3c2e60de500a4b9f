"""pi, through the pi-acp adapter."""

import asyncio
import contextlib
import glob
import json
import os
import re
from pathlib import Path

from loop_desktop.backends.acp.agents.agent import Agent, Launch, OpenPrompt
from loop_desktop.backends.acp.fields import Json, at, integer, string
from loop_desktop.host.language import tr

_TAIL_BYTES = 1 << 20
_RETRY = re.compile(r"Retrying \(attempt \d+/\d+, waiting \d+s\)\.\.\.")
_UPDATE_ADVICE = re.compile(r"\s*New version available: .* Run: `npm i -g \S+`\s*")
_COMPACTION = {
    "Context nearing limit, running automatic compaction...": "in_progress",
    "Automatic compaction finished; context was summarized to continue the session.": "completed",
}


class Pi(Agent):
    id = "pi"
    name = "pi"
    usual_command = ("pi-acp",)
    packages = "@earendil-works/pi-coding-agent@1.10.0", "pi-acp@0.0.34"
    registry_ids = ("pi-acp",)
    compacts = True
    asks_first = False
    takes_mcp = False
    _retrying = False
    _is_in_our_folder = False

    async def launch(self) -> Launch:
        self._is_in_our_folder = await asyncio.to_thread(self.own_release) is not None
        return await super().launch()

    def rewrite(self, update: Json) -> list[Json]:
        if status := _COMPACTION.get(string(update, "content", "text")):
            return [{"sessionUpdate": "compaction_update", "status": status}]
        text = string(update, "content", "text")
        if self._is_in_our_folder and _UPDATE_ADVICE.fullmatch(text):
            # That command would update another copy.
            return []
        if _RETRY.fullmatch(text):
            self._retrying = True
            return [{"sessionUpdate": "_status", "text": text}]
        if self._retrying and text == "Retry finished, resuming.":
            return [{"sessionUpdate": "_status", "text": ""}]
        # The adapter reports every failure as 1.
        code = re.search(r"Command exited with code (\d{1,9})$", string(update, "_meta", "terminal_output", "data"))
        if code and update.get("status") == "failed":
            update["exitCode"] = int(code[1])
        return [update]

    async def hidden_error(self, turn: OpenPrompt) -> str:
        """The adapter drops the model's errors, but pi saves them."""
        return await asyncio.to_thread(_saved_error, turn)

    def compaction_error(self, reply: str) -> str:
        if reply.startswith("Compaction completed"):
            return ""
        return reply or tr("pi gave no reason.")


def _saved_error(turn: OpenPrompt) -> str:
    folder = Path(os.environ.get("PI_CODING_AGENT_DIR") or Path.home() / ".pi" / "agent").expanduser()
    with contextlib.suppress(OSError, ValueError):
        for path in folder.glob(f"sessions/*/*_{glob.escape(turn.session_id)}.jsonl"):
            with path.open("rb") as file:
                file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
                lines = file.read().splitlines()
            for line in reversed(lines):
                if message := at(json.loads(line), "message"):
                    current = (integer(message, "timestamp") or 0) >= turn.started
                    if current and at(message, "stopReason") == "error":
                        return string(message, "errorMessage")
                    return ""
    return ""
