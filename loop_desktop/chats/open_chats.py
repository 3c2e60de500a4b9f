"""All the chats that are open at once."""

import asyncio
import hashlib
import os
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loop_desktop.backends.acp.journal_files import is_journal, journal_path
from loop_desktop.backends.address import (
    ChatAddress,
    FileAddress,
    NewChatAddress,
    SampleAddress,
    ServerAddress,
)
from loop_desktop.backends.interface import Backend, Unsupported
from loop_desktop.backends.tails import load_tail
from loop_desktop.backends.transcripts.backend import TranscriptBackend
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.prompts.queue import PromptQueue
from loop_desktop.conversation.events import Event
from loop_desktop.conversation.reducer import Change, Conversation
from loop_desktop.conversation.state import Loading, Problem
from loop_desktop.conversation.unsent import drafts_folder
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.host.task_set import TaskSet
from loop_desktop.host.watching import Watch

if TYPE_CHECKING:
    from loop_desktop.backends.acp.agents.agent import Agent

OpenOnServer = Callable[[ServerAddress], Awaitable[Chat]]


class _Opening:
    """A chat that is yet to be read whole. One that has a tail stops there, until somebody asks for the rest."""

    def __init__(self, load: Callable[["_Opening"], Coroutine[Any, Any, None]]) -> None:
        self.has_tail: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.rest_wanted = asyncio.Event()
        self.waiters = 0
        self.task = asyncio.create_task(load(self))


class OpenChats:
    def __init__(self, watch: Watch | None = None, open_on_server: OpenOnServer | None = None) -> None:
        self.changed: Signal[[]] = Signal()
        """A chat has opened or closed, or its title, activity or badge may have changed."""
        self.added: Signal[[Chat]] = Signal()
        """A chat is about to load. This is when to give it a `TurnHook`."""
        self.opened: Signal[[Chat]] = Signal()
        self.closing: Signal[[Chat]] = Signal()
        self.closed: Signal[[Chat]] = Signal()
        self.loading: Signal[[str, float | None]] = Signal()
        """The name of a file that is being read, and the fraction done; None when it ends."""
        self.completers: list[Callable[[Chat], Awaitable[None]]] = []
        """Each adds what is stored beside a chat, before it is shown. Rows that came later would push its end away.

        It is called for a chat's tail, and again for the whole."""
        self._watch = watch
        self._open_on_server = open_on_server
        self._chats: dict[str, Chat] = {}
        self._opening: dict[Chat, _Opening] = {}
        self._closing: dict[str, asyncio.Event] = {}
        self._chores = TaskSet()

    @property
    def chats(self) -> list[Chat]:
        return list(self._chats.values())

    async def open(self, address: ChatAddress, *, tail_suffices: bool = False) -> Chat:
        """Return the chat, which may be open already, or raise `UserError`.

        If its `tail_suffices`, a large one may hold only its last messages, and is not to be used before `read_rest`.
        """
        match address:
            case FileAddress():
                return await self._open_file(address, tail_suffices=tail_suffices)
            case NewChatAddress():
                return await self._open_new(address)
            case SampleAddress():
                from loop_desktop.backends.demo import DemoBackend

                return await self.add(DemoBackend())
            case ServerAddress():
                if self._open_on_server is None:
                    raise Unsupported
                return await self._open_on_server(address)

    async def new(self, project: Path | str, agent: "Agent", chat_id: str = "") -> Chat:
        """Begin a chat. Without an id, it takes up the draft of one that was begun in the same way but never sent."""
        from loop_desktop.backends.acp.backend import AcpBackend

        chat_id = chat_id or self._unused_id(str(Path(project).absolute()), agent.id, *agent.arguments)
        return await self.add(AcpBackend(agent, project, chat_id=chat_id))

    async def resume(self, saved: Conversation, agent: "Agent") -> Chat:
        """Continue a session that was read from the agent's own file, or open our journal of it."""
        from loop_desktop.backends.acp.backend import AcpBackend
        from loop_desktop.backends.acp.journal import list_journals

        info = saved.info
        for entry in list_journals():
            if info.session_id and (entry.session_id, entry.agent) == (info.session_id, agent.label):
                return await self.open(FileAddress(str(entry.path)))
        for chat in self.chats:
            if chat.backend.driving and info.session_id and chat.conversation.info.session_id == info.session_id:
                return chat
        backend = AcpBackend(
            agent,
            info.project,
            chat_id=self._unused_id(agent.id, info.session_id),
            session_id=info.session_id,
            history=saved.messages,
            timings=list(saved.timings.values()),
            title=info.title,
        )
        return await self.add(backend)

    async def add(self, backend: Backend, name: str = "", queue: PromptQueue | None = None) -> Chat:
        """Open a chat on any backend. `name` tells one without an id from the others."""
        return await self._loaded(self._begin_opening(backend, name, queue=queue))

    def is_whole(self, chat: Chat) -> bool:
        return chat not in self._opening

    async def read_rest(self, chat: Chat) -> None:
        """Return once a chat holds more than its tail, or raise `UserError`."""
        await self._loaded(chat)

    async def close(self, chat: Chat) -> None:
        self.closing.emit(chat)
        for name in [name for name, candidate in self._chats.items() if candidate is chat]:
            del self._chats[name]
        if opening := self._opening.get(chat):
            opening.task.cancel()
        self.changed.emit()
        closed = asyncio.Event()
        self._closing[chat.id] = closed
        try:
            await chat.close()
        finally:
            closed.set()
            self.closed.emit(chat)
            if self._closing.get(chat.id) is closed:
                del self._closing[chat.id]

    async def close_all(self) -> None:
        """Stop every run, save everything and end every agent."""
        for outcome in await asyncio.gather(*map(self.close, self.chats), return_exceptions=True):
            if outcome is not None:
                raise outcome
        for closed in list(self._closing.values()):
            await closed.wait()

    async def _open_file(self, address: FileAddress, *, tail_suffices: bool = False) -> Chat:
        # A driven chat is listed by its journal before a prompt has made that file.
        chat = next((chat for chat in self.chats if chat.backend.record == address), None)
        if chat is None:
            backend, name, tail = await asyncio.to_thread(
                lambda: (*self._backend_for(address), load_tail(address.path))
            )
            chat = self._begin_opening(backend, name, tail=tail)
        return await self._loaded(chat, tail_suffices=tail_suffices)

    def _backend_for(self, address: FileAddress) -> tuple[Backend, str]:
        """Return what reads a file, and the file's real path."""
        real_path = os.path.realpath(address.file)
        if is_journal(address.path):
            from loop_desktop.backends.acp.backend import AcpBackend

            return AcpBackend.reopen(address.path), real_path
        chat_id = "saved-" + hashlib.sha256(ascii((real_path, address.session)).encode()).hexdigest()[:24]
        return TranscriptBackend(address.path, self._watch, address.session, chat_id=chat_id), real_path

    async def _open_new(self, address: NewChatAddress) -> Chat:
        from loop_desktop.backends.acp.agents.presets import saved_agent

        if address.journal and Path(address.journal).exists():
            return await self._open_file(FileAddress(address.journal))
        preset, *arguments = address.agent
        agent = saved_agent(preset, arguments)
        if agent is None:
            raise Unsupported
        agent.work_in(address.folder)
        if not agent.installed():
            # This asks the user's shell too, and says how to install the agent.
            await agent.launch()
        return await self.new(address.folder, agent, Path(address.journal).stem)

    def _begin_opening(
        self, backend: Backend, name: str, *, queue: PromptQueue | None = None, tail: Sequence[Event] = ()
    ) -> Chat:
        name = backend.id or name or os.urandom(8).hex()
        if name not in self._chats:
            chat = Chat(backend, queue)
            chat.changed.connect(self._chat_changed)
            self._chats[name] = chat
            self.added.emit(chat)
            self._opening[chat] = _Opening(partial(self._load, name, chat, tail))
            self._opening[chat].task.add_done_callback(lambda _: self._opening.pop(chat))
        return self._chats[name]

    async def _load(self, name: str, chat: Chat, tail: Sequence[Event], opening: _Opening) -> None:
        try:
            # The queue of the same chat, just closed, may still be on its way to the disk.
            if closed := self._closing.get(chat.id):
                await closed.wait()
            if tail and not opening.rest_wanted.is_set():
                await self._read_behind(chat, tail, opening)
            else:
                await self._read_with_progress(chat)
            self.opened.emit(chat)
        except Exception:
            if not opening.has_tail.done():
                self._chats.pop(name, None)
            raise
        finally:
            self.changed.emit()

    async def _read_with_progress(self, chat: Chat) -> None:
        record = chat.backend.record
        file = record.path.name if record else ""
        stop_reporting = chat.changed.connect(lambda _: self.loading.emit(file, chat.conversation.loading.fraction))
        try:
            await chat.open()
            await self._complete(chat)
        finally:
            stop_reporting()
            self.loading.emit(file, None)

    async def _read_behind(self, chat: Chat, tail: Sequence[Event], opening: _Opening) -> None:
        """Show the tail first. Reading waits until it is wanted, since it would hold up the first paint."""
        for event in tail:
            chat.apply(event)
        await self._complete(chat)
        opening.has_tail.set_result(None)
        await opening.rest_wanted.wait()
        try:
            await chat.open()
            await self._complete(chat)
        except Exception as error:
            chat.apply(Loading())
            chat.apply(Problem(str(error)))
            self._chores.start(self.close(chat))
            raise

    async def _complete(self, chat: Chat) -> None:
        for complete in self.completers:
            await complete(chat)

    async def _loaded(self, chat: Chat, *, tail_suffices: bool = False) -> Chat:
        opening = self._opening.get(chat)
        if opening is None:
            return chat
        endings = [opening.task, opening.has_tail]
        if not tail_suffices:
            endings.remove(opening.has_tail)
            opening.rest_wanted.set()
        opening.waiters += 1
        try:
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        finally:
            opening.waiters -= 1
            if not (opening.task.done() or opening.has_tail.done() or opening.waiters):
                # Nobody wants it any more.
                self._chores.start(self.close(chat))
        if opening.task.cancelled():
            raise UserError(tr("The chat was closed."))
        if opening.task.done():
            opening.task.result()
        return chat

    def _unused_id(self, *origin: str) -> str:
        prefix = hashlib.sha256(repr(origin).encode()).hexdigest()[:8]
        drafts = (path.stem for path in drafts_folder().glob(f"{prefix}-*.json"))
        unsent = (name for name in drafts if name not in self._chats and not journal_path(name).exists())
        return next(unsent, f"{prefix}-{os.urandom(6).hex()}")

    def _chat_changed(self, change: Change) -> None:
        if change.state:
            self.changed.emit()
