"""The rows after the last message, which tell of the conversation as a whole."""

from loop_desktop.conversation.delivery import BEFORE_ANY_PROMPT
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.language import plural, tr
from loop_desktop.timeline.details import plan_rows
from loop_desktop.timeline.message_rows import pieces
from loop_desktop.timeline.milestone_rows import milestone_rows
from loop_desktop.timeline.rows import ActivityRow, ErrorRow, Key, NoteRow, Row

STATUS = ""
"""Stands for the message's key in these rows' keys."""


def status_rows(conversation: Conversation) -> list[Row]:
    built = plan_rows(STATUS, "plan", conversation.plan.steps, in_batch=False)
    if not conversation.messages and (early := conversation.milestones.get(BEFORE_ANY_PROMPT)):
        built += milestone_rows(STATUS, early.milestones)
    if conversation.is_waiting:
        built.append(ActivityRow(Key(STATUS, "activity", 0), tr("Waiting for you"), None))
    elif conversation.is_cut_off and (conversation.running or conversation.elsewhere.is_working):
        built.append(ActivityRow(Key(STATUS, "activity", 0), tr("Waiting for the connection"), None))
    elif conversation.elsewhere.is_working:
        built.append(ActivityRow(Key(STATUS, "activity", 0), tr("Working in another program…"), None))
    elif conversation.running:
        built.append(
            ActivityRow(Key(STATUS, "activity", 0), conversation.run.status, conversation.run.compacting_since)
        )
    if conversation.info.is_blank:
        built.append(NoteRow(Key(STATUS, "blank", 0), "triangle-alert", tr("No message was found in this file.")))
    if skipped := conversation.info.skipped_records:
        words = plural(
            skipped,
            "{n} record in this file could not be read and is not shown.",
            "{n} records in this file could not be read and are not shown.",
        )
        built.append(NoteRow(Key(STATUS, "skipped", 0), "triangle-alert", words))
    problem = conversation.problem
    # One that can be retried has a card by the composer instead.
    if problem.text and not problem.can_retry:
        built += pieces(ErrorRow, STATUS, "problem", "\n\n".join(filter(None, (problem.text, problem.details))))
    return built
