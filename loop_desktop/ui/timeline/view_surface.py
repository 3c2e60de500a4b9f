"""What a timeline on screen tells the loaders of its media."""

from collections.abc import Collection

from loop_desktop.conversation.state import Loading
from loop_desktop.timeline.rows import Key, Row
from loop_desktop.ui.media.row_media import Files, RowMedia
from loop_desktop.ui.media.surface import Surface
from loop_desktop.ui.timeline.canvas import Canvas
from loop_desktop.ui.timeline.scrolling import Scrolling


class ViewSurface(Surface):
    def __init__(self, canvas: Canvas, scrolling: Scrolling, files: Files | None) -> None:
        self.media = RowMedia(self, canvas.timeline.conversation, files)
        self.paging = False
        """Set this while earlier history is being fetched, and thumbnails wait."""
        self._canvas = canvas
        self._scrolling = scrolling
        self._gone = False
        canvas.destroyed.connect(lambda: self._abandon())

    def ratio(self) -> float:
        return self._canvas.devicePixelRatioF()

    def fetches_remote(self) -> bool:
        return self._canvas.context.settings.current.remote_images

    def is_paging(self) -> bool:
        busy = self.paging or self._scrolling.is_gliding or self._canvas.port.unsettled
        return busy or self._canvas.timeline.conversation.loading != Loading()

    def in_sight(self, key: Key) -> bool:
        return key in self._canvas.drawn

    def is_current(self, row: Row) -> bool:
        rows = self._canvas.timeline.rows
        index = rows.index_of(row.key)
        return (index) is not None and rows[index] == row

    def repaint(self, key: Key) -> None:
        if not self._gone:
            self._canvas.repaint_row(key)

    def lay_out_again(self, keys: Collection[Key]) -> None:
        canvas = self._canvas
        if self._gone or not keys:
            return
        for key in keys:
            canvas.delegate.forget(key)
        if canvas.isVisible():
            placed = canvas.port.placed
            # The view holds on to its first row. If only the end of that shows, the reader is on the next.
            if (
                len(placed) > 1
                and placed[0].row.key in keys
                and placed[0].y < 0
                and placed[1].y < canvas.port.height / 2
            ):
                canvas.port.hold_row(placed[1].row.key, placed[1].y)
            canvas.settle()

    def _abandon(self) -> None:
        self._gone = True
        self.media.rest()
