"""What stands under the pickers until there is an agent to chat with."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QVBoxLayout

from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.start.pick_list import Pick
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton


class FirstSteps(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._buttons: dict[str, FlatButton] = {}
        self.setObjectName("card")
        words = plain_text.label(tr("You need an agent first. Install one, or give the built-in agent a model."))
        words.setContentsMargins(9, 6, 9, 6)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(6, 6, 6, 6)
        self._column.setSpacing(0)
        self._column.addWidget(words)

    def offer(self, picks: Sequence[Pick]) -> None:
        """A button that is there already stays, and so keeps the keyboard."""
        for place, pick in enumerate(picks, 1):
            if pick.choose and pick.title not in self._buttons:
                button = FlatButton(self._context, pick.title, icon_name=pick.icon)
                button.hint = pick.detail
                button.setAccessibleDescription(pick.detail)
                button.clicked.connect(lambda _=False, choose=pick.choose: choose())
                self._column.insertWidget(place, button)
                self._buttons[pick.title] = button
        for title, button in self._buttons.items():
            button.setVisible(any(pick.title == title for pick in picks))
        self.setVisible(bool(picks))
