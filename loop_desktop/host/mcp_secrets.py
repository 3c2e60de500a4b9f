"""Moving an MCP server's secrets to the keyring, and filling them and its variables in again.

The keyring can block while it unlocks, so every call to it runs in another thread.
"""

import asyncio
import contextlib
import os
import re
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from loop_desktop.host import mcp_servers
from loop_desktop.host.errors import UserError
from loop_desktop.host.keys import SERVICE, has_keyring, looks_secret, remember_named_secrets, without_keys
from loop_desktop.host.language import tr
from loop_desktop.host.mcp_definitions import option_of
from loop_desktop.host.mcp_servers import McpServer

_SEALED = re.compile(r"\$\{keyring:(\w+)\}")
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")
_ONLY_REFERENCES = re.compile(r"(\w+ |[\w-]+=)?(\$\{[^}]+\})+")


async def save_server(server: McpServer, replaces: str = "") -> None:
    """Add it to the list, or put it in the place of the one named."""
    before = _sealed_in_list()
    secrets: dict[str, str] = {}

    def seal(label: str, text: str) -> str:
        if _ONLY_REFERENCES.fullmatch(text) or _SEALED.search(text) or not looks_secret(label, text):
            return text
        name = os.urandom(4).hex()
        secrets[name] = text
        return f"${{keyring:{name}}}"

    sealed = _with_texts(server, seal)
    if secrets and not await has_keyring():
        text = tr(
            "This computer has no keyring, so the secrets of {name} cannot be saved. Write {example} in place of each, "
            "and set that variable before starting Loop Desktop.",
            name=server.name,
            example="${NAME}",
        )
        raise UserError(text)
    try:
        await asyncio.to_thread(_keep, secrets)
        mcp_servers.put_server(sealed, replaces)
    except UserError:
        await asyncio.to_thread(_forget, set(secrets))
        raise
    await asyncio.to_thread(_forget, before - _sealed_in_list())


async def add_servers(servers: list[McpServer]) -> None:
    """Add all of them, or none."""
    async with contextlib.AsyncExitStack() as undo:
        for server in servers:
            await save_server(server)
            undo.push_async_callback(remove_server, server.name)
        undo.pop_all()


async def remove_server(name: str) -> None:
    before = _sealed_in_list()
    mcp_servers.put_server(None, name)
    await asyncio.to_thread(_forget, before - _sealed_in_list())


async def unsealed(server: McpServer) -> McpServer:
    """This is only for the user's own servers: a project's file must not be able to name a secret."""
    secrets = await asyncio.to_thread(_find, _sealed_in(server))
    return _with_texts(server, lambda _, text: _SEALED.sub(lambda found: secrets[found[1]], text))


def expanded(server: McpServer, env: Mapping[str, str]) -> McpServer:
    """Fill in its variables. From here on, its secrets are kept out of journals and logs."""

    def value_of(found: re.Match[str]) -> str:
        value = env.get(found[1]) or found[2]
        if value is None:
            raise UserError(tr("The variable {name} is not set.", name=found[1]))
        remember_named_secrets({found[1]: value}, server.name)
        return value

    def expand(label: str, text: str) -> str:
        text = _VARIABLE.sub(value_of, text)
        remember_named_secrets({label: text}, server.name)
        return text

    return replace(_with_texts(server, expand), folder=_VARIABLE.sub(value_of, server.folder))


def _with_texts(server: McpServer, change: Callable[[str, str], str]) -> McpServer:
    """`change` is given each text after its label: the name of its variable or header, or its option."""
    command = list(server.command[:1])
    for earlier, word in zip(server.command, server.command[1:], strict=False):
        command.append(change(option_of(word, earlier), word))
    values = {name: change(name, value) for name, value in server.values.items()}
    program = [change("", word) for word in command[:1]]
    return replace(server, command=(*program, *command[1:]), url=change("", server.url), values=values)


def _sealed_in(server: McpServer) -> set[str]:
    return {name for text in (*server.command, server.url, *server.values.values()) for name in _SEALED.findall(text)}


def _sealed_in_list() -> set[str]:
    return {name for server in mcp_servers.load().servers for name in _sealed_in(server)}


def _keep(secrets: dict[str, str]) -> None:
    for name, secret in secrets.items():
        import keyring

        try:
            keyring.set_password(SERVICE, f"mcp:{name}", secret)
        except Exception as error:
            cause = without_keys(str(error).replace(secret, "[key]"))
            raise UserError(tr("The keyring refused the key: {reason}", reason=cause)) from None


def _find(names: set[str]) -> dict[str, str]:
    secrets = {}
    for name in names:
        import keyring

        secret = None
        # Each backend has its own exceptions for being absent or locked.
        with contextlib.suppress(Exception):
            secret = keyring.get_password(SERVICE, f"mcp:{name}")
        if secret is None:
            raise UserError(tr("The keyring is locked, or lacks one of its secrets. Enter that again in Settings."))
        secrets[name] = secret
    return secrets


def _forget(names: set[str]) -> None:
    for name in names:
        import keyring

        with contextlib.suppress(Exception):
            keyring.delete_password(SERVICE, f"mcp:{name}")
