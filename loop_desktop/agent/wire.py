"""JSON-RPC on the standard streams."""

import asyncio
import contextlib
import os
import sys
import threading
from collections.abc import Mapping

from loop_desktop.host.decoding import parse_json
from loop_desktop.host.json_rpc import Json, Method, Peer


def meta(**fields: object) -> Json:
    return {"_meta": {"loopDesktop": fields}}


class Wire(Peer):
    def __init__(self, methods: Mapping[str, Method]) -> None:
        super().__init__(self._write_line, methods)
        self._output = sys.stdout.buffer
        sys.stdout = sys.stderr

    async def serve(self) -> None:
        """Answer requests until the input closes."""
        loop = asyncio.get_running_loop()
        closed = asyncio.Event()

        def read() -> None:
            # A thread, because asyncio cannot watch standard input on Windows.
            with contextlib.suppress(RuntimeError), os.fdopen(os.dup(0), "rb") as lines:
                for line in filter(bytes.strip, lines):
                    loop.call_soon_threadsafe(self.receive, parse_json(line, keep_surrogates=True))
                loop.call_soon_threadsafe(closed.set)

        threading.Thread(target=read, daemon=True).start()
        await closed.wait()

    def _write_line(self, line: bytes) -> None:
        with contextlib.suppress(OSError):
            self._output.write(line)
            self._output.flush()
