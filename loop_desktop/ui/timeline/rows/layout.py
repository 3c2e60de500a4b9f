"""What every kind of row provides: its height, its painting, and what is under a point.

A layout's origin is the top of its row at the left edge of the column. It lives only as long as a cache keeps it, so
whatever must last goes into `Frame.memory`. Nothing that a layout holds may refer back to it, such as a target's
function: it would keep its row, which can be megabytes, until the cycle collector happens to run.
"""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from msgspec import Struct, field
from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QPainter

from loop_desktop.markup.highlight import Span
from loop_desktop.markup.inline import Link
from loop_desktop.markup.terminal import Terminal
from loop_desktop.timeline.calls import RowRequest
from loop_desktop.timeline.rows import CodeRow, GalleryRow, Key, Row
from loop_desktop.timeline.timeline import Timeline
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.media.row_media import RowMedia
from loop_desktop.ui.timeline.text_box import Range, TextBox

R = TypeVar("R", bound=Row, covariant=True)

NARROW = 560
"""Columns narrower than this indent less and stack their panels."""


class MediaActions(Protocol):
    """What pressing a picture, a diagram or a file does."""

    def thumbnail(self, row: GalleryRow, number: int) -> None: ...
    def image_link(self, key: Key, link: Link) -> None: ...
    def diagram(self, key: Key, source: str) -> None: ...
    def save(self, target: str) -> None: ...
    def preview(self, target: str, card: Key | None) -> None: ...
    def play(self, key: Key, target: str) -> None: ...


class Host(Protocol):
    """What a row's links and buttons can ask of the view."""

    @property
    def opener(self) -> MediaActions: ...

    def toggle(self, key: Key) -> None: ...

    def copy(self, text: str, button: Key | None = None) -> None: ...

    def open_link(self, target: str) -> None: ...

    def show_text(self, title: str, text: str) -> None: ...

    def rebuild(self, message: str) -> None: ...

    def ask(self, request: RowRequest) -> None: ...


class Target(NamedTuple):
    """A link or button in a row."""

    rects: list[QRectF]
    run: Callable[[Host], None]
    name: str = ""
    """Its tooltip and accessible name."""
    address: str = ""
    """A link's destination."""
    text: Callable[[], str] | None = None
    """What copying the row gives while this is in focus."""
    by_mouse: bool = True
    by_tab: bool = True


class Frame(Struct):
    """What rows are laid out in."""

    theme: Theme
    width: int
    timeline: Timeline
    colours: Callable[[CodeRow], list[list[Span]] | None]
    """Gives a piece's syntax colours if they are ready, and has the row repainted once they are."""
    memory: dict[object, Any] = field(default_factory=dict)
    media: RowMedia | None = None
    """Without one, pictures are empty frames and figures are their source."""
    on_paper: bool = False
    """Nothing can scroll, so what is wide must wrap."""
    terminal: Terminal | None = None
    """The colours of a panel that is shown at full size."""
    key_of: Callable[[str], str] = lambda _: ""
    """Gives the key of a command, for a button to name."""


class PaintState(NamedTuple):
    """How the reader and the clock affect a row's painting."""

    now: int = 0
    animates: bool = False
    hovered: bool = False
    focused: bool = False
    in_active_message: bool = False
    """Some row of the same message is hovered or focused."""
    touch: bool = False
    """There is no hovering, so what it would reveal is always shown."""
    target: int | None = None
    """The target under the mouse or in keyboard focus."""
    selection: Range | None = None
    copied: bool | None = None
    """How the last press of this row's copy button went, for a few seconds."""
    toggled_at: int = 0
    """When the row was last opened or closed."""
    spinning_until: int = 0
    """A call that has only just succeeded keeps its spinner until then."""
    in_browser: QRect | None = None
    """The area in which the `QTextBrowser` draws the row's text."""


class Motion(NamedTuple):
    """An area that will look different in `delay` milliseconds."""

    area: QRectF
    delay: int


class Layout(Generic[R]):
    height = 0
    top = 0
    """The blank space above the content."""
    is_prose = False
    """It is one rich text, which the `QTextBrowser` draws while the row has focus."""

    def __init__(self, row: R, frame: Frame) -> None:
        self.row = row
        self.frame = frame
        self.theme = frame.theme
        self.boxes: list[TextBox] = []
        self.targets: list[Target] = []
        self.lay_out()

    def lay_out(self) -> None:
        """Set `height`, `top`, `boxes` and `targets`."""

    def paint_behind(self, painter: QPainter) -> None:
        """Paint the slice of a card that the row lies in."""

    def paint(self, painter: QPainter, state: PaintState) -> None:
        for box in self.boxes:
            box.paint(painter, self.theme, state.selection, state.in_browser)

    def ring(self) -> QRectF:
        """Return the area that the focus ring goes around. It must stay within the row's height."""
        # In a narrow window the scroll bar takes most of the right margin.
        return QRectF(-7, self.top, self.frame.width + 7 + 3, self.height - self.top)

    def offset_at(self, point: QPointF) -> int:
        """Return the offset in the row's text that is nearest to a point."""
        if not self.boxes:
            if point.y() > self.height or point.x() > self.frame.width / 3:
                return len(self.row.text())
            return 0
        return min(self.boxes, key=lambda box: _distance(box.area, point)).offset_at(point)

    def target_at(self, point: QPointF) -> int | None:
        for number, target in enumerate(self.targets):
            if target.by_mouse and any(rect.contains(point) for rect in target.rects):
                return number
        return None

    def default_target(self) -> Target | None:
        """Return what Enter does while the row as a whole has focus."""
        return None

    def tooltip_at(self, point: QPointF) -> str:
        number = self.target_at(point)
        return "" if number is None else self.targets[number].name

    def scroll(self, point: QPointF | None, dx: int, dy: int) -> bool:
        """Scroll the row's own content at a point, and return whether anything moved."""
        return False

    def bring_into_view(self, offset: int) -> None:
        """Scroll the row's own content until an offset in its text shows."""

    def reveal_target(self, number: int) -> None:
        """Scroll the row's own content until a link or button shows."""

    def grip_at(self, point: QPointF) -> Callable[[QPointF], None] | None:
        """Return what to do as a scroll bar at this point is dragged, if there is one."""
        return None

    def motions(self, state: PaintState, now: int) -> list[Motion]:
        return []

    def spoken(self) -> str:
        """Return the row's accessible text, with each drawn formula in words."""
        text = self.row.spoken()
        for box in reversed(self.boxes):
            for inset in reversed(box.insets):
                text = text[: box.base + inset.start] + inset.speech + text[box.base + inset.end :]
        return text

    def copy_text(self) -> str:
        return self.row.text()


def _distance(area: QRectF, point: QPointF) -> float:
    across = max(area.left() - point.x(), 0, point.x() - area.right())
    return across + max(area.top() - point.y(), 0, point.y() - area.bottom())
