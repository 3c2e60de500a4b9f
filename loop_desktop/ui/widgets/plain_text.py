"""Qt takes label and tooltip text for HTML if it looks like it, and then loads the files that it names.

Text from a conversation, a file name or an error reaches those widgets only through here.
"""

import textwrap

from PySide6 import QtGui
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from loop_desktop.ui.base.announce import announce

LONGEST_TOOLTIP = 4000
_WIDEST_TOOLTIP = 90
_INVISIBLE = "\N{WORD JOINER}"


def tooltip(text: str) -> str:
    """Return a tooltip that Qt shows as it is. It has no markup, since screen readers get it as a description."""
    shown = text if len(text) <= LONGEST_TOOLTIP else text[:LONGEST_TOOLTIP] + "…"
    lines = (textwrap.fill(line, _WIDEST_TOOLTIP, break_on_hyphens=False) for line in shown.split("\n"))
    wrapped = "\n".join(lines)
    if QtGui.Qt.mightBeRichText(wrapped):
        return wrapped.replace("<", "<" + _INVISIBLE).replace("&", "&" + _INVISIBLE)
    return wrapped


def label(text: str = "", name: str = "", parent: QWidget | None = None) -> QLabel:
    """Return a wrapping plain-text label. `name` picks its look in the style sheet."""
    made = QLabel(parent)
    made.setObjectName(name)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(True)
    made.setText(text)
    return made


class LineLabel(QLabel):
    """One line of plain text that ends in an ellipsis rather than widen its window."""

    def __init__(self, name: str = "", parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setObjectName(name)
        self.setTextFormat(Qt.TextFormat.PlainText)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent, /) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, int(self.alignment() | Qt.TextFlag.TextSingleLine), text)


class StatusLabel(QLabel):
    """A few lines that say how a form's work is going."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("muted")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        # One long word, such as a path, would otherwise widen the form.
        self.setMinimumWidth(1)

    def say(self, text: str, style_name: str = "muted") -> None:
        self.setObjectName(style_name)
        self.style().polish(self)
        self.setText(text)
        self.setVisible(bool(text))
        if text:
            announce(self, text)

    def complain(self, text: str) -> None:
        self.say(text, "failure")
