"""The sheet that tells a chat's dates, folder, models, tokens, cost and files."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy

from loop_desktop.conversation.messages import Request
from loop_desktop.conversation.spending import Spending, spending_of
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import usage
from loop_desktop.core.requests.usage import Use, cost_parts, total_of
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.language import plural, tr
from loop_desktop.timeline.labels import dollars, token_lines
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.dates import date_and_time
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.timeline.rows.shapes import copy_outcome
from loop_desktop.ui.timeline.view import TimelineView
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import IconButton
from loop_desktop.ui.widgets.sheet import SheetDialog

MOST_FILES = 200


class AboutDialog(SheetDialog):
    def __init__(self, context: Context, chat: ChatReplica, facts: usage.ChatFacts, view: TimelineView) -> None:
        super().__init__(view, tr("About this chat"))
        self.values: dict[str, QLabel] = {}
        self._context = context
        self._chat = chat
        self._facts = facts
        self._conversation = chat.conversation
        self._grid = QGridLayout(self.content)
        self._grid.setContentsMargins(24, 20, 16, 20)
        self._grid.setHorizontalSpacing(16)
        self._grid.setVerticalSpacing(10)
        self._grid.setColumnStretch(1, 1)
        self._grid.addWidget(plain_text.label(view.title() or tr("Untitled chat"), "title"), 0, 0, 1, 3)
        self._fill()
        self._grid.setRowStretch(self._grid.rowCount(), 1)
        self._room = view.window().size()
        self._fit()
        counting = tasks.start(self._count_sub_agents(), context.show_toast)
        # It also goes with its page, and then never finishes.
        self.destroyed.connect(lambda: counting.cancel())

    def _fit(self) -> None:
        width = min(660, self._room.width() - 16)
        self.resize(width, min(self.content.heightForWidth(width) + 24, self._room.height() - 48))

    def _fill(self) -> None:
        conversation = self._conversation
        info = conversation.info
        record = self._chat.state.record
        facts = self._facts
        self._add(tr("Agent"), agent_name(info.agent))
        if span := facts.span:
            now = self._context.desktop.now()
            self._add(tr("Loaded from") if facts.is_partial else tr("Started"), date_and_time(span[0], now))
            self._add(tr("Latest message"), date_and_time(span[1], now))
        self._add(tr("Folder"), info.project, copies=True)
        for name in (tr("Models"), tr("Tokens"), tr("Cost")):
            self._add(name, tr("Not recorded"))
        self._show_spending([])
        self._add(tr("File"), record.file if record else "", copies=True)
        self._add(tr("Resume in a terminal"), facts.resume_command, copies=True)
        files = list(facts.changed_files)
        if (more := len(files) - MOST_FILES) > 0:
            files[MOST_FILES:] = [plural(more, "and {n} more item", "and {n} more items")]
        self._add(tr("Changed files"), "\n".join(files), copies=True)

    def _add(self, name: str, text: str, *, copies: bool = False) -> None:
        if not text:
            return
        row = self._grid.rowCount()
        heading = plain_text.label(name, "muted")
        heading.setWordWrap(False)
        value = plain_text.label(_breakable(text) if copies else text)
        value.setAccessibleName(f"{name}: {text}")
        value.setAlignment(Qt.AlignmentFlag.AlignTop)
        policy = value.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        value.setSizePolicy(policy)
        self.values[name] = value
        self._grid.addWidget(heading, row, 0, Qt.AlignmentFlag.AlignTop)
        self._grid.addWidget(value, row, 1)
        if copies:
            value.setFont(font(12, mono=True))
            button = IconButton(self._context, "copy", tr("Copy: {name}", name=name))
            button.setFixedSize(24, 20)
            button.setObjectName("tight")
            button.clicked.connect(lambda: self._context.show_toast(copy_outcome(self._context.desktop.copy(text))))
            self._grid.addWidget(button, row, 2, Qt.AlignmentFlag.AlignTop)

    async def _count_sub_agents(self) -> None:
        uses = await usage.chat_uses(self._chat)
        if total_of(uses).tokens:
            self._show_indexed(uses)
        elif theirs := await usage.sub_agent_requests(self._chat):
            self._show_spending(theirs)
        self._fit()

    def _show_indexed(self, uses: list[Use]) -> None:
        """These leave out what a fork copied, and have list prices."""
        total = total_of(uses)
        cost = cost_parts(total) or (tr("no price") if total.cost is None else dollars(0))
        if total.priced and total.unpriced:
            one = "{cost}, without {n} request that has no price"
            cost = plural(total.unpriced, one, "{cost}, without {n} requests that have no price", cost=cost)
        self._show(
            "\n".join(dict.fromkeys(use.model for use in uses if use.model and use.output)),
            self._tokens(total.spending(), with_sub_agents=any(use.by_sub_agent for use in uses)),
            cost if total.recorded else self._cost(Spending()) or cost,
        )

    def _show_spending(self, of_sub_agents: Sequence[Request]) -> None:
        own = self._facts.requests
        # An old Claude Code wrote a sub-agent's replies into both files.
        counted = {request.id for request in own if request.id}
        spent = spending_of([*own, *(request for request in of_sub_agents if request.id not in counted)])
        self._show("\n".join(spent.models), self._tokens(spent, with_sub_agents=bool(of_sub_agents)), self._cost(spent))

    def _show(self, models: str, tokens: str, cost: str) -> None:
        for name, text in {tr("Models"): models, tr("Tokens"): tokens, tr("Cost"): cost}.items():
            if text:
                self.values[name].setText(text)
                self.values[name].setAccessibleName(f"{name}: {text}")

    def _tokens(self, spent: Spending, *, with_sub_agents: bool) -> str:
        if not spent.tokens:
            total = self._conversation.usage.total_tokens
            return f"{total:,}" if total else ""
        if with_sub_agents:
            total_line = tr("{count} as the agent recorded them, with its sub-agents", count=f"{spent.tokens:,}")
        else:
            total_line = tr("{count} as the agent recorded them", count=f"{spent.tokens:,}")
        return "\n".join([total_line, *token_lines(spent)])

    def _cost(self, spent: Spending) -> str:
        used = self._conversation.usage
        if used.cost:
            return dollars(used.cost) if used.currency == "USD" else f"{used.cost:,.2f} {used.currency}"
        if spent.cost and spent.unpriced:
            return plural(
                spent.unpriced,
                "{cost}, without {n} request that has no recorded cost",
                "{cost}, without {n} requests that have no recorded cost",
                cost=dollars(spent.cost),
            )
        return dollars(spent.cost) if spent.cost else ""


def _breakable(path: str) -> str:
    """Let a long path wrap after its separators. The copy button gives it without these marks."""
    return path.replace("/", "/\u200b").replace("\\", "\\\u200b")
