"""A whole chat as one PNG, painted by the window's own delegate."""

import struct
import zlib
from collections.abc import Iterator

from PySide6.QtCore import QRect
from PySide6.QtGui import QGuiApplication, QImage, QPainter

from loop_desktop.host.errors import UserError
from loop_desktop.host.headless import QT_ARGUMENTS
from loop_desktop.host.language import tr
from loop_desktop.timeline.timeline import Timeline
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.printing.rows import paper_delegate, paper_rows
from loop_desktop.ui.printing.waiting import when_ready
from loop_desktop.ui.timeline.delegate import RowOption, column_in

MARGIN = 16
TALLEST = 1_000_000
"""libpng, and so most programs, will not read a taller picture."""


def as_png(timeline: Timeline, theme_name: str, width: int) -> bytes:
    """Qt cannot paint an image taller than 32,767 px, so each row is painted and compressed by itself."""
    application = QGuiApplication.instance() or QGuiApplication(list(QT_ARGUMENTS))
    compressor = zlib.compressobj()
    data = []
    height = 0
    for strip in _strips(timeline, Theme(dark=theme_name == "dark"), width):
        height += strip.height()
        if height > TALLEST:
            raise UserError(tr("This chat is too long for one picture. Export it in another format."))
        pixels = strip.convertToFormat(QImage.Format.Format_RGB888)
        bits = bytes(pixels.constBits())
        stride = pixels.bytesPerLine()
        lines = (b"\0" + bits[start : start + 3 * width] for start in range(0, len(bits), stride))
        data.append(compressor.compress(b"".join(lines)))
    del application
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    chunks = (b"IHDR", header), (b"IDAT", b"".join(data) + compressor.flush()), (b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + b"".join(_chunk(*chunk) for chunk in chunks)


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def _strips(timeline: Timeline, theme: Theme, width: int) -> Iterator[QImage]:
    left, column = column_in(width, theme)

    def blank(height: int) -> QImage:
        image = QImage(width, height, QImage.Format.Format_RGB32)
        image.fill(theme["surface"])
        return image

    delegate = paper_delegate(timeline, theme, column)
    yield blank(MARGIN)
    for index in when_ready(delegate, paper_rows(timeline)):
        strip = blank(delegate.sizeHint(RowOption(QRect()), index).height())
        with QPainter(strip) as painter:
            delegate.paint(painter, RowOption(QRect(left, 0, column, strip.height())), index)
        yield strip
    yield blank(MARGIN)
