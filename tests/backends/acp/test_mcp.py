"""What an agent is told of MCP servers."""

import sys

from loop_desktop.conversation.messages import Role
from loop_desktop.host.mcp_secrets import save_server
from loop_desktop.host.mcp_servers import McpServer, put_server
from tests.driving import fake_chat, in_loop, received, said, turn, until


@in_loop
async def test_servers_that_can_work_are_given_the_rest_are_named_and_no_secret_is_saved(tmp_path, secrets):
    await save_server(McpServer("notes", "stdio", (sys.executable, "x"), values={"TOKEN": "hidden-0123456789"}))
    put_server(McpServer("off", "stdio", (sys.executable,), enabled=False))
    put_server(McpServer("absent", "stdio", ("no-such-program",)))
    put_server(McpServer("far", "http", url="http://127.0.0.1:1/mcp"))
    async with fake_chat(tmp_path, "--log", str(tmp_path / "log")) as chat:
        await until(lambda: chat.conversation.options.options)
        await turn(chat, "say hidden-0123456789")
        absent, far = said(chat, Role.NOTICE)
    assert absent == "The MCP server absent is left out. The program no-such-program was not found."
    assert far.endswith("does not support MCP servers over http.")
    env = [{"name": "TOKEN", "value": "hidden-0123456789"}]
    given = received(tmp_path / "log", "session/new")[0]["params"]["mcpServers"]
    assert given == [{"name": "notes", "command": sys.executable, "args": ["x"], "env": env}]
    assert "hidden" not in chat.backend.path.read_text()
