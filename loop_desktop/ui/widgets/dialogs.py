"""Asking before something is done, or for a line of text."""

import asyncio
from collections.abc import Callable
from enum import Enum, auto

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from loop_desktop.host.language import tr
from loop_desktop.ui.widgets import plain_text

_ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter


class DialogKind(Enum):
    ORDINARY = auto()
    """Enter agrees."""
    DESTRUCTIVE = auto()
    """The button that agrees is red, and Enter cancels."""
    TRUST = auto()
    """Enter declines."""


class ConfirmDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        verb: str,
        agreed: Callable[[], object],
        kind: DialogKind = DialogKind.ORDINARY,
    ) -> None:
        super().__init__(parent.window())
        self._kind = kind
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setAccessibleName(title)
        self.setAccessibleDescription(text)
        self.setMinimumWidth(380)
        self.no = QPushButton(tr("Cancel"))
        self.yes = QPushButton(verb)
        self.yes.setObjectName("danger" if kind is DialogKind.DESTRUCTIVE else "primary")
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
        self.text = plain_text.label(text, "muted")
        self.column.addWidget(self.text)
        self.column.addLayout(self.buttons)
        usual = self.yes if kind is DialogKind.ORDINARY else self.no
        usual.setDefault(True)
        usual.setFocus()
        self.yes.installEventFilter(self)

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

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        """The Enter that opened the dialog may still be held down, and must not also agree."""
        return isinstance(event, QKeyEvent) and event.key() in _ENTER and event.isAutoRepeat()

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        is_ctrl_enter = event.key() in _ENTER and event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if is_ctrl_enter and self._kind is DialogKind.ORDINARY:
            self.yes.click()
        else:
            super().keyPressEvent(event)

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
        field.setFocus()
