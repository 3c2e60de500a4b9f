import asyncio
import json
import os
import random

import keyring
import pytest
from keyring.backends import fail

from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.mcp_launch import list_tools
from loop_desktop.host.mcp_secrets import expanded, remove_server, save_server, unsealed
from loop_desktop.host.mcp_servers import McpServer, load, put_server, servers_in
from tests import mcp_server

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
        ("[]", "holds no server"),
        ('{"command": "x"}', "holds no server"),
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


BY_HAND = """{
  // Mine
  "servers": [
    {"name": "a", "transport": "stdio", "command": ["a"]}, // The first
    /* {"name": "off", "transport": "stdio", "command": ["off"]}, */
    {"name": "b", "transport": "stdio", "command": ["b"],},
  ],
  "mcpServers": {
    "c": {"command": "c", "timeout": 5}, // The third
    "d": {"url": "http://127.0.0.1/mcp"}
  },
}"""


def saved(text, encoding="utf-8"):
    data_folder().mkdir(exist_ok=True)
    (data_folder() / "mcp.json").write_bytes(text.encode(encoding))
    return data_folder() / "mcp.json"


def names():
    return "".join(server.name for server in load().servers)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_that_was_edited_by_hand_is_read_whole(encoding):
    saved(BY_HAND.replace("\n", "\r\n"), encoding)
    assert (names(), load().problems) == ("abcd", [])


@pytest.mark.parametrize(
    ("old", "new", "kept", "cause"),
    [
        ('["a"]},', '["a"]}', "abcd", "line 6"),
        ('"command": "c"', "command: c", "abd", "line 9"),
        ('["a"]', '["a"], "env": {}', "bcd", "server a is not valid: Object contains unknown field `env`"),
        ('"timeout": 5', '"args": 5', "abd", "args"),
        ('"timeout": 5', '"includeTools": 5', "abd", "includeTools must be a list"),
        ('"mcpServers"', '"mcpservers"', "ab", "mcpservers holds"),
        ('"c":', '"a":', "abd", "named a already"),
    ],
)
def test_a_mistake_is_named_and_costs_only_its_own_server(old, new, kept, cause):
    path = saved(BY_HAND.replace(old, new))
    [problem] = load().problems
    assert cause in problem
    assert names() == kept
    assert path.read_text() == BY_HAND.replace(old, new)


def test_a_change_leaves_comments_and_other_servers_as_they_were_written():
    path = saved(BY_HAND)
    changed = McpServer("e", "stdio", ("e", "1"), enabled=False, folder="x", only_tools=(), without_tools=("y",))
    put_server(changed, "c")
    put_server(None, "a")
    put_server(None, "d")
    put_server(McpServer("f", "stdio", ("f",)))
    assert (names(), load().servers[-1], load().problems) == ("bfe", changed, [])
    for kept in ("// Mine", "// The first", "// The third", '"timeout": 5', '"command": ["b"],}', '"name": "off"'):
        assert kept in path.read_text()


def test_our_own_changes_keep_the_file_plain_json():
    dice = random.Random(1)
    expected = []
    for name in dice.choices("abc", k=40):
        if name in expected:
            expected.remove(name)
            put_server(None, name)
        else:
            expected.append(name)
            put_server(McpServer(name, "stdio", (name,)))
        text = (data_folder() / "mcp.json").read_text()
        assert [server["name"] for server in json.loads(text)["servers"]] == expected
        assert "\n\n" not in text


@pytest.mark.parametrize(
    ("choice", "tools"),
    [
        ({"includeTools": ["ping", "die"], "excludeTools": ["die"]}, ["ping"]),
        ({"tools": ["look"]}, ["look"]),
        ({"tools": []}, []),
        ({"disabledTools": ["die", "hang"]}, ["ping", "look", "fail"]),
        ({"tools": ["*"]}, mcp_server.TOOLS),
    ],
)
def test_a_pasted_server_starts_in_its_folder_and_offers_only_the_tools_chosen(choice, tools):
    folder, script = os.path.split(mcp_server.__file__)
    [server] = servers_in(json.dumps({"demo": mcp_server.PROGRAM | {"args": [script], "cwd": folder} | choice}))
    put_server(server)
    assert asyncio.run(list_tools(load().servers[0])) == tools
