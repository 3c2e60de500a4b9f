"""The rows that settings pages are made of. A field named after a setting changes that setting at once."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Protocol

from msgspec import Struct
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QComboBox, QFrame, QGridLayout, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from loop_desktop.host.settings import Settings
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.entry_list import EntryList
from loop_desktop.ui.widgets.select import Select
from loop_desktop.ui.widgets.switch import Switch

FIELD_WIDTH = 200

Narrow = Callable[[list[str]], bool]
"""Shows only what holds every one of some words, and tells whether anything does."""


class _Row(Struct, frozen=True):
    """A field with its title and notes, which a search shows or hides as one."""

    widget: QWidget
    grid: QGridLayout
    narrow: Narrow | None


class _Card(QFrame):
    """Rows in one frame, with a line between those on show."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.setObjectName("card")
        self.rows: list[QWidget] = []
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)

    def add(self, row: QWidget) -> None:
        self.rows.append(row)
        self._column.addWidget(row)

    def paintEvent(self, event: QPaintEvent, /) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            for row in [row for row in self.rows if row.isVisible()][1:]:
                painter.fillRect(1, row.y(), self.width() - 2, 1, self._context.theme["subtle_line"])


class _Group(QWidget):
    """A heading, the note under it, and its rows."""

    def __init__(self, heading: QLabel) -> None:
        super().__init__()
        self.rows: list[_Row] = []
        self.cards: list[_Card] = []
        self.heading = heading
        self.introduction = ""
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(10)
        self.top = QHBoxLayout()
        self.top.addWidget(heading, 1)
        self.column.addLayout(self.top)

    def narrow(self, words: list[str]) -> bool:
        about = f"{self.heading.text()} {self.introduction}".casefold()
        wanted = [word for word in words if word not in about]
        for row in self.rows:
            if row.narrow:
                row.widget.setVisible(row.narrow(wanted))
            else:
                text = _text_of(row.widget).casefold()
                row.widget.setVisible(all(word in text for word in wanted))
        for card in self.cards:
            card.setVisible(any(not row.isHidden() for row in card.rows))
        return any(not row.widget.isHidden() for row in self.rows)


class FarSettings(Protocol):
    """The settings that another machine keeps for itself."""

    machine: str
    current: Settings

    def change(self, **values: object) -> None: ...


class SettingsForm(QWidget):
    """One section of the settings."""

    def __init__(self, context: Context, title: str, far: FarSettings | None = None) -> None:
        super().__init__()
        self.context = context
        self.title = title
        self.machine = far.machine if far else ""
        self._far = far
        self.fields: dict[str, QWidget] = {}
        self._groups: list[_Group] = []
        self._card: _Card | None = None
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(20)
        self._add_group(plain_text.label(title, "heading"))

    @property
    def settings(self) -> Settings:
        """Those of the machine that the form is for."""
        return self._far.current if self._far else self.context.settings.current

    def change(self, **values: object) -> None:
        (self._far or self.context).change(**values)

    def narrow(self, words: list[str]) -> bool:
        """Show only the rows that hold every word, and tell whether there are any."""
        wanted = [word for word in words if word not in self.title.casefold()]
        matching = [group for group in self._groups if group.narrow(wanted)]
        for group in self._groups[1:]:
            group.setVisible(group in matching or not wanted)
        return bool(matching)

    def add_beside_title(self, widget: QWidget) -> None:
        self._groups[0].top.addWidget(widget)

    def add_heading(self, title: str) -> None:
        self._add_group(plain_text.label(title, "question"))

    def add_note(self, text: str) -> None:
        """Explain the field that was added last, or else the heading."""
        group = self._groups[-1]
        note = plain_text.label(text, "muted")
        if group.rows:
            grid = group.rows[-1].grid
            grid.addWidget(note, grid.rowCount(), 0, 1, -1)
        else:
            group.introduction += text
            group.column.addWidget(note)

    def add_field(self, name: str, field: QWidget, narrow: Narrow | None = None) -> None:
        """Add a widget at full width. A search reads its labels, unless `narrow` does the searching."""
        row = self._add_row(name, field, narrow)
        row.grid.setContentsMargins(0, 0, 0, 0)
        row.grid.addWidget(field, 0, 0)
        self._groups[-1].column.addWidget(row.widget)
        self._card = None

    def add_labelled(self, name: str, title: str, field: QWidget) -> None:
        """Add a title with a small widget beside it. Such rows share a card."""
        field.setAccessibleName(title)
        if not isinstance(field, QAbstractButton):
            field.setFixedWidth(FIELD_WIDTH)
        row = self._add_row(name, field, None)
        row.grid.setContentsMargins(16, 11, 16, 11)
        row.grid.addWidget(plain_text.label(title), 0, 0)
        row.grid.addWidget(field, 0, 1, Qt.AlignmentFlag.AlignRight)
        if not self._card:
            self._card = _Card(self.context)
            self._groups[-1].cards.append(self._card)
            self._groups[-1].column.addWidget(self._card)
        self._card.add(row.widget)

    def add_choice(self, name: str, title: str, choices: Mapping[str, str] | Mapping[int, str]) -> None:
        select = Select()
        for value, label in choices.items():
            select.addItem(label, value)
        select.setCurrentIndex(max(0, select.findData(getattr(self.settings, name))))
        select.activated.connect(lambda: self.change(**{name: select.currentData()}))
        self.add_labelled(name, title, select)

    def add_switch(self, name: str, title: str) -> None:
        switch = Switch(self.context, on=getattr(self.settings, name))
        switch.toggled.connect(lambda on: self.change(**{name: on}))
        self.add_labelled(name, title, switch)

    def add_texts(self, name: str, placeholder: str, check: Callable[[str], Awaitable[object]]) -> None:
        async def current() -> tuple[str, ...]:
            return tuple(getattr(self.settings, name))

        async def add(text: str) -> None:
            await check(text)
            self.change(**{name: tuple(dict.fromkeys((*await current(), text)))})

        async def remove(number: int) -> None:
            self.change(**{name: without(await current(), number)})

        entries = EntryList(self.context, current, remove)
        entries.offer_field(placeholder, add)
        self.add_field(name, entries)

    def _add_group(self, heading: QLabel) -> None:
        self._groups.append(_Group(heading))
        self._column.addWidget(self._groups[-1])
        self._card = None

    def _add_row(self, name: str, field: QWidget, narrow: Narrow | None) -> _Row:
        self.fields[name] = field
        widget = QWidget()
        grid = QGridLayout(widget)
        grid.setHorizontalSpacing(12)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(0, 1)
        self._groups[-1].rows.append(_Row(widget, grid, narrow))
        return self._groups[-1].rows[-1]


def _text_of(row: QWidget) -> str:
    texts = []
    for widget in row.findChildren(QWidget):
        texts.append(widget.accessibleName())
        if isinstance(widget, QLabel | QAbstractButton):
            texts.append(widget.text())
        elif isinstance(widget, QComboBox):
            texts.extend(map(widget.itemText, range(widget.count())))
    return " ".join(texts)


def without(texts: list[str] | tuple[str, ...], number: int) -> tuple[str, ...]:
    return (*texts[:number], *texts[number + 1 :])
