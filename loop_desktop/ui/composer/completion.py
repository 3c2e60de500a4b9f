"""When a prompt's box suggests something for `/` and `@`, and what choosing a file does."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from loop_desktop.ui.base import tasks
from loop_desktop.ui.composer.editor import Editor
from loop_desktop.ui.composer.mentions import mention_at, mention_of
from loop_desktop.ui.composer.suggestions import Suggestion, Suggestions

FindFiles = Callable[[str], Awaitable[list[str]]]


class Completion:
    def __init__(
        self,
        editor: Editor,
        suggestions: Suggestions,
        find_files: FindFiles | None,
        commands_for: Callable[[str], list[Suggestion]],
        failed: Callable[[str], None],
    ) -> None:
        self._editor = editor
        self._suggestions = suggestions
        self._find_files = find_files
        self._commands_for = commands_for
        self._failed = failed
        self._looking: asyncio.Task[None] | None = None
        self._dismissed: str | None = None
        editor.destroyed.connect(lambda: self.stop())

    def refresh(self) -> None:
        self.stop()
        editor = self._editor
        text = editor.text()
        if text != self._dismissed:
            self._dismissed = None
        before = editor.before_cursor()
        if self._dismissed is not None or editor.isReadOnly() or not editor.hasFocus():
            self._suggestions.offer([])
        elif self._find_files and (mention := mention_at(before, len(before))):
            self._looking = tasks.start(self._offer_files(self._find_files, mention.query), self._failed)
        else:
            self._suggestions.offer(self._commands_for(text))

    def dismiss(self) -> None:
        """Suggest nothing until the text changes."""
        self._dismissed = self._editor.text()
        self.refresh()

    def stop(self) -> None:
        if self._looking:
            self._looking.cancel()

    async def _offer_files(self, find_files: FindFiles, query: str) -> None:
        parts = ((path, *path.rpartition("/")) for path in await find_files(query))
        self._suggestions.offer(
            [Suggestion(name, folder, "file-text", partial(self._mention, path)) for path, folder, _, name in parts]
        )

    def _mention(self, path: str) -> None:
        before = self._editor.before_cursor()
        if mention := mention_at(before, len(before)):
            self._editor.replace_before_cursor(before[mention.start :], mention_of(path))
