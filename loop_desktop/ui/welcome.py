"""What the window shows without a chat."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from loop_desktop.host.folders import bundled
from loop_desktop.host.language import tr
from loop_desktop.ui import commands, plain


class Welcome(QWidget):
    open_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(QIcon(str(bundled("resources") / "icon.svg")).pixmap(56, 56))
        heading = plain.label(tr("Read your agents’ conversations"), "heading")
        lead = plain.label(tr("Open a saved session or a Markdown file, or drop one here."), "lead")
        self.open_button = QPushButton(f"{tr('Open file…')}   {commands.key_label('open_file')}")
        self.open_button.setObjectName("primary")
        self.open_button.setAutoDefault(True)
        self.open_button.setCursor(Qt.CursorShape.PointingHandCursor)
        self.open_button.clicked.connect(self.open_requested)
        self.problem = plain.label(name="problem")
        self.problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.problem.hide()
        content = QWidget()
        content.setMaximumWidth(520)
        column = QVBoxLayout(content)
        column.setSpacing(10)
        column.addStretch(4)
        for label in (logo, heading, lead):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
            column.addWidget(label)
        column.addSpacing(10)
        column.addWidget(self.open_button, alignment=Qt.AlignmentFlag.AlignHCenter)
        column.addSpacing(10)
        column.addWidget(self.problem)
        column.addStretch(5)
        QHBoxLayout(self).addWidget(content)
        self.setFocusProxy(self.open_button)

    def show_problem(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
