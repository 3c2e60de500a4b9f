"""Joins the sources of chats to the sidebar, and holds the commands that act on a listed chat."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt, QTimer

from loop_desktop.chats.listing.sources import ChatSource, LibrarySource
from loop_desktop.host.language import tr
from loop_desktop.library.entries import Hit, Progress
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.commands import Handlers
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.file_watcher import watch
from loop_desktop.ui.chat.pages import ChatPages
from loop_desktop.ui.sidebar.model import Item
from loop_desktop.ui.sidebar.search import Search
from loop_desktop.ui.sidebar.sidebar import Sidebar
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, TextDialog
from loop_desktop.ui.widgets.menus import Menu
from loop_desktop.ui.widgets.split import Split


class SidebarController(QObject):
    def __init__(self, context: Context, switcher: ChatPages, split: Split, run: Callable[[str], object]) -> None:
        super().__init__(split)
        self._context, self._switcher, self._split = context, switcher, split
        self.sources: list[ChatSource] = []
        self.items: list[Item] = []
        self._following: dict[ChatSource, asyncio.Task[None]] = {}
        self._on_show: Item | None = None
        self._timer = QTimer(self, singleShot=True, interval=30)
        self._timer.timeout.connect(self._refresh)
        self.sidebar = Sidebar(context, run)
        split.fill(self.sidebar)
        chats = self.sidebar.list
        chats.chosen.connect(self._open)
        chats.rename_requested.connect(self._rename)
        chats.delete_requested.connect(self._delete)
        chats.customContextMenuRequested.connect(self._show_menu)
        self._stop_following = switcher.chats.changed.connect(self._refresh_soon)
        switcher.switched.connect(self._refresh)
        saved = LibrarySource(switcher.chats, switcher.marks, watch)
        self.library = saved.library
        self.add_source(saved)

    def add_source(self, source: ChatSource) -> None:
        self.sources.append(source)
        source.changed.connect(self._refresh_soon)
        self._following[source] = tasks.start(source.keep_current(), self._context.show_toast)
        self._refresh_soon()

    def remove_source(self, source: ChatSource) -> None:
        self.sources.remove(source)
        self._following.pop(source).cancel()
        self._refresh_soon()

    def handlers(self) -> Handlers:
        offered: dict[str, Callable[[], object]] = {
            "search": self._search,
            "filter_chats": self._filter,
            "next_chat": partial(self._step, 1),
            "previous_chat": partial(self._step, -1),
        }
        if self._on_show:
            offered |= {name: action for name, _, action in self._actions(self._on_show)}
        return offered

    async def shut_down(self) -> None:
        self._note_read(self._on_show)
        self._stop_following()
        self._timer.stop()
        for task in self._following.values():
            task.cancel()
        await asyncio.wait(self._following.values())

    def _refresh_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _refresh(self) -> None:
        page, before = self._switcher.page, self._on_show
        if before and not (page and page.chat is before.chat):
            self._note_read(before)
        listed = (Item(source, *pair) for source in self.sources for pair in source.entries())
        self.items = [item for item in listed if len(self.sources) == 1 or self._owned(item) is item]
        self._on_show = next((item for item in self.items if page and item.chat is page.chat), None)
        self.sidebar.show_items(self.items)
        if (chat := self._on_show.chat if self._on_show else None) is not self.sidebar.list.on_show:
            self.sidebar.list.point_at(chat)
        progress = Progress(sum(s.progress.done for s in self.sources), sum(s.progress.total for s in self.sources))
        self.sidebar.show_progress(progress, "\n".join(s.problem for s in self.sources if s.problem))

    def _owned(self, item: Item) -> Item:
        """A server's chat is on disk too, and then the server's word counts."""
        for source in self.sources:
            if source is not item.source and (entry := source.counterpart(item.entry)):
                return Item(source, entry, None)
        return item

    def _note_read(self, item: Item | None) -> None:
        if item and item.chat and item.chat.conversation.messages:
            item.source.note_read(item.entry)

    def _open(self, item: Item) -> None:
        async def show() -> None:
            self._switcher.show(await item.source.open(item.entry))

        self._split.retreat()
        self._switcher.start_opening(show())

    def _step(self, step: int) -> None:
        items = [row for row in self.sidebar.list.chats.rows if isinstance(row, Item) and not row.entry.problem]
        start = next((n for n, item in enumerate(items) if item is self._on_show), -1 if step > 0 else 0)
        if items:
            self._open(items[(start + step) % len(items)])

    def _filter(self) -> None:
        self._split.reveal()
        self.sidebar.start_filter()

    def _search(self) -> None:
        Search(self._context, self.sources, self._open_hit, self._split.window()).open()

    def _open_hit(self, source: ChatSource, hit: Hit) -> None:
        words = hit.snippet[slice(*hit.spans[0])] if hit.spans else ""
        item = self._owned(Item(source, hit.entry, None))

        async def show() -> None:
            chat = await item.source.open(item.entry)
            message = hit.message if item.source is source else await source.key_in(chat, hit)
            self._switcher.show(chat, lambda page: page.show_match(message, words))

        self._split.retreat()
        self._switcher.start_opening(show())

    def _actions(self, item: Item) -> list[tuple[str, str, Callable[[], object]]]:
        entry, mark = item.entry, partial(self._mark, item)
        archive = tr("Unarchive") if entry.archived else tr("Archive")
        actions: list[tuple[str, str, Callable[[], object]]] = [
            ("pin_chat", tr("Unpin") if entry.pinned else tr("Pin"), lambda: mark(pinned=not entry.pinned)),
            ("rename_chat", tr("Rename…"), lambda: self._rename(item)),
            ("archive_chat", archive, lambda: mark(archived=not entry.archived)),
        ]
        if item.source.can_delete(entry):
            actions.append(("delete_chat", tr("Delete…"), lambda: self._delete(item)))
        return actions

    def _show_menu(self, point: QPoint) -> None:
        chats = self.sidebar.list
        index = chats.currentIndex() if chats.by_keyboard and not chats.underMouse() else chats.indexAt(point)
        if item := chats.chats.item(index):
            menu = Menu(chats)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for _, title, action in self._actions(item):
                menu.addAction(title, action)
            menu.popup(chats.viewport().mapToGlobal(chats.visualRect(index).center()))

    def _mark(self, item: Item, **fields: object) -> None:
        tasks.start(item.source.mark(item.entry, **fields), self._context.show_toast)

    def _rename(self, item: Item) -> None:
        note = tr("An empty name brings back the chat's own title.")
        TextDialog(self.sidebar, tr("Rename chat"), note, item.title, lambda n: self._mark(item, name=n)).open()

    def _delete(self, item: Item) -> None:
        async def delete() -> None:
            if self._switcher.page and self._switcher.page.chat.id == item.entry.id:
                self._switcher.show(None)
            await item.source.delete(item.entry)

        def agreed() -> None:
            tasks.start(delete(), self._context.show_toast)

        if not item.source.can_delete(item.entry):
            self._context.show_toast(tr("This chat belongs to its agent. You can archive it, but not delete it."))
            return
        text = tr("“{title}” and its draft will be deleted for good. Other agents keep their copy.", title=item.title)
        ConfirmDialog(self.sidebar, tr("Delete this chat?"), text, tr("Delete"), agreed).open()
