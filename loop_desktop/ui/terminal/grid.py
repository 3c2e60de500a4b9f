"""Where a terminal's cells are, and how they are drawn."""

import math
from functools import lru_cache

from PySide6.QtCore import QPointF, QRect, QSize
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from loop_desktop.terminal.screen import MOST_CELLS, Cell, CellRun, CellStyle, Colour, Cursor, Palette, ScreenLine, Size
from loop_desktop.ui.base.theme import Theme

MARGIN_X = 16
MARGIN_Y = 8
LEAST_CONTRAST = 4.5
_NUMBERED = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_SHAPES = "\u2580", "\u259f", "\ue0a0", "\ue0d7"
"""Blocks and a prompt's arrows, whose colour is meant to match what is beside them."""


def palette_of(theme: Theme) -> Palette:
    def rgb(name: str) -> Colour:
        colour = theme[name]
        return colour.red(), colour.green(), colour.blue()

    usual = [rgb(f"terminal_{name}") for name in _NUMBERED]
    return Palette(rgb("ink"), rgb("code"), (*usual, rgb("muted"), *usual[1:-1], rgb("on_accent")))


class Grid:
    def __init__(self, theme: Theme) -> None:
        self.theme = theme
        metrics = QFontMetricsF(theme.mono)
        self.width = metrics.horizontalAdvance("M")
        self.height = round(metrics.height())
        # At some sizes an underscore lies below the font's own line, where the next row would paint over it.
        descent = math.ceil(metrics.tightBoundingRect("_gy").bottom())
        self._ascent = min(round(metrics.ascent()), self.height - descent)
        self._fonts: dict[tuple[bool, ...], QFont] = {}

    def size_in(self, room: QSize) -> Size:
        columns = int((room.width() - 2 * MARGIN_X) / self.width)
        rows = (room.height() - 2 * MARGIN_Y) // self.height
        return Size(min(max(2, columns), MOST_CELLS), min(max(1, rows), MOST_CELLS))

    def cell_at(self, point: QPointF, size: Size) -> Cell:
        column = int((point.x() - MARGIN_X) / self.width)
        row = int((point.y() - MARGIN_Y) / self.height)
        return min(max(0, column), size.columns - 1), min(max(0, row), size.rows - 1)

    def area(self, column: int, row: int, width: int = 1) -> QRect:
        left = round(column * self.width)
        right = round((column + width) * self.width)
        return QRect(MARGIN_X + left, MARGIN_Y + row * self.height, right - left, self.height)

    def paint_line(self, painter: QPainter, row: int, line: ScreenLine, plain: CellStyle) -> None:
        for run in line.runs:
            if run.style.paper != plain.paper:
                painter.fillRect(self.area(run.column, row, run.width), QColor(*run.style.paper))
        if line.selected:
            painter.fillRect(self.area(line.selected.start, row, len(line.selected)), self.theme["selection"])
        for run in line.runs:
            if run.text:
                self.paint_text(painter, row, run)

    def paint_text(self, painter: QPainter, row: int, run: CellRun) -> None:
        style = run.style
        is_shape = _SHAPES[0] <= run.text <= _SHAPES[1] or _SHAPES[2] <= run.text <= _SHAPES[3]
        painter.setPen(QColor(*style.ink) if is_shape else _legible(style.ink, style.paper))
        painter.setFont(self._font(style))
        baseline = MARGIN_Y + row * self.height + self._ascent
        painter.drawText(QPointF(MARGIN_X + run.column * self.width, baseline), run.text)

    def paint_cursor(self, painter: QPainter, cursor: Cursor, line: ScreenLine, *, has_focus: bool) -> None:
        texts = line.cells()[cursor.column : cursor.column + 2] or [" "]
        width = 1 + (texts[1:] == [""])
        area = self.area(cursor.column, cursor.row, width)
        ink = self.theme["ink"]
        if not has_focus:
            painter.setPen(ink)
            painter.drawRect(area.adjusted(0, 0, -1, -1))
        elif cursor.shape == "bar":
            painter.fillRect(area.adjusted(0, 0, 2 - area.width(), 0), ink)
        elif cursor.shape == "underline":
            painter.fillRect(area.adjusted(0, area.height() - 2, 0, 0), ink)
        else:
            painter.fillRect(area, ink)
            palette = palette_of(self.theme)
            inverse = CellStyle(palette.paper, palette.ink)
            self.paint_text(painter, cursor.row, CellRun(cursor.column, width, texts[0], inverse))

    def _font(self, style: CellStyle) -> QFont:
        look = style[2:]
        if look not in self._fonts:
            font = QFont(self.theme.mono)
            font.setKerning(False)
            font.setBold(style.bold)
            font.setItalic(style.italic)
            font.setUnderline(style.underlined)
            font.setStrikeOut(style.struck)
            self._fonts[look] = font
        return self._fonts[look]


@lru_cache(maxsize=1024)
def _legible(ink: Colour, paper: Colour) -> QColor:
    """Programs choose colours for a dark or a light terminal, and cannot always know which this is."""
    colour = QColor(*ink)
    if ink == paper:
        return colour
    behind = _luminance(QColor(*paper))
    step = -0.05 if behind > 0.18 else 0.05
    for _ in range(20):
        dark, light = sorted((_luminance(colour), behind))
        if (light + 0.05) / (dark + 0.05) >= LEAST_CONTRAST:
            break
        lightness = min(max(0, colour.lightnessF() + step), 1)
        colour = QColor.fromHslF(colour.hslHueF(), colour.hslSaturationF(), lightness)
    return colour


def _luminance(colour: QColor) -> float:
    return float(0.2126 * colour.redF() ** 2.2 + 0.7152 * colour.greenF() ** 2.2 + 0.0722 * colour.blueF() ** 2.2)
