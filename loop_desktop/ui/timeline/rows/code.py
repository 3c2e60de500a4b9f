"""Code cards."""

from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from loop_desktop.host.language import tr
from loop_desktop.markup.highlight import Span
from loop_desktop.timeline.calls import RowAction
from loop_desktop.timeline.rows import CodeRow
from loop_desktop.timeline.timeline import Timeline
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.timeline.rows.layout import Host, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import Line, card, copy_button
from loop_desktop.ui.timeline.rows.sideways import SidewaysLayout
from loop_desktop.ui.timeline.text_box import TextBox, plain_document
from loop_desktop.ui.timeline.text_colours import colour_lines

PADDING = 13
HEADER = 31
LINE = 20
_SHELL_LANGUAGES = "bash", "fish", "sh", "shell", "zsh"


class CodeLayout(SidewaysLayout[CodeRow]):
    def lay_out(self) -> None:
        block = self.row.block
        px = self.theme.px
        self.indent(tight_gap=5)
        text = block.text if block.last else block.text.removesuffix("\n")
        wraps = self.frame.on_paper
        document = plain_document(text, self.theme.mono, px(LINE), wraps=wraps, is_left_to_right=True)
        box = TextBox(document, text, self.width - 2 * PADDING if wraps else -1, base=len(self.row.prefix()))
        y = self.top + px(HEADER) * block.first
        box.move_to(self.left + PADDING, y)
        self.attach(
            box, QRectF(self.left + PADDING, y, self.width - 2 * PADDING, box.height), box.document.idealWidth()
        )
        self._card = QRectF(self.left, self.top, self.width, y + box.height + px(11) * block.last - self.top)
        self.height = round(self._card.bottom()) + px(3) * block.last
        self._coloured: list[list[Span]] | None = None
        if block.first:
            button = QRectF(self.left + self.width - px(34), self.top + px(3), px(28), px(26))
            self.targets = [Target([button], partial(_copy, self.frame.timeline, self.row), tr("Copy code"))]
            if self.frame.timeline.display.offers_terminal and block.language.lower() in _SHELL_LANGUAGES:
                put = partial(_put_in_terminal, self.frame.timeline, self.row)
                self.targets.append(Target([button.translated(-px(28), 0)], put, tr("Put in the terminal")))

    def copy_text(self) -> str:
        return _whole_code(self.frame.timeline, self.row)

    def ring(self) -> QRectF:
        return self._card

    def paint(self, painter: QPainter, state: PaintState) -> None:
        block = self.row.block
        theme = self.theme
        self._colour()
        self.follow()
        card(painter, self.ring(), 10, theme["code"], theme["line"], ends=(block.first, block.last))
        if block.first:
            room = self.width - 2 * PADDING - theme.px(30) * len(self.targets)
            name = Line(block.language, theme.small, self.left + PADDING, self.top + 1, theme.px(HEADER), room)
            name.paint(painter, theme["muted"])
        if block.first and not self.frame.on_paper:
            copy_button(painter, theme, self.targets[0].rects[0], state, lit=state.target == 0)
            for target in self.targets[1:]:
                ink = theme["ink" if state.target == 1 else "muted"]
                draw_icon(painter, "square-terminal", ink, target.rects[0].center(), theme.px(15))
        super().paint(painter, state)
        self.paint_edges(painter, theme["code"])

    def _colour(self) -> None:
        lines = self.frame.colours(self.row) if self.row.block.language else None
        if lines is None or lines is self._coloured:
            return
        self._coloured = lines
        colour_lines(self.boxes[0], lines, self.theme)


def _whole_code(timeline: Timeline, row: CodeRow) -> str:
    return "".join(piece.block.text for piece in timeline.group(row) if isinstance(piece, CodeRow))


def _copy(timeline: Timeline, row: CodeRow, host: Host) -> None:
    host.copy(_whole_code(timeline, row), row.key)


def _put_in_terminal(timeline: Timeline, row: CodeRow, host: Host) -> None:
    host.ask(RowAction("put_in_terminal", _whole_code(timeline, row)))
