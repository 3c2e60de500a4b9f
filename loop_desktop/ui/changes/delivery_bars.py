"""The foot of the Changes panel: the branch's pull request, and one button for the next step."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QWidget

from loop_desktop.conversation.delivery import CheckState, DeliveryState, PullRequest
from loop_desktop.core.requests.delivery import Standing
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base.command_table import COMMANDS
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.pull_words import Mark, pull_facts, pull_mark, pull_summary, state_mark
from loop_desktop.ui.changes.steps import Steps
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, Glyph, IconButton
from loop_desktop.ui.widgets.elided import draw_line
from loop_desktop.ui.widgets.menus import Menu

ROOM_FOR_STEPS = 720
MOST_CHECKS_NAMED = 20
_ORDER = ("commit", "push", "open_pull_request")


class NextStep(NamedTuple):
    command: str
    """Empty if there is nothing left to do."""
    title: str
    remark: str = ""


def next_step(standing: Standing, pull: PullRequest | None) -> NextStep:
    route = standing.route
    if count := standing.uncommitted:
        return NextStep(
            "commit", tr("Commit…"), plural(count, "{n} file is not committed", "{n} files are not committed")
        )
    if not route.remote:
        return NextStep("", tr("Push"), tr("This repository has no remote"))
    is_finished = pull and not pull.is_open and pull.head == route.head
    if standing.ahead and not is_finished:
        title = plural(standing.ahead, "Push {n} commit", "Push {n} commits")
        if standing.behind:
            return NextStep("push", title, _behind(standing))
        if pull and pull.is_open:
            one = "Your last commit is not in #{number} yet"
            words = plural(standing.ahead, one, "Your last {n} commits are not in #{number} yet", number=pull.number)
            return NextStep("push", title, words)
        return NextStep("push", title, tr("To {destination}", destination=route.destination))
    if standing.commits and not is_finished and not (pull and pull.is_open) and not route.is_on_default:
        return NextStep("open_pull_request", tr("Open pull request…"), _behind(standing))
    return NextStep("", tr("Up to date"), _behind(standing))


def _behind(standing: Standing) -> str:
    one = "{n} commit behind {destination}"
    words = plural(standing.behind, one, "{n} commits behind {destination}", destination=standing.route.destination)
    return words * bool(standing.behind)


class _MarkLabel(QWidget):
    """An icon and a few words in one colour, then further words that are muted."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._mark = Mark("", "muted", "")
        self._ink = "muted"
        self._rest = ""

    def say(self, mark: Mark, rest: str = "", ink: str = "") -> None:
        self._mark = mark
        self._ink = ink or mark.colour
        self._rest = rest
        self.setAccessibleName(f"{mark.words} {rest}".strip())
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self.accessibleName()) + 28, 24)

    def minimumSizeHint(self) -> QSize:
        return QSize(min(130, self.fontMetrics().horizontalAdvance(self._mark.words) + 26), 24)

    def paintEvent(self, event: QPaintEvent, /) -> None:
        theme = self._context.theme
        area = self.rect().adjusted(22, 0, 0, 0)
        with QPainter(self) as painter:
            if self._mark.icon:
                draw_icon(painter, self._mark.icon, theme[self._mark.colour], QPointF(8, self.height() / 2), 15)
            area.setLeft(area.left() + draw_line(painter, area, self._mark.words, theme[self._ink]) + 4)
            draw_line(painter, area, self._rest, theme["muted"])


class PullBar(QFrame):
    def __init__(self, context: Context, steps: Steps) -> None:
        super().__init__()
        self._context = context
        self._url = ""
        self.setObjectName("footer")
        self._number = _MarkLabel(context)
        self.title = FlatButton(context)
        self.title.trailing_icon = "arrow-up-right"
        self.title.clicked.connect(lambda: context.open_web_link(self._url))
        self.status = _MarkLabel(context)
        self.trouble = plain_text.label(name="caution")
        refresh = IconButton(context, "refresh-cw", tr("Refresh the pull request"))
        refresh.clicked.connect(lambda: steps.run("check_pull_request"))
        self.send = FlatButton(context, tr("Send to the agent"), icon_name="corner-up-left")
        self.send.variant = "outlined"
        self.send.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.send.setToolTip(tr("Send failed checks and comments"))
        self.send.clicked.connect(lambda: steps.run("send_feedback"))
        row = QHBoxLayout(self)
        row.setContentsMargins(15, 7, 13, 7)
        row.setSpacing(4)
        row.addWidget(self._number)
        row.addWidget(self.title)
        row.addWidget(self.trouble, 100)
        row.addStretch(1)
        row.addWidget(self.status)
        row.addWidget(refresh)
        row.addWidget(self.send)
        self.hide()

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self.send.set_label(tr("Send to the agent") if self.width() >= ROOM_FOR_STEPS else tr("Send"))
        self.title.setMaximumWidth(max(40, self.width() * 2 // 5 - 130 * (self.width() < ROOM_FOR_STEPS)))

    def show_state(self, state: DeliveryState) -> None:
        pull = state.pull
        self.setVisible(bool(pull or state.trouble))
        self.trouble.setText(state.trouble_words)
        self.trouble.setVisible(bool(state.trouble))
        self._number.setVisible(bool(pull))
        self.title.setVisible(bool(pull and not state.trouble))
        self.status.setVisible(bool(pull and not state.trouble))
        has_feedback = pull and (
            pull.comments or pull.checks_that(CheckState.FAILED) or pull.review == "changes_requested"
        )
        self.send.setVisible(bool(pull and pull.is_open and has_feedback and not state.trouble))
        if pull is None:
            return
        self._url = pull.url
        self._number.say(state_mark(pull)._replace(words=f"#{pull.number}"), ink="muted")
        self.title.set_label(pull.title)
        self.title.setToolTip(plain_text.tooltip(f"{pull.title}\n{pull.author}\n{pull.url}"))
        self.status.say(pull_mark(pull), "".join(f"· {fact} " for fact in pull_facts(pull)))
        signs = {CheckState.FAILED: "✕", CheckState.PENDING: "…", CheckState.PASSED: "✓"}
        checks = [f"{sign} {check.name}" for kind, sign in signs.items() for check in pull.checks_that(kind)]
        self.status.setToolTip(plain_text.tooltip("\n".join([pull_summary(pull), *checks[:MOST_CHECKS_NAMED]])))


class StepBar(QFrame):
    def __init__(self, context: Context, steps: Steps) -> None:
        super().__init__()
        self.step = NextStep("", "")
        self._steps = steps
        self._remotes: list[str] = []
        self.setObjectName("footer")
        self._way = QWidget()
        way = QHBoxLayout(self._way)
        way.setContentsMargins(0, 0, 0, 0)
        way.setSpacing(6)
        self._marks = {command: _MarkLabel(context) for command in _ORDER}
        for number, mark in enumerate(self._marks.values()):
            if number:
                way.addWidget(Glyph(context, "arrow-right", "muted"))
            way.addWidget(mark)
        self.remark = plain_text.LineLabel("muted")
        self.button = FlatButton(context, tr("Commit…"))
        self.button.variant = "primary"
        self.button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.button.clicked.connect(self.press)
        self.more = IconButton(context, "chevron-down", tr("Other steps"))
        self.more.clicked.connect(self._offer_others)
        row = QHBoxLayout(self)
        row.setContentsMargins(15, 10, 8, 10)
        row.setSpacing(2)
        row.addWidget(self._way)
        row.addStretch(1)
        row.addWidget(self.remark)
        row.addSpacing(12)
        row.addWidget(self.button)
        row.addWidget(self.more)

    def press(self) -> None:
        """Until git has answered, the button commits."""
        if self.step.command or not self.step.title:
            self._steps.run(self.step.command or "commit")

    def show_standing(self, standing: Standing, pull: PullRequest | None) -> None:
        self.step = next_step(standing, pull)
        self._remotes = [name for name in standing.route.remotes if name != standing.route.remote]
        self.button.set_label(self.step.title)
        self.button.variant = "primary" if self.step.command else "outlined"
        self.button.setEnabled(bool(self.step.command))
        self.remark.setText(self.step.remark)
        self.remark.setToolTip(plain_text.tooltip(self.step.remark))
        is_pushed = bool(standing.route.pushed) and not standing.ahead
        done = not standing.uncommitted, is_pushed and not standing.uncommitted, pull is not None
        titles = tr("Commit"), tr("Push"), tr("Open pull request")
        for (command, label), title, is_done in zip(self._marks.items(), titles, done, strict=True):
            if command == self.step.command:
                label.say(Mark("circle-dot", "accent", title), ink="ink")
            elif is_done:
                label.say(Mark("circle-check", "success", title), ink="muted")
            else:
                label.say(Mark("circle", "muted", title))

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self._way.setVisible(self.width() >= ROOM_FOR_STEPS)

    def _offer_others(self) -> None:
        menu = Menu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for command in (*_ORDER, "", "fetch", "force_push", "switch_branch"):
            if command:
                menu.addAction(tr(COMMANDS[command].title), partial(self._steps.run, command))
            else:
                menu.addSeparator()
        for remote in self._remotes:
            menu.addAction(
                tr("Push to {remote}", remote=remote).replace("&", "&&"), partial(self._steps.push_to, remote)
            )
        size = menu.sizeHint()
        menu.popup(self.more.mapToGlobal(QPoint(self.more.width() - size.width(), -size.height() - 6)))
