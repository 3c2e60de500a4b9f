"""A real MCP server on the official SDK. It speaks on stdio, or over HTTP on a listening socket that it is handed."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

PROGRAM = {"command": sys.executable, "args": [__file__]}
TOOLS = ["ping", "look", "hang", "die", "fail"]


def stdio(name="demo", **env):
    """Return it in ACP's form."""
    return {"name": name, **PROGRAM, "env": [{"name": key, "value": value} for key, value in env.items()]}


@contextlib.contextmanager
def over_http(token):
    """Yield the address of one that wants this bearer token."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        number = listening.fileno()
        with subprocess.Popen([sys.executable, __file__, str(number), token], pass_fds=[number]) as process:
            try:
                yield f"http://127.0.0.1:{listening.getsockname()[1]}/mcp"
            finally:
                process.kill()


def _server():
    from mcp.server import MCPServer
    from mcp.server.mcpserver import Context
    from mcp.types import ToolAnnotations

    server = MCPServer("demo", log_level="CRITICAL")

    @server.tool()
    def ping() -> str:
        """Answer with a greeting."""
        return f"pong {os.environ.get('GREETING', 'over http')}"

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def look(variable: str) -> str:
        """Give the value of a variable."""
        return str(Path.cwd()) if variable == "PWD" else os.environ.get(variable, "unset")

    @server.tool()
    async def hang() -> str:
        """Block the whole server."""
        if sign := os.environ.get("HANGING"):
            Path(sign).touch()
        time.sleep(600)
        return ""

    @server.tool()
    def die() -> str:
        """Exit at once."""
        os._exit(1)

    @server.tool()
    def fail() -> str:
        """Raise an error."""
        raise ValueError

    if os.environ.get("GROWS"):

        @server.tool()
        async def grow(context: Context) -> str:
            """Add a tool."""
            server.add_tool(ping, name="later")
            await context.notify_tools_changed()
            return "grown"

    if schemas := os.environ.get("SCHEMAS"):
        for name, schema in json.loads(schemas).items():
            server._tool_manager.add_tool(ping, name=name).parameters = schema
    return server


def _serve_http(number, token):
    import uvicorn
    from starlette.responses import Response

    current, older = _server().streamable_http_app(), _server().sse_app()

    async def guarded(scope, receive, send):
        is_allowed = scope["type"] != "http" or (b"authorization", f"Bearer {token}".encode()) in scope["headers"]
        inner = current if scope.get("path", "/mcp") == "/mcp" else older
        await (inner if is_allowed else Response(status_code=401))(scope, receive, send)

    uvicorn.Server(uvicorn.Config(guarded, log_level="critical")).run([socket.socket(fileno=int(number))])


if __name__ == "__main__":
    if sys.argv[1:]:
        _serve_http(*sys.argv[1:])
    else:
        _server().run()
