"""The frame that viewers share: a title and buttons above the content."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFrame, QHBoxLayout, QVBoxLayout, QWidget

from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets.buttons import IconButton
from loop_desktop.ui.widgets.plain_text import LineLabel

WIDEST = 1200


class Viewer(QDialog):
    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self.context = context
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(min(WIDEST, parent.window().width() - 32), parent.window().height() - 48)
        self.heading = LineLabel("title")
        self.detail = LineLabel("muted")
        bar = QFrame()
        bar.setObjectName("header")
        bar.setFixedHeight(52)
        self._buttons = QHBoxLayout(bar)
        self._buttons.setContentsMargins(18, 0, 8, 0)
        self._buttons.setSpacing(0)
        self._buttons.addWidget(self.heading)
        self._buttons.addSpacing(10)
        self._buttons.addWidget(self.detail, 1)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(0)
        self.column.addWidget(bar)

    def add_button(self, icon_name: str, title: str, action: Callable[[], object]) -> IconButton:
        button = IconButton(self.context, icon_name, title)
        button.setFixedSize(40, 40)
        button.clicked.connect(lambda: action())
        self._buttons.addWidget(button)
        return button

    def describe(self, name: str, detail: str) -> None:
        self.setWindowTitle(name)
        self.heading.setText(name)
        self.detail.setText(detail)
