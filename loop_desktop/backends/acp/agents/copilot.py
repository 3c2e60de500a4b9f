"""GitHub Copilot CLI."""

from collections.abc import Sequence
from types import MappingProxyType

from loop_desktop.backends.acp.agents.agent import Agent, Launch, McpPlan, OpenPrompt
from loop_desktop.backends.acp.agents.servers_file import ServersFile
from loop_desktop.backends.acp.fields import Json, at, integer, objects, string, text_of
from loop_desktop.backends.copilot_todos import Todos
from loop_desktop.host.language import translatable

_CANCELLED = "Info: Operation cancelled by user"
_COUNTS = "inputTokens", "outputTokens", "totalTokens", "thoughtTokens", "cachedReadTokens", "cachedWriteTokens"


class Copilot(Agent):
    id = "copilot"
    name = "Copilot CLI"
    usual_command = ("copilot", "--acp")
    packages = ("@github/copilot@1.0.102",)
    registry_ids = "github-copilot", "github-copilot-cli"
    compacts = True
    mcp_files = dict.fromkeys((".mcp.json", ".github/mcp.json"), "mcpServers")
    asking_modes = ("agent",)
    modes = MappingProxyType(
        {
            "agent": translatable("Ask before changes"),
            "plan": translatable("Plan first"),
            "autopilot": translatable("Never ask"),
        }
    )

    _servers = McpPlan()

    def __init__(self, arguments: Sequence[str] = ()) -> None:
        super().__init__(arguments)
        self._counted: dict[str, int] = {}
        self._servers_file = ServersFile()
        self._todos = Todos()
        self._queries: dict[str, str] = {}
        self._written: set[str] = set()
        self._tasks: dict[str, str] = {}
        """The open calls that started sub-agents, each with its sub-agent's id once that is known."""
        self._is_speaking = False
        self._held = ""
        """Its own failure looks like the start of a reply, until the turn ends with it."""

    async def launch(self) -> Launch:
        self._counted = {}
        return await super().launch()

    def with_servers(self, launch: Launch, servers: McpPlan) -> Launch:
        """Over ACP it ignores a server that is a program, so those go in a file."""
        self._servers = servers
        flags = [f"--disable-mcp-server={name}" for name in servers.refused]
        if programs := [server for server in servers.given if "command" in server]:
            flags.append(f"--additional-mcp-config=@{self._servers_file.write(programs, tools=['*'])}")
        return Launch([*launch.command, *flags], launch.env)

    def session_opened(self) -> None:
        self._servers_file.delete()

    def shut_down(self) -> None:
        self._servers_file.delete()

    def begin_turn(self) -> None:
        self._tasks = {}
        self._is_speaking = False
        self._held = ""

    def turn_usage(self, answer: Json) -> Json | None:
        """It reports a running total for its process."""
        if not isinstance(answer.get("usage"), dict):
            return None
        before = self._counted
        self._counted = {name: integer(answer, "usage", name) or 0 for name in _COUNTS}
        return {name: max(0, count - before.get(name, 0)) for name, count in self._counted.items()}

    async def hidden_error(self, turn: OpenPrompt) -> str:
        return self._held.removeprefix("Error: ")

    def rewrite(self, update: Json) -> list[Json]:
        kind = update.get("sessionUpdate")
        if kind == "plan" and not update.get("entries"):
            return []
        if kind in ("agent_message_chunk", "agent_thought_chunk"):
            # A sub-agent's words are not marked, but its parent says nothing while it waits.
            return [] if self._tasks else self._words(update)
        if "toolCallId" in update:
            self._is_speaking = False
            return [*self._released(), update, *self._call(update)]
        return [update]

    def _words(self, update: Json) -> list[Json]:
        text = string(update, "content", "text")
        if text == _CANCELLED or (text.startswith("Info: ") and text.removeprefix("Info: ") in self._written):
            return []
        released = self._released()
        if text.startswith("Error: ") and not self._is_speaking and update["sessionUpdate"] == "agent_message_chunk":
            self._held = text
            return released
        self._is_speaking = True
        return [*released, update]

    def _released(self) -> list[Json]:
        held = self._held
        self._held = ""
        return [{"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": held}}] if held else []

    def _call(self, update: Json) -> list[Json]:
        """Mend a call's update, and return what else it stands for."""
        from loop_desktop.backends.transcripts.copilot import without_shell_line

        call_id = string(update, "toolCallId")
        status = update.get("status")
        self._written.update(string(item, "path") for item in objects(update, "content") if item.get("type") == "diff")
        self._follow_sub_agents(call_id, update)
        title = string(update, "title")
        if (name := self._servers.usual_name(title, "-")) != title and update.get("kind") != "execute":
            update |= {"name": name, "kind": "other"}
        for ending in objects(update, "rawOutput", "contents"):
            if ending.get("type") == "shell_exit":
                update["exitCode"] = ending.get("exitCode")
        shown = text_of([item.get("content", {}) for item in objects(update, "content")])
        if output := shown or string(update, "rawOutput", "content") or string(update, "rawOutput", "message"):
            update["output"] = without_shell_line(output)
            update["content"] = [item for item in objects(update, "content") if not string(item, "content", "text")]
            # Its output is the only sign that a command has begun.
            update.setdefault("status", "in_progress")
        if update.get("kind") == "other" and (query := string(update, "rawInput", "query")):
            self._queries[call_id] = query
            update["name"] = "todo_write" if "todos" in query else "sql"
        if status in ("completed", "failed"):
            self._tasks.pop(call_id, None)
            query = self._queries.pop(call_id, "")
            if status == "completed" and (steps := self._todos.after(query)) is not None:
                return [{"sessionUpdate": "plan", "entries": [{"content": s.text, "status": s.status} for s in steps]}]
        return []

    def _follow_sub_agents(self, call_id: str, update: Json) -> None:
        if child := string(update, "_meta", "github.com/copilot", "agentId"):
            own = (task for task, agent in self._tasks.items() if agent == child)
            unclaimed = (task for task, agent in self._tasks.items() if not agent)
            if parent := next(own, "") or next(unclaimed, ""):
                self._tasks[parent] = child
                update["parentCall"] = parent
        elif at(update, "rawInput", "agent_type") and at(update, "rawInput", "prompt"):
            update["name"] = "task"
            self._tasks[call_id] = ""
