"""The changed files as a tree, with their counts and ticks, and a field that jumps to one."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence

from msgspec import Struct
from PySide6.QtCore import QEvent, QModelIndex, QObject, QPointF, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QListView,
    QProgressBar,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
)

from loop_desktop.core.requests.changes import ReviewedFile
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.icons import draw_icon, icon
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.changes.layouts import paint_tick_box
from loop_desktop.ui.changes.review import Review
from loop_desktop.ui.timeline.model import Index
from loop_desktop.ui.timeline.rows.shapes import Line
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.elided import draw_line
from loop_desktop.ui.widgets.list_rows import draw_highlight

WIDTH = 226
ROW = 28
INDENT = 14
DEEPEST = 5
_ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter


class TreeRow(Struct, frozen=True, gc=False):
    name: str
    """A file's in its review, or else a folder's path after its group."""
    title: str
    depth: int
    file: ReviewedFile | None = None


def tree_rows(files: Sequence[ReviewedFile], folded: Container[str]) -> Iterator[TreeRow]:
    """The files are in the tree's order. A folder that holds only one other shares its row."""
    titles = {"staged": tr("Staged"), "unstaged": tr("Not staged")}
    for group in dict.fromkeys(file.group for file in files):
        if group:
            yield TreeRow(group, titles[group], 0)
        if group not in folded:
            yield from _rows_under([file for file in files if file.group == group], 0, int(bool(group)), folded)


def _rows_under(files: list[ReviewedFile], start: int, depth: int, folded: Container[str]) -> Iterator[TreeRow]:
    """All of the paths are alike up to `start`."""
    folders: dict[str, list[ReviewedFile]] = {}
    for file in files:
        folder, slash, _ = file.difference.path[start:].partition("/")
        folders.setdefault(folder if slash else "", []).append(file)
    for folder, own in folders.items():
        if not folder:
            yield from (TreeRow(file.name, file.difference.path[start:], depth, file) for file in own)
            continue
        first = own[0].difference.path
        end = start + len(folder) + 1
        while (slash_at := first.find("/", end)) > 0 and own[-1].difference.path.startswith(first[: slash_at + 1]):
            end = slash_at + 1
        name = f"{own[0].group}/{first[:end]}"
        yield TreeRow(name, first[start : end - 1], depth)
        if name not in folded:
            yield from _rows_under(own, end, depth + 1, folded)


class FileTree(QFrame):
    chosen = Signal(str)
    left = Signal()
    """The reader wants to go back to the diff."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.review: Review | None = None
        self.rows: list[TreeRow] = []
        self.folded: set[str] = set()
        self.comments: Counter[str] = Counter()
        self._files: object = None
        self._places: dict[str, int] = {}
        self.setObjectName("tree")
        self.field = QLineEdit(placeholderText=tr("Jump to a file"))
        self.field.setAccessibleName(tr("Jump to a file"))
        self.field.addAction(icon("search", context.theme["muted"]), QLineEdit.ActionPosition.LeadingPosition).setText(
            tr("Jump to a file")
        )
        self.field.textChanged.connect(self._list)
        self.field.installEventFilter(self)
        self.list = _List(self)
        self.progress = plain_text.LineLabel("aside")
        self._added = plain_text.LineLabel("added")
        self._removed = plain_text.LineLabel("removed")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(tr("Viewed"))
        totals = QHBoxLayout()
        totals.setSpacing(4)
        totals.addWidget(self.progress, 1)
        totals.addWidget(self._added)
        totals.addWidget(self._removed)
        foot = QVBoxLayout()
        foot.setContentsMargins(8, 0, 8, 6)
        foot.addLayout(totals)
        foot.addWidget(self._bar)
        column = QVBoxLayout(self)
        column.setContentsMargins(7, 8, 8, 8)
        column.addWidget(self.field)
        column.addWidget(self.list, 1)
        column.addLayout(foot)

    def follow(self, review: Review) -> None:
        """Call this whenever the review's files, ticks or comments may have changed."""
        self.review = review
        self.comments = review.comment_counts()
        files = [each.file for each in review.files.values()]
        if files != self._files:
            self._files = files
            self._list()
            self._added.setText(f"+{sum(file.difference.added for file in files):,}" * bool(files))
            self._removed.setText(f"−{sum(file.difference.removed for file in files):,}" * bool(files))
        viewed = sum(map(review.is_viewed, files))
        self.progress.setText(tr("{viewed} of {total} viewed", viewed=viewed, total=len(files)) * bool(files))
        self._bar.setRange(0, max(1, len(files)))
        self._bar.setValue(viewed)
        self._bar.setVisible(bool(files))
        self.list.viewport().update()

    def point_at(self, name: str) -> None:
        """Mark the file that is being read."""
        if name in self._places and not (self.list.hasFocus() or self.field.hasFocus()):
            self.list.setCurrentIndex(self.list.model().index(self._places[name], 0))

    def is_viewed(self, file: ReviewedFile) -> bool:
        return bool(self.review and self.review.is_viewed(file))

    def press(self, row: TreeRow) -> None:
        if row.file:
            self.field.clear()
            self.chosen.emit(row.name)
        else:
            self.folded ^= {row.name}
            self._list()

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        if event.key() in (*_ENTER, Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            QApplication.sendEvent(self.list, event)
            return True
        return False

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        event.setAccepted(event.key() == Qt.Key.Key_Escape)
        if event.isAccepted():
            self.field.clear()
            self.left.emit()

    def _list(self) -> None:
        current = self.list.current()
        files = [each.file for each in self.review.files.values()] if self.review else []
        words = self.field.text().casefold().split()
        if words:
            files = [file for file in files if all(word in file.difference.path.casefold() for word in words)]
        self.rows = list(tree_rows(files, () if words else self.folded))
        self._places = {row.name: place for place, row in enumerate(self.rows)}
        top = self.list.verticalScrollBar().value()
        self.list.names.setStringList([""] * len(self.rows))
        self.list.verticalScrollBar().setValue(top)
        place = self._places.get(current.name if current else "", -1)
        if words and files:
            best = min(files, key=lambda file: words[-1] not in file.difference.path.rpartition("/")[2].casefold())
            place = self._places[best.name]
        self.list.setCurrentIndex(self.list.names.index(place))


class _Names(QStringListModel):
    """Qt keeps the count of rows, which the view asks for very often."""

    def __init__(self, tree: FileTree) -> None:
        super().__init__(tree)
        self._tree = tree

    def flags(self, index: Index, /) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable

    def data(self, index: Index, /, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        tree = self._tree
        if not 0 <= index.row() < len(tree.rows):
            return None
        row = tree.rows[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_text.tooltip(row.file.difference.path if row.file else row.title)
        if role != Qt.ItemDataRole.AccessibleTextRole:
            return None
        if not row.file:
            return f"{row.title}, {tr('collapsed') if row.name in tree.folded else tr('expanded')}"
        difference = row.file.difference
        count = tree.comments[difference.path]
        comments = plural(count, "{n} comment", "{n} comments") * bool(count)
        counts = f"+{difference.added} −{difference.removed}"
        return ", ".join(filter(None, (difference.path, counts, comments, tr("Viewed") * tree.is_viewed(row.file))))


class _List(QListView):
    ticked = Signal(str)

    def __init__(self, tree: FileTree) -> None:
        super().__init__()
        self._tree = tree
        self.names = _Names(tree)
        self.setAccessibleName(tr("Files"))
        self.setModel(self.names)
        self.setItemDelegate(_Delegate(tree))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def current(self) -> TreeRow | None:
        return self._row(self.currentIndex())

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        row = self._row(self.indexAt(event.position().toPoint()))
        if row is None or event.button() != Qt.MouseButton.LeftButton:
            return
        if row.file and abs(event.position().x() - _mark_at(row)) <= 11:
            self.ticked.emit(row.name)
        else:
            super().mousePressEvent(event)
            self._tree.press(row)

    def mouseDoubleClickEvent(self, event: QMouseEvent, /) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        row = self.current()
        folds = Qt.Key.Key_Right if row and row.name in self._tree.folded else Qt.Key.Key_Left
        if row and (event.key() in _ENTER or (event.key() == folds and not row.file)):
            self._tree.press(row)
        elif row and row.file and event.key() in (Qt.Key.Key_Space, Qt.Key.Key_V):
            self.ticked.emit(row.name)
        elif event.text():
            event.ignore()
        else:
            super().keyPressEvent(event)

    def _row(self, index: QModelIndex) -> TreeRow | None:
        return self._tree.rows[index.row()] if 0 <= index.row() < len(self._tree.rows) else None


def _mark_at(row: TreeRow) -> int:
    """Return the middle of a file's tick box, or of a folder's arrow."""
    return 15 + INDENT * min(row.depth, DEEPEST)


class _Delegate(QStyledItemDelegate):
    def __init__(self, tree: FileTree) -> None:
        super().__init__(tree)
        self._tree = tree
        self._usual = font(13)
        self._small = font(12)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index, /) -> QSize:
        return QSize(100, ROW)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index, /) -> None:
        tree = self._tree
        theme = tree.context.theme
        row = tree.rows[index.row()]
        focused = bool(option.state & QStyle.StateFlag.State_HasFocus)
        draw_highlight(painter, theme, option, current=index == tree.list.currentIndex(), focused=focused)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        mark = QPointF(_mark_at(row), option.rect.top() + ROW / 2)
        area = option.rect.adjusted(_mark_at(row) + 15, 0, -8, 0)
        comments = 0
        ink = theme["muted"]
        if row.file:
            difference = row.file.difference
            comments = tree.comments[difference.path]
            paint_tick_box(painter, theme, mark, ticked=tree.is_viewed(row.file))
            ink = theme["muted" if tree.is_viewed(row.file) else "ink"]
            painter.setFont(self._small)
            for count, sign, colour in ((difference.removed, "−", "error"), (difference.added, "+", "success")):
                if count:
                    area.setRight(
                        area.right() - draw_line(painter, area, f"{sign}{count:,}", theme[colour], right=True) - 4
                    )
        else:
            draw_icon(painter, "chevron-right" if row.name in tree.folded else "chevron-down", ink, mark, 13)
        title = Line(
            row.title, self._usual, area.left(), area.top(), ROW, area.width() - 32 * bool(comments), is_path=True
        )
        title.paint(painter, ink)
        if comments:
            draw_icon(painter, "message-square", theme["muted"], QPointF(title.area.right() + 13, mark.y()), 12)
            Line(str(comments), self._small, title.area.right() + 21, area.top(), ROW, 30).paint(
                painter, theme["muted"]
            )
