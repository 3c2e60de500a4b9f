"""Paragraphs and headings."""

from PySide6.QtGui import QFont

from loop_desktop.markup.inline import inline
from loop_desktop.timeline.rows import ProseRow
from loop_desktop.ui.timeline.rows.block import LINE, BlockLayout, moved
from loop_desktop.ui.timeline.text_box import TextBox, dressed, has_unbroken_run, plain_document, rich_document

_HEADINGS = {1: (21, 30), 2: (18, 27), 3: (15.5, 24)}
"""Font size and line height. Deeper headings are only bold."""


class ProseLayout(BlockLayout[ProseRow]):
    draws_formulas = True
    is_prose = True

    def lay_out(self) -> None:
        block = self.row.block
        theme = self.theme
        content = inline(block.source, block.references)
        mirrored = bool(self.row.right_to_left)
        self.indent(gap=16 if block.level and self.row.key.item != 0 else 8, mirrored=mirrored)
        size, line_height = _HEADINGS.get(block.level, (14, LINE))
        font = QFont(theme.body)
        if block.level:
            font.setPixelSize(theme.px(size))
            font.setWeight(QFont.Weight.DemiBold)
        html = content.html
        line_height = theme.px(line_height)
        insets = []
        grows = False
        if content.formulas and self.draws_formulas:
            from loop_desktop.ui.timeline.rows.formulas import InlineFormulas

            formulas = InlineFormulas(self.row, self.frame, self.width)
            html = formulas.html(content)
            insets = formulas.insets
            grows = formulas.is_tall
        if mirrored or "<" in html:
            html = f'<p dir="{"rtl" if mirrored else "ltr"}">{dressed(html)}</p>'
            unbroken = has_unbroken_run(content.text)
            document = rich_document(html, theme, font, line_height, wraps_anywhere=unbroken, grows=grows)
        else:
            # This looks the same, and spares Qt's parsers of HTML and style sheets.
            document = plain_document(content.text, font, line_height, is_left_to_right=True)
        box = TextBox(document, content.text, self.width, base=len(self.row.prefix()), ink=self.ink)
        box.insets = insets
        box.move_to(self.left, self.top)
        self.marker_drop = box.first_line_drop() if grows else 0
        if content.links or 'class="chip"' in html:
            box.find_decorations()
        self.boxes = [box]
        self.targets = self.link_targets(box, content.links) + moved(
            self.link_sources(box, content.mentions), box.origin
        )
        self.height = self.top + max(box.height, line_height)
