"""The card that lists a chat's background jobs, each with its output and Stop."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from loop_desktop.conversation.state import Job
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats
from loop_desktop.host.language import tr
from loop_desktop.markup.terminal import Terminal
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.roles import set_role
from loop_desktop.ui.composer.card_area import CardArea
from loop_desktop.ui.composer.excerpt import Excerpt, visible
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, Glyph

READ_AGAIN_SECONDS = 1
SHOWN_CHARACTERS = 20_000


class JobsCard(QFrame):
    """The output of one job is shown at a time, and is read again only while it is."""

    def __init__(self, context: Context, chat: ChatReplica, failed: Callable[[str], None]) -> None:
        super().__init__()
        self.jobs = chat.jobs
        self._context = context
        self._chat = chat
        self._failed = failed
        self._reading: asyncio.Task[None] | None = None
        self._titles: dict[Job, QWidget] = {}
        set_role(self, QAccessible.Role.Grouping)
        self.setObjectName("card")
        self.setAccessibleName(tr("Background jobs"))
        area = CardArea()
        for job in self.jobs:
            area.column.addLayout(self._row(job))
        self.output = Excerpt(context, tr("Output"), "")
        self.output.setPlaceholderText(tr("No output yet"))
        column = QVBoxLayout(self)
        column.setContentsMargins(14, 8, 10, 10)
        column.setSpacing(6)
        column.addWidget(area)
        column.addWidget(self.output)
        self.show_output(self.jobs[-1])

    def show_output(self, job: Job, _checked: bool = False) -> None:
        self.release()
        self._reading = tasks.start(self._read(job), self._failed)
        for other, title in self._titles.items():
            title.setObjectName("" if other == job else "muted")
            title.style().polish(title)

    def release(self) -> None:
        if self._reading:
            self._reading.cancel()

    def _row(self, job: Job) -> QHBoxLayout:
        title = plain_text.LineLabel()
        title.setText(" ".join(job.title[:300].split()))
        title.setToolTip(plain_text.tooltip(job.title))
        self._titles[job] = title
        row = QHBoxLayout()
        row.setSpacing(8)
        row.addWidget(Glyph(self._context, "activity", "muted"))
        row.addWidget(title, 1)
        buttons = {tr("Output"): self.show_output} if len(self.jobs) > 1 else {}
        for label, action in (buttons | {tr("Stop"): self._stop}).items():
            button = FlatButton(self._context, label)
            button.setAccessibleDescription(job.title)
            button.clicked.connect(partial(action, job))
            row.addWidget(button)
        return row

    def _stop(self, job: Job, _checked: bool = False) -> None:
        tasks.start(chats.stop_job(self._chat, job), self._failed)

    async def _read(self, job: Job) -> None:
        while job in self._chat.jobs:
            text = visible(Terminal((await chats.job_output(self._chat, job))[-SHOWN_CHARACTERS:]).whole().rstrip())
            bar = self.output.verticalScrollBar()
            # Reading or selecting further up holds the text still.
            at_end = bar.value() == bar.maximum() and not self.output.textCursor().hasSelection()
            if at_end and text != self.output.toPlainText():
                self.output.setPlainText(text)
                bar.setValue(bar.maximum())
            await asyncio.sleep(READ_AGAIN_SECONDS)
