"""The rows of a proposed plan, and of questions with their answers."""

from loop_desktop.conversation.messages import UNFINISHED, Text, ToolCall, Verdict
from loop_desktop.host.language import plural, tr, translatable
from loop_desktop.markup.inline import Inline, inline
from loop_desktop.timeline.rows import Key, NoteRow, Row

PLAN = "proposal"
"""Begins the section of every row inside a plan's card."""

_VERDICTS = {
    Verdict.NONE: translatable("Plan"),
    Verdict.APPROVED: translatable("Plan · you approved it"),
    Verdict.REJECTED: translatable("Plan · you asked for changes"),
    Verdict.SKIPPED: translatable("Plan · you skipped it"),
}


class PlanHeaderRow(Row, frozen=True):
    """Like a code block's language, it is no part of the text."""

    plan: Text

    def spoken(self) -> str:
        return tr(_VERDICTS[self.plan.verdict or Verdict.NONE])


class PlanEndRow(Row, frozen=True):
    focusable = False

    def estimate(self) -> int:
        return 18


class AnswerRow(Row, frozen=True):
    question: str
    answer: str
    waiting: bool

    def asked(self) -> Inline:
        """The question is Markdown. The answer is shown as it was typed."""
        return inline(self.question)

    def text(self) -> str:
        if self.answer or self.waiting:
            return f"{self.asked().text} {self.answer}".rstrip()
        return tr("{question} (not answered)", question=self.asked().text)

    def join(self) -> str:
        return "\n"


def in_plan(key: Key) -> bool:
    return key.section.startswith(PLAN)


def plan_card(message: str, index: int, plan: Text, body: list[Row]) -> list[Row]:
    """Pictures follow the card."""
    inside = [row for row in body if not row.key.section.endswith("-images")]
    header = PlanHeaderRow(Key(message, f"{PLAN}-header", index), plan)
    return [header, *inside, PlanEndRow(Key(message, f"{PLAN}-end", index)), *body[len(inside) :]]


def question_rows(message: str, index: int, call: ToolCall) -> list[Row]:
    count = plural(len(call.questions), "Asked {n} question", "Asked {n} questions")
    waiting = call.status in UNFINISHED
    answers = (
        AnswerRow(Key(message, f"answers{index}", number), asked.question, asked.answer, waiting)
        for number, asked in enumerate(call.questions)
    )
    return [NoteRow(Key(message, "questions", index), "message-circle", count), *answers]
