"""Joins the directory of chats to the sidebar, and holds the commands that act on a listed chat."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QGuiApplication

from loop_desktop.core.client.directory import WAITING, ListedChat
from loop_desktop.core.requests import library
from loop_desktop.core.requests.library import Hit
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.sidebar.active import ActivityWatch, in_order, is_active, next_in_need
from loop_desktop.ui.sidebar.families import attempts_named, attempts_source
from loop_desktop.ui.sidebar.model import Heading
from loop_desktop.ui.sidebar.search import Search
from loop_desktop.ui.sidebar.sidebar import Sidebar
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, DialogKind, TextDialog
from loop_desktop.ui.widgets.menus import Menu


class _Action(NamedTuple):
    command: str
    title: str
    run: Callable[[], object]


class SidebarController(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.items: list[ListedChat] = []
        self.sidebar = Sidebar(shell.context, shell.commands.run)
        self._context = shell.context
        self._pages = shell.pages
        self._commands = shell.commands
        self._directory = shell.core.directory
        self._split = shell.add_panel(self.sidebar)
        self._on_show: ListedChat | None = None
        self._latest_attempts = ""
        self._timer = QTimer(self, singleShot=True, interval=30)
        self._timer.timeout.connect(self._refresh)
        self.sidebar.folded = set(shell.core.memory.state.folded)
        self.sidebar.folded_changed.connect(self._save_folded)
        self._core = shell.core
        self._activity = ActivityWatch(self, self.sidebar.list.viewport().update)
        chats = self.sidebar.list
        chats.chosen.connect(self._open)
        chats.rename_requested.connect(self._rename)
        chats.delete_requested.connect(self._delete)
        chats.new_chat_requested.connect(self._begin_in)
        chats.project_menu_requested.connect(self._show_project_menu)
        chats.customContextMenuRequested.connect(self._show_menu)
        shell.follow(shell.core.changed, self._refresh_soon)
        shell.follow(self._directory.changed, self._refresh_soon)
        shell.follow(shell.core.machines.changed, self._follow_links)
        shell.pages.switched.connect(self._follow_page)
        shell.context.attempts_requested.connect(self._note_attempts)
        shell.notice_posted.connect(self.sidebar.add_notice)
        shell.closing.connect(self._stop)
        self._register(shell.commands)
        self._follow_links()
        self._refresh_soon()

    def _register(self, commands: Commands) -> None:
        commands.register("sidebar", self._split.toggle)
        commands.register("search", self._search)
        commands.register("filter_chats", self._filter)
        commands.register("next_chat", partial(self._step, 1))
        commands.register("next_active", self._go_to_next_in_need)
        commands.register("previous_chat", partial(self._step, -1))
        for name in ("pin_chat", "rename_chat", "archive_chat", "delete_chat"):
            commands.register(name, partial(self._act, name), enabled=partial(self._action_named, name))

    def _action_named(self, name: str) -> _Action | None:
        """Return what a command would do to the chat on show."""
        actions = self._actions(self._on_show) if self._on_show else []
        return next((action for action in actions if action.command == name), None)

    def _act(self, name: str) -> None:
        if action := self._action_named(name):
            action.run()

    def _stop(self) -> None:
        self._note_read(self._on_show)
        self._timer.stop()
        self._activity.follow(())

    def _save_folded(self) -> None:
        self._core.memory.keep(folded=tuple(sorted(self.sidebar.folded)))

    def _refresh_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _follow_links(self) -> None:
        states = {core.machine: core.link.is_connected for core in self._core.machines.listed}
        if states != self.sidebar.list.is_connected:
            self.sidebar.list.is_connected = states
            self._refresh_soon()

    def _follow_page(self) -> None:
        """Only a chat on show needs its row at once. Any other page is painted before the list is made again."""
        if self._pages.chat:
            self._refresh()
        else:
            self._leave_row()
            self.sidebar.list.point_at(None)
            self._refresh_soon()

    def _note_attempts(self, group: str) -> None:
        self._latest_attempts = group

    def _follow_attempts(self) -> None:
        """Whoever looks at the table has seen how its attempts ended."""
        other = self._pages.other
        group = self._latest_attempts if other and other.objectName() == "attemptsPage" else ""
        self.sidebar.list.attempts_on_show = attempts_source(group)
        self.sidebar.list.viewport().update()
        if not (group and self.sidebar.isActiveWindow()):
            return
        for item in self.items:
            if item.entry.unread and item.attempt and item.attempt.group == group:
                tasks.start(self._directory.note_read(item.entry), str)
                if item.chat:
                    item.chat.set_seen(True)
                    item.chat.set_seen(False)

    def _leave_row(self) -> None:
        self.sidebar.new_chat.set_current(self._pages.shows_welcome)
        self.sidebar.usage.set_current(bool(self._pages.other and self._pages.other.objectName() == "usagePage"))
        if self._on_show and self._on_show.chat is not self._pages.chat:
            self._note_read(self._on_show)
            self._on_show = None

    def _refresh(self) -> None:
        shown = self._pages.chat
        self._leave_row()
        self.items = self._core.listed()
        self._activity.follow(self._core.all_chats)
        self._on_show = next((item for item in self.items if shown and item.chat is shown), None)
        listings = {core.machine: core.directory.listing for core in self._core.everywhere}
        sources = {branch: source for listing in listings.values() for branch, source in listing.sources.items()}
        for listing in listings.values():
            sources |= {chat: attempts_source(attempt.group) for chat, attempt in listing.attempts.items()}
        self._follow_attempts()
        self.sidebar.show_items(self.items, sources, shown)
        marked = shown if self._on_show else None
        if marked is not self.sidebar.list.on_show:
            self.sidebar.list.point_at(marked)
        problems = (f"{name}: {each.problem[:300]}" for name, each in listings.items() if name and each.problem)
        problem = "\n".join(filter(None, (self._directory.listing.problem, *problems)))
        self.sidebar.show_progress(self._directory.listing.progress, problem)

    def _note_read(self, item: ListedChat | None) -> None:
        if item and item.chat and item.chat.conversation.messages:
            tasks.start(self._directory.note_read(item.entry), str)

    def _open(self, item: ListedChat, then: str = "") -> None:
        """`then` names a command to run once the chat is on show."""

        async def show() -> None:
            if not item.chat:
                await self._reach(item.entry.machine)
            if group := attempts_named(item.entry.id):
                self._context.attempts_requested.emit(group, item.entry.machine)
                return
            await self._pages.show_where_left(await self._directory.open(item.entry))
            if then:
                self._commands.run(then)

        self._split.retreat()
        self._pages.start_opening(show())

    async def _reach(self, machine: str) -> None:
        if machine:
            from loop_desktop.ui.connecting.dialog import reach

            await reach(self.sidebar, self._core, machine)

    def _step(self, step: int) -> None:
        items = [item for group in self.sidebar.groups for item in group.with_branches() if not item.entry.problem]
        items = [item for item in items if not attempts_named(item.entry.id)]
        start = next(
            (n for n, item in enumerate(items) if item.chat and item.chat is self._pages.chat), -1 if step > 0 else 0
        )
        if items:
            self._open(items[(start + step) % len(items)])

    def _go_to_next_in_need(self) -> None:
        listed = (item for item in self._core.listed() if not item.entry.archived or item.state == WAITING)
        if item := next_in_need(in_order(filter(is_active, listed)), self._pages.chat):
            self._open(item)
        else:
            self._context.show_toast(tr("No other chat needs you."))

    def _filter(self) -> None:
        self._split.reveal()
        self.sidebar.start_filter()

    def _search(self) -> None:
        Search(self._context, self._core, self._open_hit, self._split.window()).open()

    def _open_hit(self, hit: Hit) -> None:
        if not hit.message:
            self._open(ListedChat(hit.entry, None))
            return
        words = hit.snippet[slice(*hit.spans[0])] if hit.spans else ""

        async def show() -> None:
            chat, message = await self._directory.open_hit(hit)
            self._pages.show_chat(chat, lambda page: page.show_match(message, words))

        self._split.retreat()
        self._pages.start_opening(show())

    def _actions(self, item: ListedChat) -> list[_Action]:
        entry = item.entry
        core = self._core.on(entry.machine)
        pin = tr("Unpin") if entry.pinned else tr("Pin")
        archive = tr("Unarchive") if entry.archived else tr("Archive")
        actions = [
            _Action("pin_chat", pin, lambda: self._start(library.pin(core, entry, not entry.pinned))),
            _Action("rename_chat", tr("Rename…"), lambda: self._rename(item)),
            _Action("archive_chat", archive, lambda: self._start(library.archive(core, entry, not entry.archived))),
        ]
        if item.can_be_deleted:
            actions.append(_Action("delete_chat", tr("Delete…"), lambda: self._delete(item)))
        return actions

    def _show_menu(self, point: QPoint) -> None:
        chats = self.sidebar.list
        if chats.by_keyboard and not chats.underMouse():
            index = chats.currentIndex()
        else:
            index = chats.indexAt(point)
        row = chats.chats.row(index)
        if isinstance(row, Heading) and row.project:
            self._show_project_menu(row, chats.visualRect(index).center())
        elif (item := chats.chats.item(index)) and not attempts_named(item.entry.id):
            menu = Menu(chats)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for _, title, action in self._actions(item):
                menu.addAction(title, action)
            menu.addSeparator()
            menu.addAction(tr("Hand over to another agent…"), lambda: self._open(item, then="hand_over"))
            menu.popup(chats.viewport().mapToGlobal(chats.visualRect(index).center()))

    def _show_project_menu(self, heading: Heading, point: QPoint) -> None:
        from loop_desktop.core.requests import projects

        chats = self.sidebar.list
        folder = heading.project
        menu = Menu(chats)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(tr("History"), lambda: self._context.history_requested.emit(folder, heading.machine))
        menu.addAction(tr("New chat in this project"), lambda: self._begin_in(folder, heading.machine))
        if not heading.machine:
            menu.addAction(tr("Open in terminal"), lambda: self._start(projects.open_terminal(self._core, folder)))
        menu.addAction(tr("Copy the folder’s path"), lambda: QGuiApplication.clipboard().setText(folder))
        menu.addSeparator()
        menu.addAction(tr("Expand") if heading.folded else tr("Collapse"), lambda: chats.toggled.emit(heading))
        menu.popup(chats.viewport().mapToGlobal(point))

    def _begin_in(self, folder: str, machine: str) -> None:
        self._split.retreat()
        self._pages.stop_opening()
        self._pages.offer_new_chat_in(folder, machine)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        tasks.start(work, self._context.show_toast)

    def _rename(self, item: ListedChat) -> None:
        def rename(name: str) -> None:
            self._start(library.rename(self._core.on(item.entry.machine), item.entry, name))

        if attempts_named(item.entry.id):
            return
        note = tr("An empty name brings back the chat's own title.")
        TextDialog(self.sidebar, tr("Rename chat"), note, item.title, rename).open()

    def _delete(self, item: ListedChat) -> None:
        async def delete() -> None:
            self._pages.stop_opening()
            shown = self._pages.chat
            if shown and ((shown.machine, shown.id) == (item.entry.machine, item.entry.id) or shown is item.chat):
                self._pages.show_chat(None)
            await self._directory.delete(item.entry)

        def agreed() -> None:
            tasks.start(delete(), self._context.show_toast)

        if not item.can_be_deleted:
            self._context.show_toast(tr("This chat belongs to its agent. You can archive it, but not delete it."))
            return
        text = tr(
            "“{title}” and its draft will be deleted permanently. The agent keeps its own copy.", title=item.title
        )
        if item.entry.kept:
            text = tr("Only the backup of “{title}” is left. It will be deleted permanently.", title=item.title)
        ConfirmDialog(self.sidebar, tr("Delete this chat?"), text, tr("Delete"), agreed, DialogKind.DESTRUCTIVE).open()
