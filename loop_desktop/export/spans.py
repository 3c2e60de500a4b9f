"""Rows as an export wants them: the pieces of a long block joined again, and cut to a selection."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from loop_desktop.conversation.messages import Role
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.folders import folder_name
from loop_desktop.host.language import tr
from loop_desktop.markup.blocks import Code, Prose, Table
from loop_desktop.markup.table_pieces import whole_rows
from loop_desktop.timeline.days import span_label
from loop_desktop.timeline.rows import BlockRow, DayRow, Piece, PromptFoldRow, PromptRow, Row
from loop_desktop.timeline.text import Position
from loop_desktop.timeline.timeline import Timeline


class RowSpan(NamedTuple):
    row: Row
    start: int = 0
    end: int | None = None
    """The selected range of the row's text."""


def spans(timeline: Timeline, start: Position | None = None, end: Position | None = None) -> Iterator[RowSpan]:
    group: list[RowSpan] = []
    inside = start is None
    for row in timeline.all_rows(start.key.message if start else None):
        if isinstance(row, PromptFoldRow):
            row = PromptRow(row.key, row.hidden, first=False)
        first = start.offset if start and row.key == start.key else None
        last = end.offset if end and row.key == end.key else None
        if inside := inside or first is not None:
            if group and not _continues(row):
                yield _joined(group)
                group = []
            group.append(RowSpan(row, first or 0, last))
        if last is not None:
            break
    if group:
        yield _joined(group)


def _continues(row: Row) -> bool:
    if isinstance(row, BlockRow):
        return not row.block.first
    return isinstance(row, Piece) and not row.first


def _joined(group: list[RowSpan]) -> RowSpan:
    if len(group) == 1:
        return group[0]
    rows = [span.row for span in group]
    row = rows[0]
    blocks = [row.block for row in rows if isinstance(row, BlockRow)]
    if isinstance(row, Piece):
        row = replace(row, content="".join(piece.text() for piece in rows))
    elif isinstance(block := blocks[0], Code):
        row = replace(row, block=replace(block, text="".join(b.text for b in blocks if isinstance(b, Code))))
    elif isinstance(block, Table):
        tables = [b for b in blocks if isinstance(b, Table)]
        row = replace(row, block=replace(block, rows=whole_rows(tables), ends_in=tables[-1].ends_in))
    elif isinstance(final := blocks[-1], Prose):
        source = "".join(b.source for b in blocks if isinstance(b, Prose))
        references = max(b.references for b in blocks)
        row = replace(row, block=replace(block, source=source, level=final.level, references=references))
    end = group[-1].end
    return RowSpan(row, group[0].start, None if end is None else len(row.text()) - max(0, len(rows[-1].text()) - end))


def with_speakers(timeline: Timeline) -> Iterator[tuple[str, RowSpan]]:
    """Yield every span, with the speaker's name where that changes and an empty one elsewhere."""
    conversation = timeline.conversation
    spoke = ""
    for span in spans(timeline):
        message = conversation.message(span.row.key.message)
        name = ""
        if isinstance(span.row, DayRow):
            message = None
        if message and message.role is Role.USER and spoke != message.key:
            name = tr("You")
            spoke = message.key
        elif message and message.role is Role.ASSISTANT and spoke:
            name = agent_name(conversation.info.agent) or tr("Assistant")
            spoke = ""
        yield name, span


def byline(conversation: Conversation) -> str:
    """Return what stands under an export's title: the agent, the project's name and the dates."""
    info = conversation.info
    if not (dates := span_label(conversation.messages)) and not info.agent:
        return ""
    return " · ".join(filter(None, (agent_name(info.agent), folder_name(info.project), dates)))
