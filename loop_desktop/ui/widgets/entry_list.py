"""A short list of things that the user has added, each with a button that removes it."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import IconButton


class EntryList(QWidget):
    """`entries`, `remove` and `add` may raise `UserError`, which is shown under the list."""

    def __init__(self, context: Context, entries: Callable[[], Sequence[str]], remove: Callable[[int], object]) -> None:
        super().__init__()
        self._context = context
        self._entries = entries
        self._remove = remove
        self._rows = QVBoxLayout()
        self._rows.setSpacing(0)
        self._adding = QHBoxLayout()
        self.problem = plain_text.label(name="problem")
        self.problem.hide()
        self.remove_buttons: list[IconButton] = []
        self._button: QWidget = self
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(self._rows)
        column.addLayout(self._adding)
        column.addWidget(self.problem)
        self.refresh()

    def offer_field(self, placeholder: str, add: Callable[[str], object]) -> QLineEdit:
        field = QLineEdit(placeholderText=placeholder)
        field.setAccessibleName(placeholder)

        def submit() -> None:
            if (text := field.text().strip()) and self.attempt(lambda: add(text)):
                field.clear()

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

    def attempt(self, change: Callable[[], object]) -> bool:
        try:
            change()
        except UserError as error:
            self._complain(error)
            return False
        self.problem.hide()
        self.refresh()
        return True

    def refresh(self) -> None:
        for button in self.remove_buttons:
            if row := button.parentWidget():
                row.hide()
                row.deleteLater()
        self.remove_buttons = []
        try:
            entries = self._entries()
        except UserError as error:
            self._complain(error)
            return
        for number, entry in enumerate(entries):
            self._add_row(number, entry)
        self._order_stops()

    def _order_stops(self) -> None:
        """New widgets would come last in the whole dialog."""
        stops = [self._button, *self.remove_buttons, *self.findChildren(QLineEdit), self._button]
        for first, second in pairwise(stops if self.isVisible() else ()):
            if first is not second:
                QWidget.setTabOrder(first, second)

    def _add_row(self, number: int, entry: str) -> None:
        def remove() -> None:
            self._button.setFocus()
            self.attempt(lambda: self._remove(number))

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

    def _complain(self, error: UserError) -> None:
        self.problem.setText(str(error))
        self.problem.show()
        announce(self, str(error))
