"""A message's rows without parsing any of its Markdown, for finding the way to a row in a huge one."""

from loop_desktop.conversation.messages import Message
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.message_rows import MessageRows
from loop_desktop.timeline.rows import Key, Pending, Row
from loop_desktop.timeline.turns import NO_MARKS, TurnMarks


class _Skeleton(MessageRows):
    def _markdown(self, message: Message, index: int, text: str, *, aside: bool, kind: str = "text") -> list[Row]:
        sections = f"{kind}{index}", f"text{index}-images"
        return [Pending(Key(message.key, section, "rest"), len(text)) for section in sections]


def skeleton_of(message: Message, display: Display, marks: TurnMarks = NO_MARKS) -> list[Row]:
    return _Skeleton(display).build(message, marks)


def stands_for(row: Row, key: Key) -> bool:
    if isinstance(row, Pending):
        return row.key[:2] == (key.message, key.section.removesuffix("-notice"))
    return row.key == key
