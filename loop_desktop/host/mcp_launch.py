"""An MCP server as an agent is told of it, and trying one out."""

import asyncio
import json
import os
from pathlib import Path

from loop_desktop.host.catalogue import language_environment
from loop_desktop.host.decoding import parse_json
from loop_desktop.host.errors import UserError
from loop_desktop.host.json_rpc import Json
from loop_desktop.host.keys import without_keys
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import Launcher, launcher_for
from loop_desktop.host.mcp_definitions import through_relay
from loop_desktop.host.mcp_secrets import expanded, unsealed
from loop_desktop.host.mcp_servers import McpServer
from loop_desktop.host.processes import DEVNULL, own_command, spawn
from loop_desktop.host.programs import locate, user_environment

CHECK_SECONDS = 60


async def in_acp_form(server: McpServer, folder: str | Path) -> Json:
    """Return what an agent is told of a server. ACP has no place for a folder or a choice of tools; our relay has."""
    launcher = launcher_for(folder)
    server = expanded(server, await user_environment(launcher) | {"workspaceFolder": str(folder)})
    start = Path(folder, os.path.expanduser(server.folder))  # noqa: PTH111 (pathlib raises for ~nobody)
    more: Json = {}
    if server.folder:
        if not os.path.isdir(start):  # noqa: PTH112 (pathlib raises for a folder that is closed)
            raise UserError(tr("The folder {path} does not exist.", path=start))
        more["cwd"] = str(start)
    if server.without_tools or "*" not in server.only_tools:
        more |= {"onlyTools": server.only_tools, "withoutTools": server.without_tools}
    definition = await _definition(server, start, launcher)
    return through_relay(definition | more) if more else definition


async def _definition(server: McpServer, start: Path, launcher: Launcher | None) -> Json:
    """ACP wants a program's full path. A relative one begins at `start`."""
    pairs = [{"name": name, "value": value} for name, value in server.values.items()]
    if server.transport != "stdio":
        return {"type": server.transport, "name": server.name, "url": server.url, "headers": pairs}
    program, *arguments = server.command or ("",)
    if Path(program).name != program:
        program = str(start / os.path.expanduser(program))  # noqa: PTH111
    found = await locate(program, launcher)
    if not found:
        raise UserError(tr("The program {program} was not found.", program=program))
    return {"name": server.name, "command": found[0], "args": arguments, "env": pairs}


async def list_tools(server: McpServer) -> list[str]:
    """Ask from a child process, which loads the SDK in the window's stead and can be ended."""
    definition = await in_acp_form(await unsealed(server), Path.home())
    env = await user_environment() | language_environment()
    command = own_command("agent", "--list-mcp-tools")
    async with await spawn(command, cwd=Path.home(), env=env, stderr=DEVNULL) as child:
        process = child.process
        assert process.stdin
        assert process.stdout
        process.stdin.write(json.dumps(definition).encode() + b"\n")
        try:
            async with asyncio.timeout(CHECK_SECONDS):
                answer = parse_json(await process.stdout.read())
        except TimeoutError:
            raise UserError(tr("It did not answer within {seconds} s.", seconds=CHECK_SECONDS)) from None
    match answer:
        case {"tools": list(names)}:
            return names
        case {"error": str(cause)}:
            raise UserError(without_keys(cause, server.name))
    raise UserError(tr("The test ended without an answer."))
