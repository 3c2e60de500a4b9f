"""A few lines that say how a form's work is going."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from loop_desktop.ui.base.announce import announce


class StatusLabel(QLabel):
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
