"""Over ACP, Copilot CLI ignores an MCP server that is a program. Those go in a file that its command line names."""

import hashlib
import json
from itertools import pairwise
from pathlib import Path

from loop_desktop.backends.acp.agents.agent import Launch, McpPlan
from loop_desktop.backends.acp.fields import Json
from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import data_folder
from loop_desktop.host.keys import looks_secret, without_keys
from loop_desktop.host.language import tr


def with_servers(launch: Launch, servers: McpPlan) -> Launch:
    flags = [f"--disable-mcp-server={name}" for name in servers.refused]
    hidden: dict[str, str] = {}

    def by_variable(label: str, text: str) -> str:
        """No secret is written to the disk. It would not fill in a variable that `--secret-env-vars` hides."""
        if not looks_secret(label, text) and without_keys(text) == text and "$" not in text:
            return text
        name = f"LOOP_DESKTOP_MCP_{len(hidden)}"
        hidden[name] = text
        return f"${{{name}}}"

    programs = {
        server["name"]: {
            "command": server["command"],
            "args": [by_variable(label, word) for label, word in pairwise(["", *server["args"]])],
            "env": {pair["name"]: by_variable(pair["name"], pair["value"]) for pair in server["env"]},
            "tools": ["*"],
        }
        for server in servers.given
        if "command" in server
    }
    if programs:
        flags.append(f"--additional-mcp-config=@{_saved_configuration(programs)}")
    return Launch([*launch.command, *flags], launch.env | hidden)


def _saved_configuration(programs: Json) -> Path:
    """On Windows it is started through a batch file, whose arguments cannot hold JSON."""
    data = json.dumps({"mcpServers": programs}).encode()
    path = data_folder() / "cache" / "copilot-mcp" / f"{hashlib.sha256(data).hexdigest()[:16]}.json"
    try:
        if not path.exists():
            write_atomically(path, data)
    except OSError as error:
        raise UserError(tr("{path} cannot be written: {reason}.", path=path, reason=reason(error))) from error
    return path.absolute()
