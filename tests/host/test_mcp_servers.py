import asyncio

import keyring
import pytest
from keyring.backends import fail

from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.mcp_secrets import expanded, remove_server, save_server, unsealed
from loop_desktop.host.mcp_servers import McpServer, load, servers_in

ENTRY = '"notes": {"command": "npx", "args": ["-y", "a//b,]", 8], "env": {"DEBUG": true}}'


@pytest.mark.parametrize(
    "text",
    [
        '{"mcpServers": {ENTRY}}',
        '\ufeff{\r\n// Mine\r\n"servers": {ENTRY, /* more */},\r\n"inputs": []}',
        '"mcpServers": {ENTRY}',
        "{ENTRY}",
        "ENTRY,",
        '{"mcp": {"notes": {"command": ["npx", "-y", "a//b,]", "8"], "environment": {"DEBUG": "true"}}}}',
    ],
)
def test_a_pasted_list_reads_the_same_however_it_was_written(text):
    expected = McpServer("notes", "stdio", ("npx", "-y", "a//b,]", "8"), values={"DEBUG": "true"})
    assert servers_in(text.replace("ENTRY", ENTRY)) == [expected]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"a": {\n"command" "x"}}', "line 3"),
        ("[]", "names no server"),
        ('{"command": "x"}', "names no server"),
        ('{"a": {"args": ["x"]}}', "a has no command"),
        ('{"a": {"url": "example.com"}}', "must start with http"),
        ('{"a": {"command": "x", "args": "y"}}', "args"),
    ],
)
def test_a_bad_paste_names_its_fault(text, cause):
    with pytest.raises(UserError, match=cause):
        servers_in(text)


def test_secrets_go_to_the_keyring_and_leave_it_with_their_server(secrets):
    command = "serve", "--api-key", "hidden-1", "--token=hidden-2", "postgres://me:hidden-3@db/x", "--port", "80"
    values = {"GITHUB_PAT": "hidden-4", "MAX_TOKENS": "4096", "GIT_AUTHOR_NAME": "Me", "B_KEY": "${B}"}
    program = McpServer("a", "stdio", command, values=values)
    address = McpServer(
        "b", "http", url="https://example.com/?apiKey=hidden-5", values={"Authorization": "Bearer hidden-6"}
    )
    for server in (program, address):
        asyncio.run(save_server(server))
    assert "hidden" not in (data_folder() / "mcp.json").read_text()
    assert len(secrets) == 6
    assert [asyncio.run(unsealed(server)) for server in load().servers] == [program, address]
    with pytest.raises(UserError, match="already"):
        asyncio.run(save_server(address))
    asyncio.run(remove_server("a"))
    assert len(secrets) == 2
    secrets.clear()
    with pytest.raises(UserError, match="keyring is locked"):
        asyncio.run(unsealed(load().servers[0]))


def test_without_a_keyring_a_secret_is_refused_and_a_variable_serves(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", fail.Keyring())
    with pytest.raises(UserError, match="no keyring"):
        asyncio.run(save_server(McpServer("a", "stdio", ("serve",), values={"TOKEN": "hidden"})))
    asyncio.run(save_server(McpServer("a", "http", url="${URL:-http://a}", values={"Authorization": "Bearer ${T}"})))
    [server] = load().servers
    assert expanded(server, {"T": "1"}) == McpServer("a", "http", url="http://a", values={"Authorization": "Bearer 1"})
    with pytest.raises(UserError, match="T is not set"):
        expanded(server, {})
