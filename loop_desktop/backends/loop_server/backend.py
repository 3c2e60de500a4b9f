"""One chat on a Loop server."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress

from loop_desktop.backends.address import ServerAddress
from loop_desktop.backends.interface import Backend, Cancelled, Emit, Prompting, ServerHistory, Unsupported
from loop_desktop.backends.loop_server.api import USUAL_WAITS, Api, Json, Waits, route
from loop_desktop.backends.loop_server.files import ServerFiles
from loop_desktop.backends.loop_server.following import follow
from loop_desktop.backends.loop_server.jobs import Jobs
from loop_desktop.backends.loop_server.mirror import Mirror, OutOfStep, messages_in
from loop_desktop.backends.loop_server.outbox import Outbox
from loop_desktop.backends.loop_server.projection import Projection
from loop_desktop.backends.loop_server.refusals import ServerRefusal
from loop_desktop.backends.loop_server.standing import (
    answers_for,
    commands_of,
    model_id,
    options_of,
    plan_id,
    problem_of,
    ready_plan,
    requests_of,
    run_of,
    usage_of,
)
from loop_desktop.backends.transcripts.records import mapping, mappings, string
from loop_desktop.conversation.events import Event, Resolve, State
from loop_desktop.conversation.messages import Message
from loop_desktop.conversation.state import (
    Ability,
    Approval,
    Info,
    Loading,
    Problem,
    Prompt,
    Questions,
    Reply,
    ServerLink,
)
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.workspace.workspace import Workspace

AGENT = "Loop"
_ALWAYS = Ability.COMPACT | Ability.STEER | Ability.ASK_FIRST | Ability.RUN_ELSEWHERE


def chat_id(session: str) -> str:
    return f"loop-server-{session}"


class LoopBackend(Backend, Prompting, ServerHistory):
    abilities = _ALWAYS

    def __init__(
        self, url: str, session: str, project: str = "", waits: Waits = USUAL_WAITS, first_draft: str = ""
    ) -> None:
        """`first_draft` names the draft of a new chat, which the server does not list or save before a prompt."""
        self._first_draft = first_draft
        self.id = chat_id(session)
        self.session = session
        self.prompting = self
        self.server = self
        self.state_changed: Signal[[]] = Signal()
        """The queue, `resumable` or `unread` may have changed. It comes before the events that go with that."""
        self._api = Api(url, waits)
        self._path = route("sessions", session)
        self._project = project
        self._mirror = Mirror()
        self._projection = Projection(self._mirror)
        self.outbox = Outbox(self._api, self._path, self._mirror)
        self._emit: Emit = lambda _: None
        self._jobs = Jobs()
        self._paging = asyncio.Lock()
        self._hurry = asyncio.Event()
        self._answered = asyncio.Event()
        self._back = asyncio.Event()
        self._offline = ""
        self._notice = ""
        self._reading = False
        self._compacted_here = False
        self._models: list[Json] = []
        self._sent: dict[type, State] = {}
        self._requests: dict[str, Approval | Questions] = {}

    @property
    def address(self) -> ServerAddress:
        if self._first_draft:
            return ServerAddress(self._api.url, folder=self._project)
        return ServerAddress(self._api.url, self.session)

    @property
    def workspace(self) -> Workspace:
        return Workspace(self._project, is_local=self._api.is_local)

    @property
    def draft_id(self) -> str:
        return self._first_draft or self.id

    @property
    def resumable(self) -> bool:
        return bool(self._mirror.state.get("canResume")) and self._mirror.settled

    @property
    def unread(self) -> bool:
        return bool(self._mirror.state.get("unread"))

    @property
    def idle(self) -> bool:
        return self._mirror.operation == "idle"

    async def open(self, emit: Emit) -> None:
        self._emit = emit
        self._jobs.start("stream", follow(self._connect, self._receive, self._lost, self._hurry, self._api.waits))
        await self._answered.wait()
        if not self._mirror.stream:
            raise UserError(self._offline)

    async def close(self) -> None:
        """The run goes on: it belongs to the server."""
        self._emit = lambda _: None
        await self._jobs.end()
        await self._api.close()

    async def prompt(self, prompt: Prompt) -> None:
        """Return once the server has started or queued the prompt."""
        await self._deliver(prompt, steering=False)

    async def steer(self, prompt: Prompt) -> bool:
        await self._deliver(prompt, steering=True)
        return True

    def show_note(self, message: Message) -> None:
        self._send(self._projection.note(message))

    async def _deliver(self, prompt: Prompt, *, steering: bool) -> None:
        if self._offline:
            raise UserError(self._offline)
        if prompt.skills and not self.outbox.skills:
            await self._fetch_skills()
        await self.outbox.deliver(prompt, steering=steering)
        self._first_draft = ""
        self._jobs.start("recover", self.outbox.recover())

    async def stop(self) -> None:
        await self._api.send("POST", self._path + "/abort", slow=True)

    async def resume(self) -> None:
        """Go on with the task that was stopped, or else with a queue that a failure halted."""
        if self.resumable or not self.outbox.queue:
            await self._api.send("POST", self._path + "/resume")
        elif self.idle:
            item = min(self.outbox.queue, key=lambda item: item.editing)
            if item.editing:
                await self.outbox.change(item.id, "cancel-edit")
            await self.outbox.change(item.id, "steer")

    async def compact(self) -> None:
        self._compacted_here = True
        try:
            await self._api.send("POST", self._path + "/compact", slow=True)
        except ServerRefusal as refusal:
            if refusal.message == "Run cancelled":
                raise Cancelled from refusal
            raise

    async def approve(self, approval_id: str, answer_id: str) -> None:
        plan = ready_plan(self._mirror)
        if approval_id != plan_id(plan):
            path = route("sessions", self.session, "approvals", approval_id)
            await self._api.send("POST", path, {"decision": answer_id})
        elif self.outbox.queue:
            raise UserError(tr("Send or remove the queued prompts before you answer the plan."))
        else:
            body = {"id": plan.get("id"), "version": plan.get("version")}
            await self._api.send("POST", route("sessions", self.session, answer_id), body)

    async def answer(self, questions_id: str, replies: Sequence[Reply]) -> None:
        card = self._requests.get(questions_id)
        if not isinstance(card, Questions):
            raise ServerRefusal("user_input_not_pending")
        body = {"answers": list(answers_for(card, replies))}
        await self._api.send("POST", route("sessions", self.session, "user-input", questions_id), body)

    async def choose(self, option_id: str, choice_id: str) -> None:
        current = mapping(self._mirror.snapshot.get("model"))
        if option_id == "permission":
            await self._api.send("PUT", self._path + "/permission", {"preset": choice_id})
        elif option_id == "planning":
            await self._api.send("PUT", self._path + "/mode", {"mode": choice_id})
        elif option_id == "effort":
            body = {"provider": current.get("provider"), "id": current.get("id"), "effort": choice_id}
            await self._api.send("PUT", self._path + "/model", body)
        elif option_id == "model":
            model = next((m for m in [*self._models, current] if model_id(m) == choice_id), {})
            await self._api.send("PUT", self._path + "/model", {name: model.get(name) for name in ("provider", "id")})
        else:
            raise Unsupported

    async def retry(self) -> bool:
        if self._offline:
            self._hurry.set()
        elif not self.is_saved:
            await self._api.send("POST", self._path + "/flush")
        return False

    @property
    def is_saved(self) -> bool:
        """It is never `unsaved`: the server holds the chat, so quitting loses nothing."""
        return not self._mirror.state.get("hasPendingSave")

    async def load_earlier(self) -> None:
        mirror = self._mirror
        asked = self._mirror.start
        async with self._paging:
            if mirror.start != asked or not asked:
                return
            stream = mirror.stream
            page = mapping(await self._api.get(self._path + "/history", streamId=stream, before=asked))
            if mirror.prepend(page):
                self._send(self._projection.prepend(asked))
            elif (mirror.stream, mirror.start) == (stream, asked):
                raise ServerRefusal("invalid_history_cursor")

    async def load_all(self) -> None:
        mirror = self._mirror
        try:
            while mirror.start:
                self._emit(Loading(1 - mirror.start / mirror.total))
                await self.load_earlier()
        finally:
            self._emit(Loading())

    @property
    def files(self) -> ServerFiles:
        return ServerFiles(self._api, self._path)

    def set_reading(self, reading: bool) -> None:
        self._reading = reading
        if self._owes_receipt():
            self._jobs.start("receipt", self._send_receipts())

    def _owes_receipt(self) -> bool:
        return self._reading and self.unread and self._mirror.settled and not self._offline

    async def _send_receipts(self) -> None:
        while self._owes_receipt():
            count = self._mirror.total
            read = False
            body = {"workspaceId": self._mirror.snapshot.get("workspaceId"), "messageCount": count}
            with suppress(UserError):
                read = bool((await self._api.send("PUT", self._path + "/read", body)).get("read"))
            if count == self._mirror.total:
                if read:
                    return
                await asyncio.sleep(self._api.waits.receipt)

    def _connect(self) -> AsyncGenerator[Json, None]:
        mirror = self._mirror
        cursor = {} if mirror.seq is None else {"cursor": f"{mirror.stream}:{mirror.seq}"}
        return self._api.frames(self._path + "/events", approvals=1, **cursor)

    def _receive(self, frame: Json) -> bool:
        mirror = self._mirror
        stream = mirror.stream
        start = mirror.start
        snapshot = mapping(frame.get("snapshot"))
        try:
            if self._leaves_hole(frame, snapshot):
                self._jobs.start("bridge", self._bridge(frame))
                return False
            since = mirror.apply(frame)
        except OutOfStep:
            mirror.seq = None
            return False
        returned = bool(self._offline) or not stream
        self._offline = ""
        self._notice = ""
        if since is not None:
            streaming = mapping(frame.get("event")).get("type") == "message_update"
            self._send(self._projection.update(since, timings=not streaming))
            if streaming and not returned:
                return True
        if snapshot and since is not None:
            self.outbox.observe()
        if returned or (stream, start) != (mirror.stream, mirror.start):
            self._back.set()
            self._jobs.start("recover", self.outbox.recover())
            self._jobs.start("models", self._fetch_models())
            self._jobs.start("skills", self._discover_skills())
        self._publish()
        self._answered.set()
        return True

    def _leaves_hole(self, frame: Json, snapshot: Json) -> bool:
        """More than three rounds passed unseen, so this snapshot does not reach back to what is loaded."""
        start = mapping(snapshot.get("history")).get("start")
        return frame.get("streamId") == self._mirror.stream and type(start) is int and start > self._mirror.total

    async def _bridge(self, frame: Json) -> None:
        """Fetch the rounds in between first, so that loaded history and the reading position survive."""
        mirror = self._mirror
        snapshot = frame["snapshot"]
        state = mapping(snapshot.get("state"))
        history = snapshot["history"]
        with suppress(UserError, OutOfStep):
            while self._leaves_hole(frame, snapshot):
                query = {"streamId": mirror.stream, "before": history["start"]}
                page = mapping(await self._api.get(self._path + "/history", **query))
                if not (messages := messages_in(page)):
                    return
                state["messages"] = messages + messages_in(state)
                history["start"] -= len(messages)
            if frame.get("streamId") == mirror.stream:
                if (since := mirror.apply(frame | {"type": "session.snapshot"})) is not None:
                    self._send(self._projection.update(since))
                self._hurry.set()

    def _lost(self, why: str) -> None:
        self._offline = why
        self._answered.set()
        if self._mirror.stream:
            self._back.clear()
            self._notice = self._notice and why
            self._jobs.start("notice", self._announce_loss())
            self._publish()

    async def _announce_loss(self) -> None:
        while self._offline and not self._notice:
            try:
                async with asyncio.timeout(self._api.waits.notice):
                    await self._back.wait()
            except TimeoutError:
                self._notice = self._offline
                self._publish()

    async def _fetch_models(self) -> None:
        with suppress(UserError):
            self._models = mappings(await self._api.get(route("models")))
            self._publish()

    async def _discover_skills(self) -> None:
        with suppress(UserError):
            while await self._fetch_skills():
                await asyncio.sleep(self._api.waits.first_retry)

    async def _fetch_skills(self) -> bool:
        """Return whether the server is still looking for more."""
        project = string(self._mirror.snapshot.get("workspaceId"))
        found = mapping(await self._api.get(route("settings", "skills"), **{"workspaceId": project} if project else {}))
        self.outbox.skills = [s for s in mappings(found.get("skills")) if s.get("enabled") and not s.get("error")]
        self._publish()
        return bool(found.get("discovering"))

    def _publish(self) -> None:
        mirror = self._mirror
        inputs = mapping(mirror.snapshot.get("model")).get("input")
        if isinstance(inputs, list) and "image" not in inputs:
            self.abilities = _ALWAYS
        else:
            self.abilities = _ALWAYS | Ability.IMAGES
        self._compacted_here &= mirror.operation != "prompt"
        self.state_changed.emit()
        before = self._requests
        self._requests = {request.id: request for request in requests_of(mirror, self._project)}
        self._send([Resolve(name) for name in before.keys() - self._requests.keys()])
        self._send([request for name, request in self._requests.items() if name not in before])
        notice = self._notice and Problem(tr("Reconnecting to the Loop server…"), self._notice, can_retry=True)
        states: tuple[State, ...] = (
            Info(string(mapping(mirror.state.get("title")).get("text")), AGENT, self._project, self.session),
            ServerLink(self._offline, mirror.stream),
            notice or problem_of(mirror, reported=self._compacted_here),
            usage_of(mirror),
            options_of(mirror, self._models),
            commands_of(self.outbox.skills),
            run_of(mirror),
        )
        for state in states:
            if self._sent.get(type(state)) != state:
                self._sent[type(state)] = state
                self._emit(state)
        self.set_reading(self._reading)

    def _send(self, events: Sequence[Event]) -> None:
        for event in events:
            self._emit(event)
