"""Small copies of the pictures in sight, decoded one at a time."""

import asyncio

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage

from loop_desktop.files.gate import Gate
from loop_desktop.host.errors import UserError
from loop_desktop.markup.inline import is_web_address
from loop_desktop.timeline.rows import Key, Picture
from loop_desktop.ui.media.images import CachedImage, ImageCache, decode
from loop_desktop.ui.media.surface import Surface

SIZE = QSize(160, 112)
BUDGET = 12 * 1024 * 1024
PAGING_PAUSE_SECONDS = 0.04

Name = tuple[str, str, str]


class Thumbnails:
    def __init__(self, surface: Surface, gate: Gate) -> None:
        self.cache = ImageCache(BUDGET, surface.in_sight)
        self.task: asyncio.Task[None] | None = None
        self._surface = surface
        self._gate = gate
        self._wanted: dict[Name, set[Key]] = {}
        self._problems: dict[Name, str] = {}
        self._asked_for: set[Name] = set()

    def waits(self, row: Key, picture: Picture) -> bool:
        """Tell whether the picture is loaded only on request."""
        remote = is_web_address(picture.target) and not self._surface.fetches_remote()
        return (remote or picture.on_request) and _name(row, picture) not in self._asked_for

    def problem(self, row: Key, picture: Picture) -> str:
        return self._problems.get(_name(row, picture), "")

    def ask_for(self, row: Key, picture: Picture) -> None:
        """Take the user's request to load a picture, or to try it again."""
        self._asked_for.add(_name(row, picture))
        self._problems.pop(_name(row, picture), None)
        self._surface.repaint(row)

    def image(self, row: Key, picture: Picture) -> QImage | None:
        """Return the thumbnail if it is ready, and have the row repainted once it is."""
        name = _name(row, picture)
        kept = self.cache.get(name, row)
        ready = kept and kept.variant == self._surface.ratio()
        if not ready and name not in self._problems and not self.waits(row, picture):
            self._wanted.setdefault(name, set()).add(row)
            if not self.task or self.task.done():
                self.task = asyncio.ensure_future(self._work())
        return kept.image if kept else None

    def rest(self) -> None:
        self._wanted.clear()
        if self.task:
            self.task.cancel()
            self.task = None

    async def _work(self) -> None:
        while self._wanted:
            if self._surface.is_paging():
                await asyncio.sleep(PAGING_PAUSE_SECONDS)
                continue
            # A slow server must not hold up the pictures that are here.
            name = min(self._wanted, key=lambda name: is_web_address(name[1]))
            if row := next(filter(self._surface.in_sight, self._wanted[name]), None):
                await self._load(name, row)
            for row in self._wanted.pop(name, ()):
                self._surface.repaint(row)

    async def _load(self, name: Name, row: Key) -> None:
        ratio = self._surface.ratio()
        try:
            image = await self._decode(name, ratio)
        except UserError as error:
            self._problems[name] = str(error)
        else:
            self.cache.put(name, CachedImage(image, ratio, row))

    async def _decode(self, name: Name, ratio: float) -> QImage:
        return await decode(*await self._gate.image(*name[1:]), SIZE * ratio)


def _name(row: Key, picture: Picture) -> Name:
    # A later message that shows the same path usually means a new picture.
    return row[0], picture.target, picture.data
