"""The prompts that wait for the present run to end."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.state import Activity, Prompt
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, IconButton

ROW = 30
MOST_ROWS = 3


class Queue(QFrame):
    acted = Signal()
    failed = Signal(str)
    interrupting = Signal(object)
    """A prompt is to be sent at once, to an agent that cannot be steered."""

    def __init__(self, context: Context, chat: Chat) -> None:
        super().__init__()
        self._context = context
        self._chat = chat
        self._shown: list[Prompt] = []
        self._steerable: list[bool] = []
        self.setObjectName("card")
        self.setAccessibleName(tr("Queued prompts"))
        self.heading = plain_text.LineLabel("muted")
        self.resume = FlatButton(context, tr("Resume the queue"), icon_name="play")
        self.resume.clicked.connect(self._resume)
        self._rows = QScrollArea(widgetResizable=True)
        self._rows.setObjectName("bare")
        self._rows.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        top = QHBoxLayout()
        top.addWidget(self.heading, 1)
        top.addWidget(self.resume)
        column = QVBoxLayout(self)
        column.setContentsMargins(14, 8, 8, 4)
        column.setSpacing(2)
        column.addLayout(top)
        column.addWidget(self._rows)

    def refresh(self) -> None:
        queue = self._chat.queue.prompts
        paused = self._chat.queue.can_resume
        self.setVisible(bool(queue) or paused)
        count = plural(len(queue), "{n} prompt queued", "{n} prompts queued")
        if not queue:
            self.heading.setText(tr("Stopped"))
        elif paused:
            self.heading.setText(tr("{count}, paused", count=count))
        else:
            self.heading.setText(count)
        self.resume.set_label(tr("Resume the queue") if queue else tr("Resume"))
        self._rows.setVisible(bool(queue))
        self.resume.setVisible(paused)
        steerable = [self._chat.queue.can_steer(prompt) or self._can_interrupt() for prompt in queue]
        if list(map(id, queue)) != list(map(id, self._shown)) or steerable != self._steerable:
            self._shown = list(queue)
            self._steerable = steerable
            rows = QWidget()
            column = QVBoxLayout(rows)
            column.setContentsMargins(0, 0, 0, 0)
            column.setSpacing(0)
            for prompt in queue:
                column.addLayout(self._row(prompt))
            if old := self._rows.takeWidget():
                old.deleteLater()
            self._rows.setWidget(rows)
            self._rows.setFixedHeight(ROW * min(len(queue), MOST_ROWS) + 2)

    def _row(self, prompt: Prompt) -> QHBoxLayout:
        label = plain_text.LineLabel()
        row = QHBoxLayout()
        label.setText(" ".join((*prompt.text[:300].split(), *(f"[{part.name}]" for part in prompt.attachments))))
        label.setToolTip(plain_text.tooltip(prompt.text))
        label.setFixedHeight(ROW)
        row.addWidget(label, 1)
        steering: list[tuple[str, str, Callable[[Prompt], None]]] = []
        if self._chat.queue.can_steer(prompt):
            steering.append(("corner-down-right", tr("Steer the run with this prompt"), self._chat.queue.steer))
        elif self._can_interrupt():
            steering.append(("corner-down-right", tr("Stop and send this prompt"), self.interrupting.emit))
        for name, title, action in (
            *steering,
            ("pencil", tr("Edit queued prompt"), self._chat.queue.take),
            ("x", tr("Remove queued prompt"), self._chat.queue.remove),
        ):
            button = IconButton(self._context, name, title)
            button.setAccessibleDescription(label.text())
            button.clicked.connect(partial(self._act, action, prompt))
            row.addWidget(button)
        return row

    def _act(self, action: Callable[[Prompt], None], prompt: Prompt, _checked: bool = False) -> None:
        if any(prompt is queued for queued in self._chat.queue.prompts):
            self.acted.emit()
            try:
                action(prompt)
            except UserError as error:
                self.failed.emit(str(error))

    def _can_interrupt(self) -> bool:
        return self._chat.conversation.run.activity is Activity.PROMPT and not self._chat.can_steer

    def _resume(self) -> None:
        self.acted.emit()
        self._chat.queue.resume()
