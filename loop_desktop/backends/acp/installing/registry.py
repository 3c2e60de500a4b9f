"""The ACP registry's list of agents. It is fetched only on request, and kept in `agents/registry.json`."""

import asyncio
import contextlib
import json
import platform
from contextlib import aclosing
from pathlib import Path
from typing import Annotated

import msgspec

from loop_desktop.backends.acp.fields import at, objects
from loop_desktop.backends.acp.installed import LISTED, home_of
from loop_desktop.backends.acp.installing import npm, pypi
from loop_desktop.backends.acp.installing.archive import Archive, Build
from loop_desktop.backends.acp.installing.download import pieces_of
from loop_desktop.backends.acp.installing.source import Source
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.stored_json import overwrite_stored, read_stored

ADDRESS = "https://cdn.agentclientprotocol.com/registry/v1/latest/registry.json"
VERSION = 1
_MOST_MEGABYTES = 8
_PROCESSORS = {"amd64": "x86_64", "arm64": "aarch64"}


class Package(msgspec.Struct, frozen=True):
    package: str
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}


class Distribution(msgspec.Struct, frozen=True):
    binary: dict[str, Build] = {}
    npx: Package | None = None
    uvx: Package | None = None


class RegistryEntry(msgspec.Struct, frozen=True):
    id: Annotated[str, msgspec.Meta(pattern=r"\A[a-z0-9][a-z0-9-]{0,63}\Z")]
    name: Annotated[str, msgspec.Meta(min_length=1, max_length=80)]
    version: Annotated[str, msgspec.Meta(max_length=80)]
    distribution: Distribution
    description: str = ""

    @property
    def agent_id(self) -> str:
        return LISTED + self.id

    def source(self) -> Source | None:
        """Return how this computer can fetch it, if it can."""
        ways = self.distribution
        if build := ways.binary.get(this_system()):
            return Archive(build, self.version)
        if ways.npx and npm.PACKAGE.fullmatch(ways.npx.package):
            return npm.NpmPackages([ways.npx.package], ways.npx.args, ways.npx.env)
        if ways.uvx and pypi.PACKAGE.fullmatch(ways.uvx.package):
            return pypi.PythonPackage(ways.uvx.package, self.version, ways.uvx.args, ways.uvx.env)
        return None


class Registry(msgspec.Struct, frozen=True):
    fetched: int = 0
    agents: tuple[RegistryEntry, ...] = ()


def this_system() -> str:
    processor = platform.machine().lower()
    return f"{platform.system().lower()}-{_PROCESSORS.get(processor, processor)}"


def cached_registry() -> Registry:
    with contextlib.suppress(UserError):
        return read_stored(_path(), VERSION, Registry) or Registry()
    return Registry()


async def fetch_registry() -> Registry:
    """If this raises `UserError`, the list that was fetched before stays."""
    async with aclosing(pieces_of(ADDRESS, _MOST_MEGABYTES)) as pieces:
        data = b"".join([piece.data async for piece in pieces])
    return await asyncio.to_thread(_keep, data)


def _keep(data: bytes) -> Registry:
    listing = None
    with contextlib.suppress(ValueError, RecursionError):
        listing = json.loads(data.decode("utf-8-sig"))
    if not isinstance(at(listing, "agents"), list):
        raise UserError(tr("{url} did not send a list of agents.", url=ADDRESS))
    entries: dict[str, RegistryEntry] = {}
    for fields in objects(listing, "agents"):
        # One entry of a newer kind must not cost the whole list.
        with contextlib.suppress(msgspec.ValidationError):
            entry = msgspec.convert(fields, RegistryEntry)
            entries[entry.id] = entry
    registry = Registry(now_ms(), tuple(entries.values()))
    overwrite_stored(_path(), VERSION, registry)
    return registry


def _path() -> Path:
    return home_of("registry.json")
