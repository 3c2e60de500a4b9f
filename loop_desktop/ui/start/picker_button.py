"""The button that names what is picked, and drops the list of what else there is."""

from PySide6.QtCore import QPointF, QSize
from PySide6.QtGui import QPainter, QPaintEvent

from loop_desktop.ui.base.context import Context
from loop_desktop.ui.start.pick_list import PickList, Search
from loop_desktop.ui.widgets.buttons import FlatButton
from loop_desktop.ui.widgets.monogram import draw_monogram


class PickerButton(FlatButton):
    def __init__(self, context: Context, icon_name: str, subject: str, prompt: str, search: Search) -> None:
        """`subject` says what is picked, and `prompt` stands in the list's empty field."""
        super().__init__(context, icon_name=icon_name)
        self.trailing_icon = "chevron-down"
        self._subject = subject
        self._prompt = prompt
        self._search = search
        self._agent = ""
        self.show_picked("…")
        self.clicked.connect(self.open)

    def show_picked(self, *names: str, agent: str = "") -> None:
        """An agent's monogram takes the icon's place."""
        self._agent = agent
        self.set_label(" · ".join(filter(None, names)))
        self.setAccessibleName(f"{self._subject}: {self.label}")

    def open(self) -> None:
        PickList(self._context, self, self._prompt, self._search)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(110, 31))

    def paintEvent(self, event: QPaintEvent, /) -> None:
        super().paintEvent(event)
        if self._agent:
            with QPainter(self) as painter:
                draw_monogram(painter, self._context.theme, self._agent, QPointF(17, self.height() / 2))
