"""The agents that are known by name."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.agents.built_in import BuiltIn
from loop_desktop.backends.acp.agents.claude_code import ClaudeCode
from loop_desktop.backends.acp.agents.codex import Codex
from loop_desktop.backends.acp.agents.copilot import Copilot
from loop_desktop.backends.acp.agents.gemini import Gemini
from loop_desktop.backends.acp.agents.listed import Listed
from loop_desktop.backends.acp.agents.opencode import OpenCode
from loop_desktop.backends.acp.agents.pi import Pi
from loop_desktop.backends.acp.agents.qwen import Qwen
from loop_desktop.backends.acp.installed import LISTED, installed_from_registry, package_name
from loop_desktop.host.command_words import words_of
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

PRESETS: tuple[type[Agent], ...] = (
    OpenCode,
    ClaudeCode,
    Codex,
    Gemini,
    Pi,
    Copilot,
    Qwen,
)


def agent_named(text: str) -> Agent:
    """Return the agent for a preset's id or name, or for a command line."""
    for preset in PRESETS:
        if _plain(text) in map(_plain, (preset.id, preset.name, preset.usual_command[0])):
            return preset()
    for listed in map(Listed, installed_from_registry()):
        if _plain(text) in (listed.id.removeprefix(LISTED), _plain(listed.label)):
            return listed
    words = _words(text)
    # A known agent keeps its quirks, and OpenCode its password, however it is started.
    programs = {Path(word).name.rsplit("@", 1)[0].removesuffix(".exe").removesuffix(".cmd") for word in words}
    if "opencode2" in programs or any(word.startswith("@opencode/cli") for word in words):
        programs.add("opencode")
    for preset in PRESETS:
        if programs & {preset.usual_command[0], Path(package_name(preset.packages[-1])).name}:
            return preset(words if len(words) > 1 else [*words, *preset.usual_command[1:]])
    return Agent(words)


def saved_agent(preset_id: str, arguments: Sequence[str]) -> Agent | None:
    if re.fullmatch(rf"{LISTED}[a-z0-9-]+", preset_id):
        return Listed(preset_id)
    kinds: tuple[type[Agent], ...] = (*PRESETS, BuiltIn, Agent)
    kind = next((kind for kind in kinds if kind.id == preset_id), None)
    if kind and (arguments or kind.usual_command):
        return kind(arguments)
    return None


def _plain(name: str) -> str:
    return name.strip().lower().replace(" ", "-")


def _words(text: str) -> list[str]:
    try:
        if os.path.isfile(text):  # noqa: PTH113 (pathlib raises for a name that is too long)
            words = [text]
        else:
            words = words_of(text)
    except ValueError as error:
        raise UserError(tr("The agent's command has an unclosed quotation mark or escape.")) from error
    if not words or not words[0]:
        raise UserError(tr("The agent's command is empty."))
    if Path(words[0]).name != words[0]:
        # The chat may be continued from another working folder.
        words[0] = str(Path(os.path.expanduser(words[0])).absolute())  # noqa: PTH111 (pathlib raises for ~nobody)
    return words
