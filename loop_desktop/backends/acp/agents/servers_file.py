"""A private file that tells an agent of its MCP servers, so that no secret is in its command line or environment."""

import contextlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from loop_desktop.backends.acp.fields import Json
from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr

_THIS_PROCESS = os.urandom(4).hex()


class ServersFile:
    def __init__(self) -> None:
        self._path = _folder() / f"{_THIS_PROCESS}-{os.urandom(8).hex()}.json"

    def write(self, servers: Iterable[Json], **in_each: object) -> Path:
        """Write servers that are in ACP's form in the usual `mcpServers` form."""
        entries = {server["name"]: _entry(server) | in_each for server in servers}
        try:
            write_atomically(self._path, json.dumps({"mcpServers": entries}).encode())
        except OSError as error:
            text = tr("{path} cannot be written: {reason}.", path=self._path, reason=reason(error))
            raise UserError(text) from error
        return self._path

    def delete(self) -> None:
        with contextlib.suppress(OSError):
            self._path.unlink()


def delete_leftovers() -> None:
    """Delete the files of a window that crashed. Only one window uses a storage folder at a time."""
    for path in _folder().glob("*.json"):
        if not path.name.startswith(_THIS_PROCESS):
            with contextlib.suppress(OSError):
                path.unlink()


def _folder() -> Path:
    return data_folder().absolute() / "cache" / "mcp-servers"


def _entry(server: Json) -> Json:
    from loop_desktop.host.mcp_definitions import by_name, through_relay

    # The agent would fill in what looks like a variable, such as the end of the password `pa$HOME`.
    if ("$" if "command" in server else "${") in json.dumps(server):
        server = through_relay(server)
    if "command" in server:
        return {"command": server["command"], "args": server["args"], "env": by_name(server["env"])}
    return {"type": server["type"], "url": server["url"], "headers": by_name(server["headers"])}
