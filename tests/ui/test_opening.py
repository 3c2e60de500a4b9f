import gc

import pytest
from PySide6.QtCore import QAbstractEventDispatcher, QEvent, QMimeData, QObject, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit
from shiboken6 import isValid

from tests.samples import PI_HEADER, jsonl, pi_entry
from tests.shared_data import shared
from tests.ui.driver import LEFT, Reader


@pytest.fixture
def session(tmp_path):
    path = tmp_path / "a séance.jsonl"
    path.write_bytes(jsonl(PI_HEADER, pi_entry("user", "First <b>prompt</b>"), pi_entry("assistant", "First reply")))
    return path


def opened(qtbot, window, path):
    window.open_later(path)
    return Reader(qtbot, window)


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def test_the_title_names_the_chat_once_its_rows_are_painted(qtbot, window, session):
    assert window.windowTitle() == "Loop Desktop"
    assert opened(qtbot, window, session).texts() == ["First <b>prompt</b>", "First reply"]
    assert window.windowTitle() == "First <b>prompt</b> — Loop Desktop"


def test_a_growing_file_is_followed_through_a_half_written_line(qtbot, window, session):
    chat = opened(qtbot, window, session)
    data = jsonl(pi_entry("user", "Second"), pi_entry("assistant", "你好"))
    cut = data.index("好".encode()) + 1
    append(session, data[:cut])
    qtbot.waitUntil(lambda: chat.texts()[-1] == "Second")
    append(session, data[cut:] + b"{broken\n")
    qtbot.waitUntil(lambda: "你好" in chat.texts())
    assert chat.texts()[-1] == "1 record in this file could not be read and is not shown."


def test_a_file_that_is_deleted_stays_on_screen_until_it_is_back(qtbot, window, session):
    chat = opened(qtbot, window, session)
    session.unlink()
    qtbot.waitUntil(lambda: "does not exist" in chat.texts()[-1])
    assert "First reply" in chat.texts()
    session.write_bytes(jsonl(PI_HEADER, pi_entry("user", "Another")))
    qtbot.waitUntil(lambda: chat.texts() == ["Another"])


def test_a_dropped_file_opens(qtbot, window, session):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(session))])
    how = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(500, 200), *how))
    QApplication.sendEvent(window, QDropEvent(QPointF(500, 200), *how))
    assert "First reply" in Reader(qtbot, window).texts()


def test_open_asks_for_a_file(qtbot, window, session):
    QTest.keyClick(window, Qt.Key.Key_O, Qt.KeyboardModifier.ControlModifier)
    field = window.findChild(QFileDialog).findChild(QLineEdit)
    field.setText(str(session))
    QTest.keyClick(field, Qt.Key.Key_Return)
    assert "First reply" in Reader(qtbot, window).texts()


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "does not exist"), (b"", "empty"), (b"\0\1\2", "binary"), (b'{"a":1}', "unknown")]
)
def test_a_bad_file_is_explained_and_costs_no_open_chat(qtbot, window, session, content, cause):
    bad = session.with_name("bad.jsonl")
    if content is not None:
        bad.write_bytes(content)
    window.open_later(bad)
    qtbot.waitUntil(lambda: cause in window.pages.welcome.problem.text())
    chat = opened(qtbot, window, session)
    window.open_later(bad)
    qtbot.waitUntil(lambda: cause in window.toast.text())
    assert window.page.chat is chat.chat


@pytest.mark.parametrize(("unnoticed", "is_shown"), [(0, True), (600, False)])
def test_a_large_file_shows_progress_if_there_is_a_wait(qtbot, window, session, monkeypatch, unnoticed, is_shown):
    monkeypatch.setattr("loop_desktop.ui.widgets.progress.UNNOTICED_SECONDS", unnoticed)
    monkeypatch.setattr("loop_desktop.host.slices.REPORT_SECONDS", 0)
    append(session, jsonl(pi_entry("user", "q"), pi_entry("assistant", "a")) * 40_000)
    seen = []
    window.progress.bar.valueChanged.connect(seen.append)
    opened(qtbot, window, session)
    assert len(seen) > 1 if is_shown else not seen
    assert not window.progress.isVisible()


class Recorder(QObject):
    def __init__(self):
        super().__init__()
        self.events = []

    def eventFilter(self, watched, event):
        if event.type() in (QEvent.Type.Timer, QEvent.Type.Paint):
            self.events.append((event.type(), type(watched).__name__))
        return False


def running_timers(qapp):
    """Return whatever has a timer set, however long. asyncio's own timers are among them."""
    objects = [thing for thing in gc.get_objects() if issubclass(type(thing), QObject) and isValid(thing)]
    dispatcher = QAbstractEventDispatcher.instance()
    for root in (qapp, dispatcher, *qapp.topLevelWidgets()):
        objects += root.findChildren(QObject)
    return {thing for thing in objects if dispatcher.registeredTimers(thing)}


def test_the_real_session_opens_and_then_nothing_ticks_or_repaints(qtbot, qapp, window):
    others = running_timers(qapp)
    chat = opened(qtbot, window, shared("transcripts/public/pi/large-session.jsonl"))
    window.install_features()
    assert any(text.endswith("Did we revert") for text in chat.texts())
    chat.keys("k k Return")
    recorder = Recorder()
    qapp.installEventFilter(recorder)

    def is_quiet():
        recorder.events.clear()
        QTest.qWait(1200)
        assert (recorder.events, running_timers(qapp) - others) == ([], set())

    try:
        qtbot.waitUntil(is_quiet, timeout=30_000)
    finally:
        qapp.removeEventFilter(recorder)


def test_the_check_for_idleness_sees_a_slow_poll(qapp, loop, window):
    before = running_timers(qapp)
    (poll := QTimer(window)).start(3_600_000)
    assert running_timers(qapp) - before == {poll}
