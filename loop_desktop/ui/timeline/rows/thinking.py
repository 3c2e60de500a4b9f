"""A piece of thinking: its first meaningful line, or all of it if it is one short line."""

from PySide6.QtGui import QPainter

from loop_desktop.timeline.rows import ThinkingRow
from loop_desktop.ui.timeline.rows.block import LINE
from loop_desktop.ui.timeline.rows.header import CHEVRON_ROOM, HeaderLayout
from loop_desktop.ui.timeline.rows.layout import PaintState
from loop_desktop.ui.timeline.rows.shapes import Line
from loop_desktop.ui.timeline.text_box import TextBox, plain_document


class ThinkingLayout(HeaderLayout[ThinkingRow]):
    def lay_out(self) -> None:
        row = self.row
        theme = self.theme
        px = self.theme.px
        self.set_header("brain", row.label(), top=px(4), height=px(LINE + 4))
        x = round(self.line.area.right()) + px(10)
        previewed = row.preview if row.expanded is False else ""
        self.preview = Line(previewed, theme.body, x, self.top, px(LINE + 4), self.frame.width - x - px(CHEVRON_ROOM))
        if row.expanded is None and row.preview:
            document = plain_document(row.preview, theme.body, px(LINE))
            box = TextBox(document, row.preview, self.frame.width - x, base=len(row.label()) + 1, ink="muted")
            box.move_to(x, self.top + px(2))
            self.boxes = [box]
            self.height = self.height + box.height - px(LINE)

    def paint(self, painter: QPainter, state: PaintState) -> None:
        self.paint_icon(
            painter,
            state._replace(selection=None) if state.selection and state.selection[0] else state,
        )
        self.line.paint(painter, self.ink(state))
        self.preview.paint_selection(painter, self.theme, state)
        self.preview.paint(painter, self.theme["muted"])
        last_box = self.preview if self.preview.text else self.line
        self.paint_chevron(painter, state, last_box.area.right())
        super().paint(painter, state)
