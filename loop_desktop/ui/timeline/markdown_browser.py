"""Sanitized Markdown outside the timeline, such as the text of a card."""

from html import escape
from math import ceil

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextBrowser

from loop_desktop.markup.blocks import Block, Code, Prose, Table
from loop_desktop.markup.direction import runs_right_to_left
from loop_desktop.markup.document import parse
from loop_desktop.markup.inline import LINK_SCHEME, Link, inline, visible
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.timeline.text_box import SafeDocument

INDENT = 18
GAP = 6


def plain_words(markdown: str) -> str:
    """Return the words without their markup, for a screen reader."""
    lines = []
    for block in parse(markdown):
        if isinstance(block, Table):
            lines += [", ".join(inline(cell, block.references).text for cell in cells) for cells in block.rows]
        elif isinstance(block, Code):
            lines.append(block.text.rstrip())
        elif isinstance(block, Prose):
            lines.append(inline(block.source, block.references).text)
    return "\n".join(lines)


class MarkdownBrowser(QTextBrowser):
    """As tall as its text. It loads nothing, and opens only web links, on a click or Enter."""

    def __init__(self, context: Context, markdown: str, *, ink: str = "ink") -> None:
        super().__init__()
        self._context = context
        self._ink = ink
        self._links: list[Link] = []
        self._html = "".join(self._block_html(block, number) for number, block in enumerate(parse(markdown)))
        document = SafeDocument(self.font())
        document.setParent(self)
        self.setDocument(document)
        self.setObjectName("markdown")
        self.setOpenLinks(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if self._links else Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.anchorClicked.connect(self._open)
        context.changed.connect(self._restyle)
        self._restyle()

    def heightForWidth(self, width: int, /) -> int:
        document = self.document()
        shown_width = document.textWidth()
        document.setTextWidth(width)
        height = ceil(document.size().height())
        document.setTextWidth(shown_width)
        return height

    def sizeHint(self) -> QSize:
        return QSize(100, self.heightForWidth(self.width()))

    def minimumSizeHint(self) -> QSize:
        return QSize(1, self.fontMetrics().height())

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        super().resizeEvent(event)
        self.updateGeometry()

    def _restyle(self) -> None:
        theme = self._context.theme
        mono = ", ".join(f"'{name}'" for name in theme.mono.families())
        self.document().setDefaultStyleSheet(f"""
            p, td {{ color: {theme.css(self._ink)}; white-space: pre-wrap }}
            var {{ font-style: normal }}
            a {{ color: {theme.css("accent")} }}
            code, kbd {{ font-family: {mono}; background-color: {theme.css("chip")} }}
            td {{ padding-right: 12px }}
        """)
        self.setHtml(self._html)

    def _block_html(self, block: Block, number: int) -> str:
        spaced = number and block.place.join == "\n\n"
        margins = f"margin: {GAP if spaced else 0}px 0 0 {INDENT * len(block.place.containers)}px"
        if isinstance(block, Table):
            rows = ("".join(f"<td>{self._inline_html(cell, block)}</td>" for cell in cells) for cells in block.rows)
            return f'<table style="{margins}">{"".join(f"<tr>{row}</tr>" for row in rows)}</table>'
        if isinstance(block, Code):
            content = f"<code>{escape(visible(block.text.rstrip()))}</code>"
        elif isinstance(block, Prose):
            content = self._inline_html(block.source, block)
            if block.level:
                content = f"<b>{content}</b>"
        else:
            return "<hr>"
        markers = "".join(f"{escape(marker)} " for _, marker in block.place.markers)
        direction = "rtl" if isinstance(block, Prose) and runs_right_to_left(block.source) else "ltr"
        return f'<p dir="{direction}" style="{margins}">{markers}{content}</p>'

    def _inline_html(self, source: str, block: Block) -> str:
        """Links are numbered within a block, so each is also given the number of that block's first."""
        content = inline(source, block.references)
        html = content.html.replace(f'href="{LINK_SCHEME}:', f'href="{LINK_SCHEME}:{len(self._links)}+')
        self._links += content.links
        return html

    def _open(self, url: QUrl) -> None:
        self._context.open_web_link(self._links[sum(map(int, url.path().split("+")))].target)
