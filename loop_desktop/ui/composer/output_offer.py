"""Offers to attach the output of the user's own latest command to the next prompt."""

from PySide6.QtWidgets import QHBoxLayout, QWidget

from loop_desktop.conversation.messages import Message, source_text
from loop_desktop.conversation.prompts import as_attachment
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, IconButton


class OutputOffer(QWidget):
    def __init__(self, context: Context, chat: ChatReplica) -> None:
        super().__init__()
        self._chat = chat
        self._command = plain_text.LineLabel("muted")
        key = context.keymap.label("attach_output")
        attach = FlatButton(context, tr("Attach to the next prompt"), icon_name="paperclip", hint=key)
        attach.clicked.connect(self.accept)
        dismiss = IconButton(context, "x", tr("Dismiss"))
        dismiss.clicked.connect(lambda: chat.tell(chats.pass_over_command(chat)))
        row = QHBoxLayout(self)
        row.setContentsMargins(14, 0, 8, 0)
        row.setSpacing(4)
        row.addWidget(self._command, 1)
        row.addWidget(attach)
        row.addWidget(dismiss)

    @property
    def latest(self) -> Message | None:
        return self._chat.conversation.message(self._chat.state.latest_command)

    def attach(self, command: Message) -> None:
        self._chat.tell(chats.pass_over_command(self._chat))
        self._chat.add_to_draft(Prompt(attachments=(as_attachment(command),)))

    def refresh(self) -> None:
        latest = self.latest
        if latest:
            self._command.setText("$ " + source_text(latest)[:300].partition("\n")[0])
        self.setVisible(latest is not None)

    def accept(self) -> None:
        if latest := self.latest:
            self.attach(latest)
