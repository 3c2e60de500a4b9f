"""Stacks the cards and the composer under the timeline, and keeps them in step with the chat."""

import asyncio

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QMoveEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLayout, QMenu, QVBoxLayout, QWidget

from loop_desktop.conversation.limits import current_limits, ended_at_a_limit
from loop_desktop.conversation.messages import Message, Notice, Role
from loop_desktop.conversation.reducer import Change
from loop_desktop.conversation.state import prompt_of
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats
from loop_desktop.host.language import tr
from loop_desktop.timeline.calls import RowAction
from loop_desktop.timeline.rows import Key
from loop_desktop.timeline.status_rows import STATUS
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.composer.answering import Answering
from loop_desktop.ui.composer.composer import Composer, Send
from loop_desktop.ui.composer.delay import DelayLine
from loop_desktop.ui.composer.double_escape import DoubleEscape
from loop_desktop.ui.composer.jobs import JobsCard
from loop_desktop.ui.composer.limits import LimitButton, limit_text, when
from loop_desktop.ui.composer.output_offer import OutputOffer
from loop_desktop.ui.composer.problem import ProblemCard
from loop_desktop.ui.composer.queue import Queue
from loop_desktop.ui.composer.turn_watch import TurnWatch
from loop_desktop.ui.timeline.delegate import column_in
from loop_desktop.ui.timeline.view import TimelineView
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton

NARROW = 760
"""In less, a notice would be squeezed beside its buttons."""


class Dock(QWidget):
    def __init__(self, context: Context, chat: ChatReplica, view: TimelineView, send: Send, page: QWidget) -> None:
        super().__init__(page)
        self._context = context
        self._chat = chat
        self._view = view
        self._turns = TurnWatch(chat, view, send, self)
        self._failure = ""
        self._checking: asyncio.Task[None] | None = None
        self.problem: ProblemCard | None = None
        self.jobs: JobsCard | None = None
        self.limit = plain_text.label(name="warning")
        self.hand_over = FlatButton(context, tr("Hand over to another agent…"), icon_name="git-branch")
        self.hand_over.variant = "outlined"
        self.hand_over.clicked.connect(self._ask_to_hand_over)
        self.output_offer = OutputOffer(context, chat)
        self.step = plain_text.LineLabel("step")
        self.error = plain_text.label(name="problem")
        self.warning = plain_text.label(name="warning")
        self.delay = DelayLine(context, chat)
        self.composer = Composer(context, chat, self._turns.submit, page)
        self.answering = Answering(context, chat, view, self.composer, self._swap_request)
        self.queue = Queue(context, chat, self.composer.fail)
        self.continuing = LimitButton(context, chat, self.composer.fail)
        self._column = QVBoxLayout(self)
        self._column.setSpacing(8)
        # The margins follow the width, so they must not set its minimum.
        self._column.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setMinimumWidth(1)
        self._notices = QHBoxLayout()
        self._notices.addWidget(self.limit, 1)
        self._notices.addWidget(self.warning, 1)
        self._offers = QHBoxLayout()
        self._offers.addStretch(1)
        self._offers.addWidget(self.continuing)
        self._offers.addWidget(self.hand_over)
        self._notices.addLayout(self._offers)
        for widget in (self.step, self.delay, self.output_offer, self.queue):
            self._column.addWidget(widget)
        self._column.addLayout(self._notices)
        self._column.addWidget(self.error)
        self._column.addWidget(self.composer)
        self.composer.model.offer_hand_over(self._ask_to_hand_over)
        self.composer.failed.connect(self._fail)
        DoubleEscape(self.composer, view, self, page)
        view.leaves_focus_in = self.composer.editor
        self.composer.editor.focus_changed.connect(self._check_continuing)
        self.queue.acted.connect(self.composer.setFocus)
        self.queue.interrupting.connect(self._offer_to_stop)
        self.composer.cut_in.connect(self._turns.expect_prompt)
        self.composer.jobs.toggled.connect(self._show_jobs)
        page.installEventFilter(self)
        view.menu_opening.connect(self._add_to_menu)
        view.refreshed.connect(self._show_step)
        context.changed.connect(self._fit)
        self.setFocusProxy(self.composer)
        self._register(view.commands)
        self.destroyed.connect(lambda: self._checking and self._checking.cancel())
        self._fit()
        self._refresh()
        self._check_continuing(True)

    def _register(self, commands: Commands) -> None:
        chat = self._chat
        commands.register("compose", self.composer.setFocus)
        commands.register("attach", self.composer.choose_files, enabled=lambda: not chat.locked)
        commands.register("stop", self.composer.stop, enabled=lambda: self.composer.can_stop)
        commands.register("steer", self.composer.steer, enabled=lambda: not chat.locked)
        self.answering.register(commands)
        commands.register("model", self.composer.model.open, enabled=self.composer.model.isEnabled)
        commands.register("mode", self.composer.choose_mode, enabled=self.composer.mode.isEnabled)
        commands.register("jobs", self.composer.jobs.toggle, enabled=lambda: chat.jobs)
        commands.register("attach_output", self.output_offer.accept, enabled=lambda: self.output_offer.latest)
        commands.register("continue_later", self.continuing.toggle_wait, enabled=self.continuing.isVisible)
        commands.register("retry", self._retry, enabled=lambda: self.problem)

    def notice(self, change: Change) -> None:
        self._turns.notice()
        if change.state:
            self._refresh()

    def release(self) -> None:
        self.composer.completion.stop()
        if self.jobs:
            self.jobs.release()
        if self._checking:
            self._checking.cancel()

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self._fit()

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._limit_cards()
        return False

    def moveEvent(self, event: QMoveEvent, /) -> None:
        self.composer.suggestions.place()

    def _fit(self) -> None:
        left, width = column_in(self.width(), self._context.theme)
        self._column.setContentsMargins(left, 4, max(0, self.width() - left - width), 18)
        directions = QHBoxLayout.Direction
        self._notices.setDirection(directions.TopToBottom if width < NARROW else directions.LeftToRight)
        offered = self.continuing.sizeHint().width() + self.hand_over.sizeHint().width() + self._offers.spacing()
        self._offers.setDirection(directions.TopToBottom if width < offered else directions.LeftToRight)
        self._column.activate()
        self.composer.suggestions.place()

    def _limit_cards(self) -> None:
        for card in filter(None, (self.answering.approval, self.answering.questions, self.problem, self.jobs)):
            card.setMaximumHeight(self.window().height() // 2)

    def _refresh(self) -> None:
        conversation = self._chat.conversation
        self.answering.refresh()
        self._show_step()
        problem = conversation.problem if conversation.problem.can_retry else None
        if problem != (self.problem.problem if self.problem else None):
            report = ProblemCard(self._context, self._chat, problem, self.composer.fail) if problem else None
            self._swap(self.problem, report, 0)
            self.problem = report
        self._show_jobs()
        self._show_limit()
        self._limit_cards()
        self.output_offer.refresh()
        self.delay.refresh()
        self.queue.refresh()
        self.composer.refresh()
        self._show_error()

    def _swap_request(self, old: QWidget | None, new: QWidget | None) -> None:
        self._swap(old, new, self._column.indexOf(self._notices))

    def _swap(self, old: QWidget | None, new: QWidget | None, index: int) -> None:
        if new:
            self._column.insertWidget(index, new)
            new.show()
            announce(self, f"{new.accessibleName()} {new.accessibleDescription()}".strip())
        if old:
            if old.isAncestorOf(self.window().focusWidget() or self):
                self.composer.setFocus()
            self._column.removeWidget(old)
            old.hide()
            old.deleteLater()

    def _offer_to_stop(self, number: int) -> None:
        async def stop_and_send() -> None:
            # It may have been sent while the question was open.
            if any(queued.number == number for queued in self._chat.queue.prompts):
                await chats.stop_for_queued(self._chat, number)

        self.composer.offer_to_stop(stop_and_send)

    def _show_jobs(self) -> None:
        if not self._chat.jobs:
            self.composer.jobs.setChecked(False)
        wanted = self._chat.jobs if self.composer.jobs.isChecked() else ()
        old = self.jobs
        if wanted != (old.jobs if old else ()):
            if old:
                old.release()
            self.jobs = JobsCard(self._context, self._chat, self.composer.fail) if wanted else None
            self._swap(old, self.jobs, self._column.indexOf(self.queue))
            self._limit_cards()

    def _show_limit(self) -> None:
        now = self._context.desktop.now()
        limits = current_limits(self._chat.conversation.usage, now)
        lines = [limit_text(limit, now) for limit in limits if limit.near or limit.reached]
        if moment := self._chat.state.continues_at:
            lines.append(
                tr("This chat continues automatically at {when}, even with the window closed.", when=when(moment, now))
            )
        self.limit.setText("\n".join(lines))
        self.continuing.refresh()
        self.limit.setVisible(bool(self.limit.text()))
        is_stuck = self.limit.text() or self.composer.obstacle or ended_at_a_limit(self._chat.conversation)
        self.hand_over.setVisible(bool(is_stuck))
        if is_stuck:
            self._fit()

    def _ask_to_hand_over(self) -> None:
        self._view.ask(RowAction("hand_over" if self._chat.folder.exists else "branch", ""))

    def _show_step(self) -> None:
        steps = self._chat.conversation.plan.steps if self._chat.conversation.running else ()
        remaining = [(step.status != "in_progress", n) for n, step in enumerate(steps) if step.status != "completed"]
        # While the list itself is in sight the line is blank. Hiding it would move the list, perhaps out of sight.
        words = " "
        if remaining and not any(key.message == STATUS and key.section == "plan" for key in self._view.drawn):
            n = min(remaining)[1]
            words = tr("Step {number} of {total}: {step}", number=n + 1, total=len(steps), step=steps[n].text)
        self.step.setText(words)
        self.step.setVisible(bool(remaining))

    def _retry(self) -> None:
        tasks.start(chats.retry(self._chat), self.composer.fail)

    def _fail(self, problem: str) -> None:
        self._failure = problem
        self._show_error()
        self._check_continuing(bool(problem))

    def _show_error(self) -> None:
        text = self._failure or self._chat.sending_problem
        if text and text != self.error.text():
            announce(self, text)
        self.error.setText(text)
        self.error.setVisible(bool(text))
        self.warning.setVisible(self.warning.text() not in ("", text))

    def _show_obstacle(self, obstacle: str) -> None:
        self.composer.obstacle = obstacle
        self.composer.refresh()
        if self.composer.obstacle:
            is_homeless = not self._chat.folder.exists
            self.hand_over.set_label(
                tr("Continue in another folder…") if is_homeless else tr("Hand over to another agent…")
            )
        self._show_limit()

    def _check_continuing(self, focused: bool) -> None:
        async def check() -> None:
            obstacle, warning = await chats.continuing_obstacle(self._chat)
            self._show_obstacle(obstacle)
            self.warning.setText(warning)
            self._show_error()
            self.composer.editor.setAccessibleDescription(warning)

        if focused and self._chat.is_attached:
            if self._checking:
                self._checking.cancel()
            self._checking = tasks.start(check(), self._context.show_toast)

    def _add_to_menu(self, menu: QMenu, key: Key | None) -> None:
        message = self._chat.conversation.message(key.message) if key else None
        if message and message.role is Role.USER and not self._chat.locked:
            menu.addSeparator()
            menu.addAction(tr("Copy to the composer"), lambda: self._edit_again(message))
        elif message and message.notice is Notice.SHELL and not self._chat.locked:
            menu.addSeparator()
            menu.addAction(tr("Attach to the next prompt"), lambda: self.output_offer.attach(message))

    def _edit_again(self, message: Message) -> None:
        self._chat.add_to_draft(prompt_of(message))
        self.composer.setFocus()
