"""What a screen reader says for a row: who spoke, what kind of block it is, and its words."""

from loop_desktop.conversation.messages import Role
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.language import plural, tr, translatable
from loop_desktop.timeline import change_rows, details, rows
from loop_desktop.timeline.decisions import in_plan
from loop_desktop.timeline.rows import Row
from loop_desktop.ui.timeline.rows.layout import Layout

_KINDS: dict[type[Row], str] = {
    rows.DiagramRow: translatable("Diagram"),
    rows.FormulaRow: translatable("Formula"),
    rows.FileRow: translatable("File card"),
    rows.AttachmentRow: translatable("Attachment"),
    rows.ErrorRow: translatable("Error"),
    details.ListingRow: translatable("Lines of a file"),
    change_rows.CardTitleRow: translatable("Card of changed files"),
}


def row_name(layout: Layout[Row], conversation: Conversation) -> str:
    row = layout.row
    words = layout.spoken()
    if kind := _kind(row):
        words = tr("{kind}: {words}", kind=kind, words=words)
    if isinstance(row, rows.PromptRow) and row.first:
        return tr("You said: {words}", words=words)
    if _begins_reply(row, conversation):
        return tr("{agent} said: {words}", agent=agent_name(conversation.info.agent) or tr("The agent"), words=words)
    return words or tr("Separator")


def _kind(row: Row) -> str:
    """A long block is cut into rows, of which the first tells its kind."""
    if isinstance(row, rows.BlockRow) and not row.block.first:
        return ""
    if type(row) in _KINDS:
        return tr(_KINDS[type(row)])
    if isinstance(row, rows.TableRow):
        return plural(len(row.block.aligns), "Table with {n} column", "Table with {n} columns")
    if isinstance(row, rows.CodeRow) and row.block.language:
        return tr("Code in {language}", language=row.block.language)
    if isinstance(row, rows.CodeRow):
        return tr("Code")
    return ""


def _begins_reply(row: Row, conversation: Conversation) -> bool:
    if not isinstance(row, rows.BlockRow) or row.aside or row.key.item != 0 or in_plan(row.key):
        return False
    message = conversation.message(row.key.message)
    return bool(message and message.role is Role.ASSISTANT and row.key.section.startswith("text"))
