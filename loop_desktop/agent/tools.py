"""Running the tools: when each asks first, and its result."""

import asyncio
from dataclasses import replace

import msgspec
from msgspec import Struct

from loop_desktop.agent import commands, context, files, questions
from loop_desktop.agent.guarded import Guarded
from loop_desktop.agent.history import History, Part, Result
from loop_desktop.agent.instructions import Skill, named_skill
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
from loop_desktop.agent.permissions import (
    Confinement,
    Preset,
    Rights,
    confined_to,
    inside,
    is_our_storage,
    sandbox_works,
)
from loop_desktop.agent.updates import Updates
from loop_desktop.host.command_output import output_folder
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.json_rpc import Json
from loop_desktop.host.language import tr


class _Rejected(Exception):
    pass


class _Planning(UserError):
    def __init__(self) -> None:
        super().__init__(tr("Plan mode changes nothing, and this call could. Propose a plan first."))


class Tools:
    def __init__(self, history: History, updates: Updates, rights: Rights, mcp: McpTools) -> None:
        self._project = history.project
        self._session = history.session
        self._updates = updates
        self._rights = rights
        self._mcp = mcp
        self._guarded = Guarded(history.project)

    @property
    def definitions(self) -> list[Json]:
        """They are the same in every mode, so that a provider's cache of them lasts."""
        own = [tool for tool in DEFINITIONS if tool["name"] != "ask_user" or self._updates.client.has_forms]
        return own + [tool.definition for tool in self._mcp.tools.values()]

    async def run(self, call: Part, skills: dict[str, Skill], window: int | None) -> Result:
        """Return a result whatever happens, even on Stop."""
        result = Result(call.id, call.name, "", "failed")
        # One result takes at most about a quarter of the context.
        most_bytes = min(files.MOST_BYTES, context.input_limit(window)) if window else files.MOST_BYTES
        try:
            if all(tool["name"] != call.name for tool in self.definitions):
                raise UserError(tr("There is no tool named {name}.", name=call.name))
            given = dict(msgspec.json.decode(call.text or "{}", type=Json))
            if call.name in TOOLS:
                given = {name: value for name, value in given.items() if value is not None}
                tool = msgspec.convert(given, TOOLS[call.name], strict=False)
                await self._dispatch(call, tool, result, skills, most_bytes)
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

    async def _dispatch(
        self, call: Part, tool: Struct, result: Result, skills: dict[str, Skill], most_bytes: int
    ) -> None:
        match tool:
            case Bash():
                await self._command(call, tool, result, most_bytes)
                return
            case Write() | Edit():
                await self._change(call, tool, result)
            case Read():
                self._updates.call(call.id, status="in_progress")
                path = files.resolve(self._project, tool.path)
                result.text = await asyncio.to_thread(files.read, path, tool.offset, tool.limit, most_bytes)
            case LoadSkill():
                skill = named_skill(skills, tool.handle)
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
        change = files.Change(self._project, tool.path)
        if rights.preset != Preset.FULL_ACCESS and is_our_storage(change.path, self._project):
            raise UserError(tr("{path} is in Loop Desktop's own storage, which tools cannot change.", path=change.path))
        if isinstance(tool, Write):
            change.write(tool.content)
        else:
            change.edit([(edit.old_text, edit.new_text) for edit in tool.edits])
        if why := await self._why_ask(change, rights.preset):
            await self._ask(call, why, tool.justification, change.diff())
        self._require_unchanged(rights)
        self._updates.call(call.id, status="in_progress")
        change.apply()
        result.text = tr("Wrote {path}.", path=change.path)
        result.diff = change.diff()

    async def _why_ask(self, change: files.Change, preset: Preset) -> str:
        if preset == Preset.FULL_ACCESS:
            return ""
        if await asyncio.to_thread(self._guarded.covers, change.path):
            return tr("Git, an editor or an agent may later run what this file says, outside the sandbox.")
        if preset == Preset.READ_ONLY:
            return tr("Read only asks before every change.")
        if not inside(change.path, self._project):
            return tr("{path} is outside the project.", path=change.path)
        return ""

    async def _command(self, call: Part, tool: Bash, result: Result, most_bytes: int) -> None:
        confinement = await self._confinement(call, tool)
        watched = confinement is not None and bool(confinement.writable)
        self._updates.call(call.id, status="in_progress")
        path = output_folder(self._session) / f"{call.id}.txt"
        output = commands.Output(path, lambda text: self._updates.output(call.id, text), most_bytes)
        try:
            result.exit_code = await commands.run(tool.command, self._project, confinement, tool.timeout, output)
        finally:
            result.text = output.text()
            if watched:
                result.text += await self._report_newly_guarded()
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
        confinement: Confinement | None = Confinement()
        if escalates or not sandboxed:
            if rights.planning:
                raise _Planning
            if escalates and not tool.justification.strip():
                raise UserError(tr("require_escalated needs a justification."))
            why = tr("This command would run outside the sandbox, with all your rights.")
            if not sandboxed:
                why = tr("No sandbox works on this computer, so this command would run with all your rights.")
            await self._ask(call, why, tool.justification)
            confinement = None
        elif rights.preset == Preset.WORKSPACE_WRITE and not rights.planning:
            confinement = confined_to(self._project, await asyncio.to_thread(self._guarded.take_stock))
        self._require_unchanged(rights)
        return confinement

    async def _report_newly_guarded(self) -> str:
        """A mount cannot guard a path that does not exist yet."""
        created = await asyncio.to_thread(self._guarded.created)
        if not created:
            return ""
        title = tr("A command created files that git, an editor or an agent may run by itself. Check them:")
        self._updates.notice(title, "\n".join(created))
        return f"\n[{title} {', '.join(created)}]"

    async def _use_server(self, call: Part, tool: McpTool, arguments: Json, result: Result, most_bytes: int) -> None:
        if self._rights.planning and not tool.only_reads:
            raise _Planning
        if self._rights.planning or self._rights.preset != Preset.FULL_ACCESS:
            await self._ask(call, tr("The MCP server {name} is outside the sandbox.", name=tool.server.name))
        self._updates.call(call.id, status="in_progress")
        text, failed = await tool.server.call(tool.name, arguments)
        result.text = files.clipped(text, most_bytes) or "(no output)"
        result.outcome = "failed" if failed else "completed"
