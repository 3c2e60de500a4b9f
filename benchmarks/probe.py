"""The child process of `benchmarks.launch`: an empty window, or the real program with a stopwatch on it."""

import json
import sys
import time

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QLabel, QListView, QPlainTextEdit, QVBoxLayout, QWidget

SETTLE_MS, IDLE_MS = 4000, 3000
report = {}


class Counter(QObject):
    count = 0

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.count += event.type() in (QEvent.Type.Timer, QEvent.Type.Paint)
        return False


def painted(window: QWidget, *, linger: bool) -> None:
    report.update(painted_at=time.time(), cpu=time.process_time())
    counter = Counter(window)

    def finish() -> None:
        # The timer that ends the count is itself counted.
        report["idle_events"] = counter.count - 1
        if sys.platform == "linux":
            with open("/proc/self/statm") as memory:  # noqa: PTH123
                report["rss_mb"] = int(memory.read().split()[1]) * 4096 / 1e6
        print(json.dumps(report), flush=True)
        window.close()

    def watch() -> None:
        QApplication.instance().installEventFilter(counter)
        QTimer.singleShot(IDLE_MS * linger, finish)

    QTimer.singleShot(SETTLE_MS * linger, watch)


def empty(*, linger: bool) -> None:
    class Empty(QWidget):
        def paintEvent(self, event: QEvent) -> None:
            if not report:
                report["painting"] = True
                QTimer.singleShot(0, lambda: painted(self, linger=linger))

    application, window = QApplication([]), Empty()
    column = QVBoxLayout(window)
    for widget in (QLabel("Empty"), QListView(), QPlainTextEdit()):
        column.addWidget(widget)
    window.resize(1100, 800)
    window.show()
    application.exec()


def real(path: str, *, linger: bool) -> None:
    from loop_desktop.cli import main
    from loop_desktop.ui.window.window import Window

    set_title = Window.setWindowTitle

    def note_title(window: Window, title: str) -> None:
        set_title(window, title)
        if " — " in title and not report:
            painted(window, linger=linger)

    Window.setWindowTitle = note_title
    main([path])


if __name__ == "__main__":
    _, subject, mode = sys.argv
    empty(linger=mode == "linger") if subject == "empty" else real(subject, linger=mode == "linger")
