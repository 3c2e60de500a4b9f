"""Telling listeners of a change, in the packages that have no Qt."""

from collections.abc import Callable
from typing import Generic, ParamSpec

Arguments = ParamSpec("Arguments")
Undo = Callable[[], None]


class Signal(Generic[Arguments]):
    def __init__(self) -> None:
        self._listeners: dict[object, Callable[Arguments, object]] = {}

    def __bool__(self) -> bool:
        """Whether anyone listens."""
        return bool(self._listeners)

    def connect(self, listener: Callable[Arguments, object]) -> Undo:
        """Return the function that disconnects the listener. Calling it again does nothing."""
        token = object()
        self._listeners[token] = listener

        def disconnect() -> None:
            self._listeners.pop(token, None)

        return disconnect

    def emit(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        for token, listener in list(self._listeners.items()):
            # An earlier listener may have disconnected this one.
            if token in self._listeners:
                listener(*arguments, **named)

    async def next(self, is_wanted: Callable[..., object] = lambda *_: True) -> None:
        """Return once it has next been emitted, with arguments that are wanted."""
        import asyncio

        emitted = asyncio.Event()

        def notice(*arguments: object, **_: object) -> None:
            if is_wanted(*arguments):
                emitted.set()

        disconnect = self.connect(notice)
        try:
            await emitted.wait()
        finally:
            disconnect()

    def disconnect_all(self) -> None:
        self._listeners.clear()
