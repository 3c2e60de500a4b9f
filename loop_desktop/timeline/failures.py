"""Finding the rows that tell of a failure."""

from collections.abc import Iterator

from loop_desktop.conversation.messages import Ending, Message, ToolCall, ToolResult, ToolStatus
from loop_desktop.timeline.rows import BatchRow, ErrorRow, Key, Row, ToolRow
from loop_desktop.timeline.skeleton import stands_for
from loop_desktop.timeline.timeline import Timeline


def next_failure(timeline: Timeline, here: Key, step: int) -> Key | None:
    """Return the nearest failure after a row, or before it. No text is parsed."""
    messages = timeline.conversation.messages
    start = timeline.conversation.index_of(here.message)
    if start is None:
        start = len(messages)
    for index in range(start, len(messages) if step > 0 else -1, step):
        if index < len(messages) and _has_failure(messages[index]):
            for row in _beyond(timeline.skeleton_of(messages[index])[::step], here):
                if _tells_of_failure(row):
                    return row.key
    return None


def _beyond(rows: list[Row], here: Key) -> Iterator[Row]:
    passed = next((number + 1 for number, row in enumerate(rows) if stands_for(row, here)), 0)
    return iter(rows[passed:])


def _has_failure(message: Message) -> bool:
    return message.ending is Ending.FAILED or any(map(_failed, message.parts))


def _failed(part: object) -> bool:
    if isinstance(part, ToolResult):
        return part.is_error
    return isinstance(part, ToolCall) and part.status is ToolStatus.ERROR and not part.proposal


def _tells_of_failure(row: Row) -> bool:
    if isinstance(row, BatchRow):
        lists_its_calls = row.expanded and len(row.calls) > 1
        return not lists_its_calls and any(map(_failed, row.calls))
    if isinstance(row, ToolRow):
        return _failed(row.call)
    return isinstance(row, ErrorRow) and row.first
