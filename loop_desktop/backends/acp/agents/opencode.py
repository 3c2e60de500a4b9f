"""OpenCode.

Version 1 also listens on a port, which is the only way to its questions, its sub-agents' approvals and its forks.
Version 2 has no port. It sends the first two over ACP, and cannot be steered or forked.
"""

import asyncio
import base64
import contextlib
import hashlib
import json
import secrets
import socket
from collections.abc import Callable, Coroutine, Mapping
from types import MappingProxyType
from typing import Any
from urllib.parse import quote

from loop_desktop.backends.acp.agents import opencode_permissions
from loop_desktop.backends.acp.agents.agent import Agent, Ask, Launch, McpPlan, OpenPrompt, with_configuration
from loop_desktop.backends.acp.agents.opencode_version import is_version_2
from loop_desktop.backends.acp.agents.question_lists import as_form, chosen_in
from loop_desktop.backends.acp.fields import Json, at, integer, objects, string
from loop_desktop.conversation.branches import ForkPoint
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr, translatable

Relay = Callable[[Json, OpenPrompt], Coroutine[Any, Any, None]]

POLL_SECONDS = 0.3
FORK_SECONDS = 40
_KINDS = {"bash": "execute", "edit": "edit", "read": "read"}


class OpenCode(Agent):
    id = "opencode"
    name = "OpenCode"
    usual_command = ("opencode", "acp")
    packages = ("opencode-ai@1.19.5",)
    registry_ids = ("opencode",)
    steers_by_prompt = True
    compacts = True
    forks_whole_turns = True
    counts_whole_turn = False
    mcp_files = dict.fromkeys(
        ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"), "mcp"
    )
    modes = MappingProxyType({"build": translatable("Ask before changes"), "plan": translatable("Plan first")})
    port = 0
    _is_version_2 = False
    _password = ""
    _servers = McpPlan()
    _tasks: Mapping[str, str] = MappingProxyType({})
    """The calls that started sub-agents, by their descriptions."""
    _delegated = False
    _asked = False
    _turn: OpenPrompt | None = None

    async def launch(self) -> Launch:
        launch = await super().launch()
        self._is_version_2 = await is_version_2(launch)
        self.steers_by_prompt = not self._is_version_2
        if self._is_version_2:
            return launch
        command, env = launch
        words = [part for word in command for part in word.split("=", 1)]
        given = words[words.index("--port") + 1] if "--port" in words[:-1] else ""
        self.port = int(given) if given.isdecimal() else _free_port()
        self._password = secrets.token_urlsafe(32)
        if not given:
            command += ["--port", str(self.port)]
        if "--hostname" not in words:
            command += ["--hostname", "127.0.0.1"]
        login = {"OPENCODE_SERVER_USERNAME": "opencode", "OPENCODE_SERVER_PASSWORD": self._password}
        return Launch(command, {"OPENCODE_ENABLE_QUESTION_TOOL": "1"} | env | login)

    def with_servers(self, launch: Launch, servers: McpPlan) -> Launch:
        self._servers = servers
        switched_off: Json = {"enabled": False}
        if self._is_version_2:
            # It ignores an entry that describes no server.
            switched_off |= {"type": "local", "command": ["false"]}
        entries = dict.fromkeys(servers.refused, switched_off)
        return with_configuration(launch, "OPENCODE_CONFIG_CONTENT", "mcp", entries)

    def asking_first(self, launch: Launch, folder: str) -> Launch:
        return opencode_permissions.asking_first(launch, folder, self._servers.wanted, is_version_2=self._is_version_2)

    def asked_call(self, call: Json) -> Json:
        return call | _diffs_in(call.get("rawInput"), known=objects(call, "content"))

    def rewrite(self, update: Json) -> list[Json]:
        if "toolCallId" not in update:
            return [update]
        if update.get("sessionUpdate") == "tool_call":
            # Only the first title is the tool's name.
            update.setdefault("name", self._servers.usual_name(string(update, "title"), "_"))
        self._delegated |= update.get("kind") == "think"
        self._asked |= update.get("name") == "question"
        update["exitCode"] = integer(update, "rawOutput", "metadata", "exit")
        update["childSession"] = string(update, "rawOutput", "metadata", "sessionId")
        update["childSession"] = update["childSession"] or string(update, "rawOutput", "metadata", "sessionID")
        self._follow_sub_agents(update)
        todos = at(update, "rawInput", "todos")
        if isinstance(todos, list):
            return [update, {"sessionUpdate": "plan", "entries": todos}]
        return [update]

    def _follow_sub_agents(self, update: Json) -> None:
        """Version 2 sends a sub-agent's calls among its parent's, marked with the description that it was given."""
        call_id = string(update, "toolCallId")
        if child := at(update, "_meta", "opencode/child-session"):
            parent = self._tasks.get(string(child, "title")) or next(reversed(list(self._tasks.values())), "")
            update["parentCall"] = parent
        elif update.get("kind") == "think" and (description := string(update, "rawInput", "description")):
            self._tasks = {**self._tasks, description: call_id}

    def can_fork(self, point: ForkPoint, *, moves: bool) -> bool:
        """A copy that is opened in another folder never hears the answer to an approval."""
        return not moves and not self._is_version_2

    async def fork(self, point: ForkPoint, place: Json, ask: Ask) -> Json:
        """Its `session/fork` copies everything, whatever it is told, so the cut is made over the port."""
        if self._is_version_2:
            raise UserError(tr("This chat cannot do that."))
        session = f"/session/{quote(point.session, safe='')}"
        query = f"?directory={quote(place['cwd'], safe='')}"
        messages = objects(await asyncio.to_thread(self._exchange, f"{session}/message{query}", None, FORK_SECONDS))
        later = (message for message in _after(messages, point) if string(message, "info", "role") == "user")
        cut = next(({"messageID": string(message, "info", "id")} for message in later), {})
        copy = string(await asyncio.to_thread(self._exchange, f"{session}/fork{query}", cut, FORK_SECONDS), "id")
        if not copy:
            raise UserError(tr("The agent gave no reason."))
        return await ask("session/resume", place | {"sessionId": copy}) | {"sessionId": copy}

    async def attend(self, turn: OpenPrompt) -> None:
        if self._is_version_2:
            return
        self._turn = turn
        self._delegated = False
        self._asked = False
        await asyncio.gather(
            self._serve("/permission", turn, lambda: self._delegated, self._relay),
            self._serve("/question", turn, lambda: self._delegated or self._asked, self._relay_questions),
        )

    async def lasting_scope(self, call: Json) -> str:
        for request in objects(self._turn and await self._call("/permission", self._turn)):
            patterns = request.get("always")
            if string(request, "tool", "callID") == call.get("toolCallId") and isinstance(patterns, list):
                fields = {"tool": string(request, "permission"), "patterns": ", ".join(map(str, patterns))}
                if patterns == ["*"]:
                    return tr("Every use of {tool}, until the agent restarts", **fields)
                return tr("{tool} for {patterns}, until the agent restarts", **fields)
        return ""

    async def _serve(self, path: str, turn: OpenPrompt, expected: Callable[[], bool], relay: Relay) -> None:
        """Relay each request that the port lists, for as long as it does."""
        asked: dict[str, asyncio.Task[None]] = {}
        try:
            while True:
                await asyncio.sleep(POLL_SECONDS)
                if not expected() or (listed := await self._call(path, turn)) is None:
                    continue
                waiting = {string(request, "id"): request for request in objects(listed)}
                for gone in asked.keys() - waiting.keys():
                    asked.pop(gone).cancel()
                for request_id, request in waiting.items():
                    if request_id not in asked:
                        asked[request_id] = asyncio.create_task(relay(request, turn))
        finally:
            for task in asked.values():
                task.cancel()

    async def _relay_questions(self, request: Json, turn: OpenPrompt) -> None:
        path = f"/question/{quote(string(request, 'id'), safe='')}"
        questions = objects(request, "questions")
        form = as_form(questions, string(request, "sessionID"), string(request, "tool", "callID"))
        while True:
            answer = await turn.elicit(form)
            if answer["action"] == "cancel":
                return
            answers = [chosen_in(answer, number) for number in range(len(questions))]
            if await self._call(f"{path}/reply", turn, {"answers": answers}) is not None:
                return

    async def _relay(self, request: Json, turn: OpenPrompt) -> None:
        path = f"/permission/{quote(string(request, 'id'), safe='')}/reply"
        # The main session's own requests do arrive over ACP.
        while request.get("sessionID") != turn.session_id:
            chosen = string(await turn.ask(_as_acp(request)), "outcome", "optionId")
            # An answer that did not arrive is asked for again, since the turn would hang without it.
            if await self._call(path, turn, {"reply": chosen or "reject"}) is not None or not chosen:
                return

    async def _call(self, path: str, turn: OpenPrompt, body: Json | None = None) -> Any:
        return await asyncio.to_thread(self._exchange, f"{path}?directory={quote(turn.project, safe='')}", body)

    def _exchange(self, path: str, body: Json | None, patience: float = 5) -> Any:
        from http.client import HTTPConnection, HTTPException

        login = base64.b64encode(f"opencode:{self._password}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        try:
            with contextlib.closing(HTTPConnection("127.0.0.1", self.port, timeout=patience)) as connection:
                if body is None:
                    connection.request("GET", path, None, headers)
                else:
                    connection.request("POST", path, json.dumps(body), headers)
                response = connection.getresponse()
                return json.loads(response.read()) if response.status == 200 else None
        except (OSError, HTTPException, ValueError):
            return None


def _after(messages: list[Json], point: ForkPoint) -> list[Json]:
    occurrence = 0
    for index, message in enumerate(messages):
        if point.fingerprint and string(message, "info", "role") == "assistant":
            texts = (string(part, "text") for part in objects(message, "parts") if part.get("type") == "text")
            occurrence += hashlib.sha256("\n".join(texts).encode(errors="replace")).hexdigest() == point.fingerprint
        if string(message, "info", "id") == point.message or (occurrence and occurrence == point.occurrence):
            return messages[index + 1 :]
    raise UserError(tr("The turn was not found in its session."))


def _diffs_in(details: object, known: list[Json]) -> Json:
    """Return the `content` that shows a request's edits.

    It takes the indentation off its patches, and leaves out each diff whose patch then no longer applies.
    """
    patches = {string(file, "filePath"): string(file, "patch") for file in objects(details, "files")}
    patches = patches or {string(details, "filepath"): string(details, "diff")}
    if not all(patches.values()) or len(known) >= len(patches):
        return {}
    return {"content": [{"type": "diff", "path": path, "patch": patch} for path, patch in patches.items()]}


def _as_acp(request: Json) -> Json:
    name = string(request, "permission")
    details = at(request, "metadata")
    patterns = request.get("patterns")
    title = "\n".join(map(str, patterns)) if isinstance(patterns, list) else name
    call = {
        "toolCallId": string(request, "tool", "callID") or string(request, "id"),
        "name": name,
        "kind": _KINDS.get(name, "other"),
        "title": title,
        "rawInput": details or None,
    }
    options = [
        {"optionId": "once", "kind": "allow_once", "name": tr("Allow once")},
        {"optionId": "always", "kind": "allow_always", "name": tr("Always allow")},
        {"optionId": "reject", "kind": "reject_once", "name": tr("Reject")},
    ]
    return {"sessionId": request.get("sessionID"), "toolCall": call, "options": options}


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
