"""Adds the usage page, the trace of a file, list prices and the kept copies to the window."""

import asyncio
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from loop_desktop.core.requests import library
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.library.keeping import KeepOffer, add_keeping
from loop_desktop.ui.shell import Shell

if TYPE_CHECKING:
    from loop_desktop.ui.library.usage_page import UsagePage


def install(shell: Shell) -> None:
    LibraryFeature(shell)
    KeepOffer(shell)
    shell.add_settings_page(tr("Backups"), partial(add_keeping, shell), "archive", is_per_machine=True)


class LibraryFeature(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        self._pricing_task: asyncio.Task[None] | None = None
        self._is_stale = False
        shell.commands.register("usage", lambda: self.usage_page.open())
        shell.commands.register("trace", self._choose_file)
        shell.context.trace_requested.connect(self._trace)
        shell.pages.switched.connect(self._price_new_page)
        shell.follow(shell.core.directory.changed, self._price)
        shell.closing.connect(self._stop)

    @cached_property
    def usage_page(self) -> "UsagePage":
        from loop_desktop.ui.library.usage_page import UsagePage

        return UsagePage(self._shell)

    def _choose_file(self) -> None:
        from loop_desktop.ui.connecting.paths import choose_path

        pages = self._shell.pages
        folder = pages.chat.folder.path if pages.chat else pages.project
        shell = self._shell
        title = tr("Which chats changed a file?")
        trace = partial(self._trace, line=None)
        choose_path(shell.window, shell.context, shell.core.on(pages.machine), title, folder, trace, file=True)

    def _trace(self, path: str, line: str | None) -> None:
        from loop_desktop.ui.library.trace_card import show_trace

        tasks.start(show_trace(self._shell, self._shell.pages.machine, path, line), self._shell.context.show_toast)

    def _price_new_page(self) -> None:
        """Pricing a large chat takes seconds, which the next one must not wait for."""
        if self._pricing_task:
            self._pricing_task.cancel()
            self._pricing_task = None
        self._price()

    def _price(self) -> None:
        self._is_stale = True
        if self._pricing_task is None or self._pricing_task.done():
            self._pricing_task = tasks.start(self._keep_priced(), str)

    async def _keep_priced(self) -> None:
        while self._is_stale:
            self._is_stale = False
            chat = self._shell.pages.chat
            if chat and chat.is_attached:
                await library.price(chat)

    def _stop(self) -> None:
        self._shell.context.trace_requested.disconnect(self._trace)
        if self._pricing_task:
            self._pricing_task.cancel()
