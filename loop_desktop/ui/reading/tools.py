"""Everything for getting around one timeline. Each tool is built when it is first asked for."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from loop_desktop.conversation.withheld import withheld_calls
from loop_desktop.ui.base import tasks
from loop_desktop.ui.timeline.view import TimelineView

if TYPE_CHECKING:
    from loop_desktop.ui.reading.find_bar import FindBar
    from loop_desktop.ui.reading.outline import OutlineRail

RECOUNT_MS = 400


class ReadingTools(QObject):
    def __init__(self, view: TimelineView, fetch_all: Callable[[], Awaitable[object]] | None = None) -> None:
        """`fetch_all` fetches the history that the conversation does not hold yet."""
        super().__init__(view)
        self._view = view
        self._fetch_all = fetch_all
        self._recount = QTimer(self, singleShot=True, interval=RECOUNT_MS)
        self._fetching: asyncio.Task[None] | None = None
        commands = view.commands
        commands.register("find", self._open_find)
        commands.register("start_find", self._open_find)
        commands.register("next_match", lambda: self.find_bar.step(1))
        commands.register("previous_match", lambda: self.find_bar.step(-1))
        commands.register("outline", lambda: self._with_all_history(self.rail.open_list))
        commands.register("export", lambda: self._with_all_history(self._export))
        commands.register("keys", self._show_keys)
        commands.wrap("first", self._with_all_history)
        commands.wrap("select_all", self._with_all_history)
        commands.wrap("deselect", self._escape)
        view.painted.connect(self._add_rail)

    @cached_property
    def find_bar(self) -> "FindBar":
        from loop_desktop.ui.reading.find_bar import FindBar

        bar = FindBar(self._view)
        bar.hide()
        self._recount.timeout.connect(bar.finder.update)
        self._view.synced.connect(self._plan_recount)
        return bar

    @cached_property
    def rail(self) -> "OutlineRail":
        from loop_desktop.ui.reading.outline import OutlineRail

        return OutlineRail(self._view)

    def find_text(self, text: str, message: str) -> None:
        """Go to a message, and to the first match of a text from there on."""
        self._view.show_message(message)
        self.find_bar.open(text, message)

    def _add_rail(self) -> None:
        self._view.painted.disconnect(self._add_rail)
        QTimer.singleShot(0, self, lambda: self.rail)

    def _plan_recount(self) -> None:
        if self.find_bar.isVisible() and not self._recount.isActive():
            self._recount.start()

    def _open_find(self) -> None:
        self.find_bar.open()
        self._with_all_history(self._plan_recount)

    def _escape(self, deselect: Callable[[], object]) -> None:
        if self._view.overlay:
            self.find_bar.dismiss()
        else:
            deselect()

    def _with_all_history(self, action: Callable[[], object]) -> None:
        fetch_all = self._fetch_all
        conversation = self._view.timeline.conversation
        is_partial = conversation.has_earlier or any(withheld_calls(conversation.messages))
        if not (fetch_all and is_partial):
            action()
            return

        async def fetch() -> None:
            await fetch_all()
            self._view.settle()
            action()

        if self._fetching is None or self._fetching.done():
            self._fetching = tasks.start(fetch(), self._view.context.show_toast)
            self.destroyed.connect(self._fetching.cancel)

    def _export(self) -> None:
        from loop_desktop.ui.reading.export_dialog import ExportDialog

        ExportDialog(self._view).open()

    def _show_keys(self) -> None:
        from loop_desktop.ui.widgets.key_sheet import KeySheet

        KeySheet(self._view.context.keymap, self._view).open()
