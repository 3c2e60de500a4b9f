"""The buttons that limit a search to a project, an agent or a period."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from loop_desktop.core.requests.library import Entry, SearchScope
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.folders import folder_names
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets.buttons import FlatButton
from loop_desktop.ui.widgets.menus import Menu

MOST_CHOICES = 40
Choices = list[tuple[str, dict[str, object]]]
"""Each one's title, and the fields of the scope that it sets. The first limits nothing."""


class SearchFilters(QWidget):
    changed = Signal()

    def __init__(self, context: Context, entries: Callable[[], Sequence[Entry]]) -> None:
        super().__init__()
        self.scope = SearchScope()
        self.buttons: list[FlatButton] = []
        self._context = context
        self._entries = entries
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        for title, choices in (
            (tr("Any project"), self._projects),
            (tr("Any agent"), self._agents),
            (tr("Any time"), self._periods),
        ):
            button = FlatButton(context, title, muted=True)
            button.trailing_icon = "chevron-down"
            button.clicked.connect(
                lambda _checked=False, button=button, choices=choices: self._offer(button, choices())
            )
            row.addWidget(button)
            self.buttons.append(button)
        row.addStretch(1)

    def _projects(self) -> Choices:
        projects = list(dict.fromkeys(entry.project for entry in self._entries() if entry.project))[:MOST_CHOICES]
        titles = {"": tr("Any project")} | folder_names(projects)
        return [(title, {"project": project}) for project, title in titles.items()]

    def _agents(self) -> Choices:
        agents = sorted({entry.agent for entry in self._entries()} | {""}, key=str.casefold)
        return [(agent_name(agent) or tr("Any agent"), {"agent": agent}) for agent in agents]

    def _periods(self) -> Choices:
        today = date.fromtimestamp(self._context.desktop.now() / 1000)
        periods = (
            (tr("Any time"), None, None),
            (tr("Today"), today, None),
            (tr("7 days"), today - timedelta(6), None),
            (tr("30 days"), today - timedelta(29), None),
            (tr("This year"), today.replace(month=1, day=1), None),
            (tr("Older than 30 days"), None, today - timedelta(30)),
        )
        return [(title, {"since": since, "until": until}) for title, since, until in periods]

    def _offer(self, button: FlatButton, choices: Choices) -> None:
        menu = Menu(button)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for title, fields in choices:
            menu.addAction(title.replace("&", "&&"), partial(self._choose, button, title, fields))
        menu.popup(button.mapToGlobal(button.rect().bottomLeft()))

    def _choose(self, button: FlatButton, title: str, fields: dict[str, object]) -> None:
        self.scope = replace(self.scope, **fields)
        button.set_label(title)
        button.set_look("", accented=any(fields.values()))
        self.changed.emit()
