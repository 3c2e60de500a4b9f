"""Running the tools: when each asks first, and its result."""

import asyncio
import os
from dataclasses import replace
from pathlib import Path

import msgspec
from msgspec import Struct

from loop_desktop.agent import commands, context, files, questions
from loop_desktop.agent.guarded import Guarded
from loop_desktop.agent.history import Part, Result, SessionLog
from loop_desktop.agent.instructions import Skill, named_skill
from loop_desktop.agent.masks import refuse_mask_over_secret
from loop_desktop.agent.mcp_tools import McpTool, McpTools
from loop_desktop.agent.parameters import (
    DEFINITIONS,
    TOOLS,
    AskUser,
    Bash,
    Edit,
    ExitPlanMode,
    LoadSkill,
    Read,
    Write,
    WriteTodos,
)
from loop_desktop.agent.permissions import Preset, Rights, inside, is_our_storage, repository_of
from loop_desktop.agent.planted import Planted
from loop_desktop.agent.private import PrivatePlaces
from loop_desktop.agent.sandbox import Confinement, sandbox_works
from loop_desktop.agent.updates import UpdateSender
from loop_desktop.host.command_output import output_folder
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.json_rpc import Json
from loop_desktop.host.keys import without_keys
from loop_desktop.host.language import tr


class _Rejected(Exception):
    pass


class _Planning(UserError):
    def __init__(self) -> None:
        super().__init__(tr("Plan mode changes nothing, and this call could. Propose a plan first."))


class Tools:
    def __init__(self, history: SessionLog, updates: UpdateSender, rights: Rights, mcp: McpTools) -> None:
        self._project = history.project
        self._session = history.session
        self._updates = updates
        self._rights = rights
        self._mcp = mcp
        self._guarded = Guarded(history.project)
        self._skills: dict[str, Skill] = {}

    @property
    def definitions(self) -> list[Json]:
        """They are the same in every mode, so that a provider's cache of them lasts."""
        own = [tool for tool in DEFINITIONS if tool["name"] != "ask_user" or self._updates.client.has_forms]
        return own + [tool.definition for tool in self._mcp.tools.values()]

    async def run(self, call: Part, skills: dict[str, Skill], window: int | None) -> Result:
        """Return a result whatever happens, even on Stop."""
        result = Result(call.id, call.name, "", "failed")
        self._skills = skills
        # One result takes at most about a quarter of the context.
        most_bytes = min(files.MOST_BYTES, context.input_limit(window)) if window else files.MOST_BYTES
        try:
            if all(tool["name"] != call.name for tool in self.definitions):
                raise UserError(tr("There is no tool named {name}.", name=call.name))
            given = dict(msgspec.json.decode(call.text or "{}", type=Json))
            if call.name in TOOLS:
                given = {name: value for name, value in given.items() if value is not None}
                tool = msgspec.convert(given, TOOLS[call.name], strict=False)
                await self._dispatch(call, tool, result, most_bytes)
            else:
                await self._use_server(call, self._mcp.tools[call.name], given, result, most_bytes)
        except asyncio.CancelledError:
            result.text = f"{result.text}\n{tr('Stopped by the user.')}".strip()
            result.outcome = "stopped"
        except _Rejected as rejection:
            result.text = str(rejection) or tr("The user rejected this call, so it did not run.")
            result.outcome = "rejected"
        except UserError as error:
            result.text = str(error)
        except OSError as error:
            result.text = f"{error.filename or call.name}: {reason(error)}"
        except (ValueError, RuntimeError) as error:
            result.text = tr("The arguments are not valid: {error}", error=error)
        return Result(call.id, call.name, result.text, result.outcome, result.diff, result.exit_code)

    async def _dispatch(self, call: Part, tool: Struct, result: Result, most_bytes: int) -> None:
        match tool:
            case Bash():
                await self._command(call, tool, result, most_bytes)
                return
            case Write() | Edit():
                await self._change(call, tool, result)
            case Read():
                path = files.resolve(self._project, tool.path)
                await self._ask_to_read(call, path)
                self._updates.call(call.id, status="in_progress")
                result.text = await asyncio.to_thread(files.read, path, tool.offset, tool.limit, most_bytes)
            case LoadSkill():
                skill = named_skill(self._skills, tool.handle)
                self._updates.call(call.id, status="in_progress", locations=[{"path": str(skill.path)}])
                result.text = skill.instructions()
            case AskUser():
                answers = await self._updates.elicit(call, questions.form_of(tool.questions))
                result.text = questions.in_words(tool.questions, answers)
            case WriteTodos():
                self._updates.to_do(call)
                result.text = tr("The to-do list is updated.")
            case ExitPlanMode():
                result.text = await self._propose(call)
        result.outcome = "completed"

    async def _ask(self, call: Part, why: str, justification: str = "", diff: Json | None = None) -> None:
        rights = replace(self._rights)
        if justification.strip():
            why += "\n" + tr("The model’s reason: {reason}", reason=" ".join(justification.split()))
        if not await self._updates.ask(call, why, diff):
            raise _Rejected
        self._require_unchanged(rights)

    async def _ask_to_read(self, call: Part, path: Path) -> None:
        if self._rights.preset == Preset.FULL_ACCESS:
            return
        private = await asyncio.to_thread(self._private_places)
        if await asyncio.to_thread(private.hides, path):
            await self._ask(call, tr("{path} may hold secrets, and reading it sends them to the model.", path=path))
        elif not inside(path, self._project) and not any(map(path.is_relative_to, self._also_readable())):
            await self._ask(call, tr("{path} is outside the project.", path=path))

    def _also_readable(self) -> list[Path]:
        """Return the folders of the skills, and of the long output of this chat's commands."""
        return [Path(os.path.realpath(output_folder(self._session))), *(each.folder for each in self._skills.values())]

    def _private_places(self) -> PrivatePlaces:
        return PrivatePlaces([self._project, repository_of(self._project), *self._also_readable()])

    def _require_unchanged(self, rights: Rights) -> None:
        if self._rights != rights:
            raise UserError(tr("The permissions changed while the approval waited, so nothing was done."))

    async def _propose(self, call: Part) -> str:
        if not self._rights.planning:
            raise UserError(tr("Plan mode is off, so no plan needs approval."))
        if not await self._updates.propose(call):
            raise _Rejected(tr("The user rejected the plan, and plan mode stays on. Ask what should change."))
        self._rights.planning = False
        return tr("The user approved the plan, and plan mode is off. Carry it out.")

    async def _change(self, call: Part, tool: Write | Edit, result: Result) -> None:
        rights = replace(self._rights)
        if rights.planning:
            raise _Planning
        change = files.FileRewrite(self._project, tool.path)
        if rights.preset != Preset.FULL_ACCESS and is_our_storage(change.path, self._project):
            raise UserError(tr("{path} is in Loop Desktop's own storage, which tools cannot change.", path=change.path))
        try:
            if isinstance(tool, Write):
                change.write(tool.content)
            else:
                change.edit([(edit.old_text, edit.new_text) for edit in tool.edits])
        except UserError:
            # Why it failed says something of what the file holds.
            await self._ask_to_read(call, change.path)
            raise
        if why := await self._why_ask(change, rights.preset):
            await self._ask(call, why, tool.justification, change.diff())
        self._require_unchanged(rights)
        self._updates.call(call.id, status="in_progress")
        change.apply()
        result.text = tr("Wrote {path}.", path=change.path)
        result.diff = change.diff()

    async def _why_ask(self, change: files.FileRewrite, preset: Preset) -> str:
        if preset == Preset.FULL_ACCESS:
            return ""
        if await asyncio.to_thread(self._guarded.covers, change.path):
            return tr("Git, an editor or an agent may later run what this file says, outside the sandbox.")
        if preset == Preset.READ_ONLY:
            return tr("In read-only mode, every change needs your approval.")
        if not inside(change.path, self._project):
            return tr("{path} is outside the project.", path=change.path)
        if await asyncio.to_thread(lambda: self._private_places().hides(change.path)):
            return tr("{path} is among your credentials or another program's private files.", path=change.path)
        return ""

    async def _command(self, call: Part, tool: Bash, result: Result, most_bytes: int) -> None:
        await asyncio.to_thread(refuse_mask_over_secret, tool.command, self._project)
        planted = Planted(self._project, call.id)
        try:
            await self._run_command(call, tool, result, most_bytes, planted)
        finally:
            self._report(planted, result)

    async def _run_command(self, call: Part, tool: Bash, result: Result, most_bytes: int, planted: Planted) -> None:
        confinement = await self._confinement(call, tool)
        self._updates.call(call.id, status="in_progress")
        path = output_folder(self._session) / f"{call.id}.txt"
        output = commands.Output(path, lambda text: self._updates.output(call.id, text), most_bytes)
        try:
            result.exit_code = await commands.run(tool.command, self._project, confinement, tool.timeout, output)
        finally:
            result.text = output.text()
            if confinement and confinement.writable:
                await asyncio.to_thread(planted.set_aside, self._guarded)
        if planted.names and await self._updates.ask_to_put_back(call, _why_set_aside(planted)):
            await asyncio.to_thread(planted.put_back)
        if result.exit_code == 0:
            result.outcome = "completed"
        elif result.exit_code is None:
            result.text += "\n" + tr("The command timed out after {seconds} s.", seconds=tool.timeout)
        else:
            result.text += "\n" + tr("The command exited with code {code}.", code=result.exit_code)

    async def _confinement(self, call: Part, tool: Bash) -> Confinement | None:
        """Return None once it is settled that the command runs outside the sandbox."""
        rights = replace(self._rights)
        if rights.preset == Preset.FULL_ACCESS and not rights.planning:
            return None
        sandboxed = await asyncio.to_thread(sandbox_works)
        escalates = tool.sandbox_permissions == "require_escalated"
        if escalates or not sandboxed:
            if rights.planning:
                raise _Planning
            if escalates and not tool.justification.strip():
                raise UserError(tr("require_escalated needs a justification."))
            why = tr("This command would run outside the sandbox, with all your rights.")
            if not sandboxed:
                why = tr("No sandbox works on this computer, so this command would run with all your rights.")
            await self._ask(call, why, tool.justification)
            return None
        private = await asyncio.to_thread(self._private_places)
        confinement = Confinement(private)
        is_writable = rights.preset == Preset.WORKSPACE_WRITE and not is_our_storage(self._project, self._project)
        if is_writable and not rights.planning:
            confinement = await asyncio.to_thread(self._guarded.confinement, private)
        self._require_unchanged(rights)
        return confinement

    def _report(self, planted: Planted, result: Result) -> None:
        """Tell the user and the model what stays out of the project, and what could not be moved."""
        kept_out = tr(
            "A command created files that git, an editor or an agent may run by itself. They were moved to {path}:",
            path=planted.folder,
        )
        stuck = tr("A command created files that git, an editor or an agent may run by itself. Check them:")
        for title, names in ((kept_out, planted.names), (stuck, planted.stuck)):
            if names:
                self._updates.notice(title, "\n".join(names))
                result.text += f"\n[{title} {', '.join(names)}]"

    async def _use_server(self, call: Part, tool: McpTool, arguments: Json, result: Result, most_bytes: int) -> None:
        if self._rights.planning and not tool.only_reads:
            raise _Planning
        await asyncio.to_thread(refuse_mask_over_secret, call.text, self._project)
        if self._rights.planning or self._rights.preset != Preset.FULL_ACCESS:
            await self._ask(call, tr("The MCP server {name} is outside the sandbox.", name=tool.server.name))
        self._updates.call(call.id, status="in_progress")
        text, failed = await tool.server.call(tool.name, arguments)
        result.text = files.clipped(without_keys(text, tool.server.name), most_bytes) or "(no output)"
        result.outcome = "failed" if failed else "completed"


def _why_set_aside(planted: Planted) -> str:
    return tr(
        "The command created {names}. Git, an editor or an agent may run what is in there, outside the sandbox, "
        "so it waits in {path}.",
        names=", ".join(planted.names),
        path=planted.folder,
    )
