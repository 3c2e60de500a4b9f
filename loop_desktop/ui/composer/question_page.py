"""One question on the card: its text, its numbered choices, and a line for an answer of the user's own."""

from html import escape

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QHBoxLayout, QLabel, QLineEdit, QVBoxLayout, QWidget

from loop_desktop.conversation.state import Choice, Question, Reply
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.composer.excerpt import Excerpt
from loop_desktop.ui.timeline.markdown_browser import MarkdownBrowser, plain_words
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import Glyph

ROW = 32
_MOST_KEYS = 9


def _key_for(context: Context, number: int) -> str:
    """Return the key that picks an answer, or nothing if it has none."""
    if number > _MOST_KEYS:
        return ""
    return context.keymap.label(f"answer_{number}").replace("+", " ")


class _NumberedRow(QAbstractButton):
    """A row with a key cap, which stands out while it is part of the answer."""

    entered = Signal()

    def __init__(self, context: Context, number: int, content: QWidget, *, ticks: bool) -> None:
        super().__init__()
        self._context = context
        self._key = _key_for(context, number)
        widest = max(QFontMetrics(font(12)).horizontalAdvance(_key_for(context, n)) for n in range(1, _MOST_KEYS + 1))
        self._cap = QRectF(10, 5, max(22, widest + 12), 22)
        self._ticks = ticks
        self.setCheckable(True)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        content.setMinimumHeight(ROW - 10)
        row = QHBoxLayout(self)
        row.setContentsMargins(round(self._cap.right()) + 8, 5, 30 if ticks else 10, 5)
        row.addWidget(content)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if not self.isChecked():
                self.click()
            self.entered.emit()
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.focusNextPrevChild(event.key() == Qt.Key.Key_Down)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent, /) -> None:
        theme = self._context.theme
        cap = self._cap
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme["focus"] if self.hasFocus() else Qt.PenStyle.NoPen)
            if self.isChecked() or self.underMouse():
                painter.setBrush(theme["selected" if self.isChecked() else "hover"])
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme["accent_solid" if self.isChecked() else "chip"])
            painter.drawRoundedRect(cap, 6, 6)
            painter.setFont(font(12))
            painter.setPen(theme["on_accent" if self.isChecked() else "ink"])
            painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, self._key)
            if self._ticks:
                centre = QPointF(self.width() - 17, cap.center().y())
                draw_icon(painter, "square-check" if self.isChecked() else "square", theme["muted"], centre, 15)


class _ChoiceText(QLabel):
    def __init__(self, context: Context, title: str, description: str) -> None:
        super().__init__(wordWrap=True)
        self._context = context
        self._title = title
        self._description = description
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setMinimumWidth(1)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        context.changed.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        muted = f'<span style="color:{self._context.theme.css("muted")}">{escape(self._description)}</span>'
        self.setText(f'<span style="white-space:pre-wrap">{escape(self._title)}  {muted}</span>')


class QuestionPage(QWidget):
    changed = Signal()
    entered = Signal()
    """Enter was pressed on a choice or in the text field."""

    def __init__(self, context: Context, question: Question, intro: str, position: str, reply: Reply | None) -> None:
        super().__init__()
        self.question = question
        self.choices: list[QAbstractButton] = []
        self.own: QLineEdit | None = None
        self._context = context
        self._own_row: QAbstractButton | None = None
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(1)
        self._add_heading(intro, position)
        if question.url:
            self._column.addWidget(Excerpt(context, tr("Address"), question.url))
        else:
            for choice in question.choices:
                self._add_choice(choice, chosen=bool(reply and choice.id in reply.choices))
        if question.takes_text:
            self._add_field(reply.text if reply else "")

    def reply(self) -> Reply:
        pairs = zip(self.question.choices, self.choices, strict=False)
        chosen = tuple(choice.id for choice, row in pairs if row.isChecked())
        typed = self.own.text() if self.own else ""
        return Reply(self.question.id, chosen, typed if self.question.secret else typed.strip())

    def answer_count(self) -> int:
        return len(self.choices) + bool(self.own)

    def pick(self, number: int) -> None:
        """The number after the last choice goes to the text field."""
        if number <= len(self.choices):
            self.choices[number - 1].click()
        elif self.own:
            self.own.setFocus()

    def _add_heading(self, intro: str, position: str) -> None:
        text = MarkdownBrowser(self._context, self.question.text)
        text.setProperty("asks", True)
        words = QVBoxLayout()
        words.setSpacing(2)
        words.addWidget(text)
        for remark in filter(None, (self.question.note, intro)):
            words.addWidget(MarkdownBrowser(self._context, remark, ink="muted"))
        counter = plain_text.label(position, "position")
        counter.setWordWrap(False)
        top = QHBoxLayout()
        top.setContentsMargins(3, 0, 3, 8)
        top.setSpacing(8)
        top.addWidget(Glyph(self._context, "hand", "warning"), alignment=Qt.AlignmentFlag.AlignTop)
        top.addLayout(words, 1)
        top.addWidget(counter, alignment=Qt.AlignmentFlag.AlignTop)
        self._column.addLayout(top)

    def _add_choice(self, choice: Choice, *, chosen: bool) -> None:
        title = choice.label
        if choice.id == self.question.recommended:
            title = tr("{choice} (recommended)", choice=choice.label)
        text = _ChoiceText(self._context, title, choice.description)
        row = _NumberedRow(self._context, len(self.choices) + 1, text, ticks=self.question.multiple)
        row.setAccessibleName(title)
        row.setAccessibleDescription(choice.description)
        row.setChecked(chosen)
        row.clicked.connect(lambda: self._chose(row))
        row.entered.connect(self.entered)
        self.choices.append(row)
        self._column.addWidget(row)

    def _add_field(self, text: str) -> None:
        own = QLineEdit(text, placeholderText=tr("Something else…") if self.choices else tr("Your answer"))
        own.setObjectName("own")
        own.setAccessibleName(plain_words(self.question.text))
        if self.question.secret:
            own.setEchoMode(QLineEdit.EchoMode.Password)
        own.textEdited.connect(self._typed)
        own.returnPressed.connect(self.entered)
        row = _NumberedRow(self._context, len(self.choices) + 1, own, ticks=False)
        row.setAccessibleName(own.placeholderText())
        row.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        row.setChecked(bool(text))
        row.clicked.connect(self._to_field)
        self.own = own
        self._own_row = row
        self._column.addWidget(row)

    def _to_field(self) -> None:
        assert self.own
        self.own.setFocus()
        self._mark_field()

    def _chose(self, row: QAbstractButton) -> None:
        if not self.question.multiple:
            for other in self.choices:
                other.setChecked(other is row)
            if self.own:
                # Unlike `clear`, this can be undone.
                self.own.selectAll()
                self.own.backspace()
                self._mark_field()
        self.changed.emit()

    def _typed(self) -> None:
        assert self.own
        if not self.question.multiple and self.own.text():
            for row in self.choices:
                row.setChecked(False)
        self._mark_field()
        self.changed.emit()

    def _mark_field(self) -> None:
        assert self.own
        assert self._own_row
        self._own_row.setChecked(bool(self.own.text()))
