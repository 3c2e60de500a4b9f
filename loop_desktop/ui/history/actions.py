"""What can be done with rows of a History: seeing their changes or their chat, undoing them, and asking for a fix."""

from collections.abc import Coroutine
from typing import Any

from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.requests import history
from loop_desktop.core.requests.history import HistoryRow
from loop_desktop.core.requests.undo import ShownPlan
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.host.signals import Signal
from loop_desktop.ui.base import tasks
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from loop_desktop.ui.history.panel import RowsPanel
from loop_desktop.ui.shell import Shell


class RowActions:
    def __init__(self, shell: Shell, core: MachineCore, folder: str) -> None:
        self.panel: RowsPanel | None = None
        self.restored: Signal[[]] = Signal()
        self._shell = shell
        self._core = core
        self._folder = folder

    def show_changes(self, rows: list[HistoryRow]) -> None:
        if not rows or (self.panel and self.panel.rows == rows):
            return
        old = self.panel
        self.panel = RowsPanel(self._shell, self._core, self._folder, rows)
        self.panel.dismissed.connect(self.close_panel)
        self.panel.chat_button.clicked.connect(lambda: self.open_chat(rows))
        self.panel.undo_button.clicked.connect(lambda: self.undo(rows))
        self.panel.view.commands.register("undo_turn", lambda: self.undo(rows))
        self.panel.view.commands.register("redo_turn", self.redo)
        self._shell.side_pane.show_panel(self.panel)
        if old:
            old.discard()

    def close_panel(self) -> None:
        if self.panel:
            self._shell.side_pane.hide_panel(self.panel)
            self.panel.discard()
            self.panel = None

    def open_chat(self, rows: list[HistoryRow], draft: Prompt | None = None) -> None:
        """Go to the latest turn among the rows, or with a `draft` to the end of its chat."""

        async def show(row: HistoryRow) -> None:
            assert row.entry
            chat = await self._core.directory.open(row.entry)
            if draft:
                chat.add_to_draft(draft)
                self._shell.pages.show_chat(chat, lambda page: page.view.restore(None))
                return
            await chat.load_all(until=row.message)
            # A turn that a chat of ours had in a terminal has another key there.
            keys = [f"elsewhere:{row.message}"] * row.in_terminal + [row.message]
            key = next(filter(chat.conversation.message, keys), "")
            self._shell.pages.show_chat(chat, lambda page: page.show_match(key, ""))

        async def start_anew(prompt: Prompt) -> None:
            await self._shell.core.keep_for_new_chat(prompt)
            self._shell.pages.offer_new_chat_in(self._folder, self._core.machine)

        if row := next((row for row in rows if row.entry), None):
            self._shell.pages.start_opening(show(row))
        elif draft:
            self._shell.pages.start_opening(start_anew(draft))

    def undo(self, rows: list[HistoryRow]) -> None:
        async def plan() -> ShownPlan:
            steps = [row.step for row in rows if row.step]
            if not steps:
                raise UserError(tr("This turn has no checkpoint. {reason}", reason="").strip())
            return await history.plan_undo(self._core, self._folder, steps, len(steps) < len(rows))

        title = tr("Undo this turn’s changes?") if len(rows) == 1 and rows[0].agent else tr("Undo these changes?")
        self._offer(title, plan())

    def redo(self) -> None:
        self._offer(tr("Redo these changes?"), history.plan_redo(self._core, self._folder))

    def _offer(self, title: str, planning: Coroutine[Any, Any, ShownPlan]) -> None:
        async def show() -> None:
            PlanDialog(self._shell.window, self._shell.context, title, await planning, self._carry_out).open()

        tasks.start(show(), self._shell.context.show_toast)

    def _carry_out(self, plan: ShownPlan, chosen: set[str]) -> None:
        async def restore() -> None:
            try:
                await history.restore(self._core, self._folder, plan.token, chosen)
            finally:
                self.restored.emit()
            self._shell.context.show_toast(plural(len(chosen), "{n} file restored", "{n} files restored"))

        tasks.start(restore(), self._shell.context.show_toast)
