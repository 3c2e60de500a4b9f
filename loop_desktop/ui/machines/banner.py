"""The strip that says that a chat's machine is out of reach. It lies over the timeline, so that no line moves."""

import math

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton

from loop_desktop.core.client.far.core import FarCore
from loop_desktop.core.client.far.link import LinkState
from loop_desktop.host.clock import now_ms
from loop_desktop.host.language import tr
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.dates import date_and_time, time_of_day
from loop_desktop.ui.base.roles import set_role
from loop_desktop.ui.chat.page import ChatPage
from loop_desktop.ui.machines.actions import connect_or_update, verb_for
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import Glyph

HEIGHT = 34
ROOM_FOR_COUNTDOWN = 620
_HALF_A_DAY = 12 * 3_600_000


class LinkBanner(QFrame):
    def __init__(self, shell: Shell, core: FarCore, page: ChatPage) -> None:
        super().__init__(page.view.viewport())
        self._core = core
        self._chat = page.chat
        self._viewport = page.view.viewport()
        self.setObjectName("linkBanner")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        set_role(self, QAccessible.Role.Grouping)
        self.title = plain_text.LineLabel("linkTitle")
        self.detail = plain_text.LineLabel()
        self.countdown = plain_text.LineLabel("small")
        self.button = QPushButton(flat=True)
        self.button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.button.clicked.connect(lambda: connect_or_update(shell, core))
        self._ticking = QTimer(self, interval=1000)
        self._ticking.timeout.connect(self._count_down)
        row = QHBoxLayout(self)
        row.setContentsMargins(18, 0, 8, 0)
        row.setSpacing(6)
        row.addWidget(Glyph(shell.context, "refresh-cw", "warning"))
        row.addWidget(self.title)
        row.addWidget(self.detail, 1)
        row.addWidget(self.countdown)
        row.addWidget(self.button)
        self.detail.setMinimumWidth(1)
        self.lower()
        self._viewport.installEventFilter(self)
        self.destroyed.connect(core.link.changed.connect(self._refresh))
        self._refresh()

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _refresh(self) -> None:
        link = self._core.link
        if link.is_connected:
            self._ticking.stop()
            self.hide()
            return
        machine = self._core.machine
        if link.state in (LinkState.RECONNECTING, LinkState.CONNECTING):
            title = tr("Reconnecting to {machine}.", machine=machine)
        else:
            title = tr("Not connected to {machine}.", machine=machine)
        details = []
        if link.offline_since:
            details.append(tr("Offline since {time}.", time=_since(link.offline_since)))
        if link.state is not LinkState.RECONNECTING:
            details.append(link.cause)
        elif self._chat.conversation.running:
            details.append(tr("The agent keeps working there."))
        if title != self.title.text() or self.isHidden():
            announce(self._viewport, title)
        self.title.setText(title)
        self.detail.setText(" ".join(details))
        self.setAccessibleName(f"{title} {self.detail.text()}")
        self.setToolTip(plain_text.tooltip(link.cause))
        self.button.setText(verb_for(link))
        self._count_down()
        self._place()
        self.show()

    def _count_down(self) -> None:
        link = self._core.link
        if link.next_try:
            seconds = max(1, math.ceil((link.next_try - now_ms()) / 1000))
            self.countdown.setText(tr("Next try in {n}s", n=seconds))
            self._ticking.start()
        else:
            self.countdown.setText(tr("Trying…") if link.state is LinkState.RECONNECTING else "")
            self._ticking.stop()

    def _place(self) -> None:
        self.countdown.setVisible(self._viewport.width() >= ROOM_FOR_COUNTDOWN)
        self.setGeometry(0, 0, self._viewport.width(), HEIGHT)


def _since(moment: int) -> str:
    if now_ms() - moment < _HALF_A_DAY:
        return time_of_day(moment)
    return date_and_time(moment, now_ms())
