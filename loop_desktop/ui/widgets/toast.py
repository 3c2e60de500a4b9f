"""A short message that floats over the window for a moment, and moves nothing."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QWidget

from loop_desktop.ui.base.announce import announce

SHORTEST_MS = 1200
MS_PER_CHARACTER = 70
UNDER_WAY_MS = 60_000
"""A message that ends in an ellipsis is of work under way, and stays until its outcome replaces it."""


class Toast(QLabel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._over = parent
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.setObjectName("toast")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def float_over(self, parent: QWidget) -> None:
        self._over = parent
        self.setParent(parent)

    def end_waiting(self) -> None:
        if self.text().endswith("…"):
            self.hide()

    def say(self, message: str) -> None:
        self.setText(message)
        self.setWordWrap(False)
        self.ensurePolished()
        natural = self.sizeHint().width()
        width = min(natural, self._over.width() - 32, 620)
        self.setWordWrap(width < natural)
        height = self.heightForWidth(width) if self.wordWrap() else self.sizeHint().height()
        self.setGeometry((self._over.width() - width) // 2, 58, width, height)
        self.show()
        self.raise_()
        self._timer.start(UNDER_WAY_MS if message.endswith("…") else SHORTEST_MS + MS_PER_CHARACTER * len(message))
        announce(self, message)
