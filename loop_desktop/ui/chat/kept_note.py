"""What stands in the composer's place when only our copy of a chat is left."""

from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QFrame, QHBoxLayout, QWidget

from loop_desktop.host.language import tr
from loop_desktop.timeline.calls import RowAction
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.roles import set_role
from loop_desktop.ui.timeline.view import TimelineView
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton

WIDEST = 820


class KeptNote(QWidget):
    def __init__(self, context: Context, view: TimelineView) -> None:
        super().__init__()
        words = tr("This is your backup. The original chat is gone, so its agent cannot resume it.")
        card = QFrame()
        set_role(card, QAccessible.Role.Grouping)
        card.setObjectName("card")
        card.setAccessibleName(words)
        card.setMaximumWidth(WIDEST)
        button = FlatButton(context, tr("Hand over…"))
        button.variant = "outlined"
        button.clicked.connect(lambda: view.ask(RowAction("hand_over", "")))
        content = QHBoxLayout(card)
        content.setContentsMargins(16, 10, 10, 10)
        content.addWidget(plain_text.label(words, "muted"), 1)
        content.addWidget(button)
        row = QHBoxLayout(self)
        row.setContentsMargins(16, 4, 16, 16)
        row.addStretch(1)
        row.addWidget(card, 1000)
        row.addStretch(1)
