"""One end of a JSON-RPC conversation in lines. Whoever owns the pipes feeds it what arrives."""

import asyncio
import itertools
import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import msgspec

from loop_desktop.host.errors import UserError
from loop_desktop.host.keys import without_keys
from loop_desktop.host.language import tr

Json = dict[str, Any]
Method = Callable[[Json], Awaitable[Json]]

PARSE_ERROR = -32700
NO_SUCH_METHOD = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
CANCELLED = -32800


class RpcError(Exception):
    """A request was answered with an error."""

    def __init__(self, code: object, message: str, data: object = None) -> None:
        super().__init__(message)
        self.code = code
        self.data = data


def is_message(value: object) -> bool:
    return isinstance(value, dict) and ("method" in value or "id" in value)


class Peer:
    def __init__(self, write: Callable[[bytes], object], methods: Mapping[str, Method]) -> None:
        """`methods` serve the other end's requests and notifications, each in a task of its own."""
        self._write = write
        self._methods = methods
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Json]] = {}
        self._serving: dict[asyncio.Task[None], object] = {}
        """Each with its request's id."""
        self._closed = False

    def notify(self, method: str, params: Json) -> None:
        self._send(method=method, params=params)

    async def request(self, method: str, params: Json) -> Any:
        """Return the result, or raise `RpcError`, or `ConnectionError` if none can come any more."""
        if self._closed:
            raise ConnectionError
        number = next(self._ids)
        self._waiting[number] = asyncio.get_running_loop().create_future()
        self._send(id=number, method=method, params=params)
        try:
            answer = await self._waiting[number]
        finally:
            del self._waiting[number]
        match answer.get("error"):
            case None:
                return answer.get("result")
            case dict(error):
                raise RpcError(error.get("code"), str(error.get("message", "")), error.get("data"))
            case other:
                raise RpcError(None, str(other))

    def receive(self, message: Any) -> None:
        """Take one line's JSON value."""
        if not is_message(message):
            self._refuse(None, RpcError(PARSE_ERROR, tr("That line is not a JSON-RPC message.")))
        elif message.get("method") == "$/cancel_request":
            self._withdraw(message.get("params"))
        elif "method" in message:
            task = asyncio.create_task(self._serve(message))
            self._serving[task] = message.get("id")
            task.add_done_callback(self._serving.pop)
        elif isinstance(message["id"], int):
            waiting = self._waiting.get(message["id"])
            if waiting and not waiting.done():
                waiting.set_result(message)

    def close(self) -> None:
        """The other end has gone: fail our requests, and stop serving its own."""
        self._closed = True
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_exception(ConnectionError())
        for task in self._serving:
            task.cancel()

    def _withdraw(self, params: object) -> None:
        wanted = params.get("requestId") if isinstance(params, dict) else None
        for task, request_id in self._serving.items():
            if wanted is not None and request_id == wanted and not task.cancelling() and task.cancel():
                self._refuse(request_id, RpcError(CANCELLED, "Request cancelled"))

    async def _serve(self, message: Json) -> None:
        try:
            result = await self._call(str(message["method"]), message.get("params") or {})
        except RpcError as error:
            if "id" in message:
                self._refuse(message["id"], error)
        else:
            if "id" in message:
                self._send(id=message["id"], result=result)

    async def _call(self, name: str, params: Json) -> Json:
        if name not in self._methods:
            raise RpcError(NO_SUCH_METHOD, tr("There is no method {name}.", name=name))
        try:
            return await self._methods[name](params)
        except UserError as error:
            raise RpcError(INTERNAL_ERROR, str(error)) from error
        except (KeyError, msgspec.ValidationError) as error:
            raise RpcError(INVALID_PARAMS, tr("A parameter is missing or wrong: {error}", error=error)) from error
        except Exception as error:
            raise RpcError(INTERNAL_ERROR, tr("Unexpected failure: {error}", error=repr(error))) from error

    def _refuse(self, request_id: object, error: RpcError) -> None:
        self._send(id=request_id, error={"code": error.code, "message": without_keys(str(error))})

    def _send(self, **message: object) -> None:
        self._write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
