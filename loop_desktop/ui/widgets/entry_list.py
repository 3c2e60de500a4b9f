"""A short list of things that the user has added, each with a button that removes it."""

from collections.abc import Awaitable, Callable, Sequence

from PySide6.QtWidgets import QFrame, QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget
from shiboken6 import isValid

from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import IconButton


class EntryList(QWidget):
    """`entries`, `remove` and `add` may raise `UserError`, which is shown under the list."""

    def __init__(
        self,
        context: Context,
        entries: Callable[[], Awaitable[Sequence[str]]],
        remove: Callable[[int], Awaitable[object]],
    ) -> None:
        super().__init__()
        self._context = context
        self._entries = entries
        self._remove = remove
        card = QFrame()
        card.setObjectName("card")
        self._none = plain_text.label(tr("None yet."), "muted")
        self._none.setMinimumHeight(28)
        self._rows = QVBoxLayout(card)
        self._rows.setContentsMargins(16, 8, 8, 8)
        self._rows.setSpacing(4)
        self._rows.addWidget(self._none)
        self._adding = QHBoxLayout()
        self.problem = plain_text.label(name="problem")
        self.problem.hide()
        self.remove_buttons: list[IconButton] = []
        self._button: QWidget = self
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(10)
        column.addWidget(card)
        column.addLayout(self._adding)
        column.addWidget(self.problem)
        self.refresh()

    def offer_field(self, placeholder: str, add: Callable[[str], Awaitable[object]]) -> QLineEdit:
        field = QLineEdit(placeholderText=placeholder)
        field.setAccessibleName(placeholder)

        async def add_and_clear(text: str) -> None:
            await add(text)
            if isValid(field):
                field.clear()

        def submit() -> None:
            if text := field.text().strip():
                self.attempt(add_and_clear(text))

        field.returnPressed.connect(submit)
        self._adding.addWidget(field, 1)
        self.offer_button(tr("Add"), submit)
        return field

    def offer_button(self, title: str, action: Callable[[], object]) -> QPushButton:
        button = QPushButton(title, autoDefault=False)
        button.clicked.connect(lambda: action())
        self._adding.addWidget(button)
        self._adding.addStretch(self._adding.count() == 1)
        self._button = button
        return button

    def attempt(self, change: Awaitable[object]) -> None:
        """Make a change, which goes on if the list is closed, and show the list as it then is."""

        async def carry_out() -> None:
            await change
            if isValid(self):
                self.problem.hide()
                await self._load()

        tasks.start(carry_out(), self._complain)

    def refresh(self) -> None:
        tasks.start(self._load(), self._complain)

    async def _load(self) -> None:
        entries = await self._entries()
        if isValid(self):
            self._show(entries)

    def _show(self, entries: Sequence[str]) -> None:
        for button in self.remove_buttons:
            if row := button.parentWidget():
                row.hide()
                row.deleteLater()
        self.remove_buttons = []
        self._none.setVisible(not entries)
        for number, entry in enumerate(entries):
            self._add_row(number, entry)

    def _add_row(self, number: int, entry: str) -> None:
        def remove() -> None:
            self._button.setFocus()
            button.setEnabled(False)
            self.attempt(self._remove(number))

        name = plain_text.LineLabel()
        row = QWidget()
        name.setText(entry)
        name.setToolTip(plain_text.tooltip(entry))
        button = IconButton(self._context, "x", tr("Remove"))
        button.setAccessibleDescription(entry)
        button.clicked.connect(remove)
        line = QHBoxLayout(row)
        line.setContentsMargins(0, 0, 0, 0)
        line.addWidget(name, 1)
        line.addWidget(button)
        self._rows.addWidget(row)
        row.show()
        self.remove_buttons.append(button)

    def _complain(self, problem: str) -> None:
        if not isValid(self):
            self._context.show_toast(problem)
            return
        self.problem.setText(problem)
        self.problem.show()
        for button in self.remove_buttons:
            button.setEnabled(True)
        announce(self, problem)
