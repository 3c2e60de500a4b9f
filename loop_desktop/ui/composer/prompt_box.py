"""The box in which a prompt is written, with its attachments and suggestions. It knows no chat."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QBuffer, QEvent, QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QAccessible, QDragEnterEvent, QDropEvent, QImage, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from loop_desktop.conversation.messages import File, Image
from loop_desktop.conversation.prompts import joined
from loop_desktop.conversation.slash import MenuItem, agent_items, matching
from loop_desktop.conversation.state import Prompt, SlashCommands
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.roles import set_role
from loop_desktop.ui.composer.attachments import attachment_from, load_attachment, pasted_text
from loop_desktop.ui.composer.chips import Chips
from loop_desktop.ui.composer.completion import Completion, FindFiles
from loop_desktop.ui.composer.editor import Editor, holds_attachments
from loop_desktop.ui.composer.suggestions import Suggestion, Suggestions
from loop_desktop.ui.widgets.buttons import IconButton
from loop_desktop.ui.widgets.file_dialog import FileDialog


class PromptBox(QFrame):
    submitted = Signal()
    edited = Signal()
    failed = Signal(str)
    """Why the last action failed; empty once that no longer matters."""
    mode_stepped = Signal()
    """Shift+Tab was pressed while `steps_modes` was set."""

    def __init__(self, context: Context, page: QWidget, find_files: FindFiles | None = None) -> None:
        """Suggestions float over `page`. `find_files` gives the files that the letters after an `@` may stand for."""
        super().__init__()
        self.folder = ""
        """Where the dialog for attaching files opens."""
        self.slash_commands = SlashCommands()
        self.steps_modes = False
        self._context = context
        self._own_draft = Prompt()
        self._loading = False
        set_role(self, QAccessible.Role.Grouping)
        self.setObjectName("composer")
        self.setAccessibleName(tr("Composer"))
        self.setAcceptDrops(True)
        self.editor = Editor(self._take_key)
        self.chips = Chips(context, lambda: self.draft, self.set_draft)
        self.suggestions = Suggestions(context, self, page)
        self.completion = Completion(self.editor, self.suggestions, find_files, self._slash_suggestions, self.fail)
        self.attach_button = IconButton(context, "plus", context.keymap.hint("attach"))
        self.send_button = IconButton(context, "arrow-up", tr("Send"), colour="on_accent")
        self.leading = QHBoxLayout()
        """The tools after the button that attaches."""
        self.trailing = QHBoxLayout()
        """The tools before the button that sends."""
        self._arrange()
        self.editor.textChanged.connect(self._typed)
        self.editor.cursorPositionChanged.connect(self._suggest)
        self.editor.focus_changed.connect(self._focus_changed)
        self.editor.submitted.connect(self.submitted)
        self.editor.attached.connect(self._attach_data)
        self.editor.pasted_long.connect(self._attach_paste)
        self.editor.installEventFilter(self)
        self.attach_button.clicked.connect(self.choose_files)
        self.send_button.clicked.connect(self.submitted)
        self.setFocusProxy(self.editor)
        context.changed.connect(self.refresh)
        self._show_draft()

    @property
    def draft(self) -> Prompt:
        return self._own_draft

    def set_draft(self, draft: Prompt) -> None:
        self._keep(draft)
        self.editor.setFocus()
        self.refresh()
        self.edited.emit()

    def refresh(self) -> None:
        self._show_draft()
        self._suggest()

    def fail(self, problem: str) -> None:
        # A command can end after the box has left the screen.
        try:
            self.failed.emit(problem)
        except RuntimeError:
            if problem:
                self._context.show_toast(problem)

    def choose_files(self) -> None:
        dialog = FileDialog(self, tr("Attach images or text files"), self.folder)
        dialog.setFileMode(FileDialog.FileMode.ExistingFiles)
        dialog.filesSelected.connect(self._attach_files)
        dialog.open()

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        # Tab moves the focus before the text field's own key handler would see it.
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        is_tab = event.key() == Qt.Key.Key_Tab
        is_backwards = event.key() == Qt.Key.Key_Backtab or (
            is_tab and event.modifiers() == Qt.KeyboardModifier.ShiftModifier
        )
        if is_backwards and self.steps_modes:
            self.mode_stepped.emit()
            return True
        return is_tab and self.suggestions.take_key(event)

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        self.editor.setFocus()

    def dragEnterEvent(self, event: QDragEnterEvent, /) -> None:
        event.setAccepted(holds_attachments(event.mimeData()))

    def dropEvent(self, event: QDropEvent, /) -> None:
        self._attach_data(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _arrange(self) -> None:
        self.send_button.setObjectName("round")
        self.send_button.setFixedSize(30, 30)
        self._tools = QHBoxLayout()
        self._tools.setSpacing(4)
        self._tools.addWidget(self.attach_button)
        self._tools.addLayout(self.leading)
        self._tools.addStretch(1)
        self._tools.addLayout(self.trailing)
        self._tools.addWidget(self.send_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(11, 11, 11, 8)
        column.setSpacing(6)
        column.addWidget(self.chips)
        column.addWidget(self.editor)
        column.addLayout(self._tools)

    def _keep(self, draft: Prompt) -> None:
        self._own_draft = draft

    def _add_attachment(self, part: Image | File) -> None:
        self.set_draft(joined(self.draft, Prompt(attachments=(part,))))

    def _show_draft(self) -> None:
        editor = self.editor
        if editor.font() != self._context.theme.body:
            editor.setFont(self._context.theme.body)
        if editor.text() != self.draft.text:
            self._loading = True
            editor.replace_all(self.draft.text)
            self._loading = False
        editor.fit()
        self.chips.refresh()

    def _typed(self) -> None:
        if not self._loading and (text := self.editor.text()) != self.draft.text:
            self._keep(replace(self.draft, text=text))
            self.fail("")
            self._suggest()
            self.edited.emit()

    def _suggest(self) -> None:
        if not self._loading:
            self.completion.refresh()

    def _slash_suggestions(self, text: str) -> list[Suggestion]:
        return [self._suggestion(item) for item in matching(text, agent_items(self.slash_commands))]

    def _suggestion(self, item: MenuItem) -> Suggestion:
        draft = self.draft
        if item.skill:
            chosen = replace(draft, text="", skills=tuple(dict.fromkeys((*draft.skills, item.name))))
            return Suggestion(item.label, item.description, "sparkles", partial(self.set_draft, chosen))
        typed = replace(draft, text=f"/{item.name} ")
        return Suggestion(item.label, item.description, "square-slash", partial(self.set_draft, typed))

    def _focus_changed(self, focused: bool) -> None:
        self.setProperty("focused", focused)
        self.style().polish(self)
        self._suggest()

    def _take_key(self, event: QKeyEvent) -> bool:
        if event.key() == Qt.Key.Key_Escape and self.suggestions.offered:
            self.completion.dismiss()
            return True
        return self.suggestions.take_key(event)

    def _attach_data(self, data: QMimeData) -> None:
        if files := [url.toLocalFile() for url in data.urls() if url.isLocalFile()]:
            self._attach_files(files)
        else:
            image = QImage(data.imageData())
            tasks.start(self._attach([lambda: attachment_from(tr("Pasted image"), _as_png(image))]), self.fail)

    def _attach_paste(self, text: str) -> None:
        # At once, since Enter may be the next key.
        self._add_attachment(pasted_text(text, self.draft))

    def _attach_files(self, names: list[str]) -> None:
        tasks.start(self._attach([partial(load_attachment, Path(name)) for name in names]), self.fail)

    async def _attach(self, loaders: list[Callable[[], Image | File]]) -> None:
        problems = []
        for load in loaders:
            try:
                self._add_attachment(await asyncio.to_thread(load))
            except UserError as error:
                problems.append(str(error))
        self.fail("\n".join(problems))


def _as_png(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
