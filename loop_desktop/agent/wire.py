"""JSON-RPC lines on the standard streams. The ACP SDK would add more than a second to every start."""

import asyncio
import contextlib
import itertools
import json
import os
import sys
import threading
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec

from loop_desktop.host.errors import UserError
from loop_desktop.host.keys import without_keys
from loop_desktop.host.language import tr

Json = dict[str, Any]


def meta(**fields: object) -> Json:
    return {"_meta": {"loopDesktop": fields}}


class Wire:
    def __init__(self, methods: dict[str, Callable[[Json], Awaitable[Json]]]) -> None:
        self._methods = methods
        self._ids = itertools.count(1)
        self._waiting: dict[object, asyncio.Future[Any]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._output = sys.stdout.buffer
        sys.stdout = sys.stderr

    async def serve(self) -> None:
        """Answer requests until the input closes."""
        loop, closed = asyncio.get_running_loop(), asyncio.Event()

        def read() -> None:
            # A thread, because asyncio cannot watch standard input on Windows.
            with contextlib.suppress(RuntimeError), os.fdopen(os.dup(0), "rb") as lines:
                for line in lines:
                    loop.call_soon_threadsafe(self._receive, line)
                loop.call_soon_threadsafe(closed.set)

        threading.Thread(target=read, daemon=True).start()
        await closed.wait()

    def send(self, **message: object) -> None:
        with contextlib.suppress(OSError):
            self._output.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self._output.flush()

    async def request(self, method: str, params: Json) -> Any:
        """Return the client's result, or None if it answers with an error."""
        number = next(self._ids)
        self._waiting[number] = asyncio.get_running_loop().create_future()
        self.send(id=number, method=method, params=params)
        try:
            return await self._waiting[number]
        finally:
            del self._waiting[number]

    def _receive(self, line: bytes) -> None:
        if not line.strip():
            return
        try:
            message = dict(json.loads(line))
            waiting = self._waiting.get(message.get("id"))
        except (ValueError, TypeError, RecursionError):
            self.send(id=None, error={"code": -32700, "message": tr("That line is not a JSON-RPC message.")})
            return
        if "method" in message:
            task = asyncio.create_task(self._answer(message))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        elif waiting and not waiting.done():
            waiting.set_result(message.get("result"))

    async def _answer(self, message: Json) -> None:
        code, text, result = -32603, "", None
        try:
            if method := self._methods.get(message["method"]):
                result = await method(message.get("params") or {})
            else:
                code, text = -32601, tr("There is no method {name}.", name=message["method"])
        except UserError as error:
            text = str(error)
        except (KeyError, msgspec.ValidationError) as error:
            code, text = -32602, tr("A parameter is missing or wrong: {error}", error=error)
        except Exception as error:
            text = tr("Unexpected failure: {error}", error=repr(error))
        if "id" in message and result is not None:
            self.send(id=message["id"], result=result)
        elif "id" in message:
            self.send(id=message["id"], error={"code": code, "message": without_keys(text)})
