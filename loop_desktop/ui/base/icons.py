"""Lucide's icons, in any colour and sharp at any scale."""

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from zipimport import zipimporter

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPaintEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer


def draw_icon(painter: QPainter, name: str, colour: QColor, centre: QPointF, size: int) -> None:
    printing = painter.paintEngine().type() == QPaintEngine.Type.Pdf
    pixmap = _pixmap(name, colour.name(), size, 4 if printing else painter.device().devicePixelRatioF())
    painter.drawPixmap(QPointF(round(centre.x() - size / 2), round(centre.y() - size / 2)), pixmap)


def icon(name: str, colour: QColor, size: int = 16) -> QIcon:
    made = QIcon()
    for ratio in {screen.devicePixelRatio() for screen in QGuiApplication.screens()}:
        made.addPixmap(_pixmap(name, colour.name(), size, ratio))
    return made


@cache
def _archive() -> zipimporter:
    """This reads an archive's directory several times as fast as `zipfile` does."""
    spec = find_spec("lucide")
    assert spec
    return zipimporter(str(Path(str(spec.origin)).with_name("lucide.zip")))


def _source(name: str) -> bytes:
    return _archive().get_data(f"{name}.svg")


@lru_cache(maxsize=512)
def _pixmap(name: str, colour: str, size: int, ratio: float) -> QPixmap:
    svg = _source(name).replace(b"currentColor", colour.encode())
    side = round(size * ratio)
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(svg.replace(b'stroke-width="2"', b'stroke-width="1.8"')).render(painter, QRectF(0, 0, side, side))
    pixmap.setDevicePixelRatio(ratio)
    return pixmap
