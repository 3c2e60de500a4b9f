"""Whether cost follows what is visible: frames at 100,000 rows against 1,000, and at long drafts against short."""

import gc
import json
import random
from collections.abc import Callable, Iterator
from itertools import cycle
from statistics import mean

from markdown_it import MarkdownIt
from nh3 import clean
from PySide6.QtCore import QModelIndex, QSize, QStringListModel
from PySide6.QtGui import QPainter, QTextDocument
from PySide6.QtWidgets import QApplication, QListView, QStyledItemDelegate, QStyleOptionViewItem

from benchmarks.stage import SIZE, Stage, application, markdown, milliseconds, p95, round_of
from loop_desktop.conversation.events import Extend, Prepend, Put, Truncate
from loop_desktop.conversation.messages import Ending, Message, Role, Text
from loop_desktop.timeline.rows import Pending

DELTA = 40
TURNS = 6
"""Stages take turns, so that a busy spell on the machine falls on all of them."""

Step = Callable[[], object]


def parsed_stage(rows: int) -> Stage:
    """Return a chat whose rows are all revealed and parsed, which is the worst case."""
    stage = Stage(message for number in range(rows // 13 + 1) for message in round_of(number))
    with stage.view.changing() as port:
        timeline, index = stage.view.timeline, 0
        timeline.reveal(0)
        while index < len(timeline.rows):
            if isinstance(timeline.rows[index], Pending):
                timeline.resolve(index)
            else:
                index += 1
        port.to_end()
    assert len(timeline.rows) >= rows
    return stage


def streaming(stage: Stage, draft: str, more: str) -> Iterator[Step]:
    """Yield the updates that add `more` to a draft, with its end in view."""
    stage.send(Truncate("draft"))
    stage.send(Put(Message("draft", Role.ASSISTANT, (Text(draft),), ending=Ending.OPEN)))
    with stage.view.changing() as port:
        port.to_end()
        port.following = True
    stage.front()
    for at in range(0, len(more), DELTA):
        yield lambda at=at: stage.send(Extend("draft", more[at : at + DELTA]))


def scrolling(stage: Stage) -> Iterator[Step]:
    for _ in range(60):
        yield lambda: stage.view.scrolling.by(-60)


def prepending(stage: Stage) -> Iterator[Step]:
    def prepend(messages: tuple[Message, ...]) -> None:
        stage.send(Prepend(messages))
        with stage.view.changing() as port:
            port.reveal_if_near_top()

    for _ in range(12):
        with stage.view.changing() as port:
            port.to_start()
        QApplication.processEvents()
        first = int(stage.conversation.messages[0].key[1:])
        earlier = tuple(message for number in range(first - 3, first) for message in round_of(number))
        yield lambda earlier=earlier: prepend(earlier)


def compare(*runs: tuple[Stage, Callable[[Stage], Iterator[Step]]]) -> list[list[float]]:
    samples: list[list[float]] = [[] for _ in runs]
    for _ in range(TURNS):
        for (stage, steps), times in zip(runs, samples, strict=True):
            stage.front()
            times += map(milliseconds, steps(stage))
    return samples


class StockDelegate(QStyledItemDelegate):
    """Renders a whole message for its size and its painting, and keeps the sizes of those that have not changed."""

    def __init__(self) -> None:
        super().__init__()
        self._parser = MarkdownIt("commonmark").enable("table")
        self._documents: dict[str, QTextDocument] = {}

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        painter.save()
        painter.translate(option.rect.topLeft())
        self._document(index.data()).drawContents(painter)
        painter.restore()

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex) -> QSize:
        return self._document(index.data()).size().toSize()

    def _document(self, source: str) -> QTextDocument:
        if source not in self._documents:
            document = self._documents[source] = QTextDocument()
            document.setHtml(clean(self._parser.render(source)))
            document.setTextWidth(820)
        return self._documents[source]


def stock_updates(rows: int, draft: str, more: str) -> list[float]:
    sources = cycle(markdown(random.Random(1)).strip().split("\n\n"))
    model, view, delegate = QStringListModel([next(sources) for _ in range(rows)]), QListView(), StockDelegate()
    view.setModel(model)
    view.setItemDelegate(delegate)
    view.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
    view.resize(*SIZE)
    view.show()

    def update(length: int) -> None:
        model.setData(model.index(rows - 1), draft + more[:length])
        delegate.sizeHintChanged.emit(model.index(rows - 1))
        view.scrollToBottom()

    return [milliseconds(lambda length=length: update(length)) for length in range(0, len(more), DELTA)][3:]


def measure() -> dict[str, float]:
    application()
    rng = random.Random(0)
    short, more = markdown(rng), markdown(rng) + markdown(rng)
    long = "".join(markdown(rng) for _ in range(200_000 // len(short) + 8))
    lines = [f"value_{n} = compute({n}, 'text')  # note\n" for n in range(5050)]
    small, medium, large = parsed_stage(1000), parsed_stage(10_000), parsed_stage(100_000)
    gc.freeze()
    figures = {}

    def record(name: str, base: list[float], other: list[float]) -> None:
        figures.update({name: p95(other) / p95(base), f"{name}_base_ms": p95(base), f"{name}_ms": p95(other)})

    def stream(draft: str, added: str) -> Callable[[Stage], Iterator[Step]]:
        return lambda stage: streaming(stage, draft, added)

    usual = stream(short, more)
    base, middle, many, drafted = compare((small, usual), (medium, usual), (large, usual), (small, stream(long, more)))
    record("stream_rows", base, many)
    record("stream_draft", base, drafted)
    fences = (stream("```python\n" + "".join(lines[:count]), "".join(lines[5000:])) for count in (25, 5000))
    short_fence, long_fence = compare(*((small, fence) for fence in fences))
    record("stream_fence", short_fence, long_fence)
    figures["stream_fence_against_prose"] = p95(long_fence) / p95(base)
    small.send(Truncate("draft"))
    large.send(Truncate("draft"))
    record("scroll_rows", *compare((small, scrolling), (large, scrolling)))
    record("prepend_rows", *compare((small, prepending), (large, prepending)))
    stock = stock_updates(10_000, short, more)
    return figures | {
        "stock_against_ours": mean(stock) / mean(middle),
        "stock_ms": mean(stock),
        "ours_ms": mean(middle),
    }


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
