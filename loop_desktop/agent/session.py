"""One chat: the loop of model requests and tool calls, with retries and compaction."""

import asyncio
import contextlib
import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from loop_desktop.agent import context
from loop_desktop.agent.commands import shell
from loop_desktop.agent.failures import Overfull, Passing
from loop_desktop.agent.history import Choices, Compaction, History, Message, Part, Prompt, Reply, Result, new_id
from loop_desktop.agent.instructions import SUMMARIZE, find_skills, system_prompt
from loop_desktop.agent.permissions import Preset
from loop_desktop.agent.tools import DEFINITIONS, Tools
from loop_desktop.agent.updates import Updates
from loop_desktop.agent.wire import meta
from loop_desktop.host.errors import UserError
from loop_desktop.host.json_rpc import Json
from loop_desktop.host.keys import find_key
from loop_desktop.host.language import tr
from loop_desktop.host.model_profiles import Profile

if TYPE_CHECKING:
    from pydantic_ai.models import Model

_LONGEST_WAIT = 60


async def connect(profile: Profile) -> "Model":
    """The imports take seconds, during which Stop must still be heard."""

    def load(key: str) -> "Model":
        from loop_desktop.agent import model

        return model.connect(profile, key)

    return await asyncio.to_thread(load, await find_key(profile))


class Session:
    def __init__(self, history: History, updates: Updates, profile: Profile, preset: Preset | None) -> None:
        self.history = history
        self.updates = updates
        self.profile = profile
        saved = next((entry for entry in reversed(history.entries) if isinstance(entry, Choices)), None)
        self.preset = preset or Preset(saved.preset if saved else Preset.READ_ONLY)
        self.effort = saved.effort if saved else "default"
        self.skills = find_skills(history.project)
        self.task: asyncio.Task[str] | None = None
        self.stopping = False
        self._known_windows: dict[Profile, int | None] = {}

    @property
    def window(self) -> int | None:
        return self.profile.context_window or self._known_windows.get(self.profile)

    def save_choices(self) -> None:
        self.history.add(Choices(self.preset.value, self.effort))

    def stop(self) -> None:
        if self.task and not self.stopping:
            self.stopping = True
            # Going through the loop lets a task that has not begun save its prompt first.
            asyncio.get_running_loop().call_soon(self.task.cancel)

    async def connect(self) -> "Model":
        profile = self.profile
        model = await connect(profile)
        # A model's published window says nothing about how another server runs it.
        if profile.base_url or profile.provider == "ollama":
            self._known_windows[profile] = None
        else:
            self._known_windows[profile] = model.context_window
        return model

    def report_usage(self) -> None:
        summary, messages = self.history.context()
        breakdown = self._estimate(summary, messages)
        details = meta(
            model=self.profile.name,
            breakdown=breakdown,
            inputLimit=context.input_limit(self.window) if self.window else None,
            compactionAvailable=context.first_kept(messages, self.window) > 0,
            totalTokens=sum(entry.tokens for entry in self.history.entries if isinstance(entry, Reply)),
        )
        self.updates.send("usage_update", used=sum(breakdown.values()), size=self.window or 0, **details)

    async def compact(self) -> str:
        async with await self.connect() as model:
            if not await self._compact(model, "manual"):
                raise UserError(tr("There is nothing to compact yet: the whole chat would be kept."))
        return "end_turn"

    async def answer(self, prompt: Prompt) -> str:
        """Run until the model calls no more tools, and return ACP's reason for stopping."""
        self.history.add(prompt)
        profile = self.profile
        tools = Tools(self.history, self.updates, lambda: self.preset, self.skills)
        crowded = 0
        async with await self.connect() as model:
            while True:
                crowded = crowded + 1 if self._over(context.THRESHOLD) else 0
                if 0 < crowded <= 2:
                    await self._make_room(model)
                if self._over(1):
                    raise Overfull
                self.report_usage()
                try:
                    reply = await self._next_reply(model, profile)
                except Overfull:
                    # The estimate was too low, or the window is unknown.
                    if not await self._compact(model, "automatic", newest_only=True):
                        raise
                    reply = await self._next_reply(model, profile)
                if reply.ended != "complete":
                    self._skip(reply.calls, tr("The reply was cut short, so this call did not run."))
                    return "max_tokens" if reply.ended == "length" else "refusal"
                if not reply.calls:
                    if not reply.usable:
                        raise UserError(tr("The model sent an empty reply. Try again, or choose another model."))
                    return "end_turn"
                for index, call in enumerate(reply.calls):
                    self._record(await tools.run(call))
                    if self.stopping:
                        self._skip(reply.calls[index + 1 :], tr("Skipped, because the user stopped the run."))
                        return "cancelled"

    def _record(self, result: Result) -> None:
        self.history.add(result)
        saved = self.history.entries[-1]
        assert isinstance(saved, Result)
        self.updates.result(saved)

    def _skip(self, calls: list[Part], why: str) -> None:
        for call in calls:
            self._record(Result(call.id, call.name, why, "skipped"))

    def _system(self) -> str:
        return system_prompt(self.history.project, self.preset, shell()[0], self.skills)

    def _estimate(self, summary: str, messages: Sequence[Message]) -> dict[str, int]:
        return {
            "system": context.block_tokens(self._system()),
            "tools": context.block_tokens(context.compact_json(DEFINITIONS)),
            "summary": context.block_tokens(summary),
            "messages": sum(map(context.message_tokens, messages)),
        }

    def _over(self, share: float) -> bool:
        used = sum(self._estimate(*self.history.context()).values())
        return self.window is not None and used > context.input_limit(self.window) * share

    async def _next_reply(self, model: "Model", profile: Profile) -> Reply:
        summary, messages = self.history.context()
        if summary:
            messages.insert(0, Prompt(f"A summary of the chat so far:\n\n{summary}"))
        settings: Json = {} if self.effort == "default" else {"thinking": self.effort}
        reply = await self._request(model, profile, self._system(), messages, DEFINITIONS, settings)
        self.history.add(reply)
        for call in reply.calls:
            self.updates.call(call.id, **self.updates.described(call))
        return reply

    async def _request(
        self, model: "Model", profile: Profile, system: str, messages: list[Message], tools: list[Json], settings: Json
    ) -> Reply:
        """Ask until a reply is whole. A request with no tools is for a summary, which is neither shown nor saved."""
        from loop_desktop.agent.model import stream

        show = self.updates.piece if tools else lambda *_: None
        for attempt in itertools.count(1):
            reply = Reply(f"{profile.name} {profile.url}")
            try:
                await stream(model, profile, system, messages, tools, settings, reply, show)
                break
            except (UserError, asyncio.CancelledError) as error:
                shown = bool(tools and reply.parts)
                if shown:
                    reply.ended = "error" if isinstance(error, UserError) else "aborted"
                    self.history.add(reply)
                    self._skip(reply.calls, tr("The reply was cut short, so this call did not run."))
                if not isinstance(error, Passing) or attempt >= error.attempts:
                    raise
                wait = max(0, min(_LONGEST_WAIT, 2 ** (attempt - 1) if error.wait is None else error.wait))
                text = tr("{cause} Trying again in {seconds} s…", cause=error.brief, seconds=round(wait))
                self.updates.status(text, **({"abandoned": reply.id} if shown else {}))
            try:
                await asyncio.sleep(wait)
            finally:
                self.updates.status("")
        return reply

    async def _make_room(self, model: "Model") -> None:
        # A failure has been shown already, and the request may fit all the same.
        with contextlib.suppress(UserError):
            await self._compact(model, "automatic")
        if self._over(1):
            await self._compact(model, "automatic", newest_only=True)

    async def _compact(self, model: "Model", trigger: str, *, newest_only: bool = False) -> bool:
        previous, messages = self.history.context()
        kept = context.first_kept(messages, self.window, newest_only=newest_only)
        if not kept:
            return False
        name = new_id()
        self.updates.compaction(name, trigger, "in_progress")
        try:
            summary = await self._summarize(model, previous, messages[:kept])
            replaced = context.block_tokens(previous) + sum(map(context.message_tokens, messages[:kept]))
            if trigger == "automatic" and context.block_tokens(summary) >= replaced:
                raise UserError(tr("The summary was no shorter than the chat. Start a new chat."))
            self.history.add(Compaction(summary, messages[kept].id, trigger, id=name))
        except asyncio.CancelledError:
            self.updates.compaction(name, trigger, "cancelled")
            raise
        except UserError as error:
            self.updates.compaction(name, trigger, "failed", str(error))
            raise
        self.updates.compaction(name, trigger, "completed", summary)
        return True

    async def _summarize(self, model: "Model", previous: str, messages: list[Message]) -> str:
        request = context.summary_request(previous, messages, self.window)
        if self.window:
            most = min(context.SUMMARY_TOKENS, context.output_cap(self.window))
        else:
            most = context.SUMMARY_TOKENS
        try:
            async with asyncio.timeout(context.SUMMARY_SECONDS):
                reply = await self._request(model, self.profile, SUMMARIZE, [request], [], {"max_tokens": most})
        except TimeoutError:
            raise UserError(tr("The summary took too long, so the chat is unchanged. Try /compact again.")) from None
        summary = "".join(part.text for part in reply.parts if part.kind == "text").strip()
        if reply.ended != "complete" or not summary:
            raise UserError(tr("The summary was empty or cut off, so the chat is unchanged. Try /compact again."))
        return summary
