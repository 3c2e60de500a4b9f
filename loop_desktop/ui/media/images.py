"""Decoding images that have passed the gate, and keeping the recent ones."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QDataStream, QSize, Qt
from PySide6.QtGui import QImage, QImageIOHandler, QImageReader

from loop_desktop.files.threads import in_thread
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.timeline.rows import Key


async def decode(data: bytes, image_format: str, within: QSize | None = None) -> QImage:
    """Return the image upright, and no larger than `within`."""
    image = await in_thread(lambda: _decode(data, image_format, within))
    if image.isNull():
        raise UserError(tr("The image is damaged."))
    return image


def _decode(data: bytes, image_format: str, within: QSize | None) -> QImage:
    # A QBuffer made in Python needs the interpreter's lock for each read. The reader holds Qt's plug-in lock while it
    # reads, and the window waits for that one with the interpreter's in hand. A stream makes its buffer in C++.
    stream = QDataStream(QByteArray(data))
    reader = QImageReader(stream.device(), image_format.encode())
    reader.setAutoDetectImageFormat(False)
    reader.setAutoTransform(True)
    if within:
        size = reader.size()
        if reader.transformation() & QImageIOHandler.Transformation.TransformationRotate90:
            within = within.transposed()
        if size.width() > within.width() or size.height() > within.height():
            reader.setScaledSize(size.scaled(within, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1)))
    image = reader.read()
    del reader
    if image.hasAlphaChannel():
        return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
    return image


class CachedImage(NamedTuple):
    image: QImage
    variant: object
    """What it was made for, such as a theme or a scale."""
    row: Key


class ImageCache:
    """Drops what was used longest ago once it holds `budget` bytes, but nothing that is in sight."""

    def __init__(self, budget: int, in_sight: Callable[[Key], bool]) -> None:
        self.size = 0
        self._budget = budget
        self._in_sight = in_sight
        self._kept: OrderedDict[Hashable, CachedImage] = OrderedDict()

    def get(self, name: Hashable, row: Key) -> CachedImage | None:
        if kept := self._kept.pop(name, None):
            self._kept[name] = kept._replace(row=row)
        return kept

    def put(self, name: Hashable, kept: CachedImage) -> None:
        self._drop(name)
        self._kept[name] = kept
        self.size += kept.image.sizeInBytes()
        if self.size > self._budget:
            for old in list(self._kept)[:-1]:
                if self.size > self._budget and not self._in_sight(self._kept[old].row):
                    self._drop(old)

    def _drop(self, name: Hashable) -> None:
        if kept := self._kept.pop(name, None):
            self.size -= kept.image.sizeInBytes()
