"""Keeps a saved chat's timeline in step with the checkpoints that its agent's hooks take."""

import asyncio
import contextlib
from pathlib import Path

from msgspec.structs import replace

from loop_desktop.changes import coverage, settling
from loop_desktop.changes.checkpoints import Checkpoints
from loop_desktop.changes.from_calls import calls_in, can_change_anything
from loop_desktop.changes.ledger import Checkpoint, Ledger, TerminalSession, ledger_path, load_ledger
from loop_desktop.changes.terminal_reading import stretch_of, with_rewound
from loop_desktop.chats.changes.chat_ledger import ChatLedger, Surroundings, real_folder
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.changes import TurnChanges
from loop_desktop.conversation.messages import Message, Role
from loop_desktop.conversation.reducer import Change
from loop_desktop.hooks.switching import HookState, hooked_agent, status_of
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.folders import hook_script
from loop_desktop.host.launcher import launcher_for
from loop_desktop.host.programs import environment_of
from loop_desktop.host.settings import SettingsStore
from loop_desktop.host.watching import Watch

PAUSE_SECONDS = 0.1
_LOOK_BACK = 2000
"""How many of the latest messages are searched for a turn to make the offer under."""


class TerminalTracker(ChatLedger):
    def __init__(self, chat: Chat, settings: SettingsStore, surroundings: Surroundings, watch: Watch) -> None:
        info = chat.conversation.info
        name = TerminalSession(info.agent, info.session_id).chat
        super().__init__(chat, Checkpoints(name, Path(chat.workspace.folder)), surroundings)
        self._settings = settings
        self._watch = watch
        self._is_watching = False
        self._offered_under = ""
        self._stale = asyncio.Event()
        self._stops = [chat.changed.connect(self._notice), settings.changed.connect(self._stale.set)]
        self._following = asyncio.create_task(self._follow())

    def stop(self) -> None:
        self._following.cancel()
        while self._stops:
            self._stops.pop()()

    async def reload(self) -> None:
        await super().reload()
        if not self._is_watching and not self._following.cancelling() and await asyncio.to_thread(_can_be_watched):
            self._is_watching = True
            self._stops.append(self._watch(ledger_path(self.store.chat), self._stale.set))
            self._stale.set()
        self._offer(await self._turn_for_offer())

    async def agent_at_work(self) -> str:
        if self.running:
            return agent_name(self.chat.conversation.info.agent)
        return await super().agent_at_work()

    async def _read(self) -> Ledger:
        conversation = self.chat.conversation
        # A chat's tail lacks the turns that earlier runs would be matched with.
        shown = None if conversation.has_earlier else list(conversation.messages)
        ledger, self.running = await asyncio.to_thread(self._settled, shown)
        return ledger

    def _settled(self, shown: list[Message] | None) -> tuple[Ledger, Checkpoint | None]:
        """Return the ledger, and the run that is going on. Without the chat's messages, nothing is settled."""
        ledger = load_ledger(self.store.chat)
        self.store.folder = Path(ledger.folder) if ledger else real_folder(self.chat)
        if ledger is None or shown is None:
            return self.store.ledger(), None
        messages = with_rewound(shown)
        self._surroundings.settle(ledger.chat, shown)
        ledger = self.store.ledger()
        for run in ledger.checkpoints[-1:]:
            if run.finished is None and (stretch := stretch_of(run, messages)).messages:
                return ledger, replace(run, prompts=tuple(prompt.key for prompt in stretch.prompts))
        return ledger, None

    def _show(self, ledger: Ledger) -> None:
        kept = {prompt for run in ledger.checkpoints for prompt in run.prompts}
        for prompt in {prompt for run in self.ledger.checkpoints for prompt in run.prompts} - kept:
            self.changed_paths.pop(prompt, None)
            self.chat.apply(TurnChanges(prompt))
        super()._show(ledger)

    def _notice(self, change: Change) -> None:
        is_waiting = any(map(settling.is_unsettled, self.ledger.checkpoints[-2:]))
        if (change.removal and self.ledger.checkpoints) or (change.messages and is_waiting):
            self._stale.set()

    async def _follow(self) -> None:
        while True:
            awaits_saving = any(settling.is_unsettled(run) and run.finished for run in self.ledger.checkpoints[-2:])
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(settling.SAVING_MS / 1000 if awaits_saving else None):
                    await self._stale.wait()
            await asyncio.sleep(PAUSE_SECONDS)
            self._stale.clear()
            await self.reload()

    async def _turn_for_offer(self) -> str:
        """Return the prompt of the latest turn that may have changed files, if the hooks are yet to be offered."""
        settings = self._settings.current
        agent = hooked_agent(self.chat.conversation.info.agent)
        if self.ledger.checkpoints or agent in settings.hooks_offered or not settings.checkpoints:
            return ""
        has_acted = False
        for message in reversed(self.chat.conversation.messages[-_LOOK_BACK:]):
            has_acted = has_acted or any(call.changes or can_change_anything(call) for call in calls_in([message]))
            if has_acted and message.role is Role.USER:
                return message.key if await asyncio.to_thread(self._could_have_hooks, agent) else ""
        return ""

    def _could_have_hooks(self, agent: str) -> bool:
        if not self.chat.workspace.exists() or coverage.obstacle(self.folder):
            return False
        return status_of(agent, environment_of(launcher_for())).state is HookState.OFF

    def _offer(self, prompt: str) -> None:
        if prompt == self._offered_under:
            return
        cards = self.chat.conversation.turn_changes
        for key in filter(None, (self._offered_under, prompt)):
            self.chat.apply(replace(cards.get(key, TurnChanges(key)), offers_hooks=key == prompt))
        self._offered_under = prompt


def _can_be_watched() -> bool:
    """Only a folder that exists can tell of a new ledger in it."""
    with contextlib.suppress(OSError):
        if hook_script().exists():
            ledger_path("any").parent.parent.mkdir(mode=0o700, exist_ok=True)
            ledger_path("any").parent.mkdir(mode=0o700, exist_ok=True)
            return True
    return False
