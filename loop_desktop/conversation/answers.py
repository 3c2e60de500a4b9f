"""Checking the user's answer to a question, and putting it into words."""

import math
import re
from datetime import date, datetime

from loop_desktop.conversation.state import AnswerRule, Question, Reply
from loop_desktop.host.language import tr, translatable

_SHAPES = {
    "number": translatable("Enter a number."),
    "integer": translatable("Enter a whole number."),
    "email": translatable("Enter an email address."),
    "uri": translatable("Enter a full address, such as https://example.com."),
    "date": translatable("Enter a date, such as 2030-12-31."),
    "date-time": translatable("Enter a date and time, such as 2030-12-31T09:00:00Z."),
}


def in_words(question: Question, reply: Reply) -> str:
    labels = [choice.label for choice in question.choices if choice.id in reply.choices]
    return ", ".join(filter(None, (*labels, reply.text)))


def fault_in(question: Question, reply: Reply) -> str:
    """Return why an answer cannot be given, or nothing if it can."""
    rule = question.rule
    if reply.is_skipped:
        return ""
    if question.choices:
        least = tr("Choose at least {n}.", n=_plain(rule.least))
        most = tr("Choose at most {n}.", n=_plain(rule.most))
        return _beyond(rule, len(reply.choices), least, most) if question.multiple else ""
    if not _has_shape(rule.kind, reply.text):
        return tr(_SHAPES[rule.kind])
    if rule.kind in ("number", "integer"):
        least = tr("Enter at least {n}.", n=_plain(rule.least))
        most = tr("Enter at most {n}.", n=_plain(rule.most))
        return _beyond(rule, float(reply.text), least, most)
    if not _matches(rule.pattern, reply.text):
        return tr("The answer must match {pattern}", pattern=rule.pattern)
    least = tr("Enter at least {n} characters.", n=_plain(rule.least))
    most = tr("Enter at most {n} characters.", n=_plain(rule.most))
    return _beyond(rule, len(reply.text), least, most)


def _beyond(rule: AnswerRule, amount: float, too_little: str, too_much: str) -> str:
    if rule.least is not None and amount < rule.least:
        return too_little
    if rule.most is not None and amount > rule.most:
        return too_much
    return ""


def _plain(bound: float | None) -> str:
    return f"{bound or 0:.15g}"


def _has_shape(kind: str, text: str) -> bool:
    try:
        match kind:
            case "number":
                return math.isfinite(float(text))
            case "integer":
                return math.isfinite(int(text))
            case "date":
                return date.fromisoformat(text).isoformat() == text
            case "date-time":
                return datetime.fromisoformat(text).tzinfo is not None
            case "email":
                return bool(re.fullmatch(r"[^@\s]+@[^@\s]+", text))
            case "uri":
                return bool(re.fullmatch(r"[A-Za-z][\w+.-]*:\S+", text))
    except (ValueError, OverflowError):
        return False
    return True


def _matches(pattern: str, text: str) -> bool:
    try:
        return bool(re.search(pattern, text))
    except re.error:
        # The pattern is JavaScript's, so the agent is left to judge.
        return True
