"""Each version of the list of MCP servers must open in every later release. Never edit the samples."""

import shutil
from pathlib import Path

import pytest

from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.mcp_servers import Decision, McpServer, load, put_server
from loop_desktop.trust.servers import ProjectServer

SAMPLE = Path(__file__).with_name("stored") / "mcp-1"


def test_the_servers_and_the_answers_open_whole():
    shutil.copytree(SAMPLE, data_folder())
    variables = {"LEVEL": "info", "API_TOKEN": "${keyring:0a1b2c3d}"}
    assert load().servers == [
        McpServer("notes", "stdio", ("notes-server", "--folder", "${HOME}/笔记"), values=variables),
        McpServer("wiki", "http", (), "https://example.com/mcp", {"Authorization": "Bearer ${WIKI_TOKEN}"}, False),
    ]
    theirs = ProjectServer("theirs", Path(".mcp.json"), {"command": "serve", "args": ["a"]})
    assert load().decisions == [Decision("/project", "theirs", theirs.fingerprint, True)]


def test_a_folder_and_a_choice_of_tools_open_whole():
    shutil.copytree(SAMPLE.with_name("mcp-2"), data_folder())
    chosen = {"folder": "~/notes", "only_tools": ("read_*",), "without_tools": ("read_keys",)}
    assert load().servers == [McpServer("notes", "stdio", ("notes-server",), **chosen)]


@pytest.mark.parametrize(
    ("text", "cause"), [('{"version": 3}', "newer"), ('{"version": 1, "serv', "mistake at line 1")]
)
def test_a_newer_or_damaged_list_is_never_overwritten(text, cause):
    data_folder().mkdir()
    (data_folder() / "mcp.json").write_text(text)
    with pytest.raises(UserError, match=cause):
        put_server(McpServer("notes", "stdio", ("serve",)))
    assert (data_folder() / "mcp.json").read_text() == text
