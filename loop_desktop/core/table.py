"""Declaring a request: one function, which runs where the chats are and is called from a client.

Its first parameter is the client's `ClientSession`, or for a request about one chat its `Follower`. The client passes
its `Core` or its `ChatReplica` there. The other parameters and the result are plain data, checked against their
annotations when they come from another process. A function that is not `async` runs in a thread.
"""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from importlib import import_module
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, overload

from loop_desktop.host.frames import BadFrame, typed

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
SUBJECTS = (
    "agents",
    "attempts",
    "branches",
    "changes",
    "chats",
    "delivery",
    "files",
    "history",
    "hooks",
    "library",
    "machines",
    "opinions",
    "ports",
    "projects",
    "starting",
    "terminals",
    "undo",
    "usage",
    "worktree_list",
    "worktrees",
)


class DeclaredRequest:
    def __init__(self, handler: Callable[..., Any], *, is_command: bool, is_lasting: bool, tail_suffices: bool) -> None:
        self.name = f"{handler.__module__.rpartition('.')[2]}.{handler.__name__}"
        self.is_command = is_command
        self.is_lasting = is_lasting
        self.tail_suffices = tail_suffices
        self._handler = handler
        self._parameters = handler.__code__.co_varnames[: handler.__code__.co_argcount]

    @property
    def is_about_a_chat(self) -> bool:
        return self._parameters[0] == "follower"

    def call(self, target: "Asker", /, *arguments: object, **named: object) -> Coroutine[Any, Any, Any]:
        return target.ask(self, dict(zip(self._parameters[1:], arguments, strict=False)) | named)

    def checked_arguments(self, arguments: dict[str, Any]) -> dict[str, Any]:
        kinds = self._handler.__annotations__
        if not arguments.keys() <= kinds.keys() - {"return", self._parameters[0]}:
            raise BadFrame
        return {name: typed(value, kinds[name]) for name, value in arguments.items()}

    def checked_result(self, value: object) -> Any:
        return typed(value, self._handler.__annotations__["return"])

    async def serve(self, subject: object, arguments: dict[str, Any]) -> Any:
        if inspect.iscoroutinefunction(self._handler):
            return await self._handler(subject, **arguments)
        return await asyncio.to_thread(self._handler, subject, **arguments)


class Asker(Protocol):
    async def ask(self, request: DeclaredRequest, arguments: dict[str, object]) -> Any: ...


class _Declaration:
    def __init__(self, *, is_command: bool, is_lasting: bool = False, tail_suffices: bool = False) -> None:
        self._declare = partial(
            DeclaredRequest, is_command=is_command, is_lasting=is_lasting, tail_suffices=tail_suffices
        )

    @overload
    def __call__(
        self, handler: Callable[Concatenate[Any, Arguments], Awaitable[Result]]
    ) -> Callable[Concatenate[Asker, Arguments], Coroutine[Any, Any, Result]]: ...

    @overload
    def __call__(
        self, handler: Callable[Concatenate[Any, Arguments], Result]
    ) -> Callable[Concatenate[Asker, Arguments], Coroutine[Any, Any, Result]]: ...

    def __call__(self, handler: Callable[..., Any]) -> Callable[..., Any]:
        request = self._declare(handler)
        _REQUESTS[request.name] = request
        return request.call


_REQUESTS: dict[str, DeclaredRequest] = {}
query = _Declaration(is_command=False)
"""A request that ends when its client cancels it or goes."""
lasting_query = _Declaration(is_command=False, is_lasting=True)
"""A query that a dropped link to another machine neither ends nor repeats."""
command = _Declaration(is_command=True)
"""A request that is carried out whatever becomes of its client, and only once, however often it is sent."""
tail_query = _Declaration(is_command=False, tail_suffices=True)
tail_command = _Declaration(is_command=True, tail_suffices=True)
"""These two need only a chat's tail. Every other request about a chat first waits until all of it has been read."""


def request_named(name: str) -> DeclaredRequest:
    subject = name.partition(".")[0]
    if name not in _REQUESTS and subject in SUBJECTS:
        import_module(f"loop_desktop.core.requests.{subject}")
    if name not in _REQUESTS:
        raise BadFrame
    return _REQUESTS[name]
