"""Tokens and cost over a period: three figures, a chart, and a table whose rows lead to their chats."""

import asyncio
from collections.abc import Callable, Iterable
from datetime import date, datetime, time, timedelta

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QHideEvent, QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QScrollArea, QTabBar, QVBoxLayout, QWidget

from loop_desktop.core.client.directory import on_machine
from loop_desktop.core.client.everywhere import Answers
from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.requests import attempts, usage
from loop_desktop.core.requests.usage import (
    GROUPS,
    Bar,
    Total,
    Use,
    cost_notes,
    cost_parts,
    figures_of,
    totals,
)
from loop_desktop.host.language import plural, tr
from loop_desktop.timeline.labels import dollars, token_count
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.roles import set_role
from loop_desktop.ui.library.opening import open_chat
from loop_desktop.ui.library.standings import Standings
from loop_desktop.ui.library.usage_chart import UsageChart, span_label
from loop_desktop.ui.library.usage_table import ROW, UsageTable
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton

WIDEST = 812
ROWS_AT_ONCE = 50
_NARROW = 560
_GROUPS = "project", "agent", "model", "day", "chat"


class _Figure(QFrame):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.setObjectName("card")
        set_role(self, QAccessible.Role.Grouping)
        self._title = title
        self.value = plain_text.LineLabel("heading")
        self.note = plain_text.label(name="small")
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 13, 10, 12)
        column.setSpacing(2)
        heading = plain_text.label(title, "small")
        # Chinese is taller than Latin, which would put neighbouring figures out of line.
        heading.setFixedHeight(18)
        self.value.setFixedHeight(30)
        column.addWidget(heading)
        column.addWidget(self.value)
        column.addWidget(self.note)
        column.addStretch(1)

    def say(self, value: str, note: str) -> None:
        self.value.setText(value)
        self.note.setText(note)
        self.setAccessibleName(f"{self._title}: {value}. {note}")


class UsagePage(QScrollArea):
    def __init__(self, shell: Shell) -> None:
        super().__init__(widgetResizable=True)
        self._shell = shell
        self._uses: list[Use] = []
        self._counted_since: list[date | None] = []
        """The period of the figures, once every machine has had its say."""
        self._is_wanted: Callable[[Use], bool] | None = None
        self._limit = ROWS_AT_ONCE
        self._loading: asyncio.Task[None] | None = None
        self.periods = _segments(tr("Period"), (tr("7 days"), tr("30 days"), tr("This year"), tr("All")))
        self.periods.setCurrentIndex(1)
        self.cost = _Figure(tr("Cost"))
        self.tokens = _Figure(tr("Tokens"))
        self.chats = _Figure(tr("Chats"))
        self.chart = UsageChart(shell.context)
        self.groups = _segments(tr("Group by"), (tr("Project"), tr("Agent"), tr("Model"), tr("Day"), tr("Chat")))
        self.narrowing = FlatButton(shell.context)
        self.narrowing.variant = "outlined"
        self.narrowing.trailing_icon = "x"
        self.table = UsageTable(shell.context)
        self.more = FlatButton(shell.context, muted=True)
        self.standings = Standings(shell.context)
        self.notes = plain_text.label(name="small")
        self.setObjectName("usagePage")
        self.setAccessibleName(tr("Usage"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._arrange()
        self._connect()
        self.setFocusProxy(self.groups)
        shell.add_header_button(self.periods)

    def open(self) -> None:
        self._shell.show_page(self)

    def showEvent(self, event: QShowEvent, /) -> None:
        self.periods.show()
        self._load()

    def hideEvent(self, event: QHideEvent, /) -> None:
        self.periods.hide()
        if self._loading:
            self._loading.cancel()

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        super().resizeEvent(event)
        directions = QBoxLayout.Direction
        self._figures.setDirection(directions.TopToBottom if self.width() < _NARROW else directions.LeftToRight)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        if event.key() == Qt.Key.Key_Escape and self._is_wanted:
            self._narrow("", None)
        else:
            super().keyPressEvent(event)

    def _arrange(self) -> None:
        self._figures = QHBoxLayout()
        self._figures.setSpacing(12)
        for figure in (self.cost, self.tokens, self.chats):
            self._figures.addWidget(figure, 1)
        choices = QHBoxLayout()
        choices.addWidget(self.groups)
        choices.addWidget(self.narrowing)
        choices.addStretch(1)
        content = QWidget()
        content.setMaximumWidth(WIDEST)
        column = QVBoxLayout(content)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(12)
        column.addLayout(self._figures)
        column.addWidget(self.chart)
        column.addSpacing(11)
        column.addLayout(choices)
        column.addWidget(self.table)
        column.addWidget(self.more, 0, Qt.AlignmentFlag.AlignLeft)
        column.addWidget(self.notes)
        column.addWidget(self.standings)
        column.addStretch(1)
        self.narrowing.hide()
        self.more.hide()
        body = QWidget()
        body.setObjectName("usagePage")
        row = QHBoxLayout(body)
        row.setContentsMargins(16, 24, 16, 24)
        row.addStretch(1)
        row.addWidget(content, 1000)
        row.addStretch(1)
        self.setWidget(body)

    def _connect(self) -> None:
        self.periods.currentChanged.connect(self._load)
        self.groups.currentChanged.connect(self._regroup)
        self.narrowing.clicked.connect(lambda: self._narrow("", None))
        self.more.clicked.connect(self._lengthen)
        self.chart.chosen.connect(self._choose_bar)
        self.table.chosen.connect(self._choose_row)
        self.table.currentCellChanged.connect(self._reveal_row)
        self._shell.follow(self._shell.core.directory.changed, self._load)

    def _load(self) -> None:
        if self._loading:
            self._loading.cancel()
        if self.isVisible():
            self._loading = tasks.start(self._count(), self.notes.setText)

    async def _count(self) -> None:
        today = date.fromtimestamp(self._shell.context.desktop.now() / 1000)
        starts = today - timedelta(6), today - timedelta(29), today.replace(month=1, day=1), None
        since = starts[self.periods.currentIndex()]
        answers = Answers[Use](self._shell.core)
        # Figures that are on show must not fall and rise again while the other machines answer.
        shows_part = self._counted_since != [since]

        async def uses_on(core: MachineCore) -> list[Use]:
            uses = await usage.uses(core, since)
            return [replace(use, entry=on_machine(use.entry, core.machine)) for use in uses] if core.machine else uses

        async def show() -> None:
            if shows_part or answers.is_complete:
                uses = answers.items
                total, chart = await asyncio.to_thread(figures_of, uses, since, today)
                self._uses = uses
                self._counted_since = [since] * answers.is_complete
                self._show_figures(total, answers.missing)
                self.chart.show_chart(chart)
                self._fill_table()

        await answers.gather(uses_on, show)
        await self._compare(since)

    async def _compare(self, since: date | None) -> None:
        start = round(datetime.combine(since, time()).timestamp() * 1000) if since else 0
        answers = Answers[attempts.Standing](self._shell.core)

        async def show() -> None:
            self.standings.show_standings(answers.items)

        await answers.gather(lambda core: attempts.standings(core, start), show)

    def _show_figures(self, total: Total, missing: str) -> None:
        if total.cost is None:
            self.cost.say(tr("no price") if total.tokens else "–", "")
        else:
            self.cost.say(dollars(total.cost) + "+" * bool(total.unpriced), cost_parts(total))
        share = 100 * total.cache_read // max(1, total.tokens)
        self.tokens.say(token_count(total.tokens), tr("{n}% read from cache", n=share) if total.tokens else "")
        self.chats.say(f"{len(total.chats):,}", plural(total.prompts, "{n} prompt", "{n} prompts"))
        notes = cost_notes(total) if total.tokens else [tr("No tokens were recorded.")]
        if total.tokens:
            notes.append(tr("Token counts come from the agents’ own records. Some agents count too few output tokens."))
        if self._shell.core.directory.is_indexing:
            notes.append(tr("Some chats are still being indexed."))
        self.notes.setText("\n".join(filter(None, (missing, *notes))))

    def _fill_table(self) -> None:
        by = _GROUPS[self.groups.currentIndex()]
        rows = totals(filter(self._is_wanted, self._uses), by)
        if by == "day":
            rows.reverse()
        self.table.show_totals(rows[: self._limit], by, self.groups.tabText(self.groups.currentIndex()))
        self.more.set_label(tr("Show {n} more", n=min(ROWS_AT_ONCE, len(rows) - self._limit)))
        self.more.setVisible(len(rows) > self._limit)

    def _regroup(self) -> None:
        self._limit = ROWS_AT_ONCE
        self._fill_table()

    def _lengthen(self) -> None:
        self._limit += ROWS_AT_ONCE
        self._fill_table()

    def _narrow(self, name: str, is_wanted: Callable[[Use], bool] | None) -> None:
        self._is_wanted = is_wanted
        if is_wanted:
            self.groups.setCurrentIndex(_GROUPS.index("chat"))
        self._regroup()
        self.table.setCurrentCell(0, 0)
        self.table.setFocus()
        self.narrowing.set_label(name)
        self.narrowing.setAccessibleDescription(tr("Lists all chats again."))
        self.narrowing.setVisible(is_wanted is not None)

    def _choose_bar(self, bar: Bar) -> None:
        self._narrow(span_label(bar), lambda use: str(bar.first) <= use.day <= str(bar.last))

    def _choose_row(self, total: Total, name: str) -> None:
        by = _GROUPS[self.groups.currentIndex()]
        if by == "chat":
            open_chat(self._shell, total.chats[total.key])
        else:
            self._narrow(name, lambda use: GROUPS[by](use) == total.key)

    def _reveal_row(self, row: int) -> None:
        if body := self.widget():
            top = self.table.mapTo(body, self.table.rect().topLeft()).y()
            self.ensureVisible(0, top + ROW * (row + 1), 0, 2 * ROW)


def _segments(name: str, titles: Iterable[str]) -> QTabBar:
    bar = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
    bar.setObjectName("segments")
    bar.setAccessibleName(name)
    for title in titles:
        bar.addTab(title)
    return bar
