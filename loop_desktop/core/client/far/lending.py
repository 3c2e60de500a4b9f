"""Gathering what this computer lends another machine."""

import asyncio
import contextlib

import msgspec

from loop_desktop.host import mcp_servers
from loop_desktop.host.errors import UserError
from loop_desktop.host.keys import find_key
from loop_desktop.host.lent import Secrets
from loop_desktop.host.mcp_secrets import unsealed
from loop_desktop.host.model_profiles import Profile, load_profiles


async def own_models() -> tuple[Profile, ...]:
    with contextlib.suppress(UserError):
        return tuple(await asyncio.to_thread(load_profiles))
    return ()


async def own_secrets(models: tuple[Profile, ...]) -> Secrets:
    keys = {profile.url: key for profile in models if (key := await find_key(profile))}
    stored = await asyncio.to_thread(mcp_servers.load)
    servers = [await unsealed(server) for server in stored.servers if server.enabled]
    return Secrets(keys, tuple(map(msgspec.to_builtins, servers)))
