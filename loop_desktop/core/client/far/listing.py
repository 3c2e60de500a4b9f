"""Another machine's list of chats. Only what differs is fetched, and a copy stays on this computer."""

import asyncio
import contextlib
import time
from pathlib import Path

from msgspec.structs import replace

from loop_desktop.core.client.directory import ChatDirectory, on_machine
from loop_desktop.core.client.far.link import FarLink
from loop_desktop.core.requests import library
from loop_desktop.core.requests.library import ListingParts
from loop_desktop.host.errors import UserError
from loop_desktop.host.stored_json import overwrite_stored, read_stored
from loop_desktop.remote.saved import folder_for

VERSION = 1
SAVING_SECONDS = 60
PAUSE_SECONDS = 0.1
RETRY_SECONDS = 10


class FarListing:
    def __init__(self, machine: str, link: FarLink, directory: ChatDirectory) -> None:
        self._machine = machine
        self._link = link
        self._directory = directory
        self._parts = ListingParts()
        self._saved = self._parts
        self._saved_at = -float(SAVING_SECONDS)

    async def keep_current(self) -> None:
        """Follow changes until cancelled."""
        with contextlib.suppress(UserError):
            if stored := await asyncio.to_thread(lambda: read_stored(self._path(), VERSION, ListingParts)):
                self._take(stored)
                self._saved = self._parts
        try:
            while True:
                await self._fetch()
        finally:
            await asyncio.shield(self._save())

    async def _fetch(self) -> None:
        try:
            self._take(await library.listing_changes(self._link, self._parts.digests))
        except UserError as error:
            self._directory.listing = replace(self._directory.listing, problem=str(error))
            self._directory.changed.emit()
            await asyncio.sleep(RETRY_SECONDS)
        if self._parts.entries and time.monotonic() > self._saved_at + SAVING_SECONDS:
            await self._save()
        await asyncio.sleep(PAUSE_SECONDS)

    def _take(self, changes: ListingParts) -> None:
        machine = self._machine
        entries = {part: known for part, known in self._parts.entries.items() if part in changes.digests}
        for part, changed in changes.entries.items():
            entries[part] = [on_machine(entry, machine) for entry in changed]
        rest = changes.rest or self._parts.rest or library.Listing()
        self._parts = ListingParts(changes.digests, entries, rest)
        saved = [entry for part in entries.values() for entry in part]
        on_servers = [on_machine(entry, machine) for entry in rest.on_servers]
        self._directory.listing = replace(rest, saved=saved, on_servers=on_servers)
        self._directory.changed.emit()

    async def _save(self) -> None:
        """It is only a copy, so a failure costs nothing but the list while the machine is offline."""
        parts = self._parts
        if parts is not self._saved:
            self._saved = parts
            self._saved_at = time.monotonic()
            with contextlib.suppress(UserError):
                await asyncio.to_thread(lambda: overwrite_stored(self._path(), VERSION, parts))

    def _path(self) -> Path:
        return folder_for(self._machine) / "chats.json"
