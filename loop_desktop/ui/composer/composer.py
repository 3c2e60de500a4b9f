"""A chat's own prompt box: it keeps the chat's draft, sends it, and shows the mode, the model and the cost."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from loop_desktop.conversation.messages import File, Image, Role
from loop_desktop.conversation.modes import next_asking_mode
from loop_desktop.conversation.prompts import COMPACT, command_in, is_blank, left_after
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.slash import MenuItem, context_percent, menu_for, window_command
from loop_desktop.conversation.state import Ability, Activity, Prompt, prompt_of
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats, files
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.composer.agent_words import translated
from loop_desktop.ui.composer.pickers import Picker, chosen
from loop_desktop.ui.composer.prompt_box import PromptBox
from loop_desktop.ui.composer.ring import Ring, spending
from loop_desktop.ui.composer.suggestions import Suggestion
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, IconButton
from loop_desktop.ui.widgets.dialogs import ConfirmDialog

Send = Callable[[], Coroutine[Any, Any, None]]
_MODES = "mode", "planning", "permissions"


class Composer(PromptBox):
    cut_in = Signal()
    """A prompt has been put into the running turn, or ahead of it."""

    def __init__(self, context: Context, chat: ChatReplica, send: Send, page: QWidget) -> None:
        self._chat = chat
        super().__init__(context, page, partial(project_files, chat))
        self._send = send
        self._sending: asyncio.Task[None] | None = None
        self._stepping = asyncio.Lock()
        self._submitted = Prompt()
        self._recalled = -1
        self.obstacle = ""
        """Why a saved chat cannot be continued."""
        self.plan = Picker(context, chat, self.fail, "list-checks")
        self.plan.set_look("list-checks", accented=True)
        self.jobs = FlatButton(context, icon_name="activity", muted=True)
        self.jobs.setCheckable(True)
        self.mode = Picker(context, chat, self.fail, "shield")
        self.model = Picker(context, chat, self.fail)
        self.spent = plain_text.LineLabel("muted")
        self.ring = Ring(context)
        self.stop_button = IconButton(context, "square", context.keymap.hint("stop"), colour="on_accent")
        self._add_tools()
        self.submitted.connect(self.submit)
        self.mode_stepped.connect(lambda: tasks.start(self._step_mode(), self.fail))
        self.edited.connect(self._show_buttons)
        self.stop_button.clicked.connect(self.stop)
        for picker in (self.plan, self.mode, self.model):
            picker.finished.connect(self.editor.setFocus)

    @property
    def draft(self) -> Prompt:
        return self._chat.draft

    @property
    def can_stop(self) -> bool:
        return self._chat.conversation.running or bool(self._chat.state.shell_jobs)

    def _add_tools(self) -> None:
        for tool in (self.plan, self.mode, self.jobs):
            self.leading.addWidget(tool)
        self.trailing.addWidget(self.spent)
        self.trailing.addSpacing(6)
        self.trailing.addWidget(self.ring)
        self.trailing.addWidget(self.model)
        self.stop_button.setIconSize(QSize(13, 13))
        self.stop_button.setObjectName("round")
        self.stop_button.setFixedSize(30, 30)
        self._tools.addWidget(self.stop_button)

    def refresh(self) -> None:
        chat = self._chat
        editor = self.editor
        conversation = self._chat.conversation
        self.folder = "" if chat.machine else chat.folder.path
        self.steps_modes = bool(next_asking_mode(conversation.options.options)) and not chat.locked
        if editor.isReadOnly() != chat.locked:
            editor.setReadOnly(chat.locked)
        placeholder = self._placeholder()
        if editor.placeholderText() != placeholder:
            editor.setPlaceholderText(placeholder)
            # Qt repaints a placeholder that comes or goes, but not one that changes.
            editor.viewport().update()
        for widget in (self.chips, self.attach_button):
            widget.setEnabled(not chat.locked)
        self._name_modes()
        self._count_jobs()
        self._name_model()
        self.spent.setText(spending(conversation.usage))
        self.ring.show_usage(conversation.usage, context_percent(conversation))
        self._fit_spending()
        self._show_buttons()
        super().refresh()

    def submit(self) -> None:
        """What was typed after a prompt that is still on its way follows once that has been taken."""

        async def send_after(earlier: asyncio.Task[None], rest: Prompt) -> None:
            await asyncio.wait([earlier])
            if not is_blank(rest) and self._chat.draft == rest:
                await self._send()

        if self._chat.locked:
            return
        if command := window_command(self.draft.text, self._chat.conversation):
            self._run_command(command)
            return
        self.fail("")
        self._recalled = -1
        self.editor.setFocus()
        if self._sending and not self._sending.done():
            sending = send_after(self._sending, left_after(self._chat.draft, self._submitted))
            self._sending = tasks.start(sending, self.fail)
        else:
            self._sending = tasks.start(self._send(), self.fail)
        self._submitted = self._chat.draft

    def steer(self) -> None:
        chat = self._chat
        if window_command(self.draft.text, chat.conversation) or chat.is_offline:
            self.submit()
        elif chat.state.delay:
            tasks.start(chats.skip_delay(chat), self.fail)
        elif chat.conversation.run.activity is not Activity.PROMPT or not chat.draft_is_prompt:
            self.submit()
        elif chat.can_steer:
            self.fail("")
            self._cut_in(chat.steer)
        else:
            self.offer_to_stop(chat.stop_and_send)

    def offer_to_stop(self, stop_and_send: Send) -> None:
        text = tr("{agent} cannot take a prompt during a turn.", agent=self._chat.conversation.info.agent)
        question = ConfirmDialog(
            self,
            tr("Stop the turn and send this now?"),
            text,
            tr("Stop and send"),
            lambda: self._cut_in(stop_and_send),
        )
        question.finished.connect(self.editor.setFocus)
        question.open()

    def stop(self) -> None:
        tasks.start(chats.stop(self._chat), self.fail)

    def choose_mode(self) -> None:
        (self.mode if self.mode.isVisible() else self.plan).open()

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self._name_model()
        self._count_jobs()
        self._fit_spending()

    def _fit_spending(self) -> None:
        """It is in the ring's tooltip too, so it is the first to give way."""
        shown = self.attach_button, self.plan, self.mode, self.jobs, self.ring, self.model
        taken = sum(widget.sizeHint().width() + 4 for widget in shown if not widget.isHidden())
        self.spent.setVisible(taken + self.spent.sizeHint().width() + 100 <= self.width())

    def _cut_in(self, send: Send) -> None:
        self.cut_in.emit()
        tasks.start(send(), self.fail)

    def _placeholder(self) -> str:
        chat = self._chat
        label = self._context.keymap.label
        if chat.locked:
            return tr("Compacting context")
        if chat.is_offline and chat.state.takes_prompts:
            return tr("Queue a follow-up. It will be sent when {machine} is back.", machine=chat.machine)
        if any(not approval.is_about_trust for approval in chat.conversation.approvals.values()):
            return tr("Say what to do instead, and reject with {key}", key=label("reject").replace("+", " "))
        if not chat.conversation.running:
            return tr("Ask anything, / for commands, @ for files, ! to run")
        if chat.can_steer:
            return tr("Queue a follow-up, or send it now with {key}", key=label("steer").replace("+", " "))
        return tr("Queue a follow-up")

    def _name_modes(self) -> None:
        options = [o for o in self._chat.conversation.options.options if o.category in _MODES]
        mode = next((option for option in options if option.category == "mode"), None)
        self.plan.offer(tr("Plan"), options)
        self.plan.setVisible(any(option.is_planning for option in options))
        if options:
            # Copilot's "Allow All" is a switch beside its mode, and stops the asking in any of them.
            names = [translated(o.label) for o in options if o.category == "permissions" and o.current == "on"]
            first = mode or options[0]
            if not first.is_planning:
                names.insert(0, chosen(first))
            self.mode.offer(" · ".join(names), options)
            self.mode.setVisible(bool(names))
        else:
            self.mode.offer(tr("Never asks first"), [])
            self.mode.setVisible(self._chat.state.never_asks)

    def _count_jobs(self) -> None:
        count = len(self._chat.jobs)
        words = plural(count, "{n} background job", "{n} background jobs")
        self.jobs.set_label(words if self.width() >= 620 else str(count))
        self.jobs.setAccessibleName(words)
        self.jobs.setVisible(bool(count))

    def _name_model(self) -> None:
        conversation = self._chat.conversation
        options = [option for option in conversation.options.options if option.category not in _MODES]
        models = [chosen(option) for option in options if option.category == "model"]
        names = models if models and self.width() < 480 else (agent_name(conversation.info.agent), *models)
        self.model.offer(" · ".join(names), options)

    async def _step_mode(self) -> None:
        # Each press steps on from where the one before it arrived.
        async with self._stepping:
            for option, choice in next_asking_mode(self._chat.conversation.options.options):
                await chats.choose(self._chat, option, choice)
        if isValid(self):
            announce(self, self.mode.accessibleName())

    def _keep(self, draft: Prompt) -> None:
        self._chat.set_draft(draft)
        self._recalled = -1

    def _add_attachment(self, part: Image | File) -> None:
        chat = self._chat
        if isinstance(part, Image) and chat.state.takes_prompts and Ability.IMAGES not in chat.state.abilities:
            raise UserError(tr("{agent} does not accept images.", agent=agent_name(chat.conversation.info.agent)))
        chat.add_to_draft(Prompt(attachments=(part,)))

    def _slash_suggestions(self, text: str) -> list[Suggestion]:
        state = self._chat.state
        items = menu_for(text, self._chat.conversation, state.compact_obstacle, clears=Ability.CLEAR in state.abilities)
        return [self._suggestion(item) for item in items]

    def _suggestion(self, item: MenuItem) -> Suggestion:
        if item.command:
            return Suggestion(item.label, item.description, "square-slash", partial(self._run_command, item.command))
        if item.name == COMPACT and not item.skill:
            percent = context_percent(self._chat.conversation)
            detail = item.obstacle or item.description
            return Suggestion(item.label, detail, "", self._compact, not item.obstacle, percent)
        return super()._suggestion(item)

    def _run_command(self, command: str) -> None:
        self.set_draft(replace(self.draft, text=""))
        self._context.command_requested.emit(command)

    def _compact(self) -> None:
        self.completion.dismiss()
        self.fail("")
        tasks.start(self._chat.compact(), self.fail)

    def _show_buttons(self) -> None:
        running = self.can_stop
        blank = is_blank(self._chat.draft)
        if not running and self.stop_button.hasFocus():
            self.editor.setFocus()
        self.stop_button.setVisible(running)
        self.send_button.setVisible(not (running and (blank or self._chat.locked)))
        name = tr("Add to the queue") if self._chat.conversation.running else tr("Send")
        if command_in(self._chat.draft.text):
            name = tr("Run this command in the project")
        self.send_button.setAccessibleName(name)
        obstacle = self._chat.conversation.link.offline or self.obstacle
        self.send_button.setEnabled(not obstacle)
        self.send_button.setToolTip(plain_text.tooltip(obstacle or name))

    def _take_key(self, event: QKeyEvent) -> bool:
        if super()._take_key(event):
            return True
        plain_key = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        step = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}.get(Qt.Key(event.key()))
        return bool(step and plain_key and not self._chat.locked and self._recall(step))

    def _recall(self, step: int) -> bool:
        """Only an empty or an unchanged recalled draft is replaced, so nothing written is lost."""
        prompts = [Prompt(), *_earlier_prompts(self._chat.conversation)]
        shown = self._recalled + 1
        if shown >= len(prompts) or self._chat.draft != prompts[shown] or self.editor.can_move(up=step > 0):
            return False
        if 0 <= shown + step < len(prompts):
            self.set_draft(prompts[shown + step])
            self._recalled = shown + step - 1
            self.completion.dismiss()
        return True


async def project_files(chat: ChatReplica, letters: str) -> list[str]:
    """Return the files of a chat's folder that the letters after an `@` may stand for."""
    if not chat.folder.path:
        return []
    return await files.matching(chat, letters)


def _earlier_prompts(conversation: Conversation) -> list[Prompt]:
    """Return what Up recalls, newest first."""
    prompts = (prompt_of(message) for message in reversed(conversation.messages) if message.role is Role.USER)
    return list(dict.fromkeys(prompts))
