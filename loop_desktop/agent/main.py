"""`loop-desktop agent`: from arguments to a running agent."""

import argparse
import asyncio
import gc
import json
import sys
from pathlib import Path
from typing import NoReturn

from loop_desktop.agent.confine import run_confined
from loop_desktop.agent.permissions import Preset
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.mcp_definitions import RELAY_OPTION
from loop_desktop.host.model_profiles import PROVIDERS, Profile


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(message)


async def _list_mcp_tools() -> None:
    """Serve the settings' Test button: a server in ACP's form comes in, and its tools or an error go out."""
    from loop_desktop.agent.mcp_tools import McpConnection

    server = McpConnection(json.loads(sys.stdin.buffer.readline()), Path.cwd())
    try:
        await server.connect()
        print(json.dumps({"tools": [tool["name"] for tool in server.tools]}), flush=True)
    except UserError as error:
        print(json.dumps({"error": str(error)}), flush=True)
    await server.close()


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["--confine"]:
        run_confined(arguments[1:])
    if arguments == [RELAY_OPTION]:
        from loop_desktop.agent.mcp_relay import relay

        return relay()
    if arguments == ["--list-mcp-tools"]:
        asyncio.run(_list_mcp_tools())
        return 0
    parser = _Parser(prog="loop-desktop agent", description=tr("Run the built-in agent, speaking ACP on stdio."))
    parser.add_argument("--model", required=True, metavar="PROVIDER:NAME", help=", ".join(PROVIDERS))
    parser.add_argument("--base-url", default="", metavar="URL", help=tr("default: the provider's own server"))
    parser.add_argument("--permission", choices=[preset.value for preset in Preset], help=tr("default: read-only"))
    parser.add_argument("--context-window", type=int, metavar="TOKENS", help=tr("default: the model's own, if known"))
    parser.add_argument(
        "--environment-key",
        action=argparse.BooleanOptionalAction,
        help=tr("send the provider's key variable; default: only to the provider's own server"),
    )
    try:
        options = parser.parse_args(arguments)
        provider, _, name = options.model.partition(":")
        if not name:
            parser.error(tr("--model must be PROVIDER:NAME, such as ollama:qwen3."))
        profile = Profile(provider, name, options.base_url, options.context_window, options.environment_key)
    except UserError as error:
        print(f"loop-desktop: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 2
    # A provider's library makes very many lasting objects, which the collector would go over again and again.
    # `Connection.open` starts it again.
    gc.disable()
    from loop_desktop.agent.server import Server

    asyncio.run(Server(profile, options.permission and Preset(options.permission)).serve())
    return 0
