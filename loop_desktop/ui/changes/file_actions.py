"""What the buttons and keys of the panel's rows do."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from loop_desktop.core.requests import changes, opinions, undo
from loop_desktop.core.requests.changes import ReviewedFile
from loop_desktop.host.language import tr
from loop_desktop.markup.patches import Stretch
from loop_desktop.timeline.calls import OpenFile, RowAction
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.changes.comment_editor import CommentEditor
from loop_desktop.ui.changes.diff_view import DiffView
from loop_desktop.ui.changes.review import heading_key
from loop_desktop.ui.changes.rows import CommentRow, DiffLine, GapRow, comment_on
from loop_desktop.ui.changes.trust import when_trusted
from loop_desktop.ui.changes.undo_dialogs import UndoDialogs
from loop_desktop.ui.chat.row_requests import RowRequests
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.menus import command_action

_ON_FOCUSED = ("comment", "mark_viewed", "stage", "revert_hunk", "undo_file")


class FileActions(QObject):
    def __init__(self, shell: Shell, view: DiffView, undo_dialogs: UndoDialogs) -> None:
        super().__init__(view)
        self._shell = shell
        self._view = view
        self._review = view.review
        self._editor: CommentEditor | None = None
        view.review.can_change_files = True
        self._undo_dialogs = undo_dialogs
        self._reverting: asyncio.Task[None] | None = None
        self._actions: dict[str, Callable[[Key], None]] = {
            "comment": self._comment,
            "uncomment": self._uncomment,
            "mark_viewed": self._toggle_viewed,
            "revert_hunk": self._revert,
            "tick_finding": self._tick,
            "stage": self._stage,
            "stage_all": self._stage_all,
            "undo_file": self._undo,
            "unfold": self._unfold,
        }
        self._requests = RowRequests(view, shell.core, self._review.chat)
        view.menu_opening.connect(self._add_to_menu)
        for name in self._actions:
            view.commands.register_for_rows(name, self._on_row)
        for name in _ON_FOCUSED:
            view.commands.register(name, partial(self._on_focused, name), enabled=partial(self._applies, name))
        view.commands.register("select_next_line", lambda: view.extend_selection(1))
        view.commands.register("select_previous_line", lambda: view.extend_selection(-1))

    def _on_row(self, action: RowAction) -> None:
        assert action.row
        self._actions[action.command](Key(*action.row))

    def _on_focused(self, action: str) -> None:
        if self._view.attention.focused:
            self._actions[action](self._view.attention.focused)

    def _file(self, key: Key | None) -> ReviewedFile | None:
        review = self._review.files.get(key.message) if key else None
        return review.file if review else None

    def _applies(self, action: str) -> bool:
        key = self._view.attention.focused
        file = self._file(key)
        if file is None:
            return False
        if action == "revert_hunk":
            return bool(key and (controls := self._view.hunk_at(key)) and controls.can_revert)
        if action == "undo_file":
            return file.group == "unstaged" or file.difference.path in self._review.listed.undoable
        return action in ("comment", "mark_viewed") or bool(file.group)

    def finish_comment(self) -> None:
        if self._editor:
            self._editor.finish()

    def _can_send(self) -> bool:
        page = self._shell.pages.page
        if not (page and page.dock):
            self._shell.context.show_toast(tr("This chat cannot be continued, so a comment could not be sent."))
        return bool(page and page.dock)

    def _comment(self, key: Key) -> None:
        row = self._view.row_at(key)
        file = self._file(key)
        if not self._can_send():
            return
        self._editor = self._editor or CommentEditor(self._view)
        if isinstance(row, CommentRow):
            self._editor.edit(row.comment, key)
        elif file:
            lines = self._view.lines_for(key)
            last = lines[-1].key if lines and self._view.row_at(lines[-1].key) else key
            self._editor.edit(comment_on(file.difference.path, lines), last)

    def _uncomment(self, key: Key) -> None:
        self._take_from_draft(key)
        row = self._view.row_at(key)
        if isinstance(row, CommentRow) and row.comment.author:
            self._view.start(opinions.dismiss(self._review.chat, row.comment.id))

    def _take_from_draft(self, key: Key) -> None:
        chat = self._review.chat
        chat.set_comments([comment for comment in chat.draft.comments if comment.id != key.item])

    def _tick(self, key: Key) -> None:
        chat = self._review.chat
        row = self._view.row_at(key)
        if any(comment.id == key.item for comment in chat.draft.comments):
            self._take_from_draft(key)
        elif isinstance(row, CommentRow) and self._can_send():
            chat.set_comments([*chat.draft.comments, row.comment])

    def _revert(self, key: Key) -> None:
        async def revert(path: str, patch: bytes, hunk: Stretch) -> None:
            with self._view.carrying_on():
                await undo.revert_hunk(self._review.chat, path, patch, hunk)
                await self._review.refresh()
            self._shell.context.show_toast(tr("The change is reverted. “Redo undone changes” brings it back."))

        review = self._review.files.get(key.message)
        controls = self._view.hunk_at(key)
        if review and review.patch and controls and controls.can_revert and not self._is_reverting():
            self._reverting = self._view.start(revert(review.file.difference.path, review.patch.patch, controls.hunk))

    def _is_reverting(self) -> bool:
        return self._reverting is not None and not self._reverting.done()

    def _toggle_viewed(self, key: Key) -> None:
        async def toggle() -> None:
            view = self._view
            # Folding must not take the reader from the middle of this file to an unknown place.
            if heading_key(key.message) not in view.drawn:
                view.show_file(key.message)
            view.attention.focus(heading_key(key.message), by_keyboard=view.attention.by_keyboard)
            await self._review.toggle_viewed(key.message)

        if self._file(key):
            self._view.start(toggle())

    def _unfold(self, key: Key) -> None:
        row = self._view.row_at(key)
        if isinstance(row, GapRow):
            self._view.start(self._review.unfold(row))

    def _undo(self, key: Key) -> None:
        file = self._file(key)
        listed = self._review.listed
        if file and listed.is_of_repository:
            self._when_trusted(lambda: self._undo_dialogs.discard(self._review.listed.token, [file]))
        elif file:
            self._undo_dialogs.undo(listed.prompts, file.difference.path)

    def _stage(self, key: Key) -> None:
        review = self._review.files.get(key.message)
        chat = self._review.chat
        hunk = self._view.hunk_at(key)
        is_on_heading = key == heading_key(key.message)
        if review and review.ignores_space and not is_on_heading:
            self._shell.context.show_toast(tr("Show white space to stage a hunk, or stage the file from its heading."))
        elif review and hunk and hunk.group and (patch := review.patch):
            self._change_index(lambda token: changes.move_hunk(chat, token, review.file, patch.patch, hunk.hunk))
        elif review:
            self._change_index(lambda token: changes.move_file(chat, token, review.file))

    def _stage_all(self, key: Key) -> None:
        self._change_index(lambda token: changes.move_group(self._review.chat, token, key.message))

    def _change_index(self, change: Callable[[str], Awaitable[None]]) -> None:
        """`change` is given the token of the list of changes."""

        async def run() -> None:
            with self._view.carrying_on():
                try:
                    await change(self._review.listed.token)
                finally:
                    await self._review.refresh()

        if self._review.listed.is_of_repository:
            self._when_trusted(lambda: self._view.start(run()))

    def _when_trusted(self, go_on: Callable[[], object]) -> None:
        self._view.start(when_trusted(self._shell, self._review.chat.folder.path, go_on))

    def _add_to_menu(self, menu: QMenu, key: Key | None) -> None:
        file = self._file(key)
        if file is None:
            return
        view = self._view
        menu.addSeparator()
        for name in _ON_FOCUSED:
            if view.commands.is_enabled(name):
                menu.addAction(command_action(view.context.keymap, name, view.commands.run, menu))
        row = view.row_at(key)
        line = row.new or row.old if isinstance(row, DiffLine) else 1
        text = row.patch.lines[row.place][1:] if isinstance(row, DiffLine) else None
        self._requests.offer_file(menu, OpenFile(file.difference.path, line or 1), line=text)
