"""Prompts on their way into the server's saved history. None is sent twice, and one that is lost is handed back."""

import asyncio
import re
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from loop_desktop.backends.loop_server.api import Api, Json
from loop_desktop.backends.loop_server.content import prompt_in
from loop_desktop.backends.loop_server.mirror import Mirror, messages_in, number
from loop_desktop.backends.loop_server.refusals import ServerRefusal, Unreachable
from loop_desktop.backends.transcripts.records import mapping, mappings, string
from loop_desktop.conversation.messages import PASTED, File, Image
from loop_desktop.conversation.state import Prompt
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal

_MOST_FILES = 4
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f]")


class Queued(NamedTuple):
    id: str
    prompt: Prompt
    steering: bool
    editing: bool
    """Some page has begun to edit it, and may since have been closed."""


@dataclass
class Sent:
    id: str
    prompt: Prompt
    stream: str
    since: int
    """Its message cannot have a lower index."""
    tried: bool = False
    """A request went out and no reply came."""


class Outbox:
    def __init__(self, api: Api, path: str, mirror: Mirror) -> None:
        self.queue: list[Queued] = []
        self.skills: list[Json] = []
        self.lost: Signal[[Prompt]] = Signal()
        """The server took this prompt and did not keep it."""
        self._api = api
        self._path = path
        self._mirror = mirror
        self._owed: dict[str, Sent] = {}
        self._unsure: dict[Prompt, Sent] = {}
        self._claimed: dict[int, str] = {}
        self._unconfirmed: set[str] = set()
        """The user still has these prompts, so they are not handed back, though a snapshot may show them queued."""

    @property
    def stranded(self) -> list[Sent]:
        """The prompts that a server accepted before it restarted, and may not have saved."""
        stream = self._mirror.stream
        return [sent for sent in self._owed.values() if sent.stream != stream and sent.id not in self._unconfirmed]

    def fields(self, prompt: Prompt) -> Json:
        ids = {string(skill.get(name)): skill.get("id") for name in ("name", "handle", "id") for skill in self.skills}
        if not ids.keys() >= set(prompt.skills):
            raise ServerRefusal("skills_unavailable")
        prompt = _acceptable(prompt)
        parts = prompt.attachments
        fields = {
            "images": [{"type": "image", "mimeType": p.mime_type, "data": p.data} for p in parts if type(p) is Image],
            "files": [{"name": part.name, "text": part.text} for part in parts if type(part) is File],
            "skills": list(dict.fromkeys(ids[name] for name in prompt.skills)),
        }
        return {"text": prompt.text, **fields}

    async def deliver(self, prompt: Prompt, *, steering: bool = False) -> None:
        """After a failure, sending the same prompt again goes on with the same request."""
        fields = self.fields(prompt)
        mirror = self._mirror
        waits = self._api.waits
        sent = self._unsure.pop(prompt, None) or Sent(str(uuid.uuid4()), prompt, mirror.stream, mirror.total)
        deadline = time.monotonic() + waits.delivery
        self._unconfirmed.add(sent.id)
        while True:
            try:
                await self._post(sent, fields)
                break
            except Unreachable as error:
                self._unsure[prompt] = sent
                if time.monotonic() > deadline:
                    words = tr("The Loop server did not confirm the prompt. Send it again: it will not run twice.")
                    raise UserError(words) from error
                await asyncio.sleep(waits.first_retry)
                self._unsure.pop(prompt, None)
            except UserError as error:
                if sent.tried and not (isinstance(error, ServerRefusal) and error.code == "delivery_unknown"):
                    self._unsure[prompt] = sent
                raise
        self._unconfirmed.discard(sent.id)
        # The run can be over before its request is answered.
        self._settle()
        if mirror.snapshot.get("requestId") != sent.id:
            # It is in the queue, where the user can see it and start it, if this fails.
            with suppress(UserError):
                await (self.change(sent.id, "steer") if steering else self._start_if_held(sent))

    async def change(self, item: str, action: str, **fields: object) -> None:
        await self._api.send("POST", self._path + "/queue", {"id": item, "action": action, **fields})
        if action == "delete":
            self._owed.pop(item, None)
            self._unconfirmed.add(item)

    def observe(self) -> None:
        """Take in the queue of a new snapshot, and stop watching over the prompts that it shows to be saved."""
        mirror = self._mirror
        before = {item.id: item.prompt for item in self.queue}
        self.queue = []
        for item in mappings(mirror.state.get("queue")):
            name = string(item.get("id"))
            prompt = prompt_in(item.get("content"), self._handles(item.get("skills")))
            prompt = before[name] if before.get(name) == prompt else prompt
            self.queue.append(Queued(name, prompt, bool(item.get("steering")), bool(item.get("editing"))))
            self._owed[name] = Sent(name, prompt, mirror.stream, mirror.total)
        self._settle()

    def _settle(self) -> None:
        mirror = self._mirror
        if mirror.settled:
            queued = {item.id for item in self.queue}
            accepted = mirror.snapshot.get("acceptedRequestIds")
            for sent in list(self._owed.values()):
                known = not isinstance(accepted, list) or sent.id in accepted
                if sent.stream == mirror.stream and known and sent.id not in queued:
                    del self._owed[sent.id]
                    failed = mirror.state.get("outcome") in ("error", "cancelled")
                    found = self._claim(sent, mirror.start, mirror.messages) or sent.since < mirror.start
                    if (
                        not found
                        and failed
                        and sent.id not in self._unconfirmed
                        and mirror.snapshot.get("requestId") == sent.id
                    ):
                        self.lost.emit(sent.prompt)

    async def recover(self) -> None:
        """Hand back the stranded prompts that are not in the history. A restart empties the server's queue."""
        while stranded := self.stranded:
            known = self._mirror.stream
            try:
                stream, start, messages = await self._history(min(sent.since for sent in stranded))
            except UserError as error:
                if not (isinstance(error, ServerRefusal) and error.code == "session_not_found"):
                    await asyncio.sleep(self._api.waits.first_retry)
                    continue
                stream = ""
                start = 0
                messages = []
            # The server may have taken a prompt since a restart that our stream has yet to show.
            lost = [sent for sent in stranded if sent.stream != stream]
            if not lost and known == self._mirror.stream and stranded == self.stranded:
                return
            for sent in lost:
                if self._owed.pop(sent.id, None) and not self._claim(sent, start, messages):
                    self.lost.emit(sent.prompt)

    def give_up(self) -> None:
        """Hand back what was queued on a server that is gone, since closing the chat would forget it."""
        for name in dict.fromkeys([*(sent.id for sent in self.stranded), *(item.id for item in self.queue)]):
            if (sent := self._owed.pop(name, None)) and name not in self._unconfirmed:
                self.lost.emit(sent.prompt)

    async def _post(self, sent: Sent, fields: Json) -> None:
        if sent.tried:
            snapshot = mapping(await self._api.get(self._path))
            if snapshot.get("streamId") != sent.stream:
                _, start, messages = await self._history(sent.since)
                if self._claim(sent, start, messages):
                    return
                raise ServerRefusal("delivery_unknown")
        body = {name: value for name, value in fields.items() if value != []}
        try:
            await self._api.send("POST", self._path + "/prompt", {"requestId": sent.id, "streamId": sent.stream} | body)
        except Unreachable:
            sent.tried = True
            raise
        except ServerRefusal as error:
            if error.code != "delivery_unknown":
                raise
            if not sent.tried:
                sent.stream = string(mapping(await self._api.get(self._path)).get("streamId"))
            raise Unreachable(str(error)) from error
        self._owed.setdefault(sent.id, sent)

    async def _start_if_held(self, sent: Sent) -> None:
        """After Stop or a failure the server only queues a prompt, though whoever sent it expects it to run."""
        snapshot = mapping(await self._api.get(self._path))
        state = mapping(snapshot.get("state"))
        held = snapshot.get("operation") == "idle" or state.get("canResume")
        if held and any(item.get("id") == sent.id for item in mappings(state.get("queue"))):
            await self.change(sent.id, "steer")

    async def _history(self, since: int) -> tuple[str, int, list[Json]]:
        snapshot = mapping(await self._api.get(self._path))
        start = number(mapping(snapshot.get("history")).get("start"))
        messages = messages_in(mapping(snapshot.get("state")))
        stream = string(snapshot.get("streamId"))
        while start > since:
            page = messages_in(mapping(await self._api.get(self._path + "/history", streamId=stream, before=start)))
            if not page:
                break
            start = start - len(page)
            messages = page + messages
        return stream, start, messages

    def _claim(self, sent: Sent, start: int, messages: list[Json]) -> bool:
        """Find the prompt's own message. Each vouches for one prompt only, as the same words can be sent twice."""
        for index, message in enumerate(messages, start):
            free = (
                index >= sent.since and self._claimed.get(index, sent.id) == sent.id and message.get("role") == "user"
            )
            if free and _gist(prompt_in(message.get("content"))) == _gist(sent.prompt):
                self._claimed[index] = sent.id
                return True
        return False

    def _handles(self, skills: object) -> tuple[str, ...]:
        handles = {string(skill.get("id")): string(skill.get("handle")) for skill in self.skills}
        if isinstance(skills, list):
            ids = [string(s) or string(mapping(s).get("id")) for s in skills]
        else:
            ids = []
        return tuple(handles.get(name, name) for name in ids)


def _acceptable(prompt: Prompt) -> Prompt:
    """Put long pastes back into the text if Loop would refuse them as files."""
    files = [part for part in prompt.attachments if type(part) is File]
    pastes = [file for file in files if file.mime_type == PASTED]
    if len(files) <= _MOST_FILES and not any(_CONTROL.search(file.text) for file in pastes):
        return prompt
    text = "\n\n".join(filter(None, [prompt.text, *(file.text for file in pastes)]))
    return Prompt(text, tuple(part for part in prompt.attachments if part not in pastes), prompt.skills)


def _gist(prompt: Prompt) -> tuple[str, list[str]]:
    prompt = _acceptable(prompt)
    return prompt.text.strip(), sorted(p.data if isinstance(p, Image) else p.text for p in prompt.attachments)
