"""The files that make each agent call our script."""

import json
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

from loop_desktop.hooks.caller import PATIENCE_SECONDS
from loop_desktop.hooks.events import ASK, END, GO_ON, NOTICE, OPEN, QUIT, START, SUB_AGENT_END
from loop_desktop.host.folders import bundled, hook_script
from loop_desktop.host.offspring import MARK
from loop_desktop.host.shells import system_shell

NAME = "loop-desktop"
TIMEOUT_SECONDS = 10
"""The agent's own limit. Ours is shorter, so the agent never has to warn of it."""
ON_WINDOWS = "claude", "opencode", "pi"
"""These can call our script through Git Bash. The others give a hook's command to PowerShell or cmd.exe."""
_HOMES = {
    "claude": ("CLAUDE_CONFIG_DIR", ".claude", ""),
    "codex": ("CODEX_HOME", ".codex", ""),
    "copilot": ("COPILOT_HOME", ".copilot", ""),
    "gemini": ("GEMINI_CLI_HOME", "", ".gemini"),
    "opencode": ("XDG_CONFIG_HOME", ".config", "opencode"),
    "pi": ("PI_CODING_AGENT_DIR", ".pi/agent", ""),
    "qwen": ("QWEN_HOME", ".qwen", ""),
}
"""The variable that moves each agent's folder, its usual value in the home folder, and the rest of the path."""
_TURNS = {"SessionStart": OPEN, "UserPromptSubmit": START, "Stop": END, "StopFailure": END, "SessionEnd": QUIT}
_CLAUDE = _TURNS | {
    "SubagentStop": SUB_AGENT_END,
    "PermissionRequest": ASK,
    "PostToolUse": GO_ON,
    "PostToolUseFailure": GO_ON,
}
_QWEN = _TURNS | {"Notification": NOTICE, "PreToolUse": GO_ON}
_GEMINI = {
    "SessionStart": OPEN,
    "BeforeAgent": START,
    "AfterAgent": END,
    "SessionEnd": QUIT,
    "Notification": NOTICE,
    "AfterTool": GO_ON,
}
_COPILOT = {
    "userPromptSubmitted": START,
    "agentStop": END,
    "sessionEnd": QUIT,
    "notification": NOTICE,
    "postToolUse": GO_ON,
}


def home_of(agent: str, environment: Mapping[str, str]) -> Path:
    variable, usual, rest = _HOMES[agent]
    return Path(environment.get(variable) or Path.home() / usual).expanduser().absolute() / rest


def hook_command(agent: str, kind: str, seconds: float = PATIENCE_SECONDS) -> str:
    """Return a shell command that says nothing and succeeds, whatever has become of our program.

    It reads all that the agent sends, since some report a pipe that closes early as a failure.
    """
    # Git Bash does not know the process that started it.
    process = "$CLAUDE_PID" if sys.platform == "win32" else "$PPID"
    call = f"/bin/sh {shlex.quote(hook_script().as_posix())} {agent} {kind} {seconds:g} {process}"
    return f'[ -n "${MARK}" ] || {call} >/dev/null 2>&1; cat >/dev/null 2>&1; exit 0'


def own_files(agent: str) -> dict[str, str]:
    """Return the text of each file that is ours alone, by its path in the agent's folder. Codex has none."""
    extension = {"name": NAME, "version": "1"}
    files: dict[str, Any] = {}
    if agent == "claude":
        files[f"skills/{NAME}/.claude-plugin/plugin.json"] = {"name": NAME}
        files[f"skills/{NAME}/hooks/hooks.json"] = _grouped(agent, _CLAUDE, timeout=TIMEOUT_SECONDS)
    elif agent == "gemini":
        files[f"extensions/{NAME}/gemini-extension.json"] = extension
        hooks = _grouped(agent, _GEMINI, timeout=TIMEOUT_SECONDS * 1000, name="Loop Desktop")
        files[f"extensions/{NAME}/hooks/hooks.json"] = hooks
    elif agent == "qwen":
        files[f"extensions/{NAME}/qwen-extension.json"] = extension
        files[f"extensions/{NAME}/hooks/hooks.json"] = _grouped(agent, _QWEN, timeout=TIMEOUT_SECONDS)
    elif agent == "copilot":
        hooks = {
            event: [{"type": "command", "bash": hook_command(agent, kind), "timeoutSec": TIMEOUT_SECONDS}]
            for event, kind in _COPILOT.items()
        }
        files[f"hooks/{NAME}.json"] = {"version": 1, "hooks": hooks}
    elif agent == "opencode":
        return {f"plugins/{NAME}.js": _plugin(agent)}
    elif agent == "pi":
        return {f"extensions/{NAME}.js": _plugin(agent)}
    return {path: json.dumps(content, indent=2) + "\n" for path, content in files.items()}


def _grouped(agent: str, kinds: Mapping[str, str], **fields: object) -> dict[str, Any]:
    hooks = {
        event: [{"hooks": [{"type": "command", "command": hook_command(agent, kind), **fields}]}]
        for event, kind in kinds.items()
    }
    return {"hooks": hooks}


def _plugin(agent: str) -> str:
    parts = (bundled("resources") / "hooks" / f"{name}.js" for name in ("call", agent))
    return Template("\n".join(part.read_text("utf-8") for part in parts)).substitute(
        shell=json.dumps(system_shell().program if sys.platform == "win32" else "/bin/sh"),
        script=json.dumps(hook_script().as_posix()),
        agent=agent,
        mark=MARK,
        seconds=f"{PATIENCE_SECONDS:g}",
        timeout=TIMEOUT_SECONDS * 1000,
    )
