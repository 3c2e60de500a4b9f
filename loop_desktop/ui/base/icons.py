"""Lucide's icons, in any colour and sharp at any scale."""

import zlib
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from PySide6 import QtGui
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

_PRINTED_RATIO = 4
_ZIP_HEADER = b"PK\x03\x04"
_ZIP_HEADER_BYTES = 30


def draw_icon(painter: QPainter, name: str, colour: QColor, centre: QPointF, size: int) -> None:
    pixmap = _pixmap(name, colour.name(), size, _sharpness(painter))
    painter.drawPixmap(QPointF(round(centre.x() - size / 2), round(centre.y() - size / 2)), pixmap)


def icon(name: str, colour: QColor, size: int = 16) -> QIcon:
    made = QIcon()
    for ratio in {screen.devicePixelRatio() for screen in QGuiApplication.screens()}:
        made.addPixmap(_pixmap(name, colour.name(), size, ratio))
    return made


def _sharpness(painter: QPainter) -> float:
    device = painter.device()
    if not isinstance(device, QWidget) and painter.paintEngine().type() == QtGui.QPaintEngine.Type.Pdf:
        return _PRINTED_RATIO
    return device.devicePixelRatioF()


@cache
def _archive() -> bytes:
    spec = find_spec("lucide")
    assert spec
    return Path(str(spec.origin)).with_name("lucide.zip").read_bytes()


def icon_source(name: str) -> bytes:
    """Go straight to the file's own header: listing the archive's 1,700 files would add 3% to a launch."""
    archive = _archive()
    file_name = f"{name}.svg".encode()
    at = archive.index(file_name)
    # One name can be the end of another.
    while not archive.startswith(_ZIP_HEADER, at - _ZIP_HEADER_BYTES):
        at = archive.index(file_name, at + 1)
    extra_bytes = int.from_bytes(archive[at - 2 : at], "little")
    start = at + len(file_name) + extra_bytes
    return zlib.decompress(memoryview(archive)[start:], -zlib.MAX_WBITS)


@lru_cache(maxsize=512)
def _pixmap(name: str, colour: str, size: int, ratio: float) -> QPixmap:
    svg = icon_source(name).replace(b"currentColor", colour.encode())
    side = round(size * ratio)
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(svg.replace(b'stroke-width="2"', b'stroke-width="1.8"')).render(painter, QRectF(0, 0, side, side))
    pixmap.setDevicePixelRatio(ratio)
    return pixmap
