"""Formulas inside a line of text: a blank of the right width stands in the document, and they are painted over it."""

import math
import re
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from loop_desktop.markup.inline import Inline
from loop_desktop.timeline.rows import Row
from loop_desktop.ui.timeline.rows.layout import Frame
from loop_desktop.ui.timeline.text_box import Inset

_SOURCE = re.compile("<var>.*?</var>", re.S)
_CENTRED = "vertical-align: middle"
_ABOVE = 1.3
_BELOW = 0.6
"""How far from the baseline, in text sizes, a formula can reach without touching the lines around it."""


class InlineFormulas:
    """Collects the drawn formulas of one text box."""

    def __init__(self, row: Row, frame: Frame, room: float) -> None:
        self.insets: list[Inset] = []
        self._row = row
        self._frame = frame
        self.room = room
        self.is_tall = False
        """Whether some formula needs its line to grow."""

    def html(self, content: Inline, offset: int = 0) -> str:
        """Return the HTML of a text that begins at `offset` in the box, with blanks for the formulas that are ready."""
        formulas = iter(content.formulas)
        media = self._frame.media

        def blank(found: re.Match[str]) -> str:
            start, formula = next(formulas)
            tex = r"\displaystyle " * formula.display + formula.tex
            figure = media and media.figures.measure(self._row, "inline", tex, self._frame.theme)
            if not figure or figure.problem:
                return found[0]
            scale = min(1, self.room / figure.width)
            area = QRectF(0, (figure.depth - figure.height) * scale, figure.width * scale, figure.height * scale)
            # Qt centres the blank a little above the baseline, and cannot be told a depth.
            size = self._frame.theme.text_size
            middle = 0.14 * size
            height = math.ceil(2 * max(-area.top() - middle, area.bottom() + middle))
            tall = -area.top() > _ABOVE * size or area.bottom() > _BELOW * size
            # The blank of a short formula reaches as low as letters do, which counts when it is alone on its line.
            height = height + 2 if tall else round(0.75 * size)
            self.is_tall = self.is_tall or tall
            paint = partial(_paint_inline, self._row, self._frame, tex, area)
            self.insets.append(Inset(offset + start, offset + start + len(formula.written), figure.speech, paint))
            return f'<img src="blank" width="{math.ceil(area.width())}" height="{height}" style="{_CENTRED}">'

        return _SOURCE.sub(blank, content.html)


def _paint_inline(row: Row, frame: Frame, tex: str, area: QRectF, painter: QPainter, baseline: QPointF) -> None:
    if frame.media:
        image = frame.media.figures.image(row, "inline", tex, frame.theme)
        paint_figure(painter, area.translated(baseline), image)


def paint_figure(painter: QPainter, area: QRectF, image: QImage | None) -> None:
    """Paint from a whole device pixel, so that a figure at its own size is not blurred."""
    if image:
        device = painter.deviceTransform()
        corner = device.inverted()[0].map(QPointF(device.map(area.topLeft()).toPoint()))
        exact = abs(area.width() * device.m11() - image.width()) < 1
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not exact)
        painter.drawImage(QRectF(corner, image.size().toSizeF() / device.m11() if exact else area.size()), image)
