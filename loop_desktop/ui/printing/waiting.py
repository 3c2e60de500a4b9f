"""Waiting for a row's thumbnails and figures, where it is painted only once."""

import asyncio
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, QRect
from PySide6.QtGui import QImage, QPainter

from loop_desktop.conversation.reducer import Conversation
from loop_desktop.timeline.rows import Key, Row
from loop_desktop.ui.media.row_media import RowMedia
from loop_desktop.ui.media.surface import Surface
from loop_desktop.ui.timeline.delegate import RowDelegate, RowOption
from loop_desktop.ui.timeline.model import RowModel

if TYPE_CHECKING:
    from loop_desktop.files.source import FileSource


class _PaperSurface(Surface):
    def __init__(self, scale: float) -> None:
        self.row: Key | None = None
        self.scale = scale

    def ratio(self) -> float:
        return self.scale

    def in_sight(self, key: Key) -> bool:
        return key == self.row


def when_ready(delegate: RowDelegate, rows: Iterable[Row], ratio: float = 1.0) -> Iterator[QModelIndex]:
    """Yield each row's index once the delegate can paint all of it. Remote images are never fetched."""
    model = RowModel(list(rows))
    indexes = map(model.index_at, range(model.rowCount()))
    if asyncio._get_running_loop():
        # Nothing can be waited for from inside the window's own loop.
        yield from indexes
        return
    surface = _PaperSurface(ratio)
    media = RowMedia(surface, delegate.frame.timeline.conversation, _local_files)
    delegate.frame.media = media
    scratch = QImage(1, 1, QImage.Format.Format_RGB32)

    async def wait_for_media(index: QModelIndex) -> QModelIndex:
        surface.row = delegate.layout_at(index).row.key
        while True:
            with QPainter(scratch) as painter:
                delegate.paint(painter, RowOption(QRect()), index)
            if not (pending := [part.task for part in media.in_use if part.task and not part.task.done()]):
                return index
            await asyncio.gather(*pending)
            delegate.forget(surface.row)

    loop = asyncio.new_event_loop()
    try:
        yield from (loop.run_until_complete(wait_for_media(index)) for index in indexes)
    finally:
        if media.in_use:
            loop.run_until_complete(media.figures.renderer.close())
        loop.close()


def _local_files(conversation: Conversation) -> "FileSource":
    from loop_desktop.files.local import local_files

    return local_files(conversation)
