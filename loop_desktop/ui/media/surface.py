"""What the loaders of pictures, figures and files need of whatever shows the rows."""

from collections.abc import Collection

from loop_desktop.timeline.rows import Key, Row


class Surface:
    """As it is, it serves rows that are painted once; a view overrides the questions about what is on screen."""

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
