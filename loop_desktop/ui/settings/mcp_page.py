"""The settings' list of MCP servers, and of the answers given about those of projects."""

import asyncio
from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget
from shiboken6 import isValid

from loop_desktop.host import mcp_secrets, mcp_servers
from loop_desktop.host.command_words import line_of
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.mcp_servers import Decision, McpServer, Stored
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.settings.mcp_forms import PasteForm, ServerForm, tools_in_words
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import IconButton
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, DialogKind
from loop_desktop.ui.widgets.entry_list import EntryList
from loop_desktop.ui.widgets.settings_form import SettingsForm

_UNDER_THE_NAME = 25
_WIDEST_NAME = 200


async def stored_servers() -> Stored:
    """Return the user's list. If it cannot be read, its `problems` say why."""
    try:
        return await asyncio.to_thread(mcp_servers.load)
    except UserError as error:
        return Stored(mcp_servers.VERSION, problems=[str(error)])


def fill_mcp_page(stored: Stored, form: SettingsForm) -> None:
    form.add_note(
        tr("An MCP server gives agents more tools. Each agent that supports MCP gets them when it next starts.")
    )
    form.add_field("mcp_servers", ServerList(form.context, stored))
    if stored.decisions:
        form.add_heading(tr("Servers of projects"))
        form.add_note(tr("These servers come from projects’ own files. Remove one to be asked about it again."))
        form.add_field("mcp_decisions", _decision_list(form.context, stored.decisions))


def _decision_list(context: Context, decisions: list[Decision]) -> EntryList:
    async def entries() -> list[str]:
        return list(map(_in_words, decisions))

    async def forget(number: int) -> None:
        await asyncio.to_thread(mcp_servers.forget_decision, decisions[number])
        del decisions[number]

    return EntryList(context, entries, forget)


def _in_words(decision: Decision) -> str:
    answer = tr("Allowed") if decision.allowed else tr("Blocked")
    return " · ".join((decision.name or tr("An unreadable file"), answer, decision.project))


class ServerRow(QWidget):
    def __init__(self, context: Context, server: McpServer, changed: Callable[[str], None]) -> None:
        super().__init__()
        self.server = server
        self._context = context
        self._changed = changed
        self._saving = asyncio.Lock()
        self._testing: asyncio.Task[None] | None = None
        self.switch = QCheckBox(server.name)
        self.switch.setChecked(server.enabled)
        self.switch.setMaximumWidth(_WIDEST_NAME)
        self.switch.toggled.connect(self._enable)
        self.status = plain_text.StatusLabel()
        self.status.setContentsMargins(_UNDER_THE_NAME, 0, 0, 6)
        self.status.hide()
        target = plain_text.LineLabel("muted")
        target.setText(server.url or line_of(server.command))
        target.setToolTip(plain_text.tooltip(target.text()))
        line = QHBoxLayout()
        line.setSpacing(2)
        line.addWidget(self.switch)
        line.addSpacing(8)
        line.addWidget(target, 1)
        for icon, title, action in (
            ("play", tr("Test {name}", name=server.name), self._test),
            ("pencil", tr("Edit {name}", name=server.name), self._edit),
            ("x", tr("Remove {name}", name=server.name), self._confirm_removal),
        ):
            button = IconButton(context, icon, title)
            button.clicked.connect(action)
            line.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(line)
        column.addWidget(self.status)

    def hideEvent(self, event: QHideEvent, /) -> None:
        if self._testing and not event.spontaneous():
            self._testing.cancel()

    def _enable(self, enabled: bool) -> None:
        self.server = replace(self.server, enabled=enabled)
        tasks.start(self._save(), self._context.show_toast)

    async def _save(self) -> None:
        async with self._saving:
            await asyncio.to_thread(mcp_servers.put_server, self.server, self.server.name)

    def _test(self) -> None:
        async def test() -> None:
            self.status.say(await tools_in_words(self.server), "success")

        if self._testing:
            self._testing.cancel()
        self.status.say(tr("Working…"))
        self._testing = tasks.start(test(), self.status.complain)

    def _edit(self) -> None:
        ServerForm(self.server, self._changed, self).open()

    def _confirm_removal(self) -> None:
        async def remove() -> None:
            await mcp_secrets.remove_server(self.server.name)
            if isValid(self):
                self._changed("")

        title = tr("Remove {name}?", name=self.server.name)
        text = tr("Its secrets are removed from the keyring too.")
        ConfirmDialog(
            self, title, text, tr("Remove"), lambda: tasks.start(remove(), self.status.complain), DialogKind.DESTRUCTIVE
        ).open()


class ServerList(QWidget):
    def __init__(self, context: Context, stored: Stored) -> None:
        super().__init__()
        self._context = context
        self.rows: list[ServerRow] = []
        self.status = plain_text.StatusLabel()
        self.add_button = QPushButton(tr("Add a server…"), autoDefault=False)
        self.add_button.clicked.connect(lambda: ServerForm(None, self._show_change, self).open())
        self.paste_button = QPushButton(tr("Paste JSON…"), autoDefault=False)
        self.paste_button.clicked.connect(lambda: PasteForm(self._show_change, self).open())
        self._card = QFrame()
        self._card.setObjectName("card")
        self._rows = QVBoxLayout(self._card)
        self._rows.setContentsMargins(16, 8, 8, 8)
        self._rows.setSpacing(4)
        buttons = QHBoxLayout()
        buttons.addWidget(self.add_button)
        buttons.addWidget(self.paste_button)
        buttons.addStretch(1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(10)
        column.addWidget(self._card)
        column.addLayout(buttons)
        column.addWidget(self.status)
        self.setFocusProxy(self.add_button)
        self.status.hide()
        self._show(stored)

    def _show_change(self, remark: str) -> None:
        self.add_button.setFocus()
        self.status.say(remark)
        self.destroyed.connect(tasks.start(self._refresh(), self.status.complain).cancel)

    async def _refresh(self) -> None:
        self._show(await stored_servers())

    def _show(self, stored: Stored) -> None:
        for row in self.rows:
            row.hide()
            row.deleteLater()
        self.rows = []
        self._card.setVisible(bool(stored.servers))
        if stored.problems:
            self.status.complain("\n".join(stored.problems))
        for server in stored.servers:
            row = ServerRow(self._context, server, self._show_change)
            self._rows.addWidget(row)
            row.show()
            self.rows.append(row)
