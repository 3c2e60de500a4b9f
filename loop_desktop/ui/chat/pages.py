"""Which chat is on show, and what is remembered of it for the next time."""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QStackedWidget

from loop_desktop.backends.address import FileAddress, NewChatAddress, SampleAddress, ServerAddress
from loop_desktop.backends.interface import Ability
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.last_shown import address_in, fields_for
from loop_desktop.chats.launch import LaunchRequest
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.chats.prompts.drafts import is_blank
from loop_desktop.conversation.state import Prompt
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.library.marks import MarkStore
from loop_desktop.timeline.display import Display
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.file_watcher import watch
from loop_desktop.ui.chat.page import ChatPage
from loop_desktop.ui.widgets.progress import OpeningProgress

SERVER_PATIENCE_SECONDS = 1


class ChatPages(QObject):
    switched = Signal()
    described = Signal()
    """The title or the project on show may have changed."""
    failed = Signal(str)

    def __init__(
        self, context: Context, pages: QStackedWidget, progress: OpeningProgress, chats: OpenChats | None = None
    ) -> None:
        """The first of `pages` is what shows without a chat."""
        super().__init__(pages)
        self.chats = chats or OpenChats(watch)
        self.marks = MarkStore(data_folder() / "library.json")
        self.page: ChatPage | None = None
        self.project = self.marks.window.project
        self._context, self._pages, self._progress = context, pages, progress
        self._opening: asyncio.Task[None] | None = None
        self._origin: dict[str, object] = {}
        self._displays: dict[str, Display] = {}
        """What the reader had opened in each chat that has been left."""
        self._closing: set[asyncio.Task[None]] = set()
        self.chats.loading.connect(progress.report)

    def start_opening(self, work: Coroutine[Any, Any, object]) -> None:
        """Open something in place of whatever is still being opened. The present chat stays if that fails."""
        if self._opening:
            self._opening.cancel()
        for chat in self.chats.chats:
            if chat.conversation.loading.fraction is not None and chat is not (self.page and self.page.chat):
                self._close(chat)
        self._opening = tasks.start(work, self.failed.emit)

    async def open(self, path: Path, session: str = "") -> None:
        if path.is_dir():
            self.project = str(path.absolute())
            self.show(None)
        else:
            self.show(await self.chats.open(FileAddress(str(path.absolute()), session)))

    async def carry_out(self, request: LaunchRequest) -> None:
        if request.demo:
            self.show(await self.chats.open(SampleAddress()))
        elif request.agent:
            chat = await self.chats.open(NewChatAddress(request.agent, request.path))
            self.project = request.path
            try:
                await chat.send(Prompt(request.prompt))
            finally:
                self.show(chat)
        elif request.path:
            await self.open(Path(request.path))

    async def restore(self) -> None:
        """Show the chat that was on show last time, if it is still there."""
        address = address_in(self.marks.window)
        if isinstance(address, ServerAddress):
            self.start_opening(self._restore_from_server(address))
            # A server that is slow to answer must not hold up the rest of the window.
            await asyncio.wait(filter(None, [self._opening]), timeout=SERVER_PATIENCE_SECONDS)
        elif address:
            with contextlib.suppress(UserError):
                self.show(await self.chats.open(address))

    async def _restore_from_server(self, last: ServerAddress) -> None:
        from loop_desktop.chats.loop.connection import ServerConnection

        for address in self._context.settings.current.loop_servers:
            # The sidebar says what is wrong with a server.
            with contextlib.suppress(UserError):
                connection = ServerConnection(self.chats, address)
                try:
                    chat = connection.url == last.server and await connection.reopen(last.session, last.folder)
                    if chat and not self.page:
                        self.show(chat)
                finally:
                    await connection.close()

    def show(self, chat: Chat | None, then: Callable[[ChatPage], None] | None = None) -> None:
        """`then` may choose another place in the chat than the remembered one."""
        previous = self.page
        if chat is not (previous.chat if previous else None):
            self._keep_place()
            display = self._displays.pop(chat.id, None) if chat else None
            self.page = ChatPage(self._context, chat, self._continue, display) if chat else None
            if self.page:
                self.page.described.connect(self.described)
                self._pages.addWidget(self.page)
            self._pages.setCurrentWidget(self.page or self._pages.widget(0) or self._pages)
            # Only now, because a running chat goes to its latest prompt when it is first shown.
            if self.page and (marks := self.marks.chats.get(self.page.chat.id)) and marks.place:
                self.page.view.restore(marks.place)
            if previous:
                self._leave(previous)
        (self.page or self._pages.currentWidget() or self._pages).setFocus()
        if self.page and then:
            then(self.page)
        self.update_seen()
        self.switched.emit()
        self.described.emit()

    def update_seen(self) -> None:
        """Tell the chat on show whether anyone can see it."""
        if self.page:
            window = self._pages.window()
            self.page.chat.set_seen(window.isActiveWindow() and not window.isMinimized())

    def remember(self, **fields: object) -> None:
        self._keep_place()
        origin = self._origin = self._address_fields()
        self._save(lambda: self.marks.set_window(**{"project": self.project} | origin | fields))

    def is_remembered(self) -> bool:
        """Whether `remember` has been called since the way back to the chat on show last changed."""
        return not self.page or self._address_fields() == self._origin

    def let_go(self) -> Callable[["ChatPages"], None]:
        """Leave the open chats to another window. Return what makes its switcher show the same as this one."""
        if self._opening:
            self._opening.cancel()
        self.chats.changed.disconnect_all()
        self.chats.alerted.disconnect_all()
        self.chats.loading.disconnect_all()
        chat, place = (self.page.chat, self.page.view.place()) if self.page else (None, None)
        if self.page:
            self._displays[self.page.chat.id] = self.page.view.timeline.display
            self.page.discard()
        self.page = None

        def go_on(successor: ChatPages) -> None:
            successor._displays = self._displays
            successor.show(chat, lambda page: page.view.restore(place))

        return go_on

    async def shut_down(self) -> None:
        if self._opening:
            self._opening.cancel()
        if self.page:
            self.page.release()
            if self.page.chat not in self.chats.chats:
                await self.page.chat.close()
        await asyncio.gather(self.chats.close_all(), *self._closing)

    async def _continue(self, saved: Chat) -> None:
        from loop_desktop.chats.saved.continuing import take_over

        if not is_blank(saved.draft):
            chat = await take_over(self.chats, saved)
            if self.page and self.page.chat is saved:
                self.show(chat, lambda page: page.view.restore(None))

    def _address_fields(self) -> dict[str, object]:
        if not self.page:
            return fields_for(None, has_draft=False)
        return fields_for(self.page.chat.backend.address, has_draft=not is_blank(self.page.chat.draft))

    def _keep_place(self) -> None:
        if self.page and self.page.is_painted and (name := self.page.chat.id):
            place, known = self.page.view.place(), self.marks.chats.get(name)
            if place != (known.place if known else None):
                self._save(lambda: self.marks.change(name, place=place))

    def _save(self, change: Callable[[], None]) -> None:
        try:
            change()
        except UserError as error:
            self._context.show_toast(str(error))

    def _leave(self, page: ChatPage) -> None:
        chat = page.chat
        if chat.id:
            self._displays[chat.id] = page.view.timeline.display
        self._pages.removeWidget(page)
        page.discard()
        chat.set_seen(False)
        unused = not chat.conversation.messages and is_blank(chat.draft)
        if unused or Ability.PROMPT not in chat.backend.abilities:
            self._close(chat)

    def _close(self, chat: Chat) -> None:
        self._closing.add(closing := tasks.start(self.chats.close(chat), self._context.show_toast))
        closing.add_done_callback(self._closing.discard)
