"""The settings' list of machines."""

from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtGui import QAccessible, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from loop_desktop.core.client.far.core import FarCore
from loop_desktop.host.language import tr
from loop_desktop.remote.saved import SavedMachine
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.roles import set_role
from loop_desktop.ui.connecting.states import draw_dot, state_in_words
from loop_desktop.ui.machines.actions import connect_or_update, offer_removal, verb_for
from loop_desktop.ui.machines.adding import offer_to_add
from loop_desktop.ui.machines.forwarding import forward_in_words
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, Glyph, IconButton
from loop_desktop.ui.widgets.settings_form import SettingsForm
from loop_desktop.ui.widgets.switch import Switch


def fill_machines_page(shell: Shell, form: SettingsForm) -> None:
    form.add_note(tr("Work on projects on other machines. Their chats are listed in the sidebar."))
    form.add_field("machines", MachineList(shell))


class MachineList(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.cards: dict[str, MachineCard] = {}
        self._shell = shell
        self._add = QPushButton(tr("Add a machine…"), autoDefault=False)
        self._add.clicked.connect(lambda: offer_to_add(shell, browses=False))
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(10)
        self._column.addLayout(_row(self._add, stretched=None))
        self.destroyed.connect(shell.core.machines.changed.connect(self._refresh))
        self._refresh()

    def _refresh(self) -> None:
        machines = self._shell.core.machines
        for name in self.cards.keys() - machines.saved.keys():
            self.cards[name].hide()
            self.cards.pop(name).deleteLater()
        for name, saved in machines.saved.items():
            if name not in self.cards:
                self.cards[name] = MachineCard(self._shell, saved, machines.named(name))
                self._column.insertWidget(self._column.count() - 1, self.cards[name])
            self.cards[name].refresh()


class _Dot(QWidget):
    def __init__(self, context: Context, core: FarCore) -> None:
        super().__init__()
        self._context = context
        self._core = core
        self.setFixedSize(10, 10)

    def paintEvent(self, event: QPaintEvent, /) -> None:
        with QPainter(self) as painter:
            draw_dot(painter, self._context.theme, QPointF(5, 5), is_connected=self._core.link.is_connected)


class MachineCard(QFrame):
    def __init__(self, shell: Shell, saved: SavedMachine, core: FarCore) -> None:
        super().__init__()
        context = shell.context
        self._context = context
        self._core = core
        self._ports: dict[int, QWidget] = {}
        self.setObjectName("card")
        set_role(self, QAccessible.Role.Grouping)
        self.setAccessibleName(saved.name)
        name = plain_text.LineLabel("title")
        name.setText(saved.name)
        target = plain_text.LineLabel("muted")
        target.setText(saved.target if saved.kind == "command" else f"{saved.kind} {saved.target}")
        self._dot = _Dot(context, core)
        self.state = plain_text.LineLabel("muted")
        self.connect_button = FlatButton(context)
        self.connect_button.variant = "outlined"
        self.connect_button.clicked.connect(lambda: connect_or_update(shell, core))
        remove = IconButton(context, "trash-2", tr("Remove {name}", name=saved.name))
        remove.clicked.connect(lambda: offer_removal(shell, core))
        self.cause = plain_text.label(name="small")
        sharing = tr("Send it this computer’s API keys and MCP servers")
        self.shares = Switch(context, on=saved.gets_secrets)
        self.shares.setAccessibleName(sharing)
        self.shares.toggled.connect(
            lambda on: tasks.start(shell.core.machines.share_secrets(saved.name, on), context.show_toast)
        )
        caption = plain_text.label(sharing)
        glyph = Glyph(context, "server", "muted")
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(16, 10, 12, 12)
        self._column.addLayout(
            _row(glyph, name, target, self._dot, self.state, self.connect_button, remove, stretched=target)
        )
        self._column.addWidget(self.cause)
        self._column.addLayout(_row(caption, self.shares, stretched=caption))
        note = tr("It holds them only while Loop Desktop runs there. Its administrators could read them.")
        self._column.addWidget(plain_text.label(note, "small"))
        target.setMinimumWidth(1)

    def refresh(self) -> None:
        link = self._core.link
        self._dot.update()
        self.state.setText(state_in_words(link))
        self.connect_button.set_label(verb_for(link))
        self.connect_button.setVisible(not link.is_connected)
        self.cause.setText(link.cause)
        self.cause.setVisible(bool(link.cause))
        forwards = self._core.forwards
        for port in self._ports.keys() - forwards.open.keys():
            self._ports.pop(port).deleteLater()
        for port in forwards.open.keys() - self._ports.keys():
            words = forward_in_words(port, forwards.open[port])
            label = plain_text.label(tr("Forwarding {ports}", ports=words))
            stop = FlatButton(self._context, tr("Stop"))
            stop.variant = "outlined"
            stop.setAccessibleDescription(words)
            stop.clicked.connect(partial(self._stop, port))
            self._ports[port] = QWidget()
            self._ports[port].setLayout(_row(label, stop, stretched=label))
            self._column.addWidget(self._ports[port])

    def _stop(self, port: int, _checked: bool = False) -> None:
        self._core.forwards.stop(port)


def _row(*widgets: QWidget, stretched: QWidget | None) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setContentsMargins(0, 0, 0, 0)
    row.setSpacing(8)
    for widget in widgets:
        row.addWidget(widget, widget is stretched)
    if stretched is None:
        row.addStretch(1)
    return row
