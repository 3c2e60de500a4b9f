"""The line that says what a prompt is waiting for, with the way to send it without waiting."""

from PySide6.QtWidgets import QHBoxLayout, QWidget

from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats
from loop_desktop.host.language import tr
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets.buttons import FlatButton
from loop_desktop.ui.widgets.plain_text import LineLabel


class DelayLine(QWidget):
    def __init__(self, context: Context, chat: ChatReplica) -> None:
        super().__init__()
        self._chat = chat
        self.words = LineLabel("step")
        skip = FlatButton(context, tr("Skip it"), hint=context.keymap.label("steer"))
        skip.variant = "outlined"
        skip.clicked.connect(lambda: chat.tell(chats.skip_delay(chat)))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.words, 1)
        row.addWidget(skip)

    def refresh(self) -> None:
        delay = self._chat.state.delay
        if delay and delay != self.words.text():
            announce(self, delay)
        self.words.setText(delay)
        self.setVisible(bool(delay))
