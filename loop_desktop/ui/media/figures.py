"""The formulas and diagrams of one timeline: their sizes, which last, and their pixels, which come and go."""

import asyncio
import contextlib

from msgspec.structs import replace
from PySide6.QtGui import QGuiApplication, QImage

from loop_desktop.figures.client import Renderer
from loop_desktop.figures.wire import Figure, FigureKind, FigureRequest
from loop_desktop.timeline.rows import Key, Row
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.media.images import CachedImage, ImageCache, decode
from loop_desktop.ui.media.surface import Surface

STREAMING_PAUSE_SECONDS = 0.2
BUDGET = 24 * 1024 * 1024
_KEPT_SIZES = 20_000


class Figures:
    def __init__(self, surface: Surface) -> None:
        self.renderer = Renderer()
        self.cache = ImageCache(BUDGET, surface.in_sight)
        self.task: asyncio.Task[None] | None = None
        self._surface = surface
        self._sizes: dict[tuple[str, str], tuple[int, Figure]] = {}
        self._wanted: dict[FigureRequest, dict[Key, Row]] = {}
        self._pausing: dict[Key, asyncio.TimerHandle] = {}
        application = QGuiApplication.instance()
        if isinstance(application, QGuiApplication):
            application.lastWindowClosed.connect(self.renderer.kill)

    def request(self, kind: FigureKind, source: str, theme: Theme) -> FigureRequest:
        families = tuple(theme.body.families())
        return FigureRequest(
            kind, source, theme.dark, theme.css("ink"), families, theme.text_size, self._surface.ratio()
        )

    def measure(self, row: Row, kind: FigureKind, source: str, theme: Theme, *, pauses: bool = False) -> Figure | None:
        """Return a figure's size or problem if that is known, and have the row laid out again once it is."""
        if pausing := self._pausing.pop(row.key, None):
            pausing.cancel()
        if known := self._sizes.get((kind, source)):
            figure = known[1]
            scale = theme.text_size / known[0]
            return replace(figure, width=figure.width * scale, height=figure.height * scale, depth=figure.depth * scale)
        request = self.request(kind, source, theme)
        if pauses:
            self._pausing[row.key] = asyncio.get_event_loop().call_later(
                STREAMING_PAUSE_SECONDS, self._want, row, request
            )
        else:
            self._want(row, request)
        return None

    def image(self, row: Row, kind: FigureKind, source: str, theme: Theme) -> QImage | None:
        """Return the latest pixels, and have them drawn again if they are for another theme or scale."""
        request = self.request(kind, source, theme)
        kept = self.cache.get((kind, source), row.key)
        if not kept or kept.variant != request:
            self._want(row, request)
        return kept.image if kept else None

    def rest(self) -> None:
        waiting = {*self._pausing, *(key for rows in self._wanted.values() for key in rows)}
        for pausing in self._pausing.values():
            pausing.cancel()
        self._pausing = {}
        self._wanted = {}
        if self.task:
            self.task.cancel()
            self.task = None
        if self.renderer.child:
            self.renderer.dismiss()
            # When the program is ending there is no loop left to wait on, and the worker exits by itself.
            with contextlib.suppress(RuntimeError):
                asyncio.get_running_loop()
                tasks.start(self.renderer.close(), lambda _: None)
        self._surface.lay_out_again(waiting)

    def _want(self, row: Row, request: FigureRequest) -> None:
        self._pausing.pop(row.key, None)
        self._wanted.setdefault(request, {})[row.key] = row
        if not self.task or self.task.done():
            self.task = asyncio.ensure_future(self._work())

    async def _work(self) -> None:
        surface = self._surface
        while self._wanted:
            in_sight = (request for request, rows in self._wanted.items() if any(map(surface.in_sight, rows)))
            request = next(in_sight, None) or next(reversed(self._wanted))
            current = [key for key, row in self._wanted[request].items() if surface.is_current(row)]
            # A row that has gone is laid out afresh too, so that it asks again should it come back.
            resized = not current or await self._draw(request, current[0])
            rows = self._wanted.pop(request, {})
            if resized:
                surface.lay_out_again([key for key in rows if key not in self._pausing])
            for key in rows:
                surface.repaint(key)

    async def _draw(self, request: FigureRequest, row: Key) -> bool:
        """Return whether the figure's size is news."""
        name = (request.kind, request.source)
        figure = await self.renderer.draw(request)
        if figure.png:
            self.cache.put(name, CachedImage(await decode(figure.png, "png"), request, row))
        before = self._sizes.get(name)
        self._sizes[name] = (request.size, replace(figure, png=b""))
        if len(self._sizes) > _KEPT_SIZES:
            del self._sizes[next(iter(self._sizes))]
        return before != self._sizes.get(name)
