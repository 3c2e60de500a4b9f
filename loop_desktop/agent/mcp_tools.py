"""A chat's MCP servers and their tools. A server that hangs or dies is started again for the next call."""

import asyncio
import contextlib
import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from loop_desktop.agent.mcp_schemas import acceptable_schema
from loop_desktop.host.errors import UserError
from loop_desktop.host.imports import import_in_background
from loop_desktop.host.json_rpc import Json
from loop_desktop.host.keys import without_keys
from loop_desktop.host.language import tr
from loop_desktop.host.mcp_definitions import remember_secrets_of
from loop_desktop.host.task_set import TaskSet

if TYPE_CHECKING:
    from mcp import Client

START_SECONDS = 30
CALL_SECONDS = 120
MOST_TOOLS = 120
"""OpenAI takes 128 in all."""
_PROBE_SECONDS = 2
_LONGEST_NAME = 64
_CONNECTION_CLOSED = -32000


def _call_seconds() -> float:
    with contextlib.suppress(ValueError):
        return float(os.environ.get("LOOP_DESKTOP_MCP_SECONDS", ""))
    return CALL_SECONDS


class McpConnection:
    """The SDK's connection must begin and end in one task, so each has a task that holds it."""

    def __init__(self, definition: Json, folder: Path) -> None:
        self.name: str = definition["name"]
        self.tools: list[Json] = []
        self._definition = definition
        self._folder = folder
        self._holding: asyncio.Task[None] | None = None
        self._ready: asyncio.Future[Client | UserError] | None = None
        self._was_stopped = False
        self._ending = TaskSet()
        self._has_new_tools = False
        remember_secrets_of(definition)

    async def connect(self) -> "Client":
        await import_in_background("loop_desktop.agent.mcp_client")
        if self._ready is None or self._holding is None or self._holding.done():
            self._ready = asyncio.get_running_loop().create_future()
            self._holding = asyncio.create_task(self._hold(self._ready))
        try:
            async with asyncio.timeout(START_SECONDS):
                client = await asyncio.shield(self._ready)
        except TimeoutError:
            client = UserError(tr("It did not answer within {seconds} s.", seconds=START_SECONDS))
        if isinstance(client, UserError):
            self._disconnect()
            raise client
        return client

    async def call(self, tool: str, arguments: Json) -> tuple[str, bool]:
        """Return the result's text, and whether it is a failure."""
        await self._drop_if_stuck()
        client = await self.connect()
        from loop_desktop.agent.mcp_client import call_tool, cause_of

        seconds = _call_seconds()
        try:
            async with asyncio.timeout(seconds):
                return await call_tool(client, tool, arguments)
        except asyncio.CancelledError:
            self._was_stopped = True
            raise
        except TimeoutError:
            cause = tr("It did not answer within {seconds} s.", seconds=f"{seconds:g}")
        except Exception as error:
            cause = cause_of(error)
            # An answer that is an error shows that the server is alive, and it may hold state.
            if getattr(error, "code", _CONNECTION_CLOSED) != _CONNECTION_CLOSED and "command" in self._definition:
                return cause, True
        self._disconnect()
        text = tr("The MCP server {name} failed, and is started again for the next call.", name=self.name)
        return f"{text} {cause}", True

    async def update_tools(self) -> None:
        """List the tools again if the server has said that they changed. If that fails, the old list stays."""
        if not self._has_new_tools:
            return
        from loop_desktop.agent.mcp_client import list_tools

        self._has_new_tools = False
        with contextlib.suppress(Exception):
            async with asyncio.timeout(START_SECONDS):
                self.tools = await list_tools(await self.connect())

    def _note_new_tools(self) -> None:
        self._has_new_tools = True

    async def close(self) -> None:
        self._disconnect()
        await self._ending.wait()

    async def _drop_if_stuck(self) -> None:
        """A call that was stopped may still block the server. One that answers is kept, since it may hold state."""
        if not self._was_stopped:
            return
        from loop_desktop.agent.mcp_client import list_tools

        client = await self.connect()
        try:
            async with asyncio.timeout(_PROBE_SECONDS):
                await list_tools(client)
        except Exception:
            self._disconnect()
        self._was_stopped = False

    def _disconnect(self) -> None:
        if self._holding:
            self._holding.cancel()
            self._ending.add(self._holding)
        self._holding = None

    async def _hold(self, ready: "asyncio.Future[Client | UserError]") -> None:
        from loop_desktop.agent.mcp_client import cause_of, connected, list_tools

        with tempfile.TemporaryFile() as errors:
            try:
                async with connected(self._definition, self._folder, errors, self._note_new_tools) as client:
                    self.tools = await list_tools(client)
                    ready.set_result(client)
                    await asyncio.Event().wait()
            except Exception as error:
                if not ready.done():
                    errors.seek(max(0, errors.seek(0, os.SEEK_END) - 500))
                    last_words = errors.read().decode(errors="replace")
                    if "command" in self._definition or not last_words:
                        last_words = f"{cause_of(error)}\n{last_words}"
                    ready.set_result(UserError(without_keys(last_words.strip(), self.name)))


class McpTool(NamedTuple):
    server: McpConnection
    name: str
    """The server's own name for it."""
    definition: Json
    only_reads: bool


class McpTools:
    def __init__(self, definitions: list[Json], folder: Path, warn: Callable[[str, str], None]) -> None:
        self.tools: dict[str, McpTool] = {}
        """By the name that the model uses."""
        self._warn = warn
        servers = [McpConnection(definition, folder) for definition in definitions]
        self._starts = {server: asyncio.create_task(_failure_of(server)) for server in servers}
        self._reported: set[McpConnection] = set()

    async def wait_until_listed(self, show_status: Callable[[str], None]) -> None:
        """A server that could not be started gets another try with each prompt, which waits only briefly for it."""
        for server in self._reported:
            if self._starts[server].done() and self._starts[server].result():
                self._starts[server] = asyncio.create_task(_failure_of(server))
        if self._starts:
            await asyncio.wait(self._starts.values(), timeout=_PROBE_SECONDS)
        for server, start in self._starts.items():
            if server not in self._reported and (failure := await _awaited_in_view(server, start, show_status)):
                self._reported.add(server)
                self._warn(tr("The MCP server {name} could not be started.", name=server.name), failure)

    async def update(self) -> None:
        """Gather the tools that the servers have at present."""
        await asyncio.gather(*(server.update_tools() for server in self._starts))
        self.tools = {}
        for server in self._starts:
            for tool in server.tools:
                self._add(server, tool)

    async def close(self) -> None:
        for start in self._starts.values():
            start.cancel()
        closing = (server.close() for server in self._starts)
        await asyncio.gather(*self._starts.values(), *closing, return_exceptions=True)

    def _add(self, server: McpConnection, tool: Json) -> None:
        if len(self.tools) >= MOST_TOOLS:
            self._warn(tr("The model is offered only the first {n} MCP tools.", n=MOST_TOOLS), "")
            return
        exact = f"mcp__{server.name}__{tool['name']}"
        name = re.sub(r"[^A-Za-z0-9_-]", "_", exact)
        if len(name) > _LONGEST_NAME or name in self.tools:
            name = f"{name[: _LONGEST_NAME - 9]}_{hashlib.sha256(exact.encode()).hexdigest()[:8]}"
        definition = {
            "name": name,
            "description": tool.get("description", ""),
            "parameters_json_schema": acceptable_schema(tool["inputSchema"]),
        }
        only_reads = bool(tool.get("annotations", {}).get("readOnlyHint"))
        self.tools[name] = McpTool(server, tool["name"], definition, only_reads)


async def _awaited_in_view(server: McpConnection, start: asyncio.Task[str], show_status: Callable[[str], None]) -> str:
    if start.done():
        return start.result()
    show_status(tr("Waiting for the MCP server {name}…", name=server.name))
    try:
        return await asyncio.shield(start)
    finally:
        show_status("")


async def _failure_of(server: McpConnection) -> str:
    try:
        await server.connect()
    except UserError as error:
        return str(error)
    return ""
