"""The agent, model and mode last used in each project, kept in `recent.json`."""

import asyncio
import contextlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from loop_desktop.backends.acp.agents.permission_flags import without_permission_flags
from loop_desktop.backends.interface import required
from loop_desktop.chats.chat import Chat
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.stored_json import overwrite_stored, read_stored

VERSION = 1
MOST_PROJECTS = 200
_ASKING_MODES = "ask", "build", "default", "plan", "read-only"
"""Any other mode may skip approvals, so it is never chosen for the user."""


class LastUsed(msgspec.Struct, frozen=True):
    agent: tuple[str, ...]
    """A preset's id and its arguments."""
    names: tuple[str, ...]
    """The agent's, the model's and the mode's."""
    choices: dict[str, str]


class _Stored(msgspec.Struct):
    projects: dict[str, LastUsed]


def last_used(project: str, agent_modes: Mapping[str, str]) -> LastUsed | None:
    """Return what was last used, less its mode if the settings choose one for that agent."""
    used = _load().get(project)
    if used is None or not used.agent:
        return None
    # An earlier release left some flags that skip approvals in.
    used = msgspec.structs.replace(used, agent=without_permission_flags(used.agent))
    if used.agent[0] not in agent_modes:
        return used
    choices = {option: choice for option, choice in used.choices.items() if choice not in _ASKING_MODES}
    names = used.names
    if choices != used.choices:
        names = names[:-1]
    return LastUsed(used.agent, names, choices)


class Remembering:
    """A `TurnHook`. This is only a convenience, so trouble with its file goes unreported."""

    def __init__(self, chat: Chat) -> None:
        self._chat = chat

    async def before_turn(self) -> None:
        if self._chat.conversation.options.options:
            await self._remember()

    async def after_turn(self) -> None:
        await self._remember()

    async def _remember(self) -> None:
        chat = self._chat
        agent = required(chat.backend.driving).agent_choice
        names = [chat.conversation.info.agent]
        choices = {}
        for option in sorted(chat.conversation.options.options, key=lambda option: option.category != "model"):
            is_mode = option.category in ("mode", "planning")
            if option.category in ("model", "effort") or (is_mode and option.current in _ASKING_MODES):
                choices[option.id] = option.current
                if option.category in ("model", "mode") or option.is_planning:
                    names += [choice.label for choice in option.choices if choice.id == option.current]
        await asyncio.to_thread(_save, chat.workspace.project, LastUsed(agent, tuple(names), choices))


def _path() -> Path:
    return data_folder() / "recent.json"


def _load() -> dict[str, LastUsed]:
    with contextlib.suppress(UserError):
        if stored := read_stored(_path(), VERSION, _Stored):
            return stored.projects
    return {}


def _save(project: str, used: LastUsed) -> None:
    projects = _load()
    if projects.pop(project, None) != used:
        kept = dict(list(projects.items())[1 - MOST_PROJECTS :]) | {project: used}
        with contextlib.suppress(UserError):
            overwrite_stored(_path(), VERSION, _Stored(kept))
