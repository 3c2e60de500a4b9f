"""Far clients' queries that go on while their link is down."""

import asyncio
from collections import Counter

from loop_desktop.core.messages import Response

PATIENCE_SECONDS = 15 * 60
"""One may wait for an answer, such as a passphrase, from a client that never comes back."""


class LastingQueries:
    def __init__(self) -> None:
        self._running: dict[str, asyncio.Task[Response]] = {}
        self._awaited: Counter[str] = Counter()

    def add(self, call: str, work: asyncio.Task[Response]) -> None:
        self._running[call] = work
        work.add_done_callback(lambda _: self._running.pop(call, None))

    async def response(self, call: str, work: asyncio.Task[Response]) -> Response:
        self._awaited[call] += 1
        try:
            return await asyncio.shield(work)
        finally:
            self._awaited -= Counter([call])
            if not work.done():
                asyncio.get_running_loop().call_later(PATIENCE_SECONDS, self._stop_unless_awaited, call)

    def stop(self, call: str) -> None:
        if work := self._running.get(call):
            work.cancel()

    def stop_all(self) -> None:
        for work in self._running.values():
            work.cancel()

    def _stop_unless_awaited(self, call: str) -> None:
        if not self._awaited[call]:
            self.stop(call)
