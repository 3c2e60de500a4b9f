"""The list of agents in the settings, kept in step with the core's installer."""

from collections.abc import Coroutine
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.requests import agents, hooks
from loop_desktop.core.requests.agents import AgentList, InstallerState
from loop_desktop.host.language import tr
from loop_desktop.host.task_set import TaskSet
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.dates import date_and_time
from loop_desktop.ui.chat.hook_dialog import offer_switching
from loop_desktop.ui.settings.agent_row import AgentRow, columns
from loop_desktop.ui.settings.hook_switch import column_title
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, DialogKind
from loop_desktop.ui.widgets.settings_form import SettingsForm

NARROW = 900


class AgentTable(QWidget):
    def __init__(self, form: SettingsForm, core: MachineCore, first: AgentList) -> None:
        super().__init__()
        self.rows: dict[str, AgentRow] = {}
        self._form = form
        self._context = form.context
        self._core = core
        self._state = InstallerState()
        self._words: list[str] = []
        self._tasks = TaskSet()
        self._titles = QFrame()
        self._titles.setObjectName("agentTitles")
        titles = tr("Agent"), tr("State"), tr("Default mode"), column_title()
        self._titles.setLayout(columns(*(plain_text.label(title, "caption") for title in titles)))
        card = QFrame()
        card.setObjectName("card")
        self._list = QVBoxLayout(card)
        self._list.setContentsMargins(0, 0, 0, 0)
        self._list.setSpacing(0)
        self._list.addWidget(self._titles)
        self.fetch_button = QPushButton(autoDefault=True)
        self.fetch_button.clicked.connect(self._fetch_registry)
        self.registry_note = plain_text.StatusLabel()
        button = QHBoxLayout()
        button.addWidget(self.fetch_button)
        button.addStretch(1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(10)
        column.addWidget(card)
        column.addLayout(button)
        column.addWidget(self.registry_note)
        self.setMinimumWidth(1)
        self._show(first)
        self._start(self._keep_current())
        self._start(self._show_hooks())
        self.destroyed.connect(partial(_stop, self._tasks))

    def narrow(self, words: list[str]) -> bool:
        """Show only the agents that hold every word, and tell whether there are any."""
        self._words = words
        for row in self.rows.values():
            row.setVisible(all(word in row.searched_text() for word in words))
        is_about_registry = all(word in self.registry_note.text().casefold() for word in words)
        return is_about_registry or any(not row.isHidden() for row in self.rows.values())

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self._fit()

    def changeEvent(self, event: QEvent, /) -> None:
        """The user may have trusted the hooks in Codex meanwhile."""
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow() and self.isVisible():
            self._start(self._show_hooks())
        super().changeEvent(event)

    async def _show_hooks(self) -> None:
        for agent_id, status in (await hooks.statuses(self._core)).items():
            if row := self.rows.get(agent_id):
                row.show_hooks(status)

    async def _switch_hooks(self, row: AgentRow, on: bool) -> None:
        row.message.say(await offer_switching(self, self._core, row.agent.id, on=on) or "")
        await self._show_hooks()

    def _fit(self) -> None:
        self._titles.setVisible(self.width() >= NARROW)
        for number, row in enumerate(sorted(self.rows.values(), key=self._list.indexOf)):
            row.fit(is_stacked=self.width() < NARROW, is_first=not number)

    async def _keep_current(self) -> None:
        while True:
            state = await agents.installer_state(self._core, self._state.revision)
            listing = None
            if state.ended != self._state.ended or self._state.revision < 0:
                listing = await agents.every_agent(self._core, asks_shell=True)
            self._state = state
            if listing:
                self._show(listing)
            for agent_id, row in self.rows.items():
                row.show_work(state.steps.get(agent_id), state.outcomes.get(agent_id))

    def _show(self, listing: AgentList) -> None:
        for gone in self.rows.keys() - {agent.id for agent in listing.agents}:
            self.rows.pop(gone).deleteLater()
        for place, agent in enumerate(listing.agents, 1):
            if agent.id not in self.rows:
                self.rows[agent.id] = AgentRow(self._form, agent)
                self._connect(self.rows[agent.id])
                self._list.insertWidget(place, self.rows[agent.id])
            self.rows[agent.id].show_agent(agent)
        self.setFocusProxy(self.rows[listing.agents[0].id])
        self._describe_registry(listing.registry_fetched)
        self.narrow(self._words)
        self._fit()

    def _connect(self, row: AgentRow) -> None:
        agent_id = row.agent.id
        row.install_wanted.connect(lambda: self._start(self._offer_install(row), row))
        row.cancel_wanted.connect(lambda: self._start(agents.cancel(self._core, agent_id), row))
        row.going_back_wanted.connect(lambda: self._start(agents.go_back(self._core, agent_id), row))
        row.hooks.wanted.connect(lambda on: self._start(self._switch_hooks(row, on), row))
        row.removal_wanted.connect(lambda: self._offer_removal(row))

    def _describe_registry(self, fetched: int) -> None:
        words = tr("The ACP registry lists more agents. We have not tested them or checked what they do.")
        self.fetch_button.setText(tr("Show more agents"))
        if fetched:
            when = date_and_time(fetched, self._context.desktop.now())
            words += " " + tr("Last fetched: {when}.", when=when)
            self.fetch_button.setText(tr("Refresh the list"))
        self.registry_note.setText(words)

    def _fetch_registry(self) -> None:
        async def fetch() -> None:
            await agents.refresh_registry(self._core)
            self._show(await agents.every_agent(self._core, asks_shell=True))
            self.registry_note.say(self.registry_note.text())

        self.registry_note.say(tr("Fetching the ACP registry…"))
        self._tasks.add(tasks.start(fetch(), self.registry_note.complain))

    async def _offer_install(self, row: AgentRow) -> None:
        agent = row.agent
        plan = await agents.plan_install(self._core, agent.id)
        title = tr("Install {agent}?", agent=agent.label)
        verb = tr("Install")
        lines = [plan.fetches, tr("It is kept in Loop Desktop’s data folder, and needs no administrator’s rights.")]
        if agent.is_ours:
            title = tr("Update {agent}?", agent=agent.label)
            verb = tr("Update")
            lines[1] = tr("Version {version} is kept, so you can go back to it.", version=agent.version)
        if not agent.is_tested:
            lines.append(tr("We have not tested this agent. Install it only if you trust its makers."))
        dialog = ConfirmDialog(
            self, title, "\n\n".join(lines), verb, lambda: self._start(agents.install(self._core, plan.token), row)
        )
        dialog.open()

    def _offer_removal(self, row: AgentRow) -> None:
        def remove() -> None:
            using = (chat for chat in self._core.chats if chat.state.agent_choice == row.agent.choice)
            if any(chat.state.is_working or chat.jobs for chat in using):
                row.complain(tr("It is working in a chat. Stop it, or wait for it to finish."))
            else:
                self._start(agents.remove(self._core, row.agent.id), row)

        title = tr("Remove {agent}?", agent=row.agent.label)
        text = tr("Its program is deleted. Your chats, its settings and your sign-in stay.")
        ConfirmDialog(self, title, text, tr("Remove"), remove, DialogKind.DESTRUCTIVE).open()

    def _start(self, work: Coroutine[Any, Any, None], row: AgentRow | None = None) -> None:
        self._tasks.add(tasks.start(work, row.complain if row else self._context.show_toast))


def _stop(running: TaskSet, _: object = None) -> None:
    running.cancel()
