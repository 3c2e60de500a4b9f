"""What the composer suggests for `/` and `@`, and what choosing a suggestion does."""

import asyncio
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from loop_desktop.conversation.prompts import COMPACT
from loop_desktop.conversation.slash import MenuItem, context_percent, menu_for
from loop_desktop.conversation.state import Ability, Prompt
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import files
from loop_desktop.ui.base import tasks
from loop_desktop.ui.composer.editor import Editor
from loop_desktop.ui.composer.mentions import mention_at, mention_of
from loop_desktop.ui.composer.suggestions import Suggestion, Suggestions


class Completion:
    def __init__(
        self,
        chat: ChatReplica,
        editor: Editor,
        suggestions: Suggestions,
        set_draft: Callable[[Prompt], None],
        failed: Callable[[str], None],
    ) -> None:
        self._chat = chat
        self._editor = editor
        self._suggestions = suggestions
        self._set_draft = set_draft
        self._failed = failed
        self._looking: asyncio.Task[None] | None = None
        self._dismissed: str | None = None

    def refresh(self) -> None:
        self.stop()
        chat = self._chat
        text = self._chat.draft.text
        if text != self._dismissed:
            self._dismissed = None
        before = self._editor.before_cursor()
        if self._dismissed is not None or chat.locked or not self._editor.hasFocus():
            self._suggestions.offer([])
        elif chat.folder.path and (mention := mention_at(before, len(before))):
            self._looking = tasks.start(self._offer_files(mention.query), self._failed)
        else:
            self._suggestions.offer([self._command(item) for item in self._menu(text)])

    def dismiss(self) -> None:
        """Suggest nothing until the text changes."""
        self._dismissed = self._chat.draft.text
        self.refresh()

    def stop(self) -> None:
        if self._looking:
            self._looking.cancel()

    def _menu(self, text: str) -> list[MenuItem]:
        state = self._chat.state
        clears = Ability.CLEAR in state.abilities
        return menu_for(text, self._chat.conversation, state.compact_obstacle, clears=clears)

    async def _offer_files(self, query: str) -> None:
        paths = await files.matching(self._chat, query)
        parts = ((path, *path.rpartition("/")) for path in paths)
        self._suggestions.offer(
            [Suggestion(name, folder, "file-text", partial(self._mention, path)) for path, folder, _, name in parts]
        )

    def _mention(self, path: str) -> None:
        before = self._editor.before_cursor()
        if mention := mention_at(before, len(before)):
            self._editor.replace_before_cursor(before[mention.start :], mention_of(path))

    def _command(self, item: MenuItem) -> Suggestion:
        draft = self._chat.draft
        if item.skill:
            chosen = replace(draft, text="", skills=tuple(dict.fromkeys((*draft.skills, item.name))))
            return Suggestion(item.label, item.description, "sparkles", partial(self._set_draft, chosen))
        if item.name == COMPACT:
            detail = item.obstacle or item.description
            percent = context_percent(self._chat.conversation)
            return Suggestion(item.label, detail, "", self._compact, not item.obstacle, percent)
        typed = replace(draft, text=f"/{item.name} ")
        return Suggestion(item.label, item.description, "square-slash", partial(self._set_draft, typed))

    def _compact(self) -> None:
        self.dismiss()
        self._failed("")
        tasks.start(self._chat.compact(), self._failed)
