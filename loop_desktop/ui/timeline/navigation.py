"""Moving the focus through rows, prompts, links and buttons with the keyboard."""

from collections.abc import Callable

from loop_desktop.conversation.messages import Role
from loop_desktop.host.language import tr
from loop_desktop.timeline.details import ListingRow, RawRow
from loop_desktop.timeline.failures import next_failure
from loop_desktop.timeline.rows import BatchRow, Disclosure, Key, PanelsRow, Pending, Row, ToolRow
from loop_desktop.timeline.status_rows import STATUS
from loop_desktop.timeline.viewport import TOP
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.timeline.attention import Spot
from loop_desktop.ui.timeline.canvas import Canvas
from loop_desktop.ui.timeline.rows.layout import Host, Layout, Target
from loop_desktop.ui.timeline.scrolling import Scrolling

SIDEWAYS_STEP = 60
PAGE_OVERLAP = 60


class Navigation:
    def __init__(self, canvas: Canvas, scrolling: Scrolling, host: Host, read_text: Callable[[], None]) -> None:
        self._canvas = canvas
        self._scrolling = scrolling
        self._host = host
        self._read_text = read_text
        self._timeline = canvas.timeline
        self._attention = canvas.attention

    def register(self, commands: Commands) -> None:
        commands.register("next_row", lambda: self._step(1))
        commands.register("previous_row", lambda: self._step(-1))
        commands.register("next_prompt", lambda: self._step_prompt(1))
        commands.register("previous_prompt", lambda: self._step_prompt(-1))
        commands.register("next_failure", lambda: self._step_failure(1))
        commands.register("previous_failure", lambda: self._step_failure(-1))
        commands.register("page_down", lambda: self._page(1))
        commands.register("page_up", lambda: self._page(-1))
        commands.register("first", self._first)
        commands.register("latest", self.latest)
        commands.register("activate", self._activate)
        commands.register("expand", lambda: self._open(True))
        commands.register("collapse", lambda: self._open(False))

    def focused_layout(self) -> Layout[Row] | None:
        index = self._timeline.rows.index_of(self._attention.focused)
        if index is None:
            return None
        return self._canvas.delegate.layout(self._timeline.rows[index])

    def focused_target(self) -> Target | None:
        spot = self._attention.focused_spot
        index = self._timeline.rows.index_of(spot[0]) if spot else None
        if index is None:
            targets = []
        else:
            targets = self._canvas.delegate.layout(self._timeline.rows[index]).targets
        return targets[spot[1]] if spot and spot[1] < len(targets) else None

    def latest(self) -> None:
        self._scrolling.stop()
        with self._canvas.changing() as port:
            port.to_end()
            self._focus_in_sight(-1)

    def show_focus(self) -> None:
        """Put the focus ring on a row in sight, without scrolling."""
        if self._attention.focused in self._canvas.drawn:
            self._attention.by_keyboard = True
        else:
            self._focus_in_sight(-1)

    def step_target(self, step: int) -> bool:
        """Focus the next link or button of the row, its message's footer last. Return False past the end."""
        attention = self._attention
        with self._canvas.changing() as port:
            spots = self._spots() if attention.focused in self._canvas.drawn else []
            here = spots.index(attention.focused_spot) if attention.focused_spot in spots else -1
            number = here + step
            attention.focused_spot = spots[number] if 0 <= number < len(spots) else None
            attention.by_keyboard = True
            if attention.focused_spot:
                port.show(attention.focused_spot[0])
        return -1 <= number < len(spots)

    def _spots(self) -> list[Spot]:
        assert self._attention.focused
        rows = self._timeline.rows
        footer = Key(self._attention.focused.message, "footer", 0)
        indexes = [index for key in (self._attention.focused, footer) if (index := rows.index_of(key)) is not None]
        layouts = [self._canvas.delegate.layout(rows[index]) for index in indexes]
        return [(layout.row.key, n) for layout in layouts for n, target in enumerate(layout.targets) if target.by_tab]

    def _focus_in_sight(self, end: int) -> None:
        """Focus the first (0) or last (-1) row in sight, preferring one that is whole."""
        port = self._canvas.port
        rows = [placed for placed in port.placed if placed.row.focusable]
        whole = [placed for placed in rows if placed.y >= 0 and placed.y + placed.height <= port.height]
        if rows:
            self._attention.focus((whole or rows)[end].row.key, by_keyboard=True)

    def _step(self, step: int) -> None:
        self._scrolling.stop()
        with self._canvas.changing() as port:
            focused = self._attention.focused
            if not focused or not any(placed.row.key == focused for placed in port.placed):
                self._focus_in_sight(0 if step > 0 else -1)
                if self._attention.focused == focused:
                    port.scroll_by(step * SIDEWAYS_STEP)
            elif key := self._neighbour(focused, step):
                self._attention.focus(key, by_keyboard=True)
                port.settle()
                port.show(key)
            else:
                self._attention.by_keyboard = True
                port.scroll_by(step * port.height)

    def _neighbour(self, key: Key, step: int) -> Key | None:
        rows = self._timeline.rows
        distance = step
        while True:
            index = (rows.index_of(key) or 0) + distance
            if index < 0 and self._timeline.start:
                self._timeline.reveal()
            elif not 0 <= index < len(rows):
                return None
            elif isinstance(rows[index], Pending):
                self._timeline.resolve(index)
            elif rows[index].focusable:
                return rows[index].key
            else:
                distance += step

    def _step_prompt(self, step: int) -> None:
        self._scrolling.stop()
        with self._canvas.changing() as port:
            if not port.placed:
                return
            conversation = self._timeline.conversation
            focused = self._attention.focused
            top = next(
                (placed for placed in port.placed if placed.y + placed.height > TOP + port.covered), port.placed[0]
            )
            here = focused if focused and focused in self._canvas.drawn else top.row.key
            messages = conversation.messages
            if here.message == STATUS:
                start = len(messages)
            else:
                start = conversation.index_of(here.message) or 0
            for index in range(start + step, len(messages) if step > 0 else -1, step):
                if messages[index].role is Role.USER:
                    key = self._timeline.rows[self._timeline.first_row_of(messages[index].key)].key
                    own = (row.key for row in self._timeline.rows_of(key.message) if row.focusable)
                    self._attention.focus(next(own, key), by_keyboard=True)
                    port.to_row(key)
                    return
            if step > 0:
                port.to_end()
            else:
                port.to_start()

    def _step_failure(self, step: int) -> None:
        self._scrolling.stop()
        with self._canvas.changing() as port:
            if not port.placed:
                return
            here = self._attention.focused
            in_sight = list(self._canvas.drawn)
            if here is None or here not in in_sight:
                here = in_sight[0 if step > 0 else -1]
            key = next_failure(self._timeline, here, step)
            if key is None:
                self._canvas.context.show_toast(tr("No later failure.") if step > 0 else tr("No earlier failure."))
                return
            self._timeline.row_index(key)
            self._attention.focus(key, by_keyboard=True)
            port.settle()
            if key in in_sight:
                port.show(key)
            else:
                port.to_row(key, port.height // 3)

    def _page(self, step: int) -> None:
        self._scrolling.glide(step * max(PAGE_OVERLAP, self._canvas.port.height - PAGE_OVERLAP))

    def _first(self) -> None:
        self._scrolling.stop()
        with self._canvas.changing() as port:
            port.to_start(lambda: self._focus_in_sight(0))

    def _in_sight(self) -> Layout[Row] | None:
        """Return the focused row, after bringing it back if it has been scrolled away."""
        with self._canvas.changing() as port:
            self._attention.by_keyboard = True
            if self._attention.focused and self._attention.focused not in self._canvas.drawn:
                port.show(self._attention.focused)
        return self.focused_layout()

    def _activate(self) -> None:
        layout = self._in_sight()
        if target := self.focused_target() or (layout and layout.default_target()):
            target.run(self._host)
        elif layout and layout.boxes:
            self._read_text()

    def _open(self, opening: bool) -> None:
        layout = self._in_sight()
        if not layout:
            return
        row = layout.row
        if isinstance(row, Disclosure) and row.expanded is (not opening):
            self._host.toggle(row.key)
        elif layout.scroll(None, SIDEWAYS_STEP if opening else -SIDEWAYS_STEP, 0):
            self._canvas.repaint_row(None)
        elif not opening and (parent := self._parent_of(row)):
            with self._canvas.changing() as port:
                self._attention.focus(parent, by_keyboard=True)
                port.show(parent)

    def _parent_of(self, row: Row) -> Key | None:
        rows = self._timeline.rows
        if isinstance(row, ToolRow) and row.in_batch:
            kinds: tuple[type[Row], ...] = (BatchRow,)
        elif isinstance(row, PanelsRow | RawRow | ListingRow) and row.in_batch:
            kinds = (ToolRow, BatchRow)
        elif isinstance(row, PanelsRow):
            kinds = (ToolRow,)
        else:
            return None
        above = (rows[index] for index in range((rows.index_of(row.key) or 0) - 1, -1, -1))
        return next((each.key for each in above if isinstance(each, kinds)), None)
