import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QImage, QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QSpacerItem, QWidgetItem
from shiboken6 import getAllValidWrappers

from loop_desktop.conversation.messages import File, Notice, Role
from loop_desktop.conversation.state import Prompt, Usage
from loop_desktop.host.folders import data_folder
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from tests.driving import received, said
from tests.ui.driver import LEFT, Reader


def drop(widget, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    how = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(widget, QDragEnterEvent(QPointF(8, 8), *how))
    QApplication.sendEvent(widget, QDropEvent(QPointF(8, 8), *how))


def test_the_composer_grows_and_enter_sends_except_while_composing(user):
    user.begin()
    editor = user.composer.editor
    height = editor.height()
    user.type("one\ntwo\nthree")
    assert editor.height() > 2 * height - 10
    QApplication.sendEvent(editor, QInputMethodEvent("ni", []))
    user.keys("Return")
    commit = QInputMethodEvent()
    commit.setCommitString("你\u00a0")
    QApplication.sendEvent(editor, commit)
    assert user.chat.conversation.messages == []
    user.turn("")
    assert said(user.chat, Role.USER) == ["one\ntwo\nthree你\u00a0"]
    assert editor.height() == height
    user.type("word " * 60)
    user.window.resize(420, 700)
    user.until(lambda: editor.height() > 4 * editor.fontMetrics().height())
    assert editor.verticalScrollBar().maximum() == 0


def test_a_sent_prompt_stays_at_the_top_through_approvals_and_composer_growth(user):
    user.begin()
    user.turn("burst 400")
    user.send("ask ls")

    def top():
        user.view.settle()
        return next(placed.y for placed in user.view.port.placed if placed.row.text() == "ask ls")

    assert 0 <= (place := top()) < 40
    user.card()
    user.type("a\nb\nc")
    QApplication.processEvents()
    assert top() == place
    user.keys("Alt+Y")
    user.rest()
    assert top() == place


def test_earlier_prompts_come_back_by_up_and_from_their_menu(user, qtbot):
    user.begin()
    user.turn("first")
    user.turn("second")
    texts = []
    for key in ("Up", "Up", "Up", "Down", "Down"):
        user.keys(key)
        texts.append(user.text)
    assert texts == ["second", "first", "first", "second", ""]
    user.type("mine")
    user.keys("Up")
    assert user.text == "mine"
    point, viewport = Reader(qtbot, user.window).point("second", "second"), user.view.viewport()
    QApplication.sendEvent(
        viewport, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, viewport.mapToGlobal(point))
    )
    user.pick("Copy to the composer")
    assert user.text == "mine\n\nsecond"


def test_files_are_pasted_dropped_and_mentioned(user, tmp_path):
    (user.project / "src").mkdir()
    (notes := user.project / "src" / "my notes.txt").write_text("noted")
    (binary := tmp_path / "a.bin").write_bytes(b"\0\1")
    user.begin("--log", log := tmp_path / "log")
    picture = QImage(8, 8, QImage.Format.Format_RGB32)
    picture.fill(Qt.GlobalColor.red)
    QGuiApplication.clipboard().setImage(picture)
    user.keys("Ctrl+V")
    user.until(lambda: user.chat.draft.attachments)
    drop(user.composer.editor.viewport(), notes, binary)
    user.until(lambda: "a.bin is neither" in user.dock.error.text())
    user.type("see @not")
    user.until(lambda: user.suggested() == ["my notes.txt"])
    user.keys("Tab")
    assert user.text == 'see @"src/my notes.txt" '
    user.turn("")
    blocks = received(log, "session/prompt")[0]["params"]["prompt"]
    assert [block["type"] for block in blocks] == ["text", "resource_link", "image", "resource"]
    assert (blocks[1]["uri"], blocks[1]["name"]) == ((user.project / "src/my notes.txt").as_uri(), "src/my notes.txt")
    drop(user.composer, notes)
    user.until(user.composer.chips.isVisible)
    user.click("Remove my notes.txt")
    assert user.chat.draft.attachments == ()


def test_a_draft_survives_switching_a_failed_send_and_a_restart(user, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("noted")
    first = user.begin()
    user.type("unsent")
    drop(user.composer, notes)
    user.until(lambda: first.draft.attachments)
    draft = first.draft
    user.begin("--no-images")
    user.window.pages.show_chat(first)
    assert user.text == "unsent"
    user.window.install_features()
    user.restart()
    assert (user.text, user.chat.draft) == ("unsent", draft)
    user.turn("")
    user.restart()
    user.project.rmdir()
    user.type("kept")
    user.keys("Return")
    user.until(lambda: "does not exist" in user.dock.error.text())
    assert user.text == "kept"


def test_prompts_queue_during_a_run_and_can_be_edited_or_removed(user):
    user.begin()
    user.send("say Partial\nwait")
    for text in ("typo", "unwanted", "say Last"):
        user.send(text)
    assert user.dock.queue.heading.text() == "3 prompts queued"
    user.click("Edit queued prompt")
    user.until(lambda: user.text == "typo")
    user.send(" mended")
    user.click("Remove queued prompt")
    user.until(user.said)
    user.keys("Ctrl+.")
    user.rest()
    assert "You stopped" in user.seen()
    user.click("Resume the queue")
    user.until(lambda: user.said() == ["Partial", "Last", "You said: typo mended"])
    assert not user.dock.queue.isVisible()


def test_compact_is_offered_once_it_can_work_and_a_sentence_stays_a_prompt(user):
    user.begin()
    user.turn("usage 50 100\nsay A")
    user.type("/")
    assert user.suggested() == ["Compact", "review", "Clear", "model", "resume", "rewind", "undo"]
    user.type("co")
    user.keys("Return")
    user.until(lambda: "two turns" in user.dock.error.text())
    user.keys("Ctrl+A")
    user.turn("please /compact this")
    assert user.said()[-1] == "You said: please /compact this"
    user.type("/")
    user.keys("Esc")
    assert (user.suggested(), user.composer.editor.hasFocus()) == ([], True)
    user.type("co")
    assert user.composer.suggestions.offered[0].percent == 50
    QTest.mouseClick(user.composer.suggestions.viewport(), LEFT, pos=QPoint(60, 12))
    user.until(lambda: not user.text)
    assert user.chat.conversation.messages[-1].notice is Notice.COMPACTION


def test_compaction_locks_the_input_and_stop_keeps_the_draft(user):
    user.begin("--compact", "wait")
    user.turn("a")
    user.turn("b")
    user.type("/compact")
    user.keys("Tab")
    user.until(lambda: user.chat.locked)
    user.type("x\n")
    QTest.mouseClick(user.composer.stop_button, LEFT)
    user.until(lambda: "stopped" in user.dock.error.text())
    assert (user.text, user.composer.editor.isReadOnly()) == ("/compact", False)


def test_an_agent_that_cannot_compact_is_never_sent_the_command(user, tmp_path):
    user.begin("--no-compact", "--log", log := tmp_path / "log")
    user.type("/compact")
    assert not user.composer.suggestions.offered[0].enabled
    user.keys("Esc Return")
    user.until(lambda: "cannot compact" in user.dock.error.text())
    assert received(log, "session/prompt") == []


def test_the_ring_fills_clockwise_from_the_top_and_pickers_choose(user):
    user.begin()
    ring, theme = user.composer.ring, user.window.context.theme

    def filled(usage):
        user.chat.apply(usage)
        QApplication.processEvents()
        image, middle = ring.grab().toImage(), ring.height() // 2
        return ring.text(), *(image.pixelColor(x, middle) != theme["track"] for x in (13, 2))

    assert filled(Usage()) == ("", False, False)
    assert filled(Usage(50, 100)) == ("50%", True, False)
    assert filled(Usage(130, 100)) == ("130%", True, True)
    assert filled(Usage(50, 100, model="another")) == ("", False, False)
    user.turn("usage 1 2\nsay A")
    assert user.composer.spent.text() == "Total: 100 tokens · $0.25"
    QTest.mouseClick(user.composer.model, LEFT)
    user.pick("Large")
    user.until(lambda: user.composer.model.label.endswith("· Large"))


def test_a_failed_compaction_keeps_the_text_the_skills_and_the_attachments(user):
    user.begin("--compact", "fail")
    user.turn("a")
    user.turn("b")
    user.composer.set_draft(draft := Prompt("/compact", (File("a.txt", "noted"),), ("tidy",)))
    user.keys("Return")
    user.until(lambda: "The summary was empty" in user.dock.error.text())
    assert (user.text, user.chat.draft, user.composer.chips.isVisible()) == ("/compact", draft, True)


def test_the_attach_command_asks_for_files(user):
    (notes := user.project / "notes.txt").write_text("noted")
    user.begin()
    user.keys("Ctrl+Shift+A")
    field = user.dialog(QFileDialog).findChild(QLineEdit)
    field.setText(str(notes))
    QTest.keyClick(field, Qt.Key.Key_Return)
    user.until(lambda: user.chat.draft.attachments == (File("notes.txt", "noted", "text/plain"),))


def test_tab_leaves_no_wrapper_that_could_outlive_a_layouts_item(user):
    user.begin()
    user.keys("Shift+Tab Shift+Tab Tab")
    assert [each for each in getAllValidWrappers() if isinstance(each, QWidgetItem | QSpacerItem)] == []


def test_tab_goes_through_the_queue_in_the_order_shown_and_shift_tab_back(user):
    user.begin()
    user.send("say Partial\nwait")
    user.send("queued")
    user.until(user.said)
    user.keys("Ctrl+.")
    user.rest()
    expected = ["Remove queued prompt", "Edit queued prompt", "Resume the queue", "Conversation"]
    for key, names in (("Shift+Tab", expected), ("Tab", [*expected[-2::-1], "Prompt"])):
        for name in names:
            user.keys(key)
            while key == "Tab" and user.view.hasFocus():
                user.keys(key)
            assert user.window.focusWidget().accessibleName() == name
            assert any(drawn.ring for drawn in user.view.drawn.values()) == (name == "Conversation")


def test_the_placeholder_on_screen_is_as_before_once_a_run_ends(user):
    def words():
        viewport = user.composer.editor.viewport()
        corner = viewport.mapTo(user.window, viewport.rect().topLeft())
        # Clear of the blinking caret.
        return user.window.screen().grabWindow(user.window.winId(), corner.x() + 20, corner.y(), 200, 20).toImage()

    user.begin()
    user.qtbot.wait(50)
    idle = words()
    user.send("wait")
    user.until(lambda: words() != idle)
    user.keys("Ctrl+.")
    user.rest()
    user.qtbot.waitUntil(lambda: words() == idle)


@pytest.mark.parametrize("can_save", [True, False])
def test_quitting_saves_what_was_just_typed_or_asks_before_losing_it(user, can_save):
    user.begin()
    if not can_save:
        data_folder().mkdir(exist_ok=True)
        (data_folder() / "drafts").touch()
    user.type("Not sent yet")
    user.window.close()
    if can_save:
        user.until(lambda: not user.window.isVisible())
        assert "Not sent yet" in next(data_folder().glob("drafts/*.json")).read_text()
    else:
        assert "1 draft could not be saved" in user.dialog(ConfirmDialog).accessibleDescription()
