"""The ways to sign in that an agent offers."""

import asyncio
from collections.abc import Sequence

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.fields import Json, at, string
from loop_desktop.conversation.state import SignIn
from loop_desktop.host.shells import Invocation
from loop_desktop.host.system_terminal import open_terminal


def sign_ins(methods: list[Json]) -> tuple[SignIn, ...]:
    # A gateway needs an address and headers, which belong in the agent's own settings.
    return tuple(_sign_in(method) for method in methods if at(method, "_meta", "gateway") is None)


async def sign_in_at_terminal(agent: Agent, method: Json, folder: str) -> None:
    """Use the system's terminal."""
    launch = await agent.launch()
    command, added = _command_of(method, launch.command)
    await asyncio.to_thread(open_terminal, folder, launch.env, command, added)


async def sign_in_invocation(agent: Agent, method: Json) -> Invocation:
    launch = await agent.launch()
    command, added = _command_of(method, launch.command)
    return Invocation(command, {**launch.env, **added})


def _command_of(method: Json, agents_own: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    if method.get("type") == "terminal":
        command = [*agents_own, *_strings(method.get("args"))]
    else:
        whole = at(method, "_meta", "terminal-auth")
        command = [string(whole, "command"), *_strings(at(whole, "args"))]
    env = method.get("env")
    added = {name: str(value) for name, value in env.items()} if isinstance(env, dict) else {}
    return command, added


def _sign_in(method: Json) -> SignIn:
    return SignIn(
        string(method, "id"),
        string(method, "name") or string(method, "id"),
        string(method, "description"),
        in_terminal=method.get("type") == "terminal" or bool(string(method, "_meta", "terminal-auth", "command")),
        takes_key=at(method, "_meta", "api-key") is not None,
    )


def _strings(value: object) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else []
