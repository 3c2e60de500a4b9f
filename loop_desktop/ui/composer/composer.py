"""The box in which prompts are written."""

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QBuffer, QEvent, QMimeData, QObject, QSize, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from loop_desktop.conversation.messages import File, Image, Role
from loop_desktop.conversation.prompts import command_in, is_blank, left_after
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.slash import context_percent
from loop_desktop.conversation.state import Ability, Activity, Prompt, prompt_of
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.composer.agent_words import translated
from loop_desktop.ui.composer.attachments import attachment_from, load_attachment, pasted_text
from loop_desktop.ui.composer.chips import Chips
from loop_desktop.ui.composer.completion import Completion
from loop_desktop.ui.composer.editor import Editor, holds_attachments
from loop_desktop.ui.composer.pickers import Picker, chosen
from loop_desktop.ui.composer.ring import Ring, spending
from loop_desktop.ui.composer.suggestions import Suggestions
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, IconButton
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from loop_desktop.ui.widgets.file_dialog import FileDialog

Send = Callable[[], Coroutine[Any, Any, None]]
_MODES = "mode", "planning", "permissions"


class Composer(QFrame):
    failed = Signal(str)
    """Why the last action failed; empty once that no longer matters."""
    edited = Signal()
    cut_in = Signal()
    """A prompt has been put into the running turn, or ahead of it."""

    def __init__(self, context: Context, chat: ChatReplica, send: Send, page: QWidget) -> None:
        super().__init__()
        self._context = context
        self._chat = chat
        self._send = send
        self._sending: asyncio.Task[None] | None = None
        self._submitted = Prompt()
        self._recalled = -1
        self._loading = False
        self.obstacle = ""
        """Why a saved chat cannot be continued."""
        self.setObjectName("composer")
        self.setAccessibleName(tr("Composer"))
        self.setAcceptDrops(True)
        self.editor = Editor(self._take_key)
        self.chips = Chips(context, lambda: chat.draft, self.set_draft)
        self.suggestions = Suggestions(context, self, page)
        self.completion = Completion(chat, self.editor, self.suggestions, self.set_draft, self.fail)
        self.attach_button = IconButton(context, "plus", context.keymap.hint("attach"))
        self.plan = Picker(context, chat, self.fail, "list-checks")
        self.plan.set_look("list-checks", accented=True)
        self.jobs = FlatButton(context, icon_name="activity", muted=True)
        self.jobs.setCheckable(True)
        self.mode = Picker(context, chat, self.fail, "shield")
        self.model = Picker(context, chat, self.fail)
        self.spent = plain_text.LineLabel("muted")
        self.ring = Ring(context)
        self.stop_button = IconButton(context, "square", context.keymap.hint("stop"), colour="on_accent")
        self.send_button = IconButton(context, "arrow-up", tr("Send"), colour="on_accent")
        self._lay_out()
        self.editor.textChanged.connect(self._typed)
        self.editor.cursorPositionChanged.connect(self._suggest)
        self.editor.focus_changed.connect(self._focus_changed)
        self.editor.submitted.connect(self.submit)
        self.editor.attached.connect(self._attach_data)
        self.editor.pasted_long.connect(self._attach_paste)
        self.editor.installEventFilter(self)
        self.attach_button.clicked.connect(self.choose_files)
        self.send_button.clicked.connect(self.submit)
        self.stop_button.clicked.connect(self.stop)
        for picker in (self.plan, self.mode, self.model):
            picker.finished.connect(self.editor.setFocus)
        self.setFocusProxy(self.editor)
        context.changed.connect(self.refresh)

    def _lay_out(self) -> None:
        tools = QHBoxLayout()
        tools.setSpacing(4)
        tools.addWidget(self.attach_button)
        tools.addWidget(self.plan)
        tools.addWidget(self.mode)
        tools.addWidget(self.jobs)
        tools.addStretch(1)
        tools.addWidget(self.spent)
        tools.addSpacing(6)
        tools.addWidget(self.ring)
        tools.addWidget(self.model)
        self.stop_button.setIconSize(QSize(13, 13))
        for button in (self.send_button, self.stop_button):
            button.setObjectName("round")
            button.setFixedSize(30, 30)
            tools.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(11, 11, 11, 8)
        column.setSpacing(6)
        column.addWidget(self.chips)
        column.addWidget(self.editor)
        column.addLayout(tools)

    def refresh(self) -> None:
        chat = self._chat
        editor = self.editor
        conversation = self._chat.conversation
        if editor.font() != self._context.theme.body:
            editor.setFont(self._context.theme.body)
        if editor.text() != chat.draft.text:
            self._loading = True
            editor.replace_all(chat.draft.text)
            self._loading = False
        editor.fit()
        if editor.isReadOnly() != chat.locked:
            editor.setReadOnly(chat.locked)
        placeholder = self._placeholder()
        if editor.placeholderText() != placeholder:
            editor.setPlaceholderText(placeholder)
            # Qt repaints a placeholder that comes or goes, but not one that changes.
            editor.viewport().update()
        self.chips.refresh()
        for widget in (self.chips, self.attach_button):
            widget.setEnabled(not chat.locked)
        self._name_modes()
        self._count_jobs()
        self._name_model()
        self.spent.setText(spending(conversation.usage))
        self.ring.show_usage(conversation.usage, context_percent(conversation))
        self._fit_spending()
        self._show_buttons()
        self._suggest()

    def fail(self, problem: str) -> None:
        # A command can end after its chat has left the screen.
        try:
            self.failed.emit(problem)
        except RuntimeError:
            if problem:
                self._context.show_toast(problem)

    def set_draft(self, draft: Prompt) -> None:
        self._chat.set_draft(draft)
        self.editor.setFocus()
        self.refresh()
        self.edited.emit()

    def submit(self) -> None:
        """What was typed after a prompt that is still on its way follows once that has been taken."""

        async def send_after(earlier: asyncio.Task[None], rest: Prompt) -> None:
            await asyncio.wait([earlier])
            if not is_blank(rest) and self._chat.draft == rest:
                await self._send()

        if self._chat.locked:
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
        if chat.state.delay:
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

    def choose_files(self) -> None:
        dialog = FileDialog(self, tr("Attach images or text files"), self._chat.folder.path)
        dialog.setFileMode(FileDialog.FileMode.ExistingFiles)
        dialog.filesSelected.connect(self._attach_files)
        dialog.open()

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        # Tab moves the focus before the text field's own key handler would see it.
        is_tab = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Tab
        return is_tab and isinstance(event, QKeyEvent) and self.suggestions.take_key(event)

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        self.editor.setFocus()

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
            self.mode.setVisible(self._chat.state.takes_prompts and Ability.ASK_FIRST not in self._chat.state.abilities)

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

    def dragEnterEvent(self, event: QDragEnterEvent, /) -> None:
        event.setAccepted(holds_attachments(event.mimeData()))

    def dropEvent(self, event: QDropEvent, /) -> None:
        self._attach_data(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _typed(self) -> None:
        if not self._loading and (text := self.editor.text()) != self._chat.draft.text:
            self._chat.set_draft(replace(self._chat.draft, text=text))
            self._recalled = -1
            self.fail("")
            self._show_buttons()
            self._suggest()
            self.edited.emit()

    def _suggest(self) -> None:
        if not self._loading:
            self.completion.refresh()

    def _focus_changed(self, focused: bool) -> None:
        self.setProperty("focused", focused)
        self.style().polish(self)
        self._suggest()

    def _show_buttons(self) -> None:
        running = self._chat.conversation.running or bool(self._chat.state.shell_jobs)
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
        if event.key() == Qt.Key.Key_Escape and self.suggestions.offered:
            self.completion.dismiss()
            return True
        if self.suggestions.take_key(event):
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
            self._recalled += step
            self.set_draft(prompts[shown + step])
            self.completion.dismiss()
        return True

    def _attach_data(self, data: QMimeData) -> None:
        if files := [url.toLocalFile() for url in data.urls() if url.isLocalFile()]:
            self._attach_files(files)
        else:
            image = QImage(data.imageData())
            tasks.start(self._attach([lambda: attachment_from(tr("Pasted image"), _as_png(image))]), self.fail)

    def _attach_paste(self, text: str) -> None:
        # At once, since Enter may be the next key.
        self._chat.add_to_draft(Prompt(attachments=(pasted_text(text, self._chat.draft),)))

    def _attach_files(self, names: list[str]) -> None:
        def loader(name: str) -> Callable[[], Image | File]:
            return lambda: load_attachment(Path(name))

        tasks.start(self._attach(list(map(loader, names))), self.fail)

    async def _attach(self, loaders: list[Callable[[], Image | File]]) -> None:
        chat = self._chat
        problems = []
        for load in loaders:
            try:
                part = await asyncio.to_thread(load)
                if isinstance(part, Image) and chat.state.takes_prompts and Ability.IMAGES not in chat.state.abilities:
                    raise UserError(
                        tr("{agent} does not accept images.", agent=agent_name(chat.conversation.info.agent))
                    )
                chat.add_to_draft(Prompt(attachments=(part,)))
            except UserError as error:
                problems.append(str(error))
        self.fail("\n".join(problems))


def _earlier_prompts(conversation: Conversation) -> list[Prompt]:
    """Return what Up recalls, newest first."""
    prompts = (prompt_of(message) for message in reversed(conversation.messages) if message.role is Role.USER)
    return list(dict.fromkeys(prompts))


def _as_png(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
