"""All the chats that are open at once."""

import asyncio
import hashlib
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from loop_desktop.backends.acp.journal import is_journal, journal_path, list_journals
from loop_desktop.backends.interface import Backend
from loop_desktop.backends.transcripts.backend import TranscriptBackend, Watch
from loop_desktop.chats.chat import Alert, Chat, is_blank
from loop_desktop.chats.prompts.drafts import drafts_folder
from loop_desktop.conversation.reducer import Change, Conversation
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

if TYPE_CHECKING:
    from loop_desktop.backends.acp.agents.agent import Agent


class OpenChats:
    def __init__(self, watch: Watch | None = None) -> None:
        self.listeners: list[Callable[[], None]] = []
        """Told when a chat opens or closes, or its title, activity or badge may have changed."""
        self.alert_listeners: list[Callable[[Chat, Alert], None]] = []
        self.loading_listeners: list[Callable[[str, float | None], None]] = []
        """Told the name of a file that is being read, and the fraction done; None when it ends."""
        self._watch = watch
        self._chats: dict[str, Chat] = {}
        self._opening: dict[str, asyncio.Task[None]] = {}

    @property
    def chats(self) -> list[Chat]:
        return list(self._chats.values())

    @property
    def running(self) -> list[Chat]:
        """The chats to ask about before quitting, with `unsaved`."""
        return [chat for chat in self.chats if chat.conversation.running]

    @property
    def unsaved(self) -> list[Chat]:
        return [chat for chat in self.chats if chat.backend.unsaved]

    async def new(self, project: Path | str, agent: "Agent") -> Chat:
        """Begin a chat. It takes up the draft of one that was begun in the same way but never sent."""
        from loop_desktop.backends.acp.backend import AcpBackend

        chat_id = self._unused_id(str(Path(project).absolute()), agent.id, *agent.arguments)
        return await self.add(AcpBackend(agent, project, chat_id=chat_id))

    async def resume(self, saved: Conversation, agent: "Agent") -> Chat:
        """Continue a session that was read from the agent's own file, or open our journal of it."""
        from loop_desktop.backends.acp.backend import AcpBackend

        info = saved.info
        for entry in list_journals():
            if info.session_id and (entry.session_id, entry.agent) == (info.session_id, agent.label):
                return await self.open(entry.path)
        for chat in self.chats:
            driven = chat.id and isinstance(chat.backend, AcpBackend)
            if driven and info.session_id and chat.conversation.info.session_id == info.session_id:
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

    async def open(self, chat: Path | str, session: str = "") -> Chat:
        """Open a journal's id, or the path of a journal or transcript. One that is already open is returned."""
        if isinstance(chat, str) and chat in self._chats:
            return await self._opened(chat)
        path = Path(chat)
        if isinstance(chat, str) and chat == path.name and is_journal(journal_path(chat)):
            path = journal_path(chat)
        elif isinstance(chat, str) and not os.path.lexists(chat):
            raise UserError(tr("There is no chat or file named {name}.", name=chat))
        if is_journal(path):
            from loop_desktop.backends.acp.backend import AcpBackend

            return await self.add(AcpBackend.reopen(path), os.path.realpath(path))
        backend = TranscriptBackend(path, self._watch, session)
        backend.id = "saved-" + hashlib.sha256(ascii((os.path.realpath(path), session)).encode()).hexdigest()[:24]
        return await self.add(backend)

    async def add(self, backend: Backend, name: str = "", make: Callable[[], Chat] | None = None) -> Chat:
        """Open a chat on any backend. `name` tells one without an id from the others."""
        name = backend.id or name or os.urandom(8).hex()
        if name not in self._chats:
            chat = self._chats[name] = make() if make else Chat(backend)
            chat.listeners.append(self._chat_changed)
            chat.alert_listeners.append(partial(self._alert, chat))
            self._opening[name] = asyncio.create_task(self._open(name, chat))
        return await self._opened(name)

    async def close(self, chat: Chat) -> None:
        for name in [name for name, candidate in self._chats.items() if candidate is chat]:
            del self._chats[name]
            if opening := self._opening.pop(name, None):
                opening.cancel()
        self._changed()
        await chat.close()

    async def close_all(self) -> None:
        """Stop every run, save everything and end every agent."""
        for outcome in await asyncio.gather(*map(self.close, self.chats), return_exceptions=True):
            if outcome is not None:
                raise outcome

    async def _open(self, name: str, chat: Chat) -> None:
        file = getattr(chat.backend, "path", Path()).name

        def report(change: Change | None) -> None:
            for listener in self.loading_listeners:
                listener(file, chat.conversation.loading.fraction if change else None)

        chat.listeners.append(report)
        try:
            await chat.open()
        except Exception:
            self._chats.pop(name, None)
            raise
        finally:
            chat.listeners[:] = [listener for listener in chat.listeners if listener is not report]
            report(None)
            self._opening.pop(name, None)
            self._changed()

    async def _opened(self, name: str) -> Chat:
        chat = self._chats[name]
        if opening := self._opening.get(name):
            await asyncio.shield(opening)
        return chat

    def _unused_id(self, *origin: str) -> str:
        prefix = hashlib.sha256(repr(origin).encode()).hexdigest()[:8]
        drafts = (path.stem for path in drafts_folder().glob(f"{prefix}-*.json"))
        unsent = (name for name in drafts if name not in self._chats and not journal_path(name).exists())
        return next(unsent, f"{prefix}-{os.urandom(6).hex()}")

    def _chat_changed(self, change: Change) -> None:
        if change.state:
            self._changed()

    def _alert(self, chat: Chat, alert: Alert) -> None:
        for listener in self.alert_listeners:
            listener(chat, alert)

    def _changed(self) -> None:
        for listener in self.listeners:
            listener()


def origin_of(chat: Chat | None) -> dict[str, object]:
    """Return the fields of a `WindowState` by which this chat is opened again."""
    backend = chat.backend if chat else None
    nothing: dict[str, object] = {"file": "", "session": "", "agent": (), "server": ""}
    if chat and (server := getattr(chat, "server", "")):
        if not getattr(chat, "origin", ""):
            return nothing | {"server": server, "session": getattr(backend, "session", "")}
        return nothing | ({} if is_blank(chat.draft) else {"server": server, "project": chat.conversation.info.project})
    path, agent = getattr(backend, "path", None), getattr(backend, "agent", None)
    if chat and path and agent and not path.exists():
        # Until a prompt makes the journal, only a draft is worth coming back to.
        unsent = () if is_blank(chat.draft) else (agent.id, *agent.arguments)
        return nothing | {"file": str(path), "agent": unsent, "project": chat.conversation.info.project}
    return nothing | {"file": str(path or ""), "session": getattr(backend, "session", "") if path else ""}
