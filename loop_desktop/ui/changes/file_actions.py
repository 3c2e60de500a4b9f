"""What the buttons and keys of the panel's rows do."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from loop_desktop.changes import staging
from loop_desktop.changes.review import RepositoryDiffs, ReviewedFile
from loop_desktop.chats.changes.comments import comment_on
from loop_desktop.chats.changes.review import heading_key
from loop_desktop.chats.changes.rows import CommentRow, DiffLine, GapRow
from loop_desktop.host.language import tr
from loop_desktop.timeline.calls import OpenFile, RowAction, RowRequest
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.changes.comment_editor import CommentEditor
from loop_desktop.ui.changes.diff_view import DiffView
from loop_desktop.ui.changes.trust import when_trusted
from loop_desktop.ui.changes.undoing import Undoing
from loop_desktop.ui.chat.row_requests import RowRequests
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.menus import command_action


class FileActions(QObject):
    def __init__(self, shell: Shell, view: DiffView, editor: CommentEditor, undoing: Undoing) -> None:
        super().__init__(view)
        self._shell = shell
        self._view = view
        self._review = view.review
        self._editor = editor
        self._undoing = undoing
        self._actions: dict[str, Callable[[Key], None]] = {
            "comment": self._comment,
            "uncomment": self._uncomment,
            "viewed": self._toggle_viewed,
            "stage": self._stage,
            "stage_all": self._stage_all,
            "undo": self._undo,
            "unfold": self._unfold,
        }
        self._requests = RowRequests(view, self._review.chat.backend)
        view.asked.connect(self._serve)
        view.menu_opening.connect(self._add_to_menu)
        for command, action in (
            ("comment", "comment"),
            ("mark_viewed", "viewed"),
            ("stage", "stage"),
            ("undo_file", "undo"),
        ):
            view.commands.register(command, partial(self._on_focused, action), enabled=partial(self._applies, action))
        view.commands.register("select_next_line", lambda: view.extend_selection(1))
        view.commands.register("select_previous_line", lambda: view.extend_selection(-1))

    def _serve(self, request: RowRequest) -> None:
        if isinstance(request, RowAction) and request.row:
            self._actions[request.name](Key(*request.row))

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
        if action == "undo":
            return file.group == "unstaged" or file.difference.path in self._review.undoable
        return action in ("comment", "viewed") or bool(file.group)

    def _comment(self, key: Key) -> None:
        row = self._view.row_at(key)
        file = self._file(key)
        page = self._shell.pages.page
        if not (page and page.dock):
            self._shell.context.show_toast(tr("This chat cannot be continued, so a comment could not be sent."))
        elif isinstance(row, CommentRow):
            self._editor.edit(row.comment)
        elif file:
            self._editor.edit(comment_on(file.difference.path, self._view.lines_for(key)))

    def _uncomment(self, key: Key) -> None:
        chat = self._review.chat
        chat.set_comments([comment for comment in chat.draft.comments if comment.id != key.item])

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
        source = self._review.source
        if file and isinstance(source.diffs, RepositoryDiffs):
            repository = source.diffs.repository
            self._view.start(when_trusted(self._shell, repository, lambda: self._undoing.discard(repository, [file])))
        elif file:
            self._undoing.undo([prompt for run in source.runs for prompt in run.prompts], file.difference.path)

    def _stage(self, key: Key) -> None:
        review = self._review.files.get(key.message)
        diffs = self._review.source.diffs
        if review and isinstance(diffs, RepositoryDiffs):
            hunk = self._view.hunk_at(key)
            if hunk and review.patch:
                self._change_index(diffs, partial(staging.move_hunk, diffs, review.file, review.patch, hunk.hunk))
            else:
                self._change_index(diffs, partial(staging.move_files, diffs.repository, [review.file]))

    def _stage_all(self, key: Key) -> None:
        diffs = self._review.source.diffs
        if isinstance(diffs, RepositoryDiffs):
            self._change_index(diffs, partial(staging.move_group, diffs, key.message))

    def _change_index(self, diffs: RepositoryDiffs, change: Callable[[], None]) -> None:
        async def run() -> None:
            with self._view.carrying_on():
                try:
                    await asyncio.to_thread(change)
                finally:
                    await self._review.refresh()

        self._view.start(when_trusted(self._shell, diffs.repository, lambda: self._view.start(run())))

    def _add_to_menu(self, menu: QMenu, key: Key | None) -> None:
        file = self._file(key)
        if file is None:
            return
        view = self._view
        menu.addSeparator()
        for name in ("comment", "mark_viewed", "stage", "undo_file"):
            if view.commands.is_enabled(name):
                menu.addAction(command_action(view.context.keymap, name, view.commands.run, menu))
        row = view.row_at(key)
        line = row.new or row.old if isinstance(row, DiffLine) else 1
        text = row.patch.lines[row.place][1:] if isinstance(row, DiffLine) else None
        self._requests.offer_file(menu, OpenFile(file.difference.path, line or 1), line=text)
