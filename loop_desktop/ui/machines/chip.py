"""The name of a chat's machine in the header, with the ports that are forwarded from it."""

from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent

from loop_desktop.core.client.far.core import FarCore
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.machines.forwarding import forward_in_words
from loop_desktop.ui.widgets.buttons import FlatButton
from loop_desktop.ui.widgets.menus import Menu

HEIGHT = 23


class MachineChip(FlatButton):
    def __init__(self, context: Context, core: FarCore) -> None:
        super().__init__(context, icon_name="server", muted=True)
        self._core = core
        self.setFont(font(12))
        self.setFixedHeight(HEIGHT)
        self.clicked.connect(self._show_menu)
        self.destroyed.connect(core.forwards.changed.connect(self._name))
        self._name()

    def minimumSizeHint(self) -> QSize:
        return QSize(36, HEIGHT)

    def paintEvent(self, event: QPaintEvent, /) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._context.theme["chip"])
            painter.drawRoundedRect(QRectF(self.rect()), 8, 8)
        super().paintEvent(event)

    def _name(self) -> None:
        names = [self._core.machine]
        if count := len(self._core.forwards.open):
            names.append(plural(count, "{n} port", "{n} ports"))
        self.set_label(" · ".join(names))

    def _show_menu(self) -> None:
        forwards = self._core.forwards
        menu = Menu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for port, forward in forwards.open.items():
            title = tr("Stop forwarding {ports}", ports=forward_in_words(port, forward))
            menu.addAction(title, partial(forwards.stop, port))
        menu.addAction(tr("Machines…"), lambda: self._context.command_requested.emit("machine_settings"))
        menu.popup(self.mapToGlobal(self.rect().bottomLeft()))
