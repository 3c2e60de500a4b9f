"""What a timeline's rows lead to: panels and files at full size, the editor, and sub-agents."""

import asyncio
from collections.abc import Coroutine
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6 import QtWidgets
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from loop_desktop.conversation.events import Put, Reset
from loop_desktop.conversation.messages import File, Message, Role, Text, ToolCall
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Info
from loop_desktop.core.client.core import Core
from loop_desktop.core.client.files import linked_files
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import files
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.markup.targets import file_name, local_path, split_line
from loop_desktop.timeline import calls
from loop_desktop.timeline.change_rows import CardFileRow
from loop_desktop.timeline.details import ChangedFileRow, ChildRow, ListingRow, activity_of
from loop_desktop.timeline.rows import BatchRow, BlockRow, FileRow, GalleryRow, Key, PanelsRow, Row, ToolRow
from loop_desktop.ui.base import tasks
from loop_desktop.ui.media.row_media import Files
from loop_desktop.ui.timeline.rows.layout import Layout
from loop_desktop.ui.timeline.view import TimelineView
from loop_desktop.ui.widgets.buttons import IconButton

if TYPE_CHECKING:
    from loop_desktop.ui.reading.rows_viewer import RowsViewer


class RowRequests(QObject):
    def __init__(self, view: TimelineView, core: Core, chat: ChatReplica) -> None:
        super().__init__(view)
        self._view = view
        self._core = core
        self._chat = chat
        self._summed_up: set[tuple[str, str]] = set()
        view.media.look_up_with(partial(files.sources_among, chat), lambda: chat.folder.path)
        view.commands.register("about", lambda: self._start(self._show_about()))
        view.text_opened.connect(self._show_text)
        view.asked.connect(self._serve)
        view.menu_opening.connect(self._add_to_menu)
        view.refreshed.connect(self._sum_up_children)

    def offer_file(self, menu: QMenu, file: calls.OpenFile, *, is_text: bool = True, line: str | None = None) -> None:
        """`line` is the text of the file's line that the menu is for."""
        menu.addSeparator()
        if is_text:
            menu.addAction(tr("View file"), lambda: self._serve(file))
        if not self._chat.machine:
            menu.addAction(tr("Open in editor"), lambda: self._start(self._edit(file)))
        menu.addAction(tr("Copy path"), lambda: self._copy_path(file))
        self._offer_trace(menu, file, line)

    def _offer_trace(self, menu: QMenu, file: calls.OpenFile, line: str | None) -> None:
        menu.addAction(tr("Which chats changed this?"), lambda: self._trace(file, None))
        if line:
            menu.addAction(tr("Which chats wrote this line?"), lambda: self._trace(file, line))

    def _trace(self, file: calls.OpenFile, line: str | None) -> None:
        # The answer opens in the window, which a viewer would cover.
        for viewer in reversed(self._view.window().findChildren(QtWidgets.QDialog)):
            viewer.reject()
        if isinstance(holder := self._view.window(), QtWidgets.QDialog):
            holder.reject()
        self._view.context.trace_requested.emit(self._chat.folder.full_name(file.path), line)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = tasks.start(work, self._view.context.show_toast)
        self.destroyed.connect(task.cancel)

    def _open(self, title: str, conversation: Conversation, source: Files | None = None) -> "RowsViewer":
        from loop_desktop.ui.reading.rows_viewer import RowsViewer

        viewer = RowsViewer(self._view.context, title, conversation, self._view, source)
        viewer.open()
        return viewer

    async def _show_about(self) -> None:
        from loop_desktop.core.requests import usage
        from loop_desktop.ui.chat.about import AboutDialog

        AboutDialog(self._view.context, self._chat, await usage.chat_facts(self._chat), self._view).open()

    def _show_text(self, title: str, text: str) -> None:
        from loop_desktop.ui.reading.rows_viewer import holding

        self._open(title, holding(Text(text)))

    def _serve(self, request: calls.RowRequest) -> None:
        if isinstance(request, calls.OpenPanel):
            from loop_desktop.ui.reading.rows_viewer import holding

            viewer = self._open(request.title, holding(Text(request.content.whole())))
            viewer.view.delegate.frame.terminal = request.content
        elif isinstance(request, calls.OpenPlan):
            plan = Conversation()
            plan.apply(Put(Message("plan", Role.ASSISTANT, (Text(request.markdown),))))
            self._open(tr("Plan"), plan, lambda _: linked_files(self._chat, self._chat.conversation))
        elif isinstance(request, calls.OpenRewound):
            rewound = Conversation()
            rewound.apply(Info(project=self._chat.conversation.info.project))
            rewound.apply(Reset(request.messages))
            viewer = self._open(tr("Rewound turns"), rewound, partial(linked_files, self._chat))
            RowRequests(viewer.view, self._core, self._chat)
        elif isinstance(request, calls.OpenFile):
            self._start(self._show_file(request))
        elif isinstance(request, calls.OpenChild):
            self._start(self._show_child(request.call))

    async def _show_file(self, file: calls.OpenFile) -> None:
        from loop_desktop.ui.reading.rows_viewer import holding

        text = await files.read_text(self._chat, file.path)
        viewer = self._open(file.path, holding(File(file.path, text)))
        viewer.go_to_line(file.line)
        viewer.view.menu_opening.connect(lambda menu: self._offer_trace(menu, file, viewer.line_of_menu()))
        for icon, title, handler in (
            ("copy", tr("Copy path"), lambda: self._copy_path(file)),
            ("square-pen", tr("Open in editor"), lambda: self._start(self._edit(file))),
            ("history", tr("Which chats changed this?"), lambda: self._trace(file, None)),
        ):
            if icon != "square-pen" or not self._chat.machine:
                button = IconButton(self._view.context, icon, title)
                button.clicked.connect(handler)
                viewer.tools.addWidget(button)

    async def _edit(self, file: calls.OpenFile) -> None:
        from loop_desktop.host.editor import open_in_editor
        from loop_desktop.host.programs import user_environment

        path = await files.whole_path(self._chat, file.path)
        editor = self._view.context.settings.current.editor
        env = await user_environment()
        await asyncio.to_thread(open_in_editor, path, file.line, editor, env)

    def _copy_path(self, file: calls.OpenFile) -> None:
        self._view.copy(self._chat.folder.full_name(file.path))

    async def _show_child(self, call: ToolCall) -> None:
        chat = await self._core.open_sub_agent(self._chat, call)
        await chat.load_all()
        viewer = self._open(
            call.target or call.title or tr("Sub-agent"), chat.conversation, partial(linked_files, chat)
        )
        RowRequests(viewer.view, self._core, chat)
        viewer.finished.connect(chat.changed.connect(viewer.view.notice))
        viewer.destroyed.connect(lambda: tasks.start(self._core.close_chat(chat), str))

    def _sum_up_children(self) -> None:
        for drawn in self._view.drawn.values():
            row = drawn.layout.row
            if isinstance(row, ChildRow) and not row.call.child_calls:
                # Read again when the call ends: the child has done more by then.
                state = row.call.child_session, row.call.status
                if state not in self._summed_up:
                    self._summed_up.add(state)
                    self._start(self._sum_up(row))

    async def _sum_up(self, row: ChildRow) -> None:
        try:
            chat = await self._core.open_sub_agent(self._chat, row.call)
        except UserError:
            return
        await chat.load_all()
        await self._core.close_chat(chat)
        made = tuple(
            part for message in chat.conversation.messages for part in message.parts if isinstance(part, ToolCall)
        )
        self._view.timeline.display.activities[row.call.child_session] = activity_of(made) or tr("Used no tools")
        self._view.rebuild(row.key.message)

    def _add_to_menu(self, menu: QMenu, key: Key | None) -> None:
        drawn = self._view.drawn.get(key) if key else None
        if file := drawn and (_file_of(drawn.layout.row) or self._linked_file(drawn.layout)):
            self.offer_file(menu, file, is_text=not isinstance(drawn and drawn.layout.row, GalleryRow))
            if drawn and isinstance(drawn.layout.row, BlockRow) and (link := self._link_at(drawn.layout)):
                menu.addAction(tr("Save As"), lambda: self._start(self._save(file, link)))

    async def _save(self, file: calls.OpenFile, link: str) -> None:
        from loop_desktop.ui.media.saving import choose_destination

        def copy(destination: Path) -> None:
            self._start(files.save_copy(self._chat, file.path, destination))

        if not self._chat.machine and await self._view.media.sources.is_source(file.path):
            choose_destination(self._view, file_name(file.path), copy)
        else:
            self._view.opener.save(link)

    def _linked_file(self, layout: Layout[Row]) -> calls.OpenFile | None:
        path = local_path(self._link_at(layout))
        return calls.OpenFile(*split_line(path)) if path else None

    def _link_at(self, layout: Layout[Row]) -> str:
        """Return the address of the link, card or thumbnail that is in keyboard focus or under the mouse."""
        attention = self._view.attention
        row = layout.row
        spot = attention.focused_spot if attention.by_keyboard else attention.hovered_spot
        target = layout.targets[spot[1]] if spot and spot[0] == row.key else None
        target = target or (layout.default_target() if isinstance(row, FileRow | GalleryRow) else None)
        return target.address if target else ""


def _file_of(row: Row) -> calls.OpenFile | None:
    if isinstance(row, ToolRow | PanelsRow):
        return calls.file_of(row.call)
    if isinstance(row, BatchRow) and len(row.calls) == 1:
        return calls.file_of(row.calls[0])
    if isinstance(row, CardFileRow):
        return calls.OpenFile(row.file.path)
    if isinstance(row, ChangedFileRow):
        return calls.OpenFile(row.changes[0].path, calls.first_line(row.changes))
    if isinstance(row, ListingRow) and row.path:
        return calls.OpenFile(row.path, row.new_start or 1)
    return None
