"""The tools: their parameters, when each asks first, and their results."""

import asyncio
from collections.abc import Callable
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from loop_desktop.agent import commands, files
from loop_desktop.agent.history import History, Part, Result
from loop_desktop.agent.instructions import Skill, named_skill
from loop_desktop.agent.permissions import Preset, inside, sandbox_works
from loop_desktop.agent.updates import Updates
from loop_desktop.host.command_output import output_folder
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import data_folder
from loop_desktop.host.json_rpc import Json
from loop_desktop.host.language import tr

Text = Annotated[str, Meta(min_length=1)]
Why = Annotated[str, Meta(max_length=240, description="Shown to the user if approval is needed")]
Count = Annotated[int, Meta(ge=1)]


class Read(Struct):
    """Read a text file, up to 2000 lines or 50 KiB at once. offset is the first line, from 1; limit counts lines."""

    path: Text
    offset: Count = 1
    limit: Count = files.MOST_LINES


class Write(Struct):
    """Create or replace a file, and any folders above it."""

    path: Text
    content: str
    justification: Why = ""


class Replacement(Struct, rename="camel"):
    old_text: Text
    new_text: str


class Edit(Struct):
    """Replace text in a file. Each oldText must occur exactly once in the original, and overlap no other."""

    path: Text
    edits: Annotated[list[Replacement], Meta(min_length=1)]
    justification: Why = ""


class Bash(Struct):
    """Run a command in the project, with no input; timeout is in seconds. To leave the sandbox, with the user's
    approval, give require_escalated and a justification."""

    command: Text
    timeout: Annotated[float, Meta(ge=0.01)] | None = None
    sandbox_permissions: Literal["use_default", "require_escalated"] = "use_default"
    justification: Why = ""


class LoadSkill(Struct):
    """Load the instructions of the skill with this name."""

    handle: Text


_TOOLS: dict[str, type[Struct]] = {"read": Read, "write": Write, "edit": Edit, "bash": Bash, "load_skill": LoadSkill}


def _definitions() -> list[Json]:
    _, schemas = msgspec.json.schema_components(_TOOLS.values())
    # Small servers do not follow references.
    schemas["Edit"]["properties"]["edits"]["items"] = schemas["Replacement"]
    return [
        {"name": name, "description": schema.pop("description"), "parameters_json_schema": schema}
        for name, schema in ((name, schemas[kind.__name__]) for name, kind in _TOOLS.items())
    ]


DEFINITIONS = _definitions()


class _Rejected(Exception):
    pass


class Tools:
    def __init__(
        self, history: History, updates: Updates, preset: Callable[[], Preset], skills: dict[str, Skill]
    ) -> None:
        self._project = history.project
        self._session = history.session
        self._updates = updates
        self._preset = preset
        self._skills = skills

    async def run(self, call: Part) -> Result:
        """Return a result whatever happens, even on Stop."""
        result = Result(call.id, call.name, "", "failed")
        try:
            if call.name not in _TOOLS:
                raise UserError(tr("There is no tool named {name}.", name=call.name))
            given = dict(msgspec.json.decode(call.text or "{}", type=Json))
            given = {name: value for name, value in given.items() if value is not None}
            await self._dispatch(call, msgspec.convert(given, _TOOLS[call.name], strict=False), result)
        except asyncio.CancelledError:
            result.text = f"{result.text}\n{tr('Stopped by the user.')}".strip()
            result.outcome = "stopped"
        except _Rejected:
            result.text = tr("The user rejected this call, so it did not run.")
            result.outcome = "rejected"
        except UserError as error:
            result.text = str(error)
        except OSError as error:
            result.text = f"{error.filename or call.name}: {reason(error)}"
        except (ValueError, RuntimeError) as error:
            result.text = tr("The arguments are not valid: {error}", error=error)
        return Result(call.id, call.name, result.text, result.outcome, result.diff, result.exit_code)

    async def _dispatch(self, call: Part, tool: Struct, result: Result) -> None:
        if isinstance(tool, Bash):
            return await self._command(call, tool, result)
        if isinstance(tool, Write | Edit):
            await self._change(call, tool, result)
        elif isinstance(tool, Read):
            self._updates.call(call.id, status="in_progress")
            path = files.resolve(self._project, tool.path)
            result.text = await asyncio.to_thread(files.read, path, tool.offset, tool.limit)
        elif isinstance(tool, LoadSkill):
            skill = named_skill(self._skills, tool.handle)
            self._updates.call(call.id, status="in_progress", locations=[{"path": str(skill.path)}])
            result.text = skill.instructions()
        result.outcome = "completed"
        return None

    async def _ask(self, call: Part, why: str, justification: str, diff: Json | None = None) -> None:
        preset = self._preset()
        if not await self._updates.ask(call, f"{why} {justification}".strip(), diff):
            raise _Rejected
        if self._preset() != preset:
            raise UserError(tr("The permissions changed while the approval waited, so nothing was done."))

    async def _change(self, call: Part, tool: Write | Edit, result: Result) -> None:
        preset = self._preset()
        change = files.Change(self._project, tool.path)
        if preset != Preset.FULL_ACCESS and inside(change.path, data_folder()):
            raise UserError(tr("{path} is in Loop Desktop's own storage, which tools cannot change.", path=change.path))
        if isinstance(tool, Write):
            change.write(tool.content)
        else:
            change.edit([(edit.old_text, edit.new_text) for edit in tool.edits])
        if preset == Preset.READ_ONLY:
            await self._ask(call, tr("Read only asks before every change."), tool.justification, change.diff())
        elif preset == Preset.WORKSPACE_WRITE and not inside(change.path, self._project):
            why = tr("{path} is outside the project.", path=change.path)
            await self._ask(call, why, tool.justification, change.diff())
        self._updates.call(call.id, status="in_progress")
        change.apply()
        result.text = tr("Wrote {path}.", path=change.path)
        result.diff = change.diff()

    async def _command(self, call: Part, tool: Bash, result: Result) -> None:
        sandboxed = self._preset() != Preset.FULL_ACCESS and await asyncio.to_thread(sandbox_works)
        preset = self._preset()
        escalates = tool.sandbox_permissions == "require_escalated"
        if preset != Preset.FULL_ACCESS and (escalates or not sandboxed):
            if escalates and not tool.justification.strip():
                raise UserError(tr("require_escalated needs a justification."))
            why = tr("This command would run outside the sandbox, with all your rights.")
            if not sandboxed:
                why = tr("No sandbox works on this computer, so this command would run with all your rights.")
            await self._ask(call, why, tool.justification)
            preset = Preset.FULL_ACCESS
        self._updates.call(call.id, status="in_progress")
        path = output_folder(self._session) / f"{call.id}.txt"
        output = commands.Output(path, lambda text: self._updates.output(call.id, text))
        try:
            result.exit_code = await commands.run(tool.command, self._project, preset, tool.timeout, output)
        finally:
            result.text = output.text()
        if result.exit_code == 0:
            result.outcome = "completed"
        elif result.exit_code is None:
            result.text += "\n" + tr("The command timed out after {seconds} s.", seconds=tool.timeout)
        else:
            result.text += "\n" + tr("The command exited with code {code}.", code=result.exit_code)
