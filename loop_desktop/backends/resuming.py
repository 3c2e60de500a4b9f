"""The command that carries a session on in a terminal, with its own agent."""

import shlex
import sys

from loop_desktop.conversation.state import Info

_COMMANDS = {
    "Claude Code": ("claude", "--resume"),
    "Codex": ("codex", "resume"),
    "Copilot CLI": ("copilot", "--resume"),
    "Gemini CLI": ("gemini", "--resume"),
    "OpenCode": ("opencode", "--session"),
    "Qwen Code": ("qwen", "--resume"),
    "pi": ("pi", "--session"),
}


def resume_command(info: Info) -> str:
    """Return nothing for an agent that has none, or an id that is not plainly one."""
    is_plain = info.session_id.isascii() and info.session_id.replace("-", "").replace("_", "").isalnum()
    if info.agent not in _COMMANDS or not is_plain or info.session_id.startswith("-"):
        return ""
    command = " ".join((*_COMMANDS[info.agent], info.session_id))
    if not info.project:
        return command
    if sys.platform != "win32":
        return f"cd {shlex.quote(info.project)} && {command}"
    # No one way to quote these works in both cmd and PowerShell.
    if any(character in info.project for character in '"%$`!'):
        return command
    return f'pushd "{info.project}" && {command}'
