"""Making a chat's choices of model, mode and effort in its agent, and again in each new process."""

import asyncio
import contextlib
from collections.abc import Iterator, Mapping

from loop_desktop.backends.acp.agents.agent import Agent, Ask
from loop_desktop.backends.acp.link import AgentRefusal
from loop_desktop.backends.acp.options import request_for
from loop_desktop.backends.acp.starting_mode import named_mode, usual_mode
from loop_desktop.backends.acp.updates import Updates
from loop_desktop.conversation.reducer import Conversation


class SessionChoices:
    def __init__(self, agent: Agent, conversation: Conversation, updates: Updates, ask: Ask, seconds: float) -> None:
        self._agent = agent
        self._conversation = conversation
        self._updates = updates
        self._ask = ask
        self._seconds = seconds
        self._preferred: dict[str, str] = {}
        self._named_mode = ""
        self._is_mode_refused = False
        self._shown_before: dict[str, str] | None = None

    def prefer(self, choices: Mapping[str, str]) -> None:
        """Have a new chat start with these, by option, where they are offered."""
        self._preferred = dict(choices)

    def start_in_mode(self, name: str) -> None:
        self._named_mode = name

    async def choose(self, option_id: str, choice_id: str) -> None:
        method, params = request_for(option_id, choice_id)
        async with asyncio.timeout(self._seconds):
            answer = await self._ask(method, {"sessionId": self._updates.session_id, **params})
        self._updates.take_choice(option_id, choice_id, answer)

    def note_shown(self) -> None:
        """Remember what the pickers show, before a new process fills them with its defaults.

        A start that failed halfway has done that already, so the earlier note stays.
        """
        if self._shown_before is None:
            self._shown_before = {option.id: option.current for option in self._conversation.options.options}

    async def restore(self, env: Mapping[str, str]) -> None:
        """Make the noted choices in a new process, or else those that a new chat starts with."""
        wanted = (self._shown_before or {}) | self._preferred
        for option_id, choice_id in self._differing(wanted):
            with contextlib.suppress(AgentRefusal):
                await self.choose(option_id, choice_id)
        mode = self._conversation.options.mode
        if self._named_mode:
            await self.set_named_mode()
        elif mode and any(choice.id == wanted.get(mode.id) for choice in mode.choices):
            await self._set_mode(wanted[mode.id])
        elif mode:
            await self._set_mode(await asyncio.to_thread(usual_mode, self._agent, mode, env))
        self._shown_before = None
        self._preferred = {}

    async def set_named_mode(self) -> None:
        """Switch to the mode that the command line named. An unknown one is refused until it is forgotten."""
        if self._named_mode:
            try:
                await self._set_mode(named_mode(self._agent, self._conversation.options.mode, self._named_mode))
            except Exception:
                self._is_mode_refused = True
                raise
            self._named_mode = ""

    def forget_refused_mode(self) -> None:
        """Go on in the usual mode, now that a prompt has been refused for it or the user has chosen Retry."""
        if self._is_mode_refused:
            self._is_mode_refused = False
            self._named_mode = ""

    def _differing(self, wanted: dict[str, str]) -> Iterator[tuple[str, str]]:
        """Yield the choices to make, but for the mode. The model goes first, since it decides what else is offered."""
        models = [option.id for option in self._conversation.options.options if option.category == "model"]
        for option_id, choice_id in sorted(wanted.items(), key=lambda pair: pair[0] not in models):
            for option in self._conversation.options.options:
                is_offered = any(choice.id == choice_id for choice in option.choices)
                if option.id == option_id and option.current != choice_id and is_offered and option.category != "mode":
                    yield option_id, choice_id

    async def _set_mode(self, mode_id: str) -> None:
        """A refusal is passed on: the agent must not work in a mode that may be looser than the one meant."""
        mode = self._conversation.options.mode
        if mode and mode.current != mode_id:
            await self.choose(mode.id, mode_id)
