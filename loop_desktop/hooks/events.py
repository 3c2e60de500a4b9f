"""What an agent's hook has to say, in one form for all agents. A prompt waits while this loads."""

import os
from typing import Any, NamedTuple

OPEN = "open"
"""A session has begun."""
START = "start"
END = "end"
QUIT = "quit"
"""A session is over, perhaps in the middle of a turn."""
SUB_AGENT = "sub-agent"
SUB_AGENT_END = "sub-agent-end"
ASK = "ask"
"""It waits for the user."""
GO_ON = "go-on"
NOTICE = "notice"
"""Its payload says which of the others it is, if any."""

AGENT_NAMES = {
    "claude": "Claude Code",
    "codex": "Codex",
    "opencode": "OpenCode",
    "pi": "pi",
    "gemini": "Gemini CLI",
    "copilot": "Copilot CLI",
    "qwen": "Qwen Code",
}
LONGEST_TEXT = 500
_NOTICES = {"permission_prompt": ASK, "ToolPermission": ASK, "idle_prompt": END}
_COMMAND_FINISHED = "<system_notification>"
_GO_ON_AT_ONCE = ("opencode", "qwen")
"""These call the hook when the user answers, and the others only when the tool has finished."""
_HOOK_START_MS = 500
_QUICK_COMMAND_MS = 2000


class HookEvent(NamedTuple):
    kind: str
    agent: str
    """The preset's id."""
    session: str
    folder: str
    transcript: str = ""
    text: str = ""
    turn: str = ""
    has_sub_agents: bool = False
    is_sequel: bool = False
    work_ms: int = 0
    """For how long before a `GO_ON` or an `END` an agent that waited is taken to have been at work again."""


def event_of(agent: str, kind: str, payload: dict[str, Any]) -> HookEvent | None:
    """Return None for what is no business of ours."""

    def text(*names: str) -> str:
        return next((value for name in names if isinstance(value := payload.get(name), str) and value), "")

    session = text("session_id", "sessionId")
    prompt = text("submitted_prompt", "prompt")
    if kind == NOTICE:
        kind = _NOTICES.get(text("notification_type", "notificationType"), "")
    if not kind or agent not in AGENT_NAMES or not session.replace("-", "").replace("_", "").isalnum():
        return None
    if text("parentAgentId") and kind in (START, END, QUIT):
        return None
    if kind == START and text("agent_id"):
        kind = SUB_AGENT
    # Qwen Code also calls this hook after each round of tools, and Codex for the session that writes a title.
    if (agent, kind) == ("qwen", START) and not text("submitted_prompt"):
        return None
    if agent == "codex" and not text("transcript_path"):
        return None
    # Claude Code's own `cwd` follows a command's `cd`.
    project = os.environ.get("CLAUDE_PROJECT_DIR", "") if agent == "claude" else ""
    return HookEvent(
        kind,
        agent,
        session,
        os.path.realpath(project or text("cwd") or "."),
        text("transcript_path", "transcriptPath") or _usual_transcript(agent, session),
        prompt.strip()[:LONGEST_TEXT],
        "" if agent == "qwen" else text("prompt_id", "turn_id"),
        has_sub_agents=bool(payload.get("background_tasks")),
        is_sequel=agent == "copilot" and prompt.startswith(_COMMAND_FINISHED),
        work_ms=_work_ms(agent, payload.get("duration_ms")),
    )


def _work_ms(agent: str, duration: object) -> int:
    if isinstance(duration, int | float):
        return int(duration) + _HOOK_START_MS
    return _HOOK_START_MS if agent in _GO_ON_AT_ONCE else _QUICK_COMMAND_MS


def _usual_transcript(agent: str, session: str) -> str:
    if agent != "copilot":
        return ""
    home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")  # noqa: PTH111
    return f"{home}/session-state/{session}/events.jsonl"
