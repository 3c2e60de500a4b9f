"""Has figures drawn in a child process, which is started on first need and replaced if it hangs or dies."""

import asyncio
import contextlib
import os
import sys
import time
from collections.abc import Sequence

from loop_desktop.figures.wire import (
    DEADLINE_SECONDS,
    LARGEST_MESSAGE,
    LONGEST_SOURCE,
    MOST_EDGES,
    Figure,
    FigureRequest,
)
from loop_desktop.host.errors import UserError
from loop_desktop.host.frames import frame_of, read_frame
from loop_desktop.host.language import tr
from loop_desktop.host.processes import DEVNULL, Child, own_command, spawn


class Renderer:
    def __init__(self, command: Sequence[str] = (), deadline: float = DEADLINE_SECONDS) -> None:
        self.child: Child | None = None
        self._command = command or own_command("figures")
        self._deadline = deadline
        self._turn = asyncio.Lock()

    async def draw(self, request: FigureRequest) -> Figure:
        """Return the figure, or one with only a `problem`."""
        if len(request.source) > LONGEST_SOURCE:
            return Figure(problem="length")
        async with self._turn:
            try:
                async with asyncio.timeout(self._deadline):
                    return await self._ask(request)
            except TimeoutError:
                problem = "time"
            except OSError:
                problem = "crash"
            except UserError as error:
                problem = str(error)
            except asyncio.CancelledError:
                # Its answer would be taken for the next request's.
                await self._end()
                raise
            await self._end()
            return Figure(problem=problem)

    def dismiss(self) -> None:
        """Tell the worker to exit, without waiting for it."""
        if self.child and self.child.process.stdin:
            with contextlib.suppress(RuntimeError):
                self.child.process.stdin.close()

    def kill(self) -> None:
        """End the worker as the program ends. asyncio complains of a child that it finds dead after its loop closed."""
        if self.child and self.child.process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                self.child.process.kill()
                for _ in range(0 if sys.platform == "win32" else 40):
                    time.sleep(0.005)
                    os.kill(self.child.process.pid, 0)

    async def close(self) -> None:
        async with self._turn:
            await self._end()

    async def _end(self) -> None:
        child = self.child
        self.child = None
        if child:
            if child.process.stdin:
                child.process.stdin.close()
            await child.end(grace=0.2)

    async def _ask(self, request: FigureRequest) -> Figure:
        if self.child and self.child.process.returncode is not None:
            await self._end()
        self.child = self.child or await spawn(self._command, stderr=DEVNULL)
        process = self.child.process
        assert process.stdin
        assert process.stdout
        process.stdin.write(frame_of(request))
        figure: Figure = await read_frame(process.stdout, Figure, LARGEST_MESSAGE)
        return figure


def in_words(problem: str) -> str:
    return {
        "length": tr("It is longer than {limit} characters.", limit=f"{LONGEST_SOURCE:,}"),
        "edges": tr("It has more than {limit} edges.", limit=MOST_EDGES),
        "area": tr("It is too large to draw."),
        "missing": tr("The drawing library is not available on this system."),
        "time": tr("Drawing took too long."),
        "crash": tr("The drawing process stopped."),
    }.get(problem, problem)
