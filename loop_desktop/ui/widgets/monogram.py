"""The two letters, on a colour, by which an agent is known at a glance."""

import re
import zlib
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.theme import Theme, font

TINT = 0.12


class Monogram(NamedTuple):
    letters: str
    colour: str


KNOWN = {
    "Claude Code": Monogram("CC", "terminal_blue"),
    "Codex": Monogram("Cx", "terminal_green"),
    "OpenCode": Monogram("Op", "terminal_yellow"),
    "pi": Monogram("pi", "syntax_keyword"),
    "Gemini CLI": Monogram("Ge", "terminal_magenta"),
    "Copilot CLI": Monogram("Co", "terminal_cyan"),
    "Qwen Code": Monogram("Qw", "syntax_number"),
    "Built-in": Monogram("Lo", "muted"),
    "Loop": Monogram("Lp", "terminal_red"),
}


@lru_cache(maxsize=256)
def monogram_of(agent: str) -> Monogram:
    """Another agent gets its initials, or else its first letter and a later one, but never a known agent's."""
    if agent in KNOWN:
        return KNOWN[agent]
    words = re.findall(r"[^\W_]+", agent) or ["?"]
    seconds = [*(word[0].upper() for word in words[1:]), *words[0][1:].lower()]
    taken = {known.letters for known in KNOWN.values()}
    first = words[0][0].upper()
    letters = next((first + second for second in seconds if first + second not in taken), first)
    colours = [known.colour for known in KNOWN.values()]
    # Two wide characters would not fit.
    return Monogram(letters if letters.isascii() else first, colours[zlib.crc32(ascii(agent).encode()) % len(colours)])


def draw_monogram(painter: QPainter, theme: Theme, agent: str, centre: QPointF, size: int = 20) -> None:
    monogram = monogram_of(agent)
    tint = QColor(theme[monogram.colour])
    tint.setAlphaF(TINT)
    square = QRectF(round(centre.x() - size / 2), round(centre.y() - size / 2), size, size)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    for layer in (theme["raised"], tint):
        painter.setBrush(layer)
        painter.drawRoundedRect(square, size / 4, size / 4)
    painter.setFont(_font(size // 2))
    painter.setPen(theme[monogram.colour])
    painter.drawText(square, Qt.AlignmentFlag.AlignCenter, monogram.letters)
    painter.restore()


class MonogramLabel(QWidget):
    """It only decorates the name beside it."""

    def __init__(self, context: Context, agent: str) -> None:
        super().__init__()
        self._context = context
        self._agent = agent
        self.setFixedSize(28, 28)

    def paintEvent(self, event: QPaintEvent, /) -> None:
        with QPainter(self) as painter:
            draw_monogram(painter, self._context.theme, self._agent, QPointF(14, 14), 26)


@lru_cache(maxsize=4)
def _font(pixels: int) -> QFont:
    made = font(pixels)
    made.setWeight(QFont.Weight.DemiBold)
    return made
