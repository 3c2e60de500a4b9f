"""One chat's record of its delivery, kept in step with its timeline and its state."""

import asyncio
import os
from collections.abc import Callable, Collection
from typing import Any

from msgspec.structs import replace

from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.delivery import BEFORE_ANY_PROMPT, GitQuestion, Milestone, MilestoneKind, PullRequest
from loop_desktop.conversation.events import Event, Put
from loop_desktop.conversation.messages import Role, source_text
from loop_desktop.delivery.branches import Route
from loop_desktop.delivery.look_ups import Finding
from loop_desktop.delivery.records import DeliveryRecord, load_record, save_record
from loop_desktop.host.askpass import Question
from loop_desktop.host.errors import UserError
from loop_desktop.host.task_set import TaskSet


class Delivery:
    def __init__(self, chat: Chat, say: Callable[[str], None]) -> None:
        """`say` is told if the record cannot be saved, which must not make a push look as if it had failed."""
        self.chat = chat
        self.record = DeliveryRecord()
        self.reviews = TaskSet()
        self.offered_page = ""
        """Where the host last said that a request can be opened."""
        self._say = say
        self._is_loaded = False
        self._in_order = asyncio.Lock()
        self._chores = TaskSet()
        self._answers: dict[str, asyncio.Future[str]] = {}
        chat.applying.connect(self._notice)

    async def load(self) -> None:
        async with self._in_order:
            if not self._is_loaded and self.chat.id:
                self._show(await asyncio.to_thread(load_record, self.chat.id))
            self._is_loaded = True

    async def add(self, kind: MilestoneKind, **fields: Any) -> None:
        prompts = (message.key for message in reversed(self.chat.conversation.messages) if message.role is Role.USER)
        milestone = Milestone(os.urandom(6).hex(), kind, next(prompts, BEFORE_ANY_PROMPT), **fields)
        await self.change(milestones=(*self.record.milestones, milestone))

    async def change(self, **fields: Any) -> None:
        record = replace(self.record, **fields)
        if record != self.record:
            self._show(record)
            await self._save()

    async def dismiss(self, findings: Collection[str]) -> None:
        await self.change(findings=tuple(each for each in self.record.findings if each.id not in findings))

    async def take(self, route: Route, found: Finding) -> None:
        """Show what GitHub says. If it cannot be asked, what it last said of this branch stays."""
        pull = found.pull
        earlier: PullRequest | None = self.record.pull
        if found.trouble and not pull and earlier and earlier.branch == route.remote_branch:
            pull = earlier
        trouble = found.trouble.trouble if found.trouble else None
        self.chat.show_delivery(trouble=trouble, trouble_words=str(found.trouble or ""), is_pending=found.is_pending)
        await self.change(pull=pull)

    async def ask(self, asked: Question) -> str:
        """Put a question of git's to whoever is pushing."""
        kind = "name" if asked.text.startswith("Username") else asked.kind
        question = GitQuestion(os.urandom(6).hex(), asked.text, kind)
        self._answers[question.id] = asyncio.get_running_loop().create_future()
        self.chat.show_delivery(question=question)
        try:
            return await self._answers[question.id]
        finally:
            del self._answers[question.id]
            self.chat.show_delivery(question=None)

    def answer(self, question: str, text: str) -> None:
        waiting = self._answers.get(question)
        if waiting and not waiting.done():
            waiting.set_result(text)

    async def close(self) -> None:
        self.reviews.cancel()
        await self.reviews.wait()
        await self._chores.wait()

    def _show(self, record: DeliveryRecord) -> None:
        self.record = record
        for turn in record.by_turn():
            if self.chat.conversation.milestones.get(turn.prompt) != turn:
                self.chat.apply(turn)
        self.chat.show_delivery(pull=record.pull, findings=record.findings)

    async def _save(self) -> None:
        async with self._in_order:
            try:
                # A chat in which nothing was said is not kept, so its record would only be left behind.
                if self.chat.id and self.chat.conversation.messages:
                    await asyncio.to_thread(save_record, self.chat.id, self.record)
            except UserError as error:
                self._say(str(error))

    def _notice(self, event: Event) -> None:
        if not (isinstance(event, Put) and event.message.role is Role.USER):
            return
        if not self.chat.conversation.messages and self.record != DeliveryRecord():
            self._chores.start(self._save())
        if sent := [each.id for each in self.record.findings if each.text in source_text(event.message)]:
            self._chores.start(self.dismiss(sent))
