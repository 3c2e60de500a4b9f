"""How far the opening of a large file has come. It floats over the window, and shows only if there is a wait."""

import time

from PySide6.QtWidgets import QFrame, QProgressBar, QVBoxLayout, QWidget

from loop_desktop.host.language import tr
from loop_desktop.ui.widgets.plain_text import LineLabel

STEPS = 25
UNNOTICED_SECONDS = 0.1


class OpeningProgress(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._over = parent
        self._due: float | None = None
        self.setObjectName("card")
        self.setFixedSize(300, 68)
        self._label = LineLabel()
        self.bar = QProgressBar(maximum=STEPS, textVisible=False)
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 12, 16, 16)
        column.addWidget(self._label)
        column.addWidget(self.bar)
        self.hide()

    def report(self, name: str, fraction: float | None) -> None:
        if fraction is None:
            self._due = None
            self.hide()
        elif self._due is None:
            self._due = time.monotonic() + UNNOTICED_SECONDS
        elif time.monotonic() >= self._due:
            self._show(name, fraction)

    def _show(self, name: str, fraction: float) -> None:
        self._label.setText(tr("Opening {name}", name=name))
        self.bar.setValue(round(fraction * STEPS))
        self.move((self._over.width() - self.width()) // 2, (self._over.height() - self.height()) // 2)
        self.raise_()
        self.show()
