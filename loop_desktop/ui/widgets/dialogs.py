"""Asking before something that cannot be undone, or for a line of text."""

import asyncio
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from loop_desktop.host.language import tr
from loop_desktop.ui.widgets import plain_text


class ConfirmDialog(QDialog):
    """Cancel has the focus, so that a stray Enter agrees to nothing."""

    def __init__(self, parent: QWidget, title: str, text: str, verb: str, agreed: Callable[[], object]) -> None:
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setAccessibleName(title)
        self.setAccessibleDescription(text)
        self.setMinimumWidth(380)
        self.no = QPushButton(tr("Cancel"))
        self.yes = QPushButton(verb)
        self.yes.setObjectName("primary")
        self.no.clicked.connect(self.reject)
        self.yes.clicked.connect(self.accept)
        self.accepted.connect(lambda: agreed())
        self.buttons = QHBoxLayout()
        self.buttons.addStretch(1)
        self.buttons.addWidget(self.no)
        self.buttons.addWidget(self.yes)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(20, 18, 20, 16)
        self.column.setSpacing(12)
        self.column.addWidget(plain_text.label(title, "question"))
        self.column.addWidget(plain_text.label(text, "muted"))
        self.column.addLayout(self.buttons)
        self.no.setDefault(True)
        self.no.setFocus()

    async def ask(self) -> bool:
        """Open the dialog, and return whether the user agreed."""
        answer = asyncio.get_running_loop().create_future()
        # A second key, or the window's closing, can finish the dialog again before it is deleted.
        self.finished.connect(answer.set_result, Qt.ConnectionType.SingleShotConnection)
        self.open()
        return bool(await asyncio.shield(answer))

    def offer_instead(self, title: str, chosen: Callable[[], object]) -> None:
        button = QPushButton(title)
        button.setAutoDefault(True)
        button.clicked.connect(self.reject)
        button.clicked.connect(chosen)
        self.buttons.insertWidget(0, button)

    def showEvent(self, event: QShowEvent, /) -> None:
        # Qt works out the height for a narrower width than the least one, which leaves gaps between the parts.
        if not self.testAttribute(Qt.WidgetAttribute.WA_Resized) and self.hasHeightForWidth():
            self.resize(self.width(), min(self.height(), self.heightForWidth(self.width())))
        super().showEvent(event)


class TextDialog(ConfirmDialog):
    def __init__(self, parent: QWidget, title: str, text: str, value: str, given: Callable[[str], object]) -> None:
        field = QLineEdit(value)
        super().__init__(parent, title, text, tr("Save"), lambda: given(field.text().strip()))
        field.setAccessibleName(title)
        field.selectAll()
        self.column.insertWidget(2, field)
        self.no.setAutoDefault(False)
        self.yes.setDefault(True)
        field.setFocus()
