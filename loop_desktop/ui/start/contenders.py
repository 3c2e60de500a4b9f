"""The agents that are to try one prompt, each with its own model and mode."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from loop_desktop.core.requests.starting import MOST_ATTEMPTS, Contender, StartOffer
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.composer.pickers import chosen
from loop_desktop.ui.start.agent_picker import AgentPicker
from loop_desktop.ui.widgets.buttons import FlatButton, IconButton


def contender_of(picker: AgentPicker) -> Contender | None:
    offer = picker.offer
    if offer is None or offer.server:
        return None
    options = picker.options
    model = next((chosen(option) for option in options.options if option.category == "model"), "")
    return Contender(offer.choice, options.mode_to_ask_for, options.choices_to_ask_for, model=model)


class ContenderList(QWidget):
    changed = Signal()

    def __init__(self, context: Context, first: AgentPicker | None = None) -> None:
        """`first` is a picker elsewhere on the page, which this list adds to."""
        super().__init__()
        self.pickers: list[AgentPicker] = []
        self._context = context
        self._first = [first] if first else []
        self._offers: Sequence[StartOffer] = ()
        self._rows = QVBoxLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.setSpacing(6)
        self.add_button = FlatButton(context, tr("Add an agent"), icon_name="plus")
        self.add_button.set_look("plus", accented=True)
        self.add_button.setToolTip(tr("Try the same prompt with several agents at once."))
        self.add_button.clicked.connect(lambda: self.add().agent.setFocus())
        self.hide()

    @property
    def contenders(self) -> list[Contender]:
        return list(filter(None, map(contender_of, [*self._first, *self.pickers])))

    def show_offers(self, offers: Sequence[StartOffer]) -> None:
        self._offers = [offer for offer in offers if not offer.server]
        for picker in self.pickers:
            picker.show_offers(self._offers)

    def add(self) -> AgentPicker:
        """Add a row, with an agent that is not in the list yet if there is one."""
        taken = [contender.choice for contender in self.contenders]
        picker = AgentPicker(self._context, list)
        picker.show_offers(self._offers)
        if unused := [offer for offer in self._offers if offer.choice not in taken]:
            picker.want(unused[0])
        remove = IconButton(self._context, "x", tr("Remove this agent"))
        remove.clicked.connect(lambda: self._remove(picker))
        row = QWidget()
        line = QHBoxLayout(row)
        line.setContentsMargins(0, 0, 0, 0)
        line.addStretch(len(self._first))
        line.addWidget(picker)
        line.addWidget(remove)
        line.addStretch(1 - len(self._first))
        self._rows.addWidget(row)
        self.pickers.append(picker)
        row.show()
        self._follow()
        return picker

    def clear(self) -> None:
        for picker in list(self.pickers):
            self._remove(picker)

    def _remove(self, picker: AgentPicker) -> None:
        self.pickers.remove(picker)
        self._follow()
        if row := picker.parentWidget():
            if row.isAncestorOf(self.window().focusWidget() or self):
                self.add_button.setFocus()
            row.hide()
            row.deleteLater()

    def _follow(self) -> None:
        self.add_button.setEnabled(len(self._first) + len(self.pickers) < MOST_ATTEMPTS)
        self.setVisible(bool(self.pickers))
        self.changed.emit()
