"""MCP servers in ACP's form. What that form cannot say is done by our relay, which an agent starts in their place."""

import json
import os
from collections.abc import Iterator
from itertools import pairwise

from loop_desktop.host.folders import data_folder
from loop_desktop.host.json_rpc import Json
from loop_desktop.host.keys import remember_named_secrets
from loop_desktop.host.processes import own_command

_CHAT_PLACES = (
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "LOOP_DATA_DIR", "OPENCODE_DB"),
    *("PI_CODING_AGENT_DIR", "QWEN_HOME", "QWEN_RUNTIME_DIR", "XDG_DATA_HOME"),
)
RELAY_OPTION = "--relay-mcp"
RELAY_VARIABLE = "LOOP_DESKTOP_MCP_SERVER"
"""Holds the server's definition, which may also have `cwd`, `onlyTools` and `withoutTools`."""


def through_relay(definition: Json) -> Json:
    program, *arguments = own_command("agent", RELAY_OPTION)
    # Some agents take a dollar sign for the start of a variable.
    value = json.dumps(definition).replace("$", r"\u0024")
    env = [{"name": RELAY_VARIABLE, "value": value}]
    return {"name": definition["name"], "command": program, "args": arguments, "env": env}


def history_server(folder: str) -> Json:
    """Return our own server for a project. Some agents pass on hardly any variable, so it is told where chats are."""
    program, *arguments = own_command("mcp", folder)
    places = {name: os.environ[name] for name in _CHAT_PLACES if os.environ.get(name)}
    places["LOOP_DESKTOP_HOME"] = str(data_folder().absolute())
    env = [{"name": name, "value": value} for name, value in places.items()]
    return {"name": "loop-desktop", "command": program, "args": arguments, "env": env}


def by_name(pairs: list[Json] | None) -> dict[str, str]:
    return {pair["name"]: pair["value"] for pair in pairs or ()}


def remember_secrets_of(definition: Json) -> None:
    for label, text in _labelled_texts(definition):
        remember_named_secrets({label: text}, definition["name"])


def _labelled_texts(definition: Json) -> Iterator[tuple[str, str]]:
    values = by_name(definition.get("env")) | by_name(definition.get("headers"))
    if RELAY_VARIABLE in values:
        yield from _labelled_texts(json.loads(values.pop(RELAY_VARIABLE)))
    yield from values.items()
    yield "", definition.get("url", "")
    for earlier, word in pairwise(["", *definition.get("args", ())]):
        yield option_of(word, earlier), word


def option_of(word: str, earlier: str) -> str:
    """Return the option whose value a word of a command is, or else an empty string."""
    if earlier.startswith("-") and "=" not in earlier and not word.startswith("-"):
        return earlier
    return ""
