"""A running Loop server's projects and chats, kept current."""

import asyncio
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from loop_desktop.backends.loop_server.api import DEFAULT_URL, USUAL_WAITS, Api, Json, Waits, route
from loop_desktop.backends.loop_server.backend import AGENT, LoopBackend, chat_id
from loop_desktop.backends.loop_server.following import follow
from loop_desktop.backends.loop_server.jobs import Jobs
from loop_desktop.backends.loop_server.refusals import ServerRefusal
from loop_desktop.backends.transcripts.records import mapping, mappings, milliseconds, string
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.loop.queue import ServerQueue
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.library.entries import Entry


class Project(NamedTuple):
    id: str
    name: str
    path: str
    problem: str = ""
    """Why its chats could not be listed."""
    accessible: bool = True


class _Listed(NamedTuple):
    entry: Entry
    project: str
    """Empty for a chat without one."""
    messages: int


class ServerConnection:
    """Commands raise `UserError`. When one returns, the lists already show its effect."""

    def __init__(self, chats: OpenChats, url: str = DEFAULT_URL, waits: Waits = USUAL_WAITS) -> None:
        self._api = Api(url, waits)
        self._chats = chats
        self.url = self._api.url
        self.projects: list[Project] = []
        self.problem = ""
        """Why the lists may be out of date."""
        self.changed: Signal[[]] = Signal()
        self._listed: dict[str, _Listed] = {}
        self._stale: set[str | None] = set()
        """Projects to list again; None stands for everything."""
        self._cursor: tuple[object, object] = None, None
        self._offline = ""
        self._list_problem = ""
        self._jobs = Jobs()
        self._hurry = asyncio.Event()
        self._heard = asyncio.Event()
        self._opening = False
        self._listing = asyncio.Lock()

    async def open(self, *, keep_trying: bool = False) -> None:
        """Fetch the lists and follow them. With `keep_trying`, a failure only sets `problem`."""
        connect = partial(self._api.frames, route("workspaces", "events"))
        # The stream's first frame asks for every list, so they are fetched after it.
        self._opening = True
        self._jobs.start("stream", follow(connect, self._receive, self._lost, self._hurry, self._api.waits))
        with suppress(TimeoutError):
            async with asyncio.timeout(self._api.waits.cursor):
                await self._heard.wait()
        self._opening = False
        try:
            await self._refresh(None)
        except UserError as error:
            if not keep_trying:
                await self.close()
                raise
            self._list_problem = str(error)
            self._announce()
            if not self._offline:
                self._list_soon(None)

    async def close(self) -> None:
        """Open chats have their own connections, and go on."""
        self.changed.disconnect_all()
        await self._jobs.end()
        await self._api.close()

    def retry(self) -> None:
        self._hurry.set()
        self._list_soon(None)

    def entries(self) -> list[Entry]:
        """Return the server's chats, newest first, archived ones too. `unfinished` means that one is running."""
        return sorted((listed.entry for listed in self._listed.values()), key=lambda entry: -entry.updated)

    async def open_chat(self, entry: Entry) -> Chat:
        return await self._open(entry.session_id, self._own(entry).entry.project)

    async def open_newest(self) -> Chat:
        """Open the newest chat, or begin one if there is none."""
        newest = next((entry for entry in self.entries() if not entry.archived), None)
        return await (self.open_chat(newest) if newest else self.new_chat())

    async def reopen(self, session: str, folder: str) -> Chat | None:
        """Open a chat if it is still there; without `session`, the one that was begun in `folder`."""
        projects = await self._fetch_projects()
        if not session:
            return await self.new_chat(next((project for project in projects if project.path == folder), None))
        try:
            owner = mapping(await self._api.get(route("sessions", session))).get("workspaceId")
        except ServerRefusal:
            return None
        return await self._open(session, next((project.path for project in projects if project.id == owner), ""))

    async def new_chat(self, project: Project | None = None) -> Chat:
        """Begin a chat. It takes up the draft of one that was begun in the same project but never sent."""
        first_draft = f"{AGENT} server, new chat in {project.path if project else ''}"
        for chat in self._chats.chats:
            if chat.backend.draft_id == first_draft:
                if not chat.conversation.link.offline:
                    return chat
                await self._chats.close(chat)
        snapshot = await self._api.send("POST", route("sessions"), {"workspaceId": project.id if project else None})
        return await self._open(string(snapshot.get("sessionId")), project.path if project else "", first_draft)

    async def add_project(self, path: Path | str) -> Project:
        added = await self._api.send("POST", route("workspaces"), {"path": str(Path(path).expanduser().absolute())})
        await self._show(None)
        return _project(added)

    async def rename(self, entry: Entry, title: str) -> None:
        await self._api.send("PUT", route("sessions", entry.session_id, "title"), {"title": title})
        await self._show(self._own(entry).project)

    async def pin(self, entry: Entry, pinned: bool) -> None:
        await self._mark(entry, "pin", pinned=pinned)

    async def archive(self, entry: Entry, archived: bool) -> None:
        project = self._own(entry).project
        body = {"ids": [entry.session_id], "archived": archived}
        await self._api.send("POST", route("workspaces", project or "global", "archive"), body)
        await self._show(project)

    async def delete(self, entry: Entry) -> None:
        """Erase the chat for good, and close it if it is open."""
        project = self._own(entry).project
        await self._api.send("DELETE", route("workspaces", project or "global", "sessions", entry.session_id))
        for chat in self._chats.chats:
            if chat.id == chat_id(entry.session_id):
                await self._chats.close(chat)
        await self._show(project)

    def _own(self, entry: Entry) -> _Listed:
        if listed := self._listed.get(chat_id(entry.session_id)):
            return listed
        raise ServerRefusal("session_not_found")

    async def _mark(self, entry: Entry, mark: str, **fields: object) -> None:
        project = self._own(entry).project
        await self._api.send(
            "PUT", route("sessions", entry.session_id, mark), {"workspaceId": project or None} | fields
        )
        await self._show(project)

    async def _open(self, session: str, project: str, first_draft: str = "") -> Chat:
        backend = LoopBackend(self.url, session, project, self._api.waits, first_draft)
        return await self._chats.add(backend, queue=ServerQueue(backend))

    def _receive(self, frame: Json) -> bool:
        kind = frame.get("type")
        seq = frame.get("seq")
        in_order = type(seq) is int and self._cursor == (frame.get("streamId"), seq - 1)
        self._cursor = (frame.get("streamId"), seq)
        self._offline = ""
        self._heard.set()
        if self._opening:
            return True
        if not in_order or kind in ("lists.reset", "projects.changed"):
            self._list_soon(None)
        elif kind == "sessions.changed":
            self._list_soon(string(frame.get("workspaceId")))
        return True

    def _lost(self, why: str) -> None:
        self._offline = why
        self._heard.set()
        self._announce()

    def _list_soon(self, project: str | None) -> None:
        self._stale.add(project)
        self._jobs.start("lists", self._list_stale())

    async def _list_stale(self) -> None:
        while self._stale:
            await asyncio.sleep(self._api.waits.burst)
            stale = self._stale
            self._stale = set()
            known = {"", *(project.id for project in self.projects)}
            try:
                projects = stale if stale <= known else [None]
                for project in projects:
                    await self._refresh(project, thorough=project is None)
            except UserError as error:
                self._list_problem = str(error)
                self._announce()
                if not self._offline:
                    self._stale.add(None)
                    await asyncio.sleep(self._api.waits.first_retry)

    async def _show(self, project: str | None) -> None:
        """The command has succeeded even if its effect cannot be fetched now."""
        with suppress(UserError):
            await self._refresh(project)

    async def _refresh(self, only: str | None, *, thorough: bool = True) -> None:
        async with self._listing:
            projects = await self._fetch_projects() if only is None else self.projects
            listed = {name: old for name, old in self._listed.items() if only not in (None, old.project)}
            checked = []
            for project in [Project("", "", ""), *projects]:
                if not project.accessible:
                    gone = tr(
                        "The folder of the Loop project {name} is missing: {path}", name=project.name, path=project.path
                    )
                    project = project._replace(problem=gone)
                elif only in (None, project.id):
                    try:
                        listed |= await self._fetch_chats(project, thorough=thorough)
                        project = project._replace(problem="")
                    except ServerRefusal as error:
                        # One damaged file fails its whole project's list, but not the others.
                        project = project._replace(problem=str(error))
                checked.append(project)
            before = self.projects, self._listed, self.problem
            self.projects = checked[1:]
            self._listed = listed
            self._list_problem = checked[0].problem
            if before != (self.projects, self._listed, self._offline or self._list_problem):
                self._announce()

    async def _fetch_projects(self) -> list[Project]:
        try:
            found = await self._api.get(route("workspaces"))
        except ServerRefusal as error:
            if error.code == "not_found":
                raise self._api.not_loop() from error
            raise
        if not isinstance(found, list) or not all(isinstance(p, dict) and p.keys() >= {"id", "cwd"} for p in found):
            raise self._api.not_loop()
        return list(map(_project, found))

    async def _fetch_chats(self, project: Project, *, thorough: bool) -> dict[str, _Listed]:
        """A request reads every chat of the project, so the archive is spared if another chat explains a change."""
        known = {name: old for name, old in self._listed.items() if old.project == project.id}
        before = {name: old for name, old in known.items() if not old.entry.archived}
        listed = await self._fetch_list(project, archived=False)
        explained = listed != before or any(each.entry.unfinished for each in listed.values())
        if not thorough and explained and listed.keys() == before.keys():
            return known | listed
        return listed | await self._fetch_list(project, archived=True)

    async def _fetch_list(self, project: Project, *, archived: bool) -> dict[str, _Listed]:
        query = {"workspaceId": project.id} if project.id else {"scope": "global"}
        if archived:
            query["archived"] = "true"
        listed = {}
        for summary in mappings(await self._api.get(route("sessions"), **query)):
            waiting = any(
                summary.get(name) for name in ("isWaitingForApproval", "isWaitingForUserInput", "isPlanReady")
            )
            entry = replace(_entry(summary), project=project.path, archived=archived, waiting=waiting, server=self.url)
            listed[entry.id] = _Listed(entry, project.id, summary.get("messageCount", 0))
        return listed

    def _announce(self) -> None:
        self.problem = self._offline or self._list_problem
        self.changed.emit()


def _project(found: Json) -> Project:
    accessible = found.get("accessible") is not False
    return Project(string(found.get("id")), string(found.get("name")), string(found.get("cwd")), "", accessible)


def _entry(summary: Json) -> Entry:
    session = string(summary.get("id"))
    return Entry(
        id=chat_id(session),
        file="",
        title=string(summary.get("title")),
        agent=AGENT,
        session_id=session,
        updated=milliseconds(summary.get("updatedAt")) or 0,
        unfinished=bool(summary.get("isGenerating")),
        pinned=bool(summary.get("pinnedAt")),
        unread=bool(summary.get("unread")),
    )
