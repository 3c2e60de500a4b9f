"""The agent and model last used in each project, and what each agent offered, kept in `recent.json`."""

import asyncio
import contextlib
import shlex
import threading
from pathlib import Path

import msgspec

from loop_desktop.backends.acp.agents.permission_flags import without_permission_flags
from loop_desktop.backends.interface import required
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.reducer import Change
from loop_desktop.conversation.state import Choice, Option, Options
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.stored_json import overwrite_stored, read_stored
from loop_desktop.host.task_set import TaskSet
from loop_desktop.workspace.attempts import attempts_by_chat

VERSION = 1
MOST_PROJECTS = 200
MOST_AGENTS = 30
CARRIED_OVER = "model", "effort"
"""The kinds of option whose choice the next chat starts with. A mode may skip approvals, so it never is."""
_saving = threading.Lock()


class LastUsed(msgspec.Struct, frozen=True):
    agent: tuple[str, ...]
    """A preset's id and its arguments."""
    names: tuple[str, ...]
    """The agent's and the model's."""
    choices: dict[str, str]


class Offered(msgspec.Struct, frozen=True):
    """What an agent offered when it last ran."""

    options: tuple[Option, ...] = ()
    commands: tuple[Choice, ...] = ()


class Recent(msgspec.Struct):
    projects: dict[str, LastUsed]
    """The latest comes last."""
    offered: dict[str, Offered] = {}

    def last_used(self, project: str) -> LastUsed | None:
        """Return what was last used in a project, or else anywhere."""
        used = self.projects.get(project) or next(reversed(self.projects.values()), None)
        if used is None or not used.agent:
            return None
        # An earlier release left some flags that skip approvals in.
        return msgspec.structs.replace(used, agent=without_permission_flags(used.agent))

    def offered_by(self, agent: tuple[str, ...]) -> Offered:
        return self.offered.get(shlex.join(agent), Offered())


class Remembering:
    """A `TurnHook`. This is only a convenience, so trouble with its file goes unreported."""

    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self._options = Options()
        self._saving = TaskSet()
        self._in_order = asyncio.Lock()
        chat.changed.connect(self._follow_options)

    async def before_turn(self) -> None:
        await self._remember()

    async def after_turn(self) -> None:
        await self._remember()

    def _follow_options(self, change: Change) -> None:
        """A new chat's agent starts within its first turn, and the next chat may begin before that ends."""
        conversation = self._chat.conversation
        if change.state and conversation.running and conversation.options != self._options:
            self._options = conversation.options
            self._saving.start(self._remember())

    async def _remember(self) -> None:
        chat = self._chat
        conversation = chat.conversation
        offered = Offered(conversation.options.options, conversation.commands.commands)
        carried = [option for option in offered.options if option.category in CARRIED_OVER]
        models = [option.current for option in carried if option.category == "model"]
        used = LastUsed(
            required(chat.backend.driving).agent_choice,
            (conversation.info.agent, *models),
            {option.id: option.current for option in carried},
        )
        self._options = conversation.options
        async with self._in_order:
            is_attempt = bool(chat.workspace.listed_under) and chat.id in await asyncio.to_thread(attempts_by_chat)
            await asyncio.to_thread(_save, chat.workspace.project, used, offered, is_attempt=is_attempt)


def load_recent() -> Recent:
    with contextlib.suppress(UserError):
        if stored := read_stored(_path(), VERSION, Recent):
            return stored
    return Recent({})


def _path() -> Path:
    return data_folder() / "recent.json"


def _save(project: str, used: LastUsed, offered: Offered, *, is_attempt: bool) -> None:
    """An attempt's agent is only being tried, so the next chat does not start with it."""
    with _saving, contextlib.suppress(UserError):
        recent = load_recent()
        before = msgspec.to_builtins(recent), list(recent.projects)
        earlier = recent.projects.get(project)
        if not offered.options and earlier and earlier.agent == used.agent:
            # The agent has not started yet.
            used = earlier
        if not is_attempt:
            recent.projects.pop(project, None)
            recent.projects = dict([*recent.projects.items(), (project, used)][-MOST_PROJECTS:])
        if offered != Offered():
            name = shlex.join(used.agent)
            recent.offered.pop(name, None)
            recent.offered = dict([*recent.offered.items(), (name, offered)][-MOST_AGENTS:])
        if before != (msgspec.to_builtins(recent), list(recent.projects)):
            overwrite_stored(_path(), VERSION, recent)
