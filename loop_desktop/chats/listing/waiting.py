"""Following which chats wait for an answer in the user's terminal."""

import asyncio
import contextlib
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from loop_desktop.hooks.waiting import waiting_folder, waiting_sessions
from loop_desktop.host.clock import now_ms
from loop_desktop.host.signals import Undo
from loop_desktop.host.watching import Watch
from loop_desktop.library.entries import Entry

UNNOTICED_MS = 1000
"""An agent that nobody attends may answer its own question at once."""
LOOK_AGAIN_SECONDS = 5
"""While one waits, its terminal may be closed, which no hook tells of."""
_SAVING_LAG_MS = 500


class WaitingTerminals:
    def __init__(self, watch: Watch, changed: Callable[[], object]) -> None:
        self._watch = watch
        self._changed = changed
        self._since: dict[tuple[str, str], int] = {}
        self._stale = asyncio.Event()

    def marked(self, entry: Entry) -> Entry:
        """A chat whose transcript has gone on no longer waits: some agents call no hook when the user declines."""
        since = self._since.get((entry.agent, entry.session_id)) if self._since else None
        if since is None or entry.updated > since + _SAVING_LAG_MS:
            return entry
        return replace(entry, waiting=True)

    def lacks_chat(self, entries: Iterable[Entry]) -> bool:
        """Tell whether a session waits that is not among these."""
        return bool(self._since and self._since.keys() - {(entry.agent, entry.session_id) for entry in entries})

    async def keep_current(self) -> None:
        """Follow changes until cancelled."""
        await asyncio.to_thread(_make_folder)
        stop: Undo = self._watch(waiting_folder(), self._stale.set)
        try:
            while True:
                self._stale.clear()
                found = await asyncio.to_thread(waiting_sessions)
                noticed = {session: since for session, since in found.items() if now_ms() - since >= UNNOTICED_MS}
                if noticed != self._since:
                    self._since = noticed
                    self._changed()
                pause = LOOK_AGAIN_SECONDS if noticed == found else UNNOTICED_MS / 1000
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(pause if found else None):
                        await self._stale.wait()
        finally:
            stop()


def _make_folder() -> None:
    """Hooks may be switched on later, and only a folder that exists can be watched."""
    with contextlib.suppress(OSError):
        waiting_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
