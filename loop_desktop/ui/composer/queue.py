"""The prompts that wait for the present run to end."""

from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from loop_desktop.conversation.state import Activity, Prompt
from loop_desktop.core.client.replica import ChatReplica, HeldPrompt
from loop_desktop.core.requests import chats
from loop_desktop.core.state import QueuedPrompt
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.roles import set_role
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, IconButton

ROW = 30
MOST_ROWS = 3


class Queue(QFrame):
    acted = Signal()
    interrupting = Signal(int)
    """The prompt with this number is to be sent at once, to an agent that cannot be steered."""

    def __init__(self, context: Context, chat: ChatReplica, failed: Callable[[str], None]) -> None:
        super().__init__()
        self._context = context
        self._chat = chat
        self._failed = failed
        self._shown: tuple[QueuedPrompt, ...] = ()
        self._steerable: list[bool] = []
        self._held: list[HeldPrompt] = []
        set_role(self, QAccessible.Role.Grouping)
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
        held = self._chat.held_prompts
        total = len(queue) + len(held)
        self.setVisible(bool(total) or paused)
        count = plural(total, "{n} prompt queued", "{n} prompts queued")
        if held:
            self.heading.setText(tr("{count}, waiting for {machine}", count=count, machine=self._chat.machine))
        elif not queue:
            self.heading.setText(tr("Stopped"))
        elif paused:
            self.heading.setText(tr("{count}, paused", count=count))
        else:
            self.heading.setText(count)
        self.resume.set_label(tr("Resume the queue") if queue else tr("Resume"))
        self._rows.setVisible(bool(total))
        self.resume.setVisible(paused)
        steerable = [queued.can_steer or self._can_interrupt() for queued in queue]
        if (queue, steerable, held) != (self._shown, self._steerable, self._held):
            self._held = held
            self._shown = queue
            self._steerable = steerable
            rows = QWidget()
            column = QVBoxLayout(rows)
            column.setContentsMargins(0, 0, 0, 0)
            column.setSpacing(0)
            for queued in queue:
                column.addLayout(self._row(queued))
            for waiting in held:
                column.addLayout(self._held_row(waiting))
            if old := self._rows.takeWidget():
                old.deleteLater()
            self._rows.setWidget(rows)
            self._rows.setFixedHeight(ROW * min(total, MOST_ROWS) + 2)

    def _held_row(self, held: HeldPrompt) -> QHBoxLayout:
        if held.may_have_arrived:
            return self._row_of(held.prompt, [])
        edit = "pencil", tr("Edit queued prompt"), partial(self._take_back, held, to_draft=True)
        remove = "x", tr("Remove queued prompt"), partial(self._take_back, held, to_draft=False)
        return self._row_of(held.prompt, [edit, remove])

    def _row(self, queued: QueuedPrompt) -> QHBoxLayout:
        steering: list[tuple[str, str, Callable[[int], None]]] = []
        if queued.can_steer:
            steering.append(
                (
                    "corner-down-right",
                    tr("Send this prompt now, while the agent works"),
                    partial(self._ask, chats.steer_queued),
                )
            )
        elif self._can_interrupt():
            steering.append(("corner-down-right", tr("Stop and send this prompt"), self.interrupting.emit))
        actions: list[tuple[str, str, Callable[[int], None]]] = [
            *steering,
            ("pencil", tr("Edit queued prompt"), partial(self._ask, chats.return_queued)),
            ("x", tr("Remove queued prompt"), partial(self._ask, chats.remove_queued)),
        ]
        return self._row_of(queued.prompt, [(name, title, partial(act, queued.number)) for name, title, act in actions])

    def _row_of(self, prompt: Prompt, actions: Sequence[tuple[str, str, Callable[[], None]]]) -> QHBoxLayout:
        label = plain_text.LineLabel()
        row = QHBoxLayout()
        label.setText(" ".join((*prompt.text[:300].split(), *(f"[{part.name}]" for part in prompt.attachments))))
        label.setToolTip(plain_text.tooltip(prompt.text))
        label.setFixedHeight(ROW)
        row.addWidget(label, 1)
        for name, title, action in actions:
            button = IconButton(self._context, name, title)
            button.setAccessibleDescription(label.text())
            button.clicked.connect(partial(self._act, action))
            row.addWidget(button)
        return row

    def _act(self, action: Callable[[], None], _checked: bool = False) -> None:
        self.acted.emit()
        action()

    def _take_back(self, held: HeldPrompt, *, to_draft: bool) -> None:
        chat = self._chat

        async def take_back() -> None:
            assert chat.outbox
            prompt = await chat.outbox.take_back(held.id)
            if to_draft:
                chat.add_to_draft(prompt)

        tasks.start(take_back(), self._failed)

    def _ask(self, request: Callable[[ChatReplica, int], Coroutine[Any, Any, None]], number: int) -> None:
        tasks.start(request(self._chat, number), self._failed)

    def _can_interrupt(self) -> bool:
        return self._chat.conversation.run.activity is Activity.PROMPT and not self._chat.can_steer

    def _resume(self) -> None:
        self.acted.emit()
        tasks.start(chats.resume_queue(self._chat), self._failed)
