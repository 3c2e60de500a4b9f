"""What the window shows without a chat."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from loop_desktop.host.language import tr
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton

WIDEST = 812


class Welcome(QScrollArea):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setObjectName("bare")
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName(tr("New chat"))
        heading = plain_text.label(tr("What shall we work on?"), "greeting")
        heading.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.open_button = FlatButton(context, tr("Open a saved session…"), icon_name="file-text", muted=True)
        self.demo_button = FlatButton(context, tr("Show a sample"), icon_name="play", muted=True)
        buttons = QHBoxLayout()
        buttons.addStretch(1)
        buttons.addWidget(self.open_button)
        buttons.addWidget(self.demo_button)
        buttons.addStretch(1)
        self.problem = plain_text.label(name="problem")
        self.problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.problem.hide()
        content = QWidget()
        content.setMaximumWidth(WIDEST)
        column = QVBoxLayout(content)
        self._column = column
        column.setSpacing(10)
        column.addWidget(heading)
        column.addSpacing(16)
        column.addWidget(self.problem)
        column.addStretch(1)
        column.addLayout(buttons)
        centred = QWidget()
        row = QHBoxLayout(centred)
        row.setContentsMargins(14, 0, 14, 0)
        row.addWidget(content)
        self.setWidget(centred)
        self.setFocusProxy(self.open_button)

    def add_form(self, form: QWidget) -> None:
        self._column.insertWidget(self._column.indexOf(self.problem), form)
        form.show()
        self.setFocusProxy(form)

    def show_problem(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        if problem:
            announce(self, problem)
            QTimer.singleShot(0, self, lambda: self.ensureWidgetVisible(self.problem))

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        """The top is fixed, so that nothing moves when the form arrives or the prompt grows."""
        self._column.setContentsMargins(0, max(8, (self.height() - 320) * 2 // 7), 0, 12)
        super().resizeEvent(event)
