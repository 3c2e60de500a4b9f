"""Diagrams and displayed formulas. Each is its source until it has been drawn, and stays so if that fails."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from loop_desktop.figures.client import in_words
from loop_desktop.figures.wire import Figure, FigureKind
from loop_desktop.host.language import tr
from loop_desktop.timeline.rows import DiagramRow, FormulaRow
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.timeline.rows.block import B, BlockLayout
from loop_desktop.ui.timeline.rows.code import CodeLayout
from loop_desktop.ui.timeline.rows.formulas import paint_figure
from loop_desktop.ui.timeline.rows.layout import Frame, Layout, PaintState, Target
from loop_desktop.ui.timeline.rows.panning import BAR_ROOM, Panning
from loop_desktop.ui.timeline.rows.prose import ProseLayout
from loop_desktop.ui.timeline.rows.shapes import Line, copy_button

TALLEST_ON_PAPER = 880
SMALLEST_FIT = 0.7
"""What would have to shrink further to fit the column scrolls sideways instead."""


def diagram_layout(row: DiagramRow, frame: Frame) -> Layout[Any]:
    source = row.block.text
    media = frame.media
    figure = media and media.figures.measure(row, "diagram", source, frame.theme, pauses=row.streaming)
    if figure and not figure.problem:
        return DiagramLayout(row, frame, "diagram", source, figure)
    return DiagramSource(row, frame, figure.problem if figure and not row.streaming else "")


def formula_layout(row: FormulaRow, frame: Frame) -> Layout[Any]:
    figure = frame.media and frame.media.figures.measure(row, "display", row.tex, frame.theme)
    if figure and not figure.problem:
        return FigureLayout(row, frame, "display", row.tex, figure)
    return FormulaSource(row, frame)


class FormulaSource(ProseLayout):
    draws_formulas = False


class DiagramSource(CodeLayout):
    def __init__(self, row: DiagramRow, frame: Frame, problem: str) -> None:
        super().__init__(row, frame)
        if problem:
            self.notice = f"{tr('The diagram could not be drawn.')} {in_words(problem)}"
        else:
            self.notice = ""
        self.targets = [target._replace(name=tr("Copy Mermaid source")) for target in self.targets]
        if self.notice:
            px = self.theme.px
            self._notice = Line(
                self.notice, self.theme.small, self.left + px(22), self.height, px(24), self.width - px(22)
            )
            self.height += px(24)

    def tooltip_at(self, point: QPointF) -> str:
        if self.notice and self._notice.area.contains(point):
            return self.notice
        return super().tooltip_at(point)

    def paint(self, painter: QPainter, state: PaintState) -> None:
        super().paint(painter, state)
        if self.notice:
            theme = self.theme
            centre = QPointF(self.left + theme.px(9), self._notice.area.center().y())
            draw_icon(painter, "circle-alert", theme["muted"], centre, theme.px(14))
            self._notice.paint(painter, theme["muted"])


class FigureLayout(BlockLayout[B]):
    def __init__(self, row: B, frame: Frame, kind: FigureKind, source: str, figure: Figure) -> None:
        self.figure = figure
        self._kind: FigureKind = kind
        self._source = source
        super().__init__(row, frame)

    def lay_out(self) -> None:
        self.indent(tight_gap=5)
        scale = min(1, max(0 if self.frame.on_paper else SMALLEST_FIT, self.width / self.figure.width))
        if self.frame.on_paper:
            scale = min(scale, TALLEST_ON_PAPER / self.figure.height)
        else:
            scale = scale
        width = self.figure.width * scale
        height = self.figure.height * scale
        padding = self.theme.px(8 if self._kind == "diagram" else 2)
        self._area = QRectF(self.left + max(0, round((self.width - width) / 2)), self.top + padding, width, height)
        window = QRectF(self.left, self.top, self.width, round(height) + 2 * padding)
        self._panning = Panning(self.frame, self.row.key, window, width)
        self.height = round(window.bottom()) + BAR_ROOM * bool(self._panning.slack)

    def spoken(self) -> str:
        return self.figure.speech or self._source

    def scroll(self, point: QPointF | None, dx: int, dy: int) -> bool:
        return self._panning.by(dx)

    def grip_at(self, point: QPointF) -> Callable[[QPointF], None] | None:
        return self._panning.grip_at(point)

    def paint(self, painter: QPainter, state: PaintState) -> None:
        assert self.frame.media
        self.paint_containers(painter)
        self._panning.paint_bar(painter)
        area = self._area.translated(-self._panning.shift, 0)
        painter.save()
        painter.setClipRect(self._panning.window, Qt.ClipOperation.IntersectClip)
        if state.selection and state.selection[0] < len(self.row.text()):
            painter.fillRect(area, self.theme["selection"])
        paint_figure(painter, area, self.frame.media.figures.image(self.row, self._kind, self._source, self.theme))
        painter.restore()


class DiagramLayout(FigureLayout[DiagramRow]):
    def lay_out(self) -> None:
        super().lay_out()
        px = self.theme.px
        key = self.row.key
        source = self._source
        button = QRectF(self.left + self.width - px(30), self.top + px(2), px(28), px(26))
        picture = self._area & self._panning.window
        self.targets = [
            Target([button], lambda host: host.copy(source, key), tr("Copy Mermaid source")),
            Target([picture], lambda host: host.opener.diagram(key, source), by_tab=False),
        ]

    def default_target(self) -> Target | None:
        return self.targets[1]

    def copy_text(self) -> str:
        return self._source

    def paint(self, painter: QPainter, state: PaintState) -> None:
        super().paint(painter, state)
        if state.hovered or state.focused or state.touch or state.copied is not None:
            copy_button(painter, self.theme, self.targets[0].rects[0], state, lit=state.target == 0)
