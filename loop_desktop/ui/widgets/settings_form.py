"""The rows that settings pages are made of. A field named after a setting changes that setting at once."""

from collections.abc import Awaitable, Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QVBoxLayout, QWidget

from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.entry_list import EntryList
from loop_desktop.ui.widgets.select import Select

FIELD_WIDTH = 200


class SettingsForm(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.fields: dict[str, QWidget] = {}
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(24, 4, 16, 24)
        self._column.setSpacing(9)
        self._column.setAlignment(Qt.AlignmentFlag.AlignTop)

    def add_heading(self, title: str) -> None:
        self._column.addSpacing(14)
        self._column.addWidget(plain_text.label(title, "title"))

    def add_note(self, text: str) -> None:
        self._column.addWidget(plain_text.label(text, "muted"))

    def add_field(self, name: str, field: QWidget) -> None:
        self.fields[name] = field
        self._column.addWidget(field)

    def add_labelled(self, name: str, title: str, field: QWidget) -> None:
        self.fields[name] = field
        field.setAccessibleName(title)
        field.setFixedWidth(FIELD_WIDTH)
        row = QHBoxLayout()
        row.addWidget(plain_text.label(title), 1)
        row.addWidget(field)
        self._column.addLayout(row)

    def add_choice(self, name: str, title: str, choices: Mapping[str, str] | Mapping[int, str]) -> None:
        select = Select()
        for value, label in choices.items():
            select.addItem(label, value)
        select.setCurrentIndex(max(0, select.findData(getattr(self.context.settings.current, name))))
        select.activated.connect(lambda: self.context.change(**{name: select.currentData()}))
        self.add_labelled(name, title, select)

    def add_switch(self, name: str, title: str) -> None:
        box = QCheckBox(title)
        box.setChecked(getattr(self.context.settings.current, name))
        box.toggled.connect(lambda on: self.context.change(**{name: on}))
        self.add_field(name, box)

    def add_texts(self, name: str, placeholder: str, check: Callable[[str], Awaitable[object]]) -> None:
        context = self.context

        async def current() -> tuple[str, ...]:
            return tuple(getattr(context.settings.current, name))

        async def add(text: str) -> None:
            await check(text)
            context.change(**{name: tuple(dict.fromkeys((*await current(), text)))})

        async def remove(number: int) -> None:
            context.change(**{name: without(await current(), number)})

        entries = EntryList(context, current, remove)
        entries.offer_field(placeholder, add)
        self.add_field(name, entries)


def without(texts: list[str] | tuple[str, ...], number: int) -> tuple[str, ...]:
    return (*texts[:number], *texts[number + 1 :])
