"""A message whose rows are ready-made, which lets a timeline show what is no conversation."""

from msgspec.structs import replace

from loop_desktop.conversation.messages import Message
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.rows import Disclosure, Row


class Sheet(Message, frozen=True):
    rows: tuple[Row, ...] = ()
    """If the first is a `Disclosure`, it folds the others."""

    def shown(self, display: Display) -> list[Row]:
        heading, *body = self.rows
        if not isinstance(heading, Disclosure):
            return list(self.rows)
        if display.is_open(heading.key):
            return [replace(heading, expanded=True), *body]
        return [replace(heading, expanded=False)]
