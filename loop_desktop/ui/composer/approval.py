"""The card on which an agent asks for permission."""

import json
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QVBoxLayout

from loop_desktop.conversation.messages import ToolCall, ToolKind
from loop_desktop.conversation.state import Answer, Approval
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.roles import set_role
from loop_desktop.ui.composer.agent_words import translated
from loop_desktop.ui.composer.card_area import CardArea
from loop_desktop.ui.composer.diff import ApprovalDiff
from loop_desktop.ui.composer.excerpt import Excerpt, FileList, visible
from loop_desktop.ui.composer.plan_copy import PlanCopy
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, Glyph

LONGEST_LABEL = 40
_ABOVE_ANSWERS = 150
_MOST_NUMBERED = 9
_NARROWEST_REASON = 320


def question(approval: Approval) -> str:
    call = approval.call
    if approval.is_about_trust:
        return tr("Trust this folder?")
    if call.proposal:
        return tr("Go ahead with this plan?")
    if call.kind is ToolKind.COMMAND:
        return tr("Allow this command?")
    if call.changes or call.kind in (ToolKind.EDIT, ToolKind.WRITE):
        return tr("Allow this change?")
    return tr("Allow this action?")


def request_text(call: ToolCall) -> str:
    arguments = call.arguments
    if call.kind is ToolKind.COMMAND:
        command = arguments.get("command") if isinstance(arguments, dict) else None
        if exact := command if isinstance(command, str) and command else call.target:
            return exact
    if arguments and not isinstance(arguments, str):
        arguments = json.dumps(arguments, indent=2, ensure_ascii=False)
    return "\n".join(dict.fromkeys(filter(None, (call.title or call.name, arguments or call.target))))


def _short_label(answer: Answer, approval: Approval) -> str:
    """A lasting answer that is too long for its button is spelled out under it."""
    lasting = [each for each in approval.answers if each.lasting and each.allows and len(each.label) > LONGEST_LABEL]
    if answer not in lasting or approval.call.proposal:
        return translated(answer.label)
    return tr("Always allow") + (f" ({lasting.index(answer) + 1})" if len(lasting) > 1 else "")


def _remarks(approval: Approval) -> Iterator[str]:
    """Say what each lasting answer covers, once for those that cover the same."""
    names: dict[str, list[str]] = {}
    for answer in approval.answers:
        name = _short_label(answer, approval)
        if answer.covers:
            names.setdefault(answer.covers, []).append(name)
        elif name != translated(answer.label):
            yield f"{name}: {answer.label}"
    for scope, sharing in names.items():
        yield tr("“{answer}” covers: {scope}", answer=" / ".join(sharing), scope=scope)


class ApprovalCard(QFrame):
    """It never takes the focus, so that typing cannot answer it."""

    def __init__(
        self, context: Context, approval: Approval, answered: Callable[[Answer], None], explained: Callable[[], None]
    ) -> None:
        """`explained` rejects with what is in the composer."""
        super().__init__()
        set_role(self, QAccessible.Role.Grouping)
        self.approval = approval
        self._reject_key = context.keymap.label("reject").replace("+", " ")
        call = approval.call
        self.setObjectName("card")
        self.setAccessibleName(question(approval))
        self.setAccessibleDescription(" ".join((call.target or call.title, approval.reason)).strip())
        title = plain_text.label(question(approval), "question")
        title.setWordWrap(False)
        self._more = plain_text.LineLabel("muted")
        top = QHBoxLayout()
        top.setSpacing(8)
        top.addWidget(Glyph(context, "hand", "warning"), alignment=Qt.AlignmentFlag.AlignTop)
        self._heading = QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self._heading.addWidget(title, alignment=Qt.AlignmentFlag.AlignTop)
        self._title = title
        top.addLayout(self._heading, 1)
        reason = CardArea()
        reason.column.addWidget(plain_text.label(translated(approval.reason[:2000]), "muted"))
        if not approval.is_about_trust:
            self._heading.addWidget(reason, 1)
        top.addWidget(self._more, alignment=Qt.AlignmentFlag.AlignTop)
        self.diff = ApprovalDiff(context, call) if call.changes else None
        self.plan = PlanCopy(context, call.proposal.text) if call.proposal else None
        self.body: Excerpt | None = None
        if approval.is_about_trust:
            self.body = FileList(context, call.target)
        elif not (call.changes or call.proposal) or call.kind is ToolKind.COMMAND:
            self.body = Excerpt(context, tr("Request"), request_text(call))
        self._answers = QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self._answers.setSpacing(8)
        self._rest = QBoxLayout(QBoxLayout.Direction.TopToBottom)
        for shown in filter(None, (self.body, self.diff, self.plan)):
            self._rest.addWidget(shown)
        self._answers_area = CardArea()
        self._answers_area.column.addLayout(self._answers)
        self._rest.addWidget(self._answers_area)
        self._rest.setSpacing(8)
        self._answers.addStretch(1)
        self.buttons: dict[str, FlatButton] = {}
        # The key that is pressed by habit never gives a lasting permission.
        self.allow = next((a for a in approval.answers if a.allows and not a.lasting), None)
        self.reject = next((a for a in approval.answers if not a.allows and not a.lasting), None)
        ordered = sorted(approval.answers, key=lambda a: (a.allows, not a.lasting))
        others = [answer for answer in ordered if answer not in (self.allow, self.reject)]
        self.numbered = [answer for answer in others if not answer.lasting][:_MOST_NUMBERED]
        self.lasting = [answer for answer in others if answer.lasting]
        keys = {self.allow: "allow", self.reject: "reject"}
        keys |= dict.fromkeys(self.lasting[:1], "lasting_answers")
        keys |= {answer: f"answer_{number}" for number, answer in enumerate(self.numbered, 1)}
        for answer in ordered:
            key = keys.get(answer, "")
            button = FlatButton(context, _short_label(answer, approval), hint=key and context.keymap.label(key))
            button.variant = "primary" if answer is self.allow else "outlined"
            button.setToolTip(plain_text.tooltip(translated(answer.label)))
            button.clicked.connect(partial(lambda chosen, _checked=False: answered(chosen), answer))
            self._answers.addWidget(button)
            self.buttons[answer.id] = button
        label = tr("Ask for these changes") if call.proposal else tr("Reject with your message")
        self.explain = FlatButton(context, label, hint=self._reject_key)
        self.explain.variant = "outlined"
        self.explain.clicked.connect(lambda: explained())
        self.explain.hide()
        self._answers.insertWidget(1 + sum(not answer.allows for answer in approval.answers), self.explain)
        column = QVBoxLayout(self)
        column.setContentsMargins(14, 12, 14, 10)
        column.setSpacing(8)
        column.addLayout(top)
        if approval.is_about_trust:
            column.addWidget(reason)
        column.addLayout(self._rest)
        remarks = CardArea()
        for remark in _remarks(approval):
            remarks.column.addWidget(plain_text.label(visible(remark), "position"))
        column.addWidget(remarks)
        remarks.setVisible(remarks.column.count() > 0)

    def focus_lasting(self) -> None:
        """Move the focus to the next lasting answer. It takes Enter to give one, so no single key does."""
        buttons = [self.buttons[answer.id] for answer in self.lasting]
        focused = next((number for number, button in enumerate(buttons) if button.hasFocus()), -1)
        buttons[(focused + 1) % len(buttons)].setFocus(Qt.FocusReason.TabFocusReason)

    def offer_explaining(self, offered: bool) -> None:
        """The key for rejecting then takes the composer's text along."""
        if self.reject and offered == self.explain.isHidden():
            self.explain.setVisible(offered)
            plain = self.buttons[self.reject.id]
            plain.hint = "" if offered else self._reject_key
            plain.set_label(plain.label)
            self._arrange()

    def show_others(self, count: int) -> None:
        self._more.setText(
            plural(count, "{n} more request is waiting", "{n} more requests are waiting") if count else ""
        )

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self._arrange()

    def _arrange(self) -> None:
        direction = QBoxLayout.Direction
        room = self.width() - 28
        if self.approval.reason and room - self._title.sizeHint().width() < _NARROWEST_REASON:
            self._heading.setDirection(direction.TopToBottom)
        else:
            self._heading.setDirection(direction.LeftToRight)
        # The answers are the last to scroll.
        self._answers_area.least = max(CardArea.least, self.maximumHeight() - _ABOVE_ANSWERS)
        self._answers_area.updateGeometry()
        buttons = sum(
            button.sizeHint().width() + 8
            for button in (*self.buttons.values(), self.explain)
            if button.isVisibleTo(self)
        )
        self._answers.setDirection(direction.LeftToRight if buttons <= room + 8 else direction.TopToBottom)
        if self.body and not self.diff and self.body.blockCount() == 1:
            width = self.body.fontMetrics().horizontalAdvance(self.body.toPlainText()[:500].expandtabs(4)) + 16
            beside = width + buttons <= room
            self.body.setMinimumWidth(width if beside else 0)
            self.body.setMaximumWidth(width if beside else room)
            self._rest.setDirection(direction.LeftToRight if beside else direction.TopToBottom)
            self._rest.setStretch(1, beside)
