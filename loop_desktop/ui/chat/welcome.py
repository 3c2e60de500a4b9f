"""What the window shows without a chat."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QScrollArea, QVBoxLayout, QWidget

from loop_desktop.host.folders import bundled
from loop_desktop.host.language import tr
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets import plain_text


class Welcome(QScrollArea):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setObjectName("bare")
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName(tr("Welcome"))
        logo = QLabel()
        logo.setPixmap(QIcon(str(bundled("resources") / "icon.svg")).pixmap(44, 44))
        heading = plain_text.label(tr("What shall we work on?"), "heading")
        lead = plain_text.label(tr("Start a chat, or open or drop a saved session or a Markdown file."), "lead")
        self.open_button = QPushButton(f"{tr('Open file…')}   {context.keymap.label('open_file')}")
        self.open_button.setAutoDefault(True)
        self.open_button.setCursor(Qt.CursorShape.PointingHandCursor)
        self.demo_button = QPushButton(tr("Show a sample"), autoDefault=True)
        self.demo_button.setCursor(Qt.CursorShape.PointingHandCursor)
        buttons = QHBoxLayout()
        buttons.addStretch(1)
        buttons.addWidget(self.open_button)
        buttons.addWidget(self.demo_button)
        buttons.addStretch(1)
        self.problem = plain_text.label(name="problem")
        self.problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.problem.hide()
        content = QWidget()
        content.setMaximumWidth(520)
        column = QVBoxLayout(content)
        self._column = column
        column.setSpacing(10)
        column.addStretch(4)
        for label in (logo, heading, lead):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
            column.addWidget(label)
        column.addSpacing(10)
        column.addWidget(self.problem)
        column.addLayout(buttons)
        column.addStretch(5)
        centred = QWidget()
        QHBoxLayout(centred).addWidget(content)
        self.setWidget(centred)
        self.setFocusProxy(self.open_button)

    def add_form(self, form: QWidget) -> None:
        self._column.insertWidget(self._column.indexOf(self.problem), form)
        self.setFocusProxy(form)

    def show_problem(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        if problem:
            announce(self, problem)
            QTimer.singleShot(0, self, lambda: self.ensureWidgetVisible(self.problem))
