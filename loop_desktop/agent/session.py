"""One chat: the loop of model requests and tool calls, with steering and compaction."""

import asyncio
import contextlib
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from loop_desktop.agent import context
from loop_desktop.agent.connection import Ask, Connection
from loop_desktop.agent.failures import Overfull
from loop_desktop.agent.history import (
    Choices,
    Compaction,
    Message,
    Part,
    PromptEntry,
    ReplyEntry,
    Result,
    SessionLog,
    new_id,
)
from loop_desktop.agent.instructions import SUMMARIZE, find_skills, system_prompt
from loop_desktop.agent.mcp_tools import McpTools
from loop_desktop.agent.permissions import Preset, Rights
from loop_desktop.agent.tools import Tools
from loop_desktop.agent.updates import UpdateSender
from loop_desktop.agent.wire import meta
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.model_profiles import Profile

if TYPE_CHECKING:
    from pydantic_ai.models import Model

_SMALLEST_SUMMARY_REQUEST = 1000


class Session:
    def __init__(
        self, history: SessionLog, updates: UpdateSender, profile: Profile, preset: Preset | None, mcp: McpTools
    ) -> None:
        self.history = history
        self.updates = updates
        self.mcp = mcp
        self.connection = Connection(profile, history, updates)
        saved = next((entry for entry in reversed(history.entries) if isinstance(entry, Choices)), None)
        saved = saved or Choices(Preset.READ_ONLY, "default")
        self.rights = Rights(preset or Preset(saved.preset), saved.planning)
        self.effort = saved.effort
        self.skills = find_skills(history.project, lambda _: None)
        self.task: asyncio.Task[str] | None = None
        self.stopping = False
        self.steered: list[PromptEntry] | None = None
        """What the model has yet to hear; None while no turn can take more."""
        self._tools = Tools(history, updates, self.rights, mcp)

    @property
    def window(self) -> int | None:
        return self.connection.window

    def use_model(self, profile: Profile) -> None:
        if profile != self.connection.profile:
            self.connection = Connection(profile, self.history, self.updates)

    def save_choices(self) -> None:
        self.history.add(Choices(self.rights.preset.value, self.effort, self.rights.planning))

    def stop(self) -> None:
        if self.task and not self.stopping:
            self.stopping = True
            # Going through the loop lets a task that has not begun save its prompt first.
            asyncio.get_running_loop().call_soon(self.task.cancel)

    def report_usage(self) -> None:
        summary, messages = self.history.context()
        breakdown = self._estimate(summary, messages)
        details = meta(
            model=self.connection.profile.name,
            breakdown=breakdown,
            inputLimit=context.input_limit(self.window) if self.window else None,
            compactionAvailable=context.first_kept(messages, self.window) > 0,
            totalTokens=sum(entry.tokens for entry in self.history.entries if isinstance(entry, ReplyEntry)),
        )
        self.updates.send("usage_update", used=sum(breakdown.values()), size=self.window or 0, **details)

    async def compact(self) -> str:
        async with self.connection.open() as model:
            if not await self._compact(model, "manual"):
                raise UserError(tr("There is nothing to compact yet: the whole chat would be kept."))
        return "end_turn"

    async def answer(self, prompt: PromptEntry) -> str:
        """Run until the model calls no more tools and has heard all, and return ACP's reason for stopping."""
        self.history.add(prompt)
        async with self.connection.open() as model:
            self.updates.notice_once(self.connection.window_advice)
            await self.mcp.wait_until_listed(self.updates.status)
            try:
                return await self._work(model)
            finally:
                self.steered = None

    async def _work(self, model: "Model") -> str:
        crowded = 0
        while True:
            await self.mcp.update()
            self._hear()
            crowded = crowded + 1 if self._over(context.THRESHOLD) else 0
            if 0 < crowded <= 2:
                # A failure has been shown already, and the request may fit all the same.
                with contextlib.suppress(UserError):
                    if await self._compact(model, "automatic"):
                        crowded = 0
            reply = await self._fitting_reply(model)
            if reply.ended != "complete":
                self._skip(reply.calls, tr("The reply was cut short, so this call did not run."))
                return "max_tokens" if reply.ended == "length" else "refusal"
            if not reply.calls and not self.steered:
                return "end_turn"
            for index, call in enumerate(reply.calls):
                await self._run(call)
                if self.stopping:
                    self._skip(reply.calls[index + 1 :], tr("Skipped, because the user stopped the run."))
                    return "cancelled"

    async def _run(self, call: Part) -> None:
        planned = self.rights.planning
        self.updates.record(await self._tools.run(call, self.skills, self.window))
        if planned and not self.rights.planning:
            self.save_choices()
            self.updates.options_changed()

    def _hear(self) -> None:
        while self.steered:
            self.history.add(self.steered.pop(0))

    def _skip(self, calls: list[Part], why: str) -> None:
        for call in calls:
            self.updates.record(Result(call.id, call.name, why, "skipped"))

    def _system(self) -> str:
        return system_prompt(self.history.project, self.rights, self.skills, self.updates.notice_once)

    def _estimate(self, summary: str, messages: Sequence[Message]) -> dict[str, int]:
        return {
            "system": context.block_tokens(self._system()),
            "tools": context.block_tokens(context.compact_json(self._tools.definitions)),
            "summary": context.block_tokens(summary),
            "messages": sum(map(context.message_tokens, messages)),
        }

    def _over(self, share: float) -> bool:
        used = sum(self._estimate(*self.history.context()).values())
        return self.window is not None and used > context.input_limit(self.window) * share

    async def _fitting_reply(self, model: "Model") -> ReplyEntry:
        while True:
            self._hear()
            if not self._over(1):
                self.report_usage()
                # The estimate may be too low, or the window unknown.
                with contextlib.suppress(Overfull):
                    return await self._next_reply(model)
            if not await self._compact(model, "automatic", newest_only=True):
                raise Overfull(self.connection.window_advice)

    async def _next_reply(self, model: "Model") -> ReplyEntry:
        summary, messages = self.history.context()
        if summary:
            messages.insert(0, PromptEntry(f"A summary of the chat so far:\n\n{summary}"))
        reply = await self.connection.ask(model, Ask(self._system(), messages, self._tools.definitions, self.effort))
        self.history.add(reply)
        for call in reply.calls:
            self.updates.call(call.id, **self.updates.described(call))
        return reply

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
            if trigger == "automatic" and not newest_only and context.block_tokens(summary) >= replaced:
                raise UserError(tr("The summary was no shorter than the chat. Start a new chat."))
            if to_do := self.history.latest_call("todo_write"):
                summary += f"\n\nThe to-do list: {to_do.text}"
            self.history.add(Compaction(summary, messages[kept].id if messages[kept:] else "", trigger, id=name))
        except asyncio.CancelledError:
            self.updates.compaction(name, trigger, "cancelled")
            raise
        except UserError as error:
            self.updates.compaction(name, trigger, "failed", str(error))
            raise
        self.updates.compaction(name, trigger, "completed", summary)
        return True

    async def _summarize(self, model: "Model", previous: str, messages: list[Message]) -> str:
        system = SUMMARIZE.format(words=context.summary_words(self.window))
        room = context.input_limit(self.window) * context.THRESHOLD if self.window else math.inf
        while True:
            request = context.summary_request(previous, messages, room)
            try:
                async with asyncio.timeout(context.SUMMARY_SECONDS):
                    reply = await self.connection.ask(model, Ask(system, [request], [], "none"))
                break
            except Overfull:
                room = min(room, context.message_tokens(request)) / 2
                if room < _SMALLEST_SUMMARY_REQUEST:
                    raise
            except TimeoutError:
                text = tr("The summary took too long, so the chat is unchanged. Try /compact again.")
                raise UserError(text) from None
        summary = "".join(part.text for part in reply.parts if part.kind == "text").strip()
        if reply.ended != "complete" or not summary:
            raise UserError(tr("The summary was empty or cut off, so the chat is unchanged. Try /compact again."))
        return summary
