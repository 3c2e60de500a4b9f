"""A chat's use of one model: what it can take, and asking it until there is a whole reply."""

import asyncio
import contextlib
import gc
import itertools
import re
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from loop_desktop.agent import images
from loop_desktop.agent.failures import Passing, Refused
from loop_desktop.agent.history import Message, ReplyEntry, Result, SessionLog
from loop_desktop.agent.updates import UpdateSender
from loop_desktop.host.errors import UserError
from loop_desktop.host.imports import import_in_background
from loop_desktop.host.json_rpc import Json
from loop_desktop.host.keys import find_key, without_keys
from loop_desktop.host.language import plural, tr
from loop_desktop.host.model_profiles import Profile
from loop_desktop.host.model_servers import ollama_model

if TYPE_CHECKING:
    from pydantic_ai.models import Model

_LONGEST_WAIT = 60
_SMALL_WINDOW = 32_000
_ABOUT_SUMMARIES = re.compile(r"reasoning.summar|thinking.*\bdisplay\b", re.I)
_ABOUT_EFFORT = re.compile(r"effort|(support|unknown|unrecognized).*(thinking|reasoning)|reasoning is mandatory", re.I)
_TOOL_BY_NUMBER = re.compile(r"\btools[.\[](\d+)")


class Ask(NamedTuple):
    system: str
    messages: Sequence[Message]
    tools: list[Json]
    """With none, the request is for a summary, which is neither shown nor saved."""
    effort: str


class Connection:
    def __init__(self, profile: Profile, history: SessionLog, updates: UpdateSender) -> None:
        self.profile = profile
        self.usage = Counter[str]()
        """The tokens by kind that the client has not been told of."""
        self._history = history
        self._updates = updates
        self._name = f"{profile.api}:{profile.model} {profile.url}"
        self._own_window: int | None = None
        self._takes_images = True
        self._takes_effort = True
        self._refused_efforts: set[str] = set()
        self._refused_tools: set[str] = set()
        self._takes_summaries = True

    @property
    def window(self) -> int | None:
        sizes = self.profile.context_window, self._own_window
        if self.profile.provider == "ollama":
            return min(filter(None, sizes), default=None)
        return next(filter(None, sizes), None)

    @property
    def window_advice(self) -> str:
        if self.profile.provider != "ollama" or not self._own_window or self._own_window >= _SMALL_WINDOW:
            return ""
        return tr(
            "Ollama runs {model} with a context of only {n} tokens. Raise it to 64,000 or more in the Ollama app's "
            "settings, or start it with OLLAMA_CONTEXT_LENGTH=64000 ollama serve.",
            model=self.profile.model,
            n=f"{self._own_window:,}",
        )

    @contextlib.asynccontextmanager
    async def open(self, *, load: bool = True) -> AsyncIterator["Model"]:
        """The imports take seconds, during which Stop must still be heard. `load` lets Ollama load the model."""
        async with contextlib.AsyncExitStack() as cleanup:
            try:
                key = await find_key(self.profile)
                await import_in_background("loop_desktop.agent.model")
                from loop_desktop.agent.model import connect, http_client

                http = await cleanup.enter_async_context(http_client(self.profile))
                model = await asyncio.to_thread(connect, self.profile, key, http)
            finally:
                _start_collecting()
            await self._learn_limits(model, load=load)
            yield model

    async def _learn_limits(self, model: "Model", *, load: bool) -> None:
        profile = self.profile
        self._takes_images = model.profile.get("supports_image_input", True)
        if profile.provider == "ollama":
            running = await ollama_model(profile, load=load)
            self._own_window = running.window or self._own_window
            if running.capabilities:
                self._takes_images = "vision" in running.capabilities
                self._takes_effort = "thinking" in running.capabilities
        elif profile.on_own_server:
            # A model's published window says nothing about how another server runs it.
            self._own_window = model.context_window

    async def ask(self, model: "Model", ask: Ask) -> ReplyEntry:
        """Go without whatever the server refuses and the chat can spare, and say so."""
        replies = (
            entry for entry in self._history.entries if isinstance(entry, ReplyEntry) and entry.model == self._name
        )
        refused = {name for reply in replies for name in reply.refused_images}
        oldest = await asyncio.to_thread(images.crowded_out, ask.messages, refused)
        suspects = images.suspects(ask.messages, self._name, {*refused, *oldest})
        without = oldest
        cause = tr("They do not all fit in one request, so the oldest are left out.") if oldest else ""
        if not self._takes_images:
            without = [name for name in images.image_ids(ask.messages) if name not in refused]
            cause = tr("{model} takes only text.", model=self.profile.model)
            suspects = iter(())
        while True:
            try:
                reply = await self._with_retries(model, ask, {*refused, *without})
                break
            except Refused as refusal:
                if self._concede(model, ask, refusal.server_text):
                    continue
                cause = cause or without_keys(refusal.server_text)[:300]
                suspected = next(suspects, [])
                if not suspected:
                    raise
                without = oldest + suspected
        if without:
            reply.refused_images = without
            text = plural(len(without), "The chat goes on without {n} image.", "The chat goes on without {n} images.")
            self._updates.notice(text, cause)
        return reply

    def _concede(self, model: "Model", ask: Ask, server_text: str) -> bool:
        if tool := _blamed_mcp_tool(self._tools(ask), server_text):
            self._refused_tools.add(tool)
            text = tr("{model} refused the tool {tool}, so it is left out.", model=self.profile.model, tool=tool)
            self._updates.notice(text, server_text[:300])
            return True
        if self._takes_summaries and _ABOUT_SUMMARIES.search(server_text):
            # OpenAI gives them only to verified organizations.
            self._takes_summaries = False
            return True
        if self._effort(model, ask) and _ABOUT_EFFORT.search(server_text):
            self._refused_efforts.add(ask.effort)
            if ask.tools:
                self._updates.notice(
                    tr("{model} does not accept this effort level, so it uses its default.", model=self.profile.model)
                )
            return True
        return False

    def _tools(self, ask: Ask) -> list[Json]:
        return [tool for tool in ask.tools if tool["name"] not in self._refused_tools]

    def _effort(self, model: "Model", ask: Ask) -> Json:
        from loop_desktop.agent.model import reasoning_settings

        if not self._takes_effort or ask.effort in ("default", *self._refused_efforts):
            return {}
        return reasoning_settings(model, self.profile, ask.effort)

    async def _with_retries(self, model: "Model", ask: Ask, left_out: set[str]) -> ReplyEntry:
        from loop_desktop.agent.model import stream

        settings = self._effort(model, ask)
        if ask.tools and self._takes_summaries:
            settings["thinking_summary"] = True
        messages = await asyncio.to_thread(images.as_sent, ask.messages, left_out)
        tools = self._tools(ask)
        show = self._updates.piece if ask.tools else lambda *_: None
        for attempt in itertools.count(1):
            reply = ReplyEntry(self._name)
            try:
                self.usage += await stream(model, self.profile, ask.system, messages, tools, settings, reply, show)
                break
            except (UserError, asyncio.CancelledError) as error:
                shown = bool(ask.tools and reply.parts)
                if shown:
                    reply.ended = "error" if isinstance(error, UserError) else "aborted"
                    self._abandon(reply)
                if not isinstance(error, Passing) or attempt >= error.attempts:
                    raise
                wait = max(0, min(_LONGEST_WAIT, 2 ** (attempt - 1) if error.wait is None else error.wait))
                text = tr("{cause} Trying again in {seconds} s…", cause=error.brief, seconds=round(wait))
                self._updates.status(text, **({"abandoned": reply.id} if shown else {}))
            try:
                await asyncio.sleep(wait)
            finally:
                self._updates.status("")
        return reply

    def _abandon(self, reply: ReplyEntry) -> None:
        self._history.add(reply)
        for call in reply.calls:
            text = tr("The reply was cut short, so this call did not run.")
            self._updates.record(Result(call.id, call.name, text, "skipped"))


def _start_collecting() -> None:
    """Start the collector, which is off while the agent loads. It need never visit what exists by now."""
    if not gc.isenabled():
        gc.freeze()
        gc.enable()


def _blamed_mcp_tool(tools: list[Json], server_text: str) -> str:
    """One bad schema fails the whole request. OpenAI gives its tool's name, and Anthropic its place in the list."""
    names: list[str] = [tool["name"] for tool in tools]
    blamed = re.findall(r"[\w-]+", server_text) if "schema" in server_text.lower() else []
    if number := _TOOL_BY_NUMBER.search(server_text):
        blamed += names[int(number[1]) :][:1]
    return next((name for name in blamed if name in names and name.startswith("mcp__")), "")
