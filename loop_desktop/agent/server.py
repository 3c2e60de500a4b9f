"""The ACP methods."""

import asyncio
import base64
import contextlib
import re
from pathlib import Path

import msgspec
from msgspec.structs import replace

from loop_desktop import __version__
from loop_desktop.agent.history import PromptEntry, SessionLog, new_id
from loop_desktop.agent.instructions import find_skills, named_skill
from loop_desktop.agent.mcp_tools import McpTools
from loop_desktop.agent.permissions import Preset
from loop_desktop.agent.session import Session
from loop_desktop.agent.updates import Client, UpdateSender
from loop_desktop.agent.wire import Wire, meta
from loop_desktop.host.errors import UserError
from loop_desktop.host.imports import import_in_background
from loop_desktop.host.json_rpc import Json
from loop_desktop.host.language import plural, tr, translatable
from loop_desktop.host.model_profiles import Profile, load_profiles
from loop_desktop.host.task_set import TaskSet

_PLANNING = "collaboration_mode"


class Server:
    def __init__(self, profile: Profile, preset: Preset | None) -> None:
        self._profile = profile
        self._preset = preset
        self._sessions: dict[str, Session] = {}
        self._background = TaskSet()
        self._client = Client()
        self._wire = Wire(
            {
                "initialize": self._initialize,
                "session/new": lambda params: self._open(SessionLog(new_id(), _project(params)), params),
                "session/load": lambda params: self._open(_saved(params), params, replay=True),
                "session/resume": lambda params: self._open(_saved(params), params),
                "session/fork": lambda params: self._open(_forked(params), params),
                "session/prompt": self._prompt,
                "session/cancel": self._cancel,
                "_session/steering": self._steer,
                "session/set_config_option": self._choose,
                "session/set_mode": lambda p: self._choose(p | {"configId": "mode", "value": p["modeId"]}),
            }
        )

    async def serve(self) -> None:
        await self._wire.serve()
        for session in self._sessions.values():
            session.stop()
        await asyncio.gather(*(s.task for s in self._sessions.values() if s.task), return_exceptions=True)
        await asyncio.gather(*(session.mcp.close() for session in self._sessions.values()))

    async def _initialize(self, params: Json) -> Json:
        self._client = Client(
            has_compaction=_advertises(params, "session", "compaction"),
            has_notices=_advertises(params, "session", "notices"),
            has_forms=_advertises(params, "elicitation", "form"),
        )
        return {
            "protocolVersion": 1,
            "agentInfo": {"name": "loop-desktop", "title": "Loop Desktop", "version": __version__},
            "agentCapabilities": {
                "loadSession": True,
                "promptCapabilities": {"image": True, "embeddedContext": True},
                "sessionCapabilities": {"resume": {}, "fork": {}},
                "mcpCapabilities": {"http": True, "sse": True},
            },
            "authMethods": [],
            "_meta": {"loopDesktop": {"version": 1}, "steering": {"supported": True}},
        }

    def _session(self, params: Json) -> Session:
        if session := self._sessions.get(params["sessionId"]):
            return session
        raise UserError(tr("The chat {id} is not open.", id=params["sessionId"]))

    async def _open(self, history: SessionLog, params: Json, replay: bool = False) -> Json:
        if history.session in self._sessions:
            _require_idle(self._sessions[history.session])
            self._background.start(self._sessions[history.session].mcp.close())
        updates = UpdateSender(
            self._wire, history, self._client, lambda: self._options(self._sessions[history.session])
        )
        servers = msgspec.convert(params.get("mcpServers") or [], list[Json])
        mcp = McpTools(servers, history.project, updates.notice_once)
        session = Session(history, updates, self._models()[self._profile.name], self._preset, mcp)
        session.save_choices()
        self._sessions[history.session] = session
        if replay:
            updates.replay()
        if history.damaged:
            text = plural(
                history.damaged,
                "{n} damaged line of history was left out.",
                "{n} damaged lines of history were left out.",
            )
            updates.send("session_info_update", **meta(warning=text))
        self._announce(session)
        available = [{"id": choice["value"], **choice} for choice in _presets()]
        modes = {"currentModeId": session.rights.preset, "availableModes": available}
        return {"sessionId": history.session, "configOptions": self._options(session), "modes": modes}

    def _announce(self, session: Session) -> None:
        """Send commands and usage once the client has our answer, and load the provider before the first prompt."""

        async def announce() -> None:
            _offer_commands(session)
            session.report_usage()
            window = session.window
            # The first prompt reports whatever is wrong.
            with contextlib.suppress(Exception):
                await import_in_background("loop_desktop.agent.model")
                if session.task:
                    return
                async with session.connection.open(load=False):
                    if session.window != window:
                        session.report_usage()

        self._background.start(announce())

    def _models(self) -> dict[str, Profile]:
        own = self._profile
        models = {own.name: own}
        with contextlib.suppress(UserError):
            for saved in load_profiles():
                if (saved.name, saved.url) == (own.name, own.url):
                    models[own.name] = replace(own, context_window=own.context_window or saved.context_window)
                else:
                    models[f"{saved.name} {saved.url}" if saved.name in models else saved.name] = saved
        return models

    def _options(self, session: Session) -> list[Json]:
        models = self._models()
        profile = session.connection.profile
        current = next((name for name, known in models.items() if known == profile), profile.name)
        listed = [{"value": name, "name": known.model, "description": known.url} for name, known in models.items()]
        efforts = {
            "default": translatable("Default"),
            "low": translatable("Low"),
            "medium": translatable("Medium"),
            "high": translatable("High"),
        }
        rows = (
            ("model", "model", translatable("Model"), current, listed),
            ("mode", "mode", translatable("Permissions"), session.rights.preset, _presets()),
            (
                _PLANNING,
                _PLANNING,
                translatable("Plan mode"),
                "plan" if session.rights.planning else "default",
                _ways(),
            ),
            (
                "effort",
                "thought_level",
                translatable("Effort"),
                session.effort,
                [{"value": v, "name": n} for v, n in efforts.items()],
            ),
        )
        keys = "id", "category", "name", "currentValue", "options"
        return [dict(zip(keys, row, strict=True), type="select") for row in rows]

    async def _choose(self, params: Json) -> Json:
        session = self._session(params)
        name = params["configId"]
        value = params["value"]
        if not any(o["id"] == name and c["value"] == value for o in self._options(session) for c in o["options"]):
            raise UserError(tr("{value} is not a choice for {option}.", value=value, option=name))
        if name == "model":
            _require_idle(session)
            session.use_model(self._models()[value])
        elif name == "mode":
            session.rights.preset = Preset(value)
            session.updates.send("current_mode_update", currentModeId=value)
        elif name == _PLANNING:
            session.rights.planning = value == "plan"
        else:
            session.effort = value
        session.save_choices()
        self._announce(session)
        return {"configOptions": self._options(session)}

    async def _cancel(self, params: Json) -> Json:
        self._session(params).stop()
        return {}

    async def _steer(self, params: Json) -> Json:
        session = self._session(params)
        prompt = replace(_read_prompt(params, session), steers=True)
        if session.steered is None or session.stopping or prompt.text.strip() == "/compact":
            return {"outcome": "promptRequired", "reason": "noRunningTurn"}
        session.steered.append(prompt)
        return {"outcome": "injected"}

    async def _prompt(self, params: Json) -> Json:
        session = self._session(params)
        _require_idle(session)
        if (skills := find_skills(session.history.project, session.updates.notice_once)) != session.skills:
            session.skills = skills
            _offer_commands(session)
        prompt = _read_prompt(params, session)
        session.stopping = False
        compacts = prompt.text.strip() == "/compact"
        session.steered = None if compacts else []
        session.task = asyncio.create_task(session.compact() if compacts else session.answer(prompt))
        try:
            reason = await session.task
        except asyncio.CancelledError:
            reason = "cancelled"
        finally:
            session.task = None
            session.steered = None
            session.report_usage()
        return {"stopReason": reason} | _spending(session)


def _spending(session: Session) -> Json:
    """A failed turn has no answer to carry its tokens, so they go with the next."""
    connection = session.connection
    if not connection.usage:
        return {}
    usage = dict.fromkeys(("inputTokens", "outputTokens", "totalTokens"), 0) | connection.usage
    connection.usage.clear()
    return {"usage": usage, "_meta": {"quota": {"model_usage": [{"model": connection.profile.model}]}}}


def _advertises(params: Json, group: str, name: str) -> bool:
    match params.get("clientCapabilities"):
        case dict(capabilities) if isinstance(capabilities.get(group), dict):
            return isinstance(capabilities[group].get(name), dict)
    return False


def _require_idle(session: Session) -> None:
    if session.task:
        raise UserError(tr("This chat is still running. Stop it or wait."))


def _project(params: Json) -> Path:
    project = Path(msgspec.convert(params["cwd"], str))
    if not project.is_dir():
        raise UserError(tr("The folder {path} does not exist.", path=project))
    return project.resolve()


def _saved(params: Json) -> SessionLog:
    return SessionLog.load(params["sessionId"], _project(params))


def _forked(params: Json) -> SessionLog:
    through = (params.get("_meta") or {}).get("loopDesktop", {}).get("through", "")
    return _saved(params).fork(msgspec.convert(through, str))


def _presets() -> list[Json]:
    warning = translatable("The agent will be able to change any file and run any command as you, without asking.")
    return [
        {
            "value": Preset.READ_ONLY,
            "name": translatable("Read only"),
            "description": translatable("Asks before every change"),
        },
        {
            "value": Preset.WORKSPACE_WRITE,
            "name": translatable("Workspace write"),
            "description": translatable("Changes the project"),
        },
        {"value": Preset.FULL_ACCESS, "name": translatable("Full access"), "description": warning}
        | meta(confirm=warning),
    ]


def _ways() -> list[Json]:
    return [
        {"value": "default", "name": translatable("Act without a plan")},
        {
            "value": "plan",
            "name": translatable("Plan first"),
            "description": translatable("Changes nothing until you approve a plan"),
        },
    ]


def _offer_commands(session: Session) -> None:
    commands: list[Json] = [{"name": "compact", "description": tr("Summarize earlier turns to free up context")}]
    for name, skill in session.skills.items():
        commands.append({"name": f"skill:{name}", "description": skill.description} | meta(skill=name))
    session.updates.send("available_commands_update", availableCommands=commands)


def _read_prompt(params: Json, session: Session) -> PromptEntry:
    texts = []
    notes = []
    images = []
    for block in msgspec.convert(params["prompt"], list[Json]):
        match block:
            case {"type": "text", "text": str(text), "_meta": {"loopDesktop": {"note": True}}}:
                notes.append(text)
            case {"type": "text", "text": str(text)}:
                texts.append(text)
            case {"type": "image", "mimeType": "image/png" | "image/jpeg" | "image/gif" | "image/webp", "data": data}:
                try:
                    base64.b64decode(data, validate=True)
                except (ValueError, TypeError):
                    raise UserError(tr("An attached image is damaged.")) from None
                images.append((block["mimeType"], data))
            case {"type": "resource", "resource": {"uri": uri, "text": text}}:
                texts.append(f'<file uri="{uri}">\n{text}\n</file>')
            case {"type": "resource_link", "uri": uri}:
                texts.append(f'<file uri="{uri}"/>')
            case _:
                raise UserError(tr("The model can take only text and PNG, JPEG, GIF or WebP images."))
    text = "\n\n".join(texts)
    names = msgspec.convert((params.get("_meta") or {}).get("loopDesktop", {}).get("skills", []), list[str])
    while command := re.match(r"/skill:(\S+)\s*", text):
        names = [*names, command[1]]
        text = text[command.end() :]
    if not (text.strip() or images or names):
        raise UserError(tr("The prompt is empty."))
    skills = {name: named_skill(session.skills, name).instructions() for name in names}
    return PromptEntry(text, images, skills, note="".join(notes))
