"""The page of one folder's History, which wires its parts to the core."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.requests import history
from loop_desktop.core.requests.history import LATEST, PAGE, HistoryFilter, HistoryRow, Progress
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.folders import folder_name
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Undo
from loop_desktop.host.task_set import TaskSet
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.history.actions import RowActions
from loop_desktop.ui.history.blame import BlameCard, prompt_to_fix
from loop_desktop.ui.history.check_card import CheckCard
from loop_desktop.ui.history.history_list import HistoryList
from loop_desktop.ui.history.rows import ColumnTitles
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, Glyph
from loop_desktop.ui.widgets.menus import Menu
from loop_desktop.ui.widgets.select import Select

WIDEST = 1040
REFRESH_MS = 200


class HistoryPage(QFrame):
    def __init__(self, shell: Shell, core: MachineCore, folder: str) -> None:
        super().__init__()
        context = shell.context
        self.core = core
        self.folder = folder
        self.row_actions = RowActions(shell, core, folder)
        self._shell = shell
        self._earlier = 0
        self._failure = ""
        self._tasks = TaskSet()
        self._loading = asyncio.Lock()
        self._stops: list[Undo] = []
        self._refresh_soon = QTimer(self, singleShot=True, interval=REFRESH_MS)
        self._commands = Commands()
        self.setObjectName("historyPage")
        self.setAccessibleName(tr("History"))
        self.card = CheckCard(context)
        self.blame = BlameCard(context)
        self.list = HistoryList(context, self.blame)
        self.titles = ColumnTitles(context, self.list)
        self.agents = Select()
        self.agents.setAccessibleName(tr("Agent"))
        self.agents.setSizeAdjustPolicy(Select.SizeAdjustPolicy.AdjustToContents)
        self.agents.addItem(tr("All agents"), "")
        self.file = QLineEdit(placeholderText=tr("Filter by file"), clearButtonEnabled=False)
        self.file.setAccessibleName(tr("Filter by file"))
        self.file.setMaximumWidth(170)
        self.more = FlatButton(context, tr("Show earlier turns"))
        self.more.set_look("", accented=True)
        self.note = plain_text.label(name="muted")
        self._lay_out()
        self._connect()
        self.setFocusProxy(self.list)

    def begin(self) -> None:
        """It has been put on show."""
        self.rest()
        self._filters.show()
        self._stops = [
            self.core.directory.changed.connect(self._plan_refresh),
            self._shell.add_command_scope(lambda: None if self.row_actions.panel else self._commands),
        ]
        self._start(self._load(LATEST, PAGE))
        self._start(self._follow_search())
        self._start(self._describe())

    def rest(self) -> None:
        """It is out of sight. A search goes on in the core."""
        self._tasks.cancel()
        self._refresh_soon.stop()
        self._filters.hide()
        self.row_actions.close_panel()
        while self._stops:
            self._stops.pop()()

    def discard(self) -> None:
        self.rest()
        self._filters.deleteLater()
        self.deleteLater()

    def changeEvent(self, event: QEvent, /) -> None:
        """The user may have edited files in another program."""
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow() and self._stops:
            self._plan_refresh()
        super().changeEvent(event)

    def _lay_out(self) -> None:
        context = self._shell.context
        self._filters = QWidget()
        filters = QHBoxLayout(self._filters)
        filters.setContentsMargins(0, 0, 6, 0)
        filters.addWidget(self.agents)
        filters.addWidget(self.file)
        self._shell.add_header_button(self._filters)
        footer = QFrame()
        footer.setObjectName("historyFooter")
        legend = plain_text.LineLabel("small")
        legend.setText(tr("marks a turn from your own terminal"))
        row = QHBoxLayout(footer)
        row.setContentsMargins(7, 5, 16, 0)
        row.addWidget(self.more)
        row.addStretch(1)
        row.addWidget(Glyph(context, "square-terminal", "muted"))
        row.addWidget(legend)
        self.more.hide()
        self.note.setContentsMargins(16, 16, 16, 0)
        content = QWidget()
        content.setMaximumWidth(WIDEST)
        column = QVBoxLayout(content)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.card)
        column.addSpacing(12)
        for widget in (self.titles, self.note, self.list, footer):
            column.addWidget(widget, int(widget is self.list))
        outer = QHBoxLayout(self)
        outer.setContentsMargins(16, 20, 16, 14)
        outer.addStretch(1)
        outer.addWidget(content, 1000)
        outer.addStretch(1)

    def _connect(self) -> None:
        actions = self.row_actions
        self._refresh_soon.timeout.connect(lambda: self._start(self._load(LATEST, PAGE)))
        self.agents.activated.connect(self._filter)
        self.file.textChanged.connect(self._filter)
        self.more.clicked.connect(self._load_earlier)
        self.list.room_changed.connect(self.titles.update)
        self.list.end_neared.connect(self._load_earlier)
        self.list.chosen.connect(lambda: actions.show_changes(self.list.selected))
        self.list.customContextMenuRequested.connect(self._show_menu)
        self.card.start_wanted.connect(lambda check: self._ask(history.start_search(self.core, self.folder, check)))
        self.card.stop_wanted.connect(lambda: self._ask(history.stop_search(self.core, self.folder)))
        self.card.output_wanted.connect(lambda: self._start(self._load_output()))
        self.blame.undo_button.clicked.connect(lambda: actions.undo(self._culprits()))
        self.blame.changes_button.clicked.connect(lambda: actions.show_changes(self._culprits()))
        self.blame.fix_button.clicked.connect(self._ask_for_fix)
        actions.restored.connect(lambda: self._start(self._load(LATEST, max(PAGE, len(self.list.rows)))))
        self._commands.register("find", self.file.setFocus)
        self._commands.register("redo_turn", actions.redo)
        self._commands.register("changes", self.list.chosen.emit, enabled=lambda: self.list.selected)
        self._commands.register(
            "undo_turn", lambda: actions.undo(self.list.selected), enabled=lambda: self.list.selected
        )

    def _wanted(self) -> HistoryFilter:
        return HistoryFilter(self.agents.currentData() or "", self.file.text().strip())

    def _plan_refresh(self) -> None:
        if not self._refresh_soon.isActive():
            self._refresh_soon.start()

    def _filter(self) -> None:
        self._earlier = 0
        self.list.show_rows([])
        self._refresh_soon.start()

    def _load_earlier(self) -> None:
        if self._earlier and not self._loading.locked():
            self._start(self._load(self._earlier, PAGE))

    async def _load(self, before: int, count: int) -> None:
        """Put a page in the place of the rows of its time, and keep the others."""
        async with self._loading:
            wanted = self._wanted()
            page = await history.page(self.core, self.folder, before, count, wanted)
        if wanted != self._wanted():
            return
        newer = [row for row in self.list.rows if row.time >= before]
        older = [row for row in self.list.rows if row.time < page.earlier]
        if not older:
            self._earlier = page.earlier
        self.list.show_rows([*newer, *page.rows, *older])
        for culprit in self._culprits():
            self.blame.describe(culprit, self._failure)
        self.more.setVisible(bool(self._earlier))
        for agent in page.agents:
            if self.agents.findData(agent) < 0:
                self.agents.addItem(agent_name(agent), agent)
        is_filtered = wanted != HistoryFilter()
        self.note.setText(tr("No turn matches.") if is_filtered else tr("No agent has worked in this folder yet."))
        self.note.setVisible(not self.list.rows)

    async def _describe(self) -> None:
        notes = await history.notes(self.core, self.folder)
        names = folder_name(self.folder), notes.branch, self.core.machine
        self._shell.branch_changed.emit(" · ".join(filter(None, names)))
        if not self.card.check.isModified() and not self.card.is_running:
            self.card.check.setText(notes.check)

    async def _follow_search(self) -> None:
        revision = -1
        while True:
            news = await history.search_news(self.core, self.folder, revision)
            revision = news.revision
            self.card.show_progress(news.progress)
            if news.progress:
                await self._mark_rows(news.progress)

    async def _mark_rows(self, progress: Progress) -> None:
        model = self.list.history
        model.passed = {trial.row: trial.passed for trial in progress.trials if trial.row and trial.passed is not None}
        culprit = progress.culprit
        if (culprit.id if culprit else "") == model.culprit:
            self.list.viewport().update()
            return
        if culprit:
            self._failure = await history.trial_output(self.core, self.folder, progress.failure)
            self.blame.describe(culprit, self._failure)
            if not self._wanted().covers(culprit):
                self.agents.setCurrentIndex(0)
                self.file.clear()
            while not self.list.rows or self._earlier > culprit.time:
                await self._load(self._earlier or LATEST, max(PAGE, len(self.list.rows)))
                if not self._earlier:
                    break
        model.culprit = culprit.id if culprit else ""
        self.list.show_rows(self.list.rows)
        self.list.show_culprit()

    async def _load_output(self) -> None:
        trial = self.card.trials.currentIndex()
        text = await history.trial_output(self.core, self.folder, trial) if trial >= 0 else ""
        if trial == self.card.trials.currentIndex():
            self.card.take_output(text)

    def _culprits(self) -> list[HistoryRow]:
        """The listed row is the fresher: its chat may have been indexed since the search began."""
        culprit = self.card.progress.culprit if self.card.progress else None
        return [next((row for row in self.list.rows if row.id == culprit.id), culprit)] if culprit else []

    def _ask_for_fix(self) -> None:
        progress = self.card.progress
        if progress and progress.culprit:
            draft = prompt_to_fix(progress.culprit, progress.check, self._failure)
            self.row_actions.open_chat([progress.culprit], draft)

    def _show_menu(self, point: QPoint) -> None:
        rows = self.list.selected
        menu = Menu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if rows:
            menu.addAction(tr("Show changes"), lambda: self.row_actions.show_changes(rows))
        if any(row.entry for row in rows):
            menu.addAction(tr("Open chat"), lambda: self.row_actions.open_chat(rows))
        if any(row.step and row.files for row in rows):
            menu.addAction(tr("Undo…"), lambda: self.row_actions.undo(rows))
        menu.addAction(tr("Redo undone changes…"), self.row_actions.redo)
        menu.popup(self.list.viewport().mapToGlobal(point))

    def _ask(self, request: Coroutine[Any, Any, None]) -> None:
        tasks.start(request, self.card.status.complain)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(tasks.start(work, self._shell.context.show_toast))
