"""Making a branch: a journal of its own that begins with a copy of the turns that are kept.

What its agent is told of them is written later, from that copy, by `backends.acp.origin`.
"""

import asyncio
import contextlib
import os
import shutil
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from loop_desktop.backends.acp import journal
from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.agents.presets import saved_agent
from loop_desktop.backends.acp.journal_files import journal_path
from loop_desktop.backends.address import FileAddress
from loop_desktop.backends.handover import papers
from loop_desktop.backends.interface import required
from loop_desktop.backends.tails import save_tail, tail_path
from loop_desktop.changes.checkpoints import Checkpoints
from loop_desktop.changes.ledger import load_ledger
from loop_desktop.changes.worktrees.making import Start
from loop_desktop.chats.branching.cuts import fork_point, turn_starts, without_dividers
from loop_desktop.chats.branching.links import SourceLink, save_link, show_branches
from loop_desktop.chats.branching.offers import own_choice
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.branches import BranchOrder, ForkPoint, Origin, divider_key
from loop_desktop.conversation.events import End, Event, Put
from loop_desktop.conversation.masking import Masker
from loop_desktop.conversation.messages import UNFINISHED, Ending, Message, Notice, Role, Text, ToolCall
from loop_desktop.conversation.pages import PAGE_BYTES, tail_events
from loop_desktop.conversation.records import records_of
from loop_desktop.conversation.state import Info, Plan
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.slices import write_in_slices
from loop_desktop.workspace.workspace import Workspace
from loop_desktop.workspace.worktrees import project_of


class Branch:
    """A branch that is yet to be made."""

    def __init__(self, source: Chat, order: BranchOrder, *, is_from_elsewhere: bool = False) -> None:
        """A source from another machine has no session here to fork, and none of its files."""
        agent = required(saved_agent(order.choice[0], order.choice[1:]))
        self.id = order.id
        self.source = source
        self.cut = without_dividers(source.conversation, order.cut)
        self._order = order
        self._is_from_elsewhere = is_from_elsewhere
        self._agent: Agent = agent
        self._kept = source.conversation.messages[: self.cut]

    @property
    def agent_label(self) -> str:
        return self._agent.label

    @cached_property
    def has_history(self) -> bool:
        """The model is to know of at least one earlier turn."""
        return any(message.role is not Role.NOTICE for message in papers.remembered(self._kept))

    def fork_point(self, *, moves: bool) -> ForkPoint | None:
        point = self._point
        return point if point and self._agent.can_fork(point, moves=moves) else None

    @cached_property
    def _point(self) -> ForkPoint | None:
        return fork_point(self.source.conversation, self.cut, self._agent) if self.has_history else None

    async def brief(self) -> str:
        """Return what the agent would be told if it does not fork."""
        return await papers.compose_brief(self.id, papers.material_of(self.source.conversation, self.cut), Masker())

    async def require_agent(self) -> None:
        if not await asyncio.to_thread(self._agent.installed):
            # This asks the user's shell too, and says how to install the agent.
            await self._agent.launch()

    async def start(self, folder: str) -> Start | None:
        """Return the checkpoint that holds the files as they were at the cut, if this project has one."""
        await self.source.queue.turns.ended()
        ledger = await asyncio.to_thread(load_ledger, self.source.id) if self.source.id else None
        if ledger is None or not await asyncio.to_thread(_is_same_project, folder, ledger.folder):
            return None
        messages = self.source.conversation.messages
        starts = turn_starts(messages)
        last_kept = [messages[index].key for index in starts if index < self.cut][-1:]
        first_left = [messages[index].key for index in starts if index >= self.cut][:1]
        after = [run.after for key in last_kept for run in reversed(ledger.of_prompt(key)) if run.prompts[-1] == key]
        before = [run.before for key in first_left for run in ledger.of_prompt(key)]
        snapshot = next(filter(None, (*after, *before)), "")
        return Start(Path(ledger.folder), snapshot) if snapshot else None

    async def make(self, folder: str) -> FileAddress:
        """Return the new chat's journal, or raise `UserError` and leave nothing behind."""
        await asyncio.to_thread(Workspace(folder).require)
        await self.require_agent()
        conversation = self.source.conversation
        moves = not await asyncio.to_thread(_is_same, folder, conversation.info.project)
        point = None if self._is_from_elsewhere else self.fork_point(moves=moves)
        note = self._note(folder, moves=moves) if self.has_history else ""
        origin = Origin(self.id, point, needs_brief=self.has_history and point is None, note=note)
        if self.has_history:
            changed, undone = papers.files_of(conversation, self.cut)
            origin = replace(origin, changed_files=changed, undone_files=undone)
        path = journal_path(self.id)
        try:
            if (address := self.source.backend.address) and conversation.messages:
                after = (self._kept[-1] if self._kept else conversation.messages[0]).key
                await save_link(
                    self.id, SourceLink(1, address, conversation.info.session_id, after, self.agent_label, now_ms())
                )
            await write_in_slices(path, self._lines(folder, origin))
        except BaseException:
            await asyncio.to_thread(shutil.rmtree, papers.folder_of(self.id), ignore_errors=True)
            raise
        await asyncio.to_thread(_save_tail, path)
        await self._inherit_checkpoints(folder)
        if not self._is_from_elsewhere:
            await show_branches(self.source)
        return FileAddress(str(path))

    async def _inherit_checkpoints(self, folder: str) -> None:
        """If this fails, the earlier turns show what their calls changed, as a saved chat's do."""
        if self.source.id:
            await self.source.queue.turns.ended()
            prompts = [self._kept[index].key for index in turn_starts(self._kept)]
            checkpoints = Checkpoints(self.id, Path(await asyncio.to_thread(os.path.realpath, folder)))
            with contextlib.suppress(UserError, OSError):
                await asyncio.to_thread(checkpoints.inherit, self.source.id, prompts)

    def _note(self, folder: str, *, moves: bool) -> str:
        conversation = self.source.conversation
        if self._is_from_elsewhere:
            return (
                f"The project is now in {folder}. Earlier turns were made on another machine, and their changes to "
                "files may not be here. Read a file again before you rely on it."
            )
        if moves and (old := conversation.info.project):
            return (
                f"The project is now in {folder}. Earlier turns were made in {old}: do not read or change anything "
                "there. Read a file again before you rely on it."
            )
        left = conversation.messages[self.cut :]
        if not self._order.files_went_back and any(
            type(part) is ToolCall for message in left for part in message.parts
        ):
            return "Files may have changed since your last reply. Read a file again before you rely on it."
        return ""

    def _title(self) -> str:
        """With the same agent, nothing else would tell it from its source in the sidebar."""
        title = self._order.title if self._kept else ""
        mark = tr("Branch: {title}", title="")
        if title and self.agent_label == self.source.conversation.info.agent and not title.startswith(mark):
            return tr("Branch: {title}", title=title)
        return title

    def _lines(self, folder: str, origin: Origin) -> Iterator[bytes]:
        agent = self._agent
        header = journal.JournalHeader(
            "loop-desktop-journal", journal.VERSION, agent.id, agent.arguments, agent.label, folder
        )
        yield journal.encode(header)
        yield from journal.encode_many(chain.from_iterable(map(records_of, self._events(folder, origin))))
        yield journal.encode(journal.JournalSummary(self._title()))

    def _events(self, folder: str, origin: Origin) -> Iterator[Event]:
        conversation = self.source.conversation
        is_whole = self.cut == len(conversation.messages)
        for message in self._kept:
            # What a turn cost is counted once, in the chat that paid for it.
            yield Put(replace(message, requests=()) if message.requests else message)
            if message.ending is Ending.OPEN or (message is self._kept[-1] and _is_at_work(message)):
                yield End(message.key, Ending.FAILED, tr("This reply had not finished when the chat was branched."))
            timing = conversation.timings.get(message.key)
            if timing and timing.finished is not None:
                yield timing
        notice = Notice.HANDOVER if origin.needs_brief else Notice.FORK
        yield Put(Message(divider_key(self.id), Role.NOTICE, (Text(self._agent.label),), now_ms(), notice=notice))
        yield Info(self._title(), self._agent.label, folder, origin=origin)
        yield conversation.plan if is_whole else Plan()
        if self._order.choice == own_choice(self.source):
            yield conversation.options


def _save_tail(path: Path) -> None:
    """Let a large branch be shown before its journal has been read back."""
    with contextlib.suppress(UserError, OSError):
        if tail := tail_path(path):
            save_tail(tail, tail_events(journal.load_end(path, 2 * PAGE_BYTES)))


def _is_at_work(message: Message) -> bool:
    return any(type(part) is ToolCall and part.status in UNFINISHED for part in message.parts)


def _is_same(first: str, second: str) -> bool:
    return os.path.realpath(first) == os.path.realpath(second)


def _is_same_project(first: str, second: str) -> bool:
    return _is_same(project_of(first), project_of(second))
