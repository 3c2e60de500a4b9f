"""Searching every chat. Until something is typed, the recent ones are listed."""

import asyncio
import heapq
from collections.abc import Callable
from datetime import date
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from loop_desktop.core.client.core import Core
from loop_desktop.core.client.directory import on_machine
from loop_desktop.core.client.everywhere import Answers
from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.requests import library
from loop_desktop.core.requests.library import MOST_HITS, Entry, Hit, SearchScope, matches_label
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.folders import folder_name
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.dates import age
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.sidebar.model import Index
from loop_desktop.ui.sidebar.search_filters import SearchFilters
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.elided import draw_line
from loop_desktop.ui.widgets.floating import PADDING, FloatingCard
from loop_desktop.ui.widgets.list_rows import draw_highlight

TYPING_PAUSE_SECONDS = 0.08
COUNTING_PAUSE_SECONDS = 0.2
WIDEST = 640
ROW = 52
MOST_ROWS = 8
STATUS = 34
FILTERS = 34 + PADDING


class Search(FloatingCard):
    def __init__(
        self,
        context: Context,
        core: Core,
        chosen: Callable[[Hit], None],
        window: QWidget,
    ) -> None:
        super().__init__(window, context.theme, tr("Search prompts, replies, thinking and tools"), WIDEST)
        self.context = context
        self.hits: list[Hit] = []
        self._core = core
        self._chosen = chosen
        self._searching: asyncio.Task[None] | None = None
        self._choose_when_found = False
        self._is_found = True
        self.setAccessibleName(tr("Search all chats"))
        self.field.setAccessibleName(tr("Search all chats"))
        self.results = QListWidget()
        self.results.setObjectName("results")
        self.results.setAccessibleName(tr("Results"))
        self.results.setMouseTracking(True)
        self.results.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.results.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.results.setItemDelegate(_Delegate(self))
        self.status = plain_text.LineLabel("status")
        self.status.setFixedHeight(STATUS)
        self.filters = SearchFilters(context, lambda: [item.entry for item in core.listed()])
        self.filters.setFixedHeight(FILTERS)
        self.filters.changed.connect(self._refilter)
        self.column.addWidget(self.filters)
        self.column.addWidget(self.results, 1)
        self.column.addWidget(self.status)
        self.field.textChanged.connect(self._start)
        self.results.clicked.connect(self._choose)
        self._list_recent()

    def open(self) -> None:
        super().open()
        if self.hits:
            announce(self, self.results.currentItem().text())

    def closeEvent(self, event: QCloseEvent, /) -> None:
        self._stop()
        super().closeEvent(event)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        key = Qt.Key(event.key())
        step = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -7, Qt.Key.Key_PageDown: 7}.get(key)
        if step and self.hits:
            self.results.setCurrentRow(max(0, min(len(self.hits) - 1, self.results.currentRow() + step)))
            announce(self, self.results.currentItem().text())
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose_when_found = not self._is_found
            if self._is_found:
                self._choose()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forwards: bool, /) -> bool:
        stops: list[QWidget] = [self.field, *self.filters.buttons]
        here = next((number for number, stop in enumerate(stops) if stop.hasFocus()), 0)
        stops[(here + (1 if forwards else -1)) % len(stops)].setFocus()
        return True

    def _refilter(self) -> None:
        self.field.setFocus()
        self._start(self.field.text())

    def _start(self, query: str) -> None:
        self._stop()
        if query.strip():
            self._is_found = False
            self._searching = tasks.start(self._search(query), self._say)
        else:
            self._list_recent()

    def _list_recent(self) -> None:
        self._show(self._latest_titled(""))
        self._say(tr("Recent chats. Type to search them all.") if self.hits else "")

    def _latest_titled(self, query: str) -> list[Hit]:
        scope = self.filters.scope
        words = query.casefold().split()
        entries = (item.entry for item in self._core.listed())
        titled = (entry for entry in entries if all(word in entry.title.casefold() for word in words))
        usable = (entry for entry in titled if not (entry.archived or entry.problem) and _is_within(entry, scope))
        latest = heapq.nlargest(MOST_HITS, usable, key=lambda entry: entry.updated)
        return [Hit(entry, "", 0, 0, "", (), entry.updated) for entry in latest]

    def _show(self, hits: list[Hit]) -> None:
        self.hits = hits
        self._is_found = True
        self.results.clear()
        self.results.addItems([_spoken(hit) for hit in hits])
        self.results.setCurrentRow(0)

    def _stop(self) -> None:
        if self._searching:
            self._searching.cancel()
        self._searching = None
        self._choose_when_found = False

    async def _search(self, query: str) -> None:
        await asyncio.sleep(TYPING_PAUSE_SECONDS)
        answers = Answers[Hit](self._core)
        is_first = True

        def show() -> None:
            nonlocal is_first
            hits = answers.items
            if len({hit.entry.machine for hit in hits}) > 1:
                hits = heapq.nlargest(MOST_HITS, hits, key=lambda hit: hit.entry.updated)
            if answers.is_complete:
                found = {(hit.entry.machine, hit.entry.id) for hit in hits}
                titled = [hit for hit in self._latest_titled(query) if (hit.entry.machine, hit.entry.id) not in found]
                hits = [*hits, *titled][:MOST_HITS]
            # A later answer must not put another chat under an Enter that is on its way.
            current = None if is_first or not self.hits else self.hits[self.results.currentRow()]
            is_first = False
            self._show(hits)
            if current in hits:
                self.results.setCurrentRow(hits.index(current))
            self._is_found = bool(hits) or answers.is_complete
            self._sum_up(answers.missing)
            if self._choose_when_found:
                self._choose()

        await answers.gather(partial(self._hits_on, query, counted=False), show)
        if self.hits:
            await self._count(query)

    async def _hits_on(self, query: str, core: MachineCore, *, counted: bool) -> list[Hit]:
        hits = await library.search(core, query, self.filters.scope, counted)
        return [replace(hit, entry=on_machine(hit.entry, core.machine)) for hit in hits[:MOST_HITS]]

    def _sum_up(self, missing: str) -> None:
        words = plural(len(self.hits), "{n} chat", "{n} chats")
        if len(self.hits) >= MOST_HITS:
            words = plural(len(self.hits), "The latest chat", "The latest {n} chats")
        if any(core.directory.is_indexing for core in self._core.everywhere):
            words = tr("{count}. Some chats are still being indexed.", count=words)
        words = " · ".join(filter(None, (words, missing)))
        self._say(words)
        announce(self, words)

    async def _count(self, query: str) -> None:
        """Counting reads every match, so it follows the list, and waits for a longer pause in typing."""
        await asyncio.sleep(COUNTING_PAUSE_SECONDS)
        answers = Answers[Hit](self._core)

        def show() -> None:
            counts = {(hit.entry.machine, hit.entry.id): hit.matches for hit in answers.items}
            self.hits = [replace(hit, matches=counts.get((hit.entry.machine, hit.entry.id), 0)) for hit in self.hits]
            for row, hit in enumerate(self.hits):
                self.results.item(row).setText(_spoken(hit))

        await answers.gather(partial(self._hits_on, query, counted=True), show)

    def _choose(self) -> None:
        if self.hits:
            self.close()
            self._chosen(self.hits[self.results.currentRow()])

    def _say(self, words: str) -> None:
        self.status.setText(words or tr("Words are matched literally, in any order."))
        self.results.setVisible(bool(self.hits))
        self.fit(FILTERS + ROW * min(len(self.hits), MOST_ROWS) + STATUS)


def _is_within(entry: Entry, scope: SearchScope) -> bool:
    if not (scope.since or scope.until):
        return scope.covers(entry)
    day = date.fromtimestamp(entry.updated / 1000)
    return scope.covers(entry) and (scope.since or day) <= day <= (scope.until or day)


def _spoken(hit: Hit) -> str:
    return f"{hit.entry.title}, {hit.entry.agent}: {hit.snippet} {matches_label(hit)}".rstrip(": ")


class _Delegate(QStyledItemDelegate):
    def __init__(self, search: Search) -> None:
        super().__init__(search)
        self._search = search
        self._usual = font(13)
        self._small = font(12)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index, /) -> QSize:
        return QSize(100, ROW)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index, /) -> None:
        search = self._search
        theme = search.context.theme
        hit = search.hits[index.row()]
        draw_highlight(painter, theme, option, current=index.row() == search.results.currentRow())
        top = option.rect.adjusted(10, 6, -10, -26)
        line = option.rect.adjusted(10, 27, -10, -7)
        painter.setFont(self._small)
        when = age(hit.time, search.context.desktop.now())
        entry = hit.entry
        origin = " · ".join(filter(None, (folder_name(entry.project), entry.machine, agent_name(entry.agent), when)))
        if not hit.message:
            draw_line(painter, line, origin, theme["muted"])
            painter.setFont(self._usual)
            draw_line(painter, top, hit.entry.title or tr("Untitled chat"), theme["ink"])
            return
        taken = draw_line(painter, top.adjusted(top.width() // 2, 0, 0, 0), origin, theme["muted"], right=True)
        line.setRight(line.right() - draw_line(painter, line, matches_label(hit), theme["muted"], right=True) - 12)
        metrics = painter.fontMetrics()
        snippet = hit.snippet
        # A narrow window would cut the match off the end.
        skip = max(0, hit.spans[0][0] - line.width() // 20) if hit.spans else 0
        lead = "…" if skip else ""
        for start, end in hit.spans:
            left, right = (metrics.horizontalAdvance(lead + snippet[skip:edge]) for edge in (start, end))
            painter.fillRect(line.adjusted(left, 0, right - line.width(), 0) & line, theme["selection"])
        painter.setPen(theme["muted"])
        shown = metrics.elidedText(lead + snippet[skip:], Qt.TextElideMode.ElideRight, line.width())
        painter.drawText(line, int(Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine), shown)
        painter.setFont(self._usual)
        draw_line(painter, top.adjusted(0, 0, -taken - 12, 0), hit.entry.title or tr("Untitled chat"), theme["ink"])
