"""Stands between any agent and an MCP server, to start it in its own folder or to offer only some of its tools."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO, Any

from loop_desktop.host.errors import UserError
from loop_desktop.host.json_rpc import Json
from loop_desktop.host.language import tr
from loop_desktop.host.mcp_definitions import RELAY_VARIABLE, by_name
from loop_desktop.host.processes import child_environment


def relay() -> int:
    definition = json.loads(os.environ.pop(RELAY_VARIABLE))
    os.chdir(definition.get("cwd", "."))
    env = child_environment() | by_name(definition.get("env"))
    if "command" in definition and "onlyTools" not in definition:
        command = [definition["command"], *definition["args"]]
        if sys.platform != "win32":
            os.execve(command[0], command, env)
        return subprocess.call(command, env=env)
    from loop_desktop.agent.mcp_client import cause_of

    definition["env"] = [{"name": name, "value": value} for name, value in env.items()]
    with tempfile.TemporaryFile() as errors:
        try:
            asyncio.run(_serve_allowed_tools(definition, errors))
        except Exception as error:
            errors.seek(0)
            raise UserError(f"{cause_of(error)} {errors.read().decode(errors='replace')[-400:]}") from None
    return 0


async def _serve_allowed_tools(definition: Json, errors: IO[bytes]) -> None:
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server

    from loop_desktop.agent.mcp_client import connected, list_tools

    def is_allowed(name: str) -> bool:
        is_listed = any(fnmatchcase(name, each) for each in definition.get("onlyTools", ["*"]))
        return is_listed and not any(fnmatchcase(name, each) for each in definition.get("withoutTools", ()))

    async def on_list(*_: Any) -> types.ListToolsResult:
        tools = [types.Tool.model_validate(tool) for tool in await list_tools(client) if is_allowed(tool["name"])]
        return types.ListToolsResult(tools=tools)

    async def on_call(_: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        if is_allowed(call.name):
            return await client.call_tool(call.name, call.arguments)
        refusal = types.TextContent(text=tr("There is no tool named {name}.", name=call.name))
        return types.CallToolResult(content=[refusal], is_error=True)

    async with connected(definition, Path.cwd(), errors) as client, stdio_server() as (incoming, outgoing):
        server = Server(
            definition["name"], instructions=client.instructions, on_list_tools=on_list, on_call_tool=on_call
        )
        await server.run(incoming, outgoing, server.create_initialization_options())
