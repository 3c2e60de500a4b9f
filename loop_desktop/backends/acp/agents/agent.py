"""Any ACP agent. A preset is a subclass that says how to start one, and mends what it sends."""

import asyncio
import contextlib
import json
import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from shutil import which
from typing import NamedTuple

from loop_desktop.backends.acp.agents.permission_flags import without_permission_flags
from loop_desktop.backends.acp.fields import Json, string
from loop_desktop.backends.acp.installed import Release, installation_of, package_name, program_of, without_node
from loop_desktop.conversation.branches import ForkPoint
from loop_desktop.conversation.state import Prompt
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import Launcher, launcher_for
from loop_desktop.host.programs import locate, search_path
from loop_desktop.trust.servers import configuration_in

Ask = Callable[[str, Json], Awaitable[Json]]
"""Sends the running agent a request."""


class Launch(NamedTuple):
    command: list[str]
    env: dict[str, str]


class McpPlan(NamedTuple):
    """The MCP servers for one start of an agent."""

    given: Sequence[Json] = ()
    """Those that we tell it of, in ACP's form."""
    wanted: tuple[str, ...] = ()
    """Their names, and those of the project's own that may start."""
    refused: tuple[str, ...] = ()

    def usual_name(self, tool: str, separator: str) -> str:
        """Return `mcp__SERVER__TOOL` for a tool that is only prefixed with its server's name."""
        for server in sorted(self.wanted, key=len, reverse=True):
            if tool.startswith(server + separator):
                return f"mcp__{server}__{tool.removeprefix(server + separator)}"
        return tool


class OpenPrompt(NamedTuple):
    """A prompt that is being worked on."""

    session_id: str
    project: str
    started: int
    ask: Callable[[Json], Awaitable[Json]]
    """Puts a `session/request_permission` to the user."""
    elicit: Callable[[Json], Awaitable[Json]]
    """Puts an `elicitation/create` to the user."""


async def launch_of(agent_id: str, release: Release, launcher: Launcher | None = None) -> Launch:
    """Return how to start a release in our data folder, or raise `UserError`."""
    program = program_of(agent_id, release)
    found = await locate(str(program), launcher)
    if not found:
        raise UserError(tr("The program {program} was not found.", program=program))
    file, env = found
    if release.needs_node:
        node = await locate("node", launcher)
        if not node:
            raise UserError(without_node())
        env = node[1]
    # An adapter looks there for the agent that it drives. Coming last, it hides no program of the user's.
    path = os.pathsep.join([env["PATH"], str(program.parent)])
    return Launch([file, *release.arguments], env | release.variables | {"PATH": path})


async def fork_at_text(point: ForkPoint, place: Json, ask: Ask) -> Json:
    """The extension of `session/fork` that the adapters of Claude Code and Codex share."""
    # They require an id, and go on to the fingerprint when they do not find it.
    cut: Json = {"version": 1, "messageId": point.message or "unknown"}
    if point.fingerprint:
        cut |= {"messageFingerprint": f"sha256:{point.fingerprint}", "messageOccurrence": point.occurrence}
    meta = place.get("_meta", {}) | {"jetbrains": {"air": {"fork": cut}}}
    return await ask("session/fork", place | {"sessionId": point.session, "_meta": meta})


def user_settings(env: Mapping[str, str], variable: str, usual: str, name: str) -> Json:
    """Read a file of an agent's, in the folder that a variable names or else in the usual one in the home folder."""
    folder = Path(env.get(variable) or Path.home() / usual).expanduser()
    with contextlib.suppress(OSError, ValueError):
        return configuration_in(folder / name)
    return {}


def with_configuration(launch: Launch, variable: str, key: str, entries: Json) -> Launch:
    """Add to the JSON that an agent takes from a variable, in which the user may have put some already."""
    if not entries:
        return launch
    try:
        given = json.loads(launch.env.get(variable) or "{}")
        merged = given | {key: given.get(key, {}) | entries}
    except (ValueError, TypeError, AttributeError):
        raise UserError(tr("The variable {name} is not a JSON object.", name=variable)) from None
    return Launch(launch.command, launch.env | {variable: json.dumps(merged)})


class Agent:
    id = "custom"
    name = ""
    usual_command: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    """What installs it from npm, in the versions that were tested. The last has its program."""
    registry_ids: tuple[str, ...] = ()
    """The entries of the ACP registry that stand for it."""
    compacts = False
    """It takes `/compact`, whether or not it lists that command."""
    compact_command = "/compact"
    asks_first = True
    modes: Mapping[str, str] = {}
    """The names of its modes by id, for the settings."""
    asking_modes: tuple[str, ...] = ("default", "read-only")
    """A new chat starts in the first of these that it offers."""
    counts_whole_turn = True
    """The tokens in its answer to a prompt are the turn's, and not only those of its last request."""
    commands_survive_cancel = False
    forgets_stopped_turns = False
    """If it is stopped while its model is answering, it drops that whole turn from the context."""
    steers_by_prompt = False
    """A second prompt joins the turn that is running."""
    forks_whole_turns = False
    """Its fork keeps all of the turn that holds a text, and not only what came up to that text."""
    takes_mcp = True
    mcp_files: Mapping[str, str] = {}
    """The project's files whose MCP servers it would start, each with the key that holds them."""
    is_given_project_servers = False
    """It does not read those files itself."""
    signed_in_with: Json | None = None
    """The `authenticate` request to repeat at each start, for an agent that does not save it."""

    def __init__(self, arguments: Sequence[str] = ()) -> None:
        self.arguments = tuple(arguments)
        """The command that the user gave in place of the usual one."""
        self.launcher: Launcher | None = None

    def work_in(self, folder: str) -> None:
        """Take the environment of the launch that named this folder, and keep it whatever is launched later."""
        self.launcher = launcher_for(folder)

    @property
    def command(self) -> list[str]:
        return list(self.arguments or self.usual_command)

    @property
    def label(self) -> str:
        return self.name or Path(self.command[0]).stem

    def installed(self, path: str = "") -> bool:
        """A quick look, for a list of agents. Starting one also asks the user's shell, so it may yet succeed."""
        if self.own_release():
            return True
        return bool(self.command and which(self.command[0], path=path or search_path()))

    def install_hint(self) -> str:
        if self.packages and not self.arguments:
            return tr(
                "{agent} is not installed. Install it in Settings, under Agents, or with: {command}",
                agent=self.label,
                command=" ".join(["npm install -g", *map(package_name, self.packages)]),
            )
        return tr("The program {program} was not found.", program=self.command[0])

    async def launch(self) -> Launch:
        """Return how to start it, or raise `UserError`."""
        if release := await asyncio.to_thread(self.own_release):
            return await launch_of(self.id, release, self.launcher)
        if not (found := await self.locate()):
            raise UserError(self.install_hint())
        return Launch([found[0], *self.command[1:]], found[1])

    async def locate(self) -> tuple[str, dict[str, str]] | None:
        """Look for its program among the user's own."""
        return await locate(self.command[0], self.launcher) if self.command else None

    def own_release(self) -> Release | None:
        """One in our data folder goes before one on the PATH, but not before a command that the user gave."""
        installation = None if self.arguments else installation_of(self.id)
        return installation.current if installation else None

    def rewrite(self, update: Json) -> list[Json]:
        """Return the standard updates that one of its own stands for.

        Besides the standard, a call may carry `exitCode`, `childSession`, `argumentsDelta`, `output`, the status
        `stopped` and, if it is a sub-agent's, `parentCall`;
        usage may carry `breakdown`, `totalTokens` and `compactable`; a command may carry `skill`; and there
        are the kinds `_error` and `_status`, with a `text`, and `_abandon`, with a `messageId`.
        `_busy` says in `busy` whether it is in a turn, `_session` names in `id` the session that it now saves to,
        `_jobs` lists its `jobs` (`id`, `title`, `toolCallId`, `outputFile`), and `_limit` has a `limit`.
        `_true_mode` names in `id` a mode that its standard updates do not know of.
        """
        return [update]

    def notified(self, method: str, params: Json) -> list[Json]:
        """Return the updates that a notification of its own stands for."""
        return []

    def asking_first(self, launch: Launch, folder: str) -> Launch:
        """Return how to start it so that it asks before it acts, where that takes more than a mode."""
        return launch

    def with_servers(self, launch: Launch, servers: McpPlan) -> Launch:
        """Return how to start it so that no refused server starts."""
        return launch

    def session_fields(self, servers: McpPlan) -> Json:
        """Return what it wants added when a session is opened."""
        return {}

    def session_opened(self) -> None:
        """Its process has read what it was started with."""

    def shut_down(self) -> None:
        """Its process is being ended, or could not be started."""

    def can_fork(self, point: ForkPoint, *, moves: bool) -> bool:
        """Tell whether `fork` can cut there. `moves` says that the copy is to work in another folder."""
        return False

    async def fork(self, point: ForkPoint, place: Json, ask: Ask) -> Json:
        """Open a copy of a session that ends at `point`. `place` and the answer are those of `session/new`."""
        raise NotImplementedError

    def authentication(self, method_id: str, key: str) -> Json:
        """Return the parameters of `authenticate`."""
        return {"methodId": method_id} | ({"_meta": {"api-key": {"apiKey": key}}} if key else {})

    def without_permissions(self) -> tuple[str, ...]:
        """Return its arguments, less any that make it skip approvals."""
        return without_permission_flags(self.arguments)

    def configured_mode(self, env: Mapping[str, str]) -> str:
        """Return the mode that the user chose in the agent's own settings, outside any project. This reads files."""
        return ""

    def asked_call(self, call: Json) -> Json:
        """Return the standard form of the call in a permission request."""
        return call

    async def proposed_plan(self, call: Json) -> str:
        """Return the Markdown of the plan that a permission request is about, if it is about one."""
        return string(call, "rawInput", "plan") if call.get("kind") == "switch_mode" else ""

    async def questions_answered(self, request: Json, elicit: Callable[[Json], Awaitable[Json]]) -> Json | None:
        """Return the answer to a permission request that holds questions, having put those to the user."""
        return None

    def side_effect(self, call: Json) -> str:
        """Say what else allowing a call lets the agent do, if its request does not."""
        return ""

    async def lasting_scope(self, call: Json) -> str:
        """Return what "always" would cover in a permission request, if its label does not say."""
        return ""

    def job_log(self, result: str) -> str:
        """Return the file that a command goes on writing to, from its call's result."""
        return ""

    def prompt_fields(self, prompt: Prompt) -> Json:
        """Return what it wants added to `session/prompt`."""
        return {}

    def begin_turn(self) -> None:
        """A prompt is about to be sent."""

    def turn_usage(self, answer: Json) -> Json | None:
        """Return the tokens of the turn that this answer ends."""
        return answer.get("usage") if self.counts_whole_turn else None

    def model_of(self, choice: str) -> str:
        """Return the model that a choice of its model option stands for."""
        return choice

    async def attend(self, turn: OpenPrompt) -> None:
        """Do whatever it needs done beside ACP. Cancelled when the turn ends."""

    async def hidden_error(self, turn: OpenPrompt) -> str:
        """Return the failure of a turn that it reported as a success."""
        return ""

    def compaction_error(self, reply: str) -> str:
        """Return the failure in what it said about a `/compact` that it reported as a success."""
        return ""
