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


class InlineFormulas:
    """Collects the drawn formulas of one text box."""

    def __init__(self, row: Row, frame: Frame, room: float) -> None:
        self.insets: list[Inset] = []
        self._row, self._frame, self.room = row, frame, room
        self._above = self._below = 0.0

    def html(self, content: Inline, offset: int = 0) -> str:
        """Return the HTML of a text that begins at `offset` in the box, with blanks for the formulas that are ready."""
        formulas, shelf = iter(content.formulas), self._frame.shelf

        def blank(found: re.Match[str]) -> str:
            start, formula = next(formulas)
            figure = shelf and shelf.figures.measure(self._row, "inline", formula.tex, self._frame.theme)
            if not figure or figure.problem:
                return found[0]
            scale = min(1, self.room / figure.width)
            area = QRectF(0, (figure.depth - figure.height) * scale, figure.width * scale, figure.height * scale)
            self._above, self._below = max(self._above, -area.top()), max(self._below, area.bottom())
            paint = partial(self._paint, formula.tex, area)
            self.insets.append(Inset(offset + start, offset + start + len(formula.written), figure.speech, paint))
            return f'<img src="blank" width="{math.ceil(area.width())}" height="1">'

        return _SOURCE.sub(blank, content.html)

    def line_height(self, usual: int, text_size: int) -> int:
        """Return a line height that holds the tallest formula. Text is centred on its line by its small letters."""
        middle = 0.36 * text_size
        return max(usual, math.ceil(2 * (self._above - middle - 1)), math.ceil(2 * (self._below + middle - 1)))

    def _paint(self, tex: str, area: QRectF, painter: QPainter, baseline: QPointF) -> None:
        if shelf := self._frame.shelf:
            image = shelf.figures.image(self._row, "inline", tex, self._frame.theme)
            paint_figure(painter, area.translated(baseline), image)


def paint_figure(painter: QPainter, area: QRectF, image: QImage | None) -> None:
    """Paint from a whole device pixel, so that a figure at its own size is not blurred."""
    if image:
        device = painter.deviceTransform()
        corner = device.inverted()[0].map(QPointF(device.map(area.topLeft()).toPoint()))
        exact = abs(area.width() * device.m11() - image.width()) < 1
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not exact)
        painter.drawImage(QRectF(corner, image.size().toSizeF() / device.m11() if exact else area.size()), image)
