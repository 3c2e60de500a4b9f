"""What rows show that takes time to get. Each kind is loaded when the first row asks for it."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import TYPE_CHECKING

from loop_desktop.conversation.reducer import Conversation
from loop_desktop.timeline.rows import Key, Row

if TYPE_CHECKING:
    from loop_desktop.files.gate import Gate
    from loop_desktop.files.source import FileSource
    from loop_desktop.ui.media.cards import Cards
    from loop_desktop.ui.media.figures import Figures
    from loop_desktop.ui.media.thumbnails import Thumbnails

Files = Callable[[Conversation], "FileSource"]


class Shelf:
    """As it is, it serves rows that are painted once; a view overrides the questions about what is on screen."""

    def __init__(self, conversation: Conversation, files: Files | None) -> None:
        self._conversation = conversation
        self._files = files

    @cached_property
    def gate(self) -> "Gate":
        from loop_desktop.files.gate import Gate

        return Gate(self._files(self._conversation) if self._files else None)

    @cached_property
    def figures(self) -> "Figures":
        from loop_desktop.ui.media.figures import Figures

        return Figures(self)

    @cached_property
    def thumbnails(self) -> "Thumbnails":
        from loop_desktop.ui.media.thumbnails import Thumbnails

        return Thumbnails(self)

    @cached_property
    def cards(self) -> "Cards":
        from loop_desktop.ui.media.cards import Cards

        return Cards(self)

    def in_use(self) -> list["Figures | Thumbnails | Cards"]:
        return [vars(self)[name] for name in ("figures", "thumbnails", "cards") if name in vars(self)]

    def ratio(self) -> float:
        return 1.0

    def fetches_remote(self) -> bool:
        return False

    def is_paging(self) -> bool:
        return False

    def in_sight(self, key: Key) -> bool:
        return True

    def is_current(self, row: Row) -> bool:
        return True

    def repaint(self, key: Key) -> None: ...

    def lay_out_again(self, keys: Collection[Key]) -> None: ...
