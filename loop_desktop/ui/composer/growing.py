"""A text field that is as tall as its text, up to a share of the window."""

from math import ceil

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPlainTextEdit

MOST_LINES = 10


class GrowingText(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.least_lines = 0
        self.setTabChangesFocus(True)
        self.textChanged.connect(self.fit)

    def room(self) -> int:
        """Return the height beyond which the text scrolls."""
        return self.window().height() // 4

    def fit(self) -> None:
        line = self.fontMetrics().height() + 1
        margins = 2 * self.document().documentMargin()
        most = line * max(2, min(MOST_LINES, self.room() // line))
        # The document's own size counts only the paragraphs that have been painted since the width changed.
        block = self.document().firstBlock()
        height = 0.0
        while block.isValid() and height <= most:
            self.blockBoundingRect(block)
            height += block.layout().boundingRect().height()
            block = block.next()
        height = max(height, min(most, line * self.least_lines))
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if height > most else policy.ScrollBarAlwaysOff)
        padding = self.contentsMargins().top() + self.contentsMargins().bottom()
        self.setFixedHeight(ceil(min(height, most) + margins) + max(2, padding))

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        super().resizeEvent(event)
        self.fit()
