"""Offers to attach the output of the user's own latest command to the next prompt."""

from PySide6.QtWidgets import QHBoxLayout, QWidget

from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.messages import source_text
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, IconButton


class OutputOffer(QWidget):
    def __init__(self, context: Context, chat: Chat) -> None:
        super().__init__()
        self._chat = chat
        self._command = plain_text.LineLabel("muted")
        key = context.keymap.label("attach_output")
        attach = FlatButton(context, tr("Attach to the next prompt"), icon_name="paperclip", hint=key)
        attach.clicked.connect(self.accept)
        dismiss = IconButton(context, "x", tr("Dismiss"))
        dismiss.clicked.connect(lambda: chat.shell.pass_over())
        row = QHBoxLayout(self)
        row.setContentsMargins(14, 0, 8, 0)
        row.setSpacing(4)
        row.addWidget(self._command, 1)
        row.addWidget(attach)
        row.addWidget(dismiss)

    def refresh(self) -> None:
        latest = self._chat.shell.latest
        if latest:
            self._command.setText("$ " + source_text(latest)[:300].partition("\n")[0])
        self.setVisible(latest is not None)

    def accept(self) -> None:
        if self._chat.shell.latest:
            self._chat.attach_output(self._chat.shell.latest)
