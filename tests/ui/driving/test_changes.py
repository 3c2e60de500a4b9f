"""The card, undo and the Changes panel, in the window, with a real agent process and real git."""

import subprocess
import sys

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLabel

from loop_desktop.changes.git import Git
from loop_desktop.changes.store import locked
from loop_desktop.conversation.messages import Role
from loop_desktop.timeline.change_rows import CardFileRow, CardTitleRow, UndoRow
from loop_desktop.timeline.rows import GalleryRow
from loop_desktop.ui.changes import rows
from loop_desktop.ui.changes.controller import ChangesController
from loop_desktop.ui.composer.excerpt import Excerpt
from loop_desktop.ui.widgets.toast import Toast
from tests.changes.folders import committed, fill, git, numbered, state
from tests.cores import served
from tests.driving import received, said
from tests.media_files import picture
from tests.shared_data import ROOT


class Reviewer:
    def __init__(self, user):
        self.user, self.project = user, user.project

    panel = property(lambda self: self.user.window.findChild(ChangesController).panel)
    view = property(lambda self: self.panel.view)

    def begin(self, *flags):
        self.user.window.resize(1300, 800)
        self.user.begin(*flags)
        self.user.window.install_features()

    def change(self, **files):
        """Have the agent write files through a command, and wait for the turn's card."""
        cards = self.user.chat.conversation.turn_changes
        count = len(cards)
        writes = "; ".join(f"Path({name + '.txt'!r}).write_bytes({text.encode()!r})" for name, text in files.items())
        self.user.composer.editor.setFocus()
        self.user.composer.editor.insertPlainText(f"really {writes}")
        self.user.keys("Return")
        self.user.until(lambda: len(cards) > count)

    def rows(self, kind, view=None):
        view = view or self.view
        view.settle()
        return [row for row in view.timeline.all_rows() if isinstance(row, kind)]

    def lines(self):
        return [(row.old, row.new, row.sign + row.content) for row in self.rows(rows.DiffLine)]

    def open(self, scope=0):
        self.user.keys("Ctrl+D")
        self.user.keys(" ".join("D" * scope))
        self.user.until(self.lines)

    def go_to(self, text):
        self.user.keys("G")
        while self.view.row_at(self.view.attention.focused).text() != text:
            before = self.view.attention.focused
            self.user.keys("J")
            assert self.view.attention.focused != before

    def press(self, row, name, view=None):
        view = view or self.view
        with view.changing() as port:
            port.show(row.key)
        target = next(target for target in view.drawn[row.key].layout.targets if target.name == name)
        QTest.mouseClick(
            view.viewport(), Qt.MouseButton.LeftButton, pos=view.area_of(row.key, target.rects[0]).center()
        )

    def agree(self, verb):
        dialog = self.user.dialog(QDialog)
        self.user.click(verb, dialog)
        self.user.focus(self.user.window)


@pytest.fixture
def reviewer(user):
    committed(user.project, {"a.txt": numbered(60), "b.txt": "b\n"})
    git(user.project, "config", "user.name", "The user")
    git(user.project, "config", "user.email", "user@example.invalid")
    return Reviewer(user)


def test_the_card_lists_a_commands_edits_and_undoes_and_brings_them_back(user, reviewer):
    before = state(user.project)
    reviewer.begin()
    user.send("write a.txt named\nreally os.remove('b.txt')")
    user.until(lambda: "2 files changed +1 −61" in user.seen())
    assert [row.text() for row in reviewer.rows(CardFileRow, user.view)] == [
        *("a.txt +1 −60", "b.txt +0 −1 deleted · changed by a command")
    ]
    assert user.window.header.project.text() == "project · main"
    after = state(user.project)
    reviewer.press(reviewer.rows(CardTitleRow, user.view)[0], "Undo", user.view)
    assert state(user.project) == after
    reviewer.agree("Undo 2 files")
    user.until(lambda: "You undid the changes to 2 files a.txt, b.txt" in user.seen())
    assert state(user.project) == before
    user.restart()
    user.until(lambda: reviewer.rows(UndoRow, user.view))
    reviewer.press(reviewer.rows(UndoRow, user.view)[0], "Redo", user.view)
    reviewer.agree("Redo 2 files")
    user.until(lambda: state(user.project) == after)


def test_the_list_shows_a_conflict_and_files_can_be_unticked_by_keyboard(user, reviewer):
    reviewer.begin()
    reviewer.change(a="agent\n", b="agent\n", c="new\n")
    fill(user.project, {"a.txt": "user\n"})
    user.window.run("undo_turn")
    dialog = user.dialog(QDialog)
    assert (
        dialog.list.model().index(0, 0).data()
        == "a.txt, Conflict, left as it is: it was edited since, in the same place"
    )
    dialog.list.setFocus()
    user.keys("Space Down Space")
    reviewer.agree("Undo 1 file")
    user.until(lambda: not (user.project / "c.txt").exists())
    assert [(user.project / name).read_text() for name in ("a.txt", "b.txt")] == ["user\n", "agent\n"]


def test_an_undo_that_takes_a_while_says_how_far_it_is(user, reviewer):
    reviewer.begin()
    reviewer.change(a="agent\n", c="new\n")
    user.window.run("undo_turn")
    user.dialog(QDialog)
    toast = user.window.findChild(Toast)
    with locked(user.project.resolve()):
        reviewer.agree("Undo 2 files")
        user.until(lambda: toast.text() == "Restoring 0 of 2 files…")
    user.until(lambda: toast.text() == "2 files restored")
    assert not (user.project / "c.txt").exists()


def test_an_earlier_turns_undo_can_take_the_later_turns_too(user, reviewer):
    before = state(user.project)
    reviewer.begin()
    reviewer.change(a="one\n")
    reviewer.change(a="two\n", c="new\n")
    reviewer.press(reviewer.rows(CardTitleRow, user.view)[0], "Undo", user.view)
    user.click("Undo later turns too…", user.dialog(QDialog))
    user.until(lambda: getattr(QApplication.activeModalWidget(), "chosen", None) == {"a.txt", "c.txt"})
    reviewer.agree("Undo 2 files")
    user.until(lambda: state(user.project) == before)


def test_an_undo_on_the_command_line_shows_in_the_window(user, reviewer):
    reviewer.begin()
    reviewer.change(a="one\n")
    subprocess.run([sys.executable, "-m", "loop_desktop", "undo", user.chat.id], check=True, cwd=ROOT)
    user.until(lambda: "You undid the changes to 1 file a.txt" in user.seen())


def test_the_panel_has_true_numbers_unfolds_and_finds_and_copies(user, reviewer):
    reviewer.begin()
    reviewer.change(a=numbered(60, n30="thirty\n"))
    reviewer.open()
    assert reviewer.lines()[2:7] == [
        *((29, 29, " line 29"), (30, 0, "-line 30"), (0, 30, "+thirty"), (0, 31, "+"), (31, 32, " line 31"))
    ]
    assert [row.spoken() for row in reviewer.rows(rows.GapRow)] == ["26 unchanged lines", "27 unchanged lines"]
    reviewer.go_to("thirty")
    user.keys("Shift+Down Shift+Down Ctrl+C")
    assert QApplication.clipboard().text() == "thirty\n\nline 31"
    user.keys("G J Return")
    user.until(lambda: reviewer.lines()[0] == (1, 1, " line 1"))
    user.keys("Ctrl+F")
    user.type("line 2")
    user.until(lambda: len(reviewer.view.reading.find_bar.finder.matches) == 11)
    user.keys("Esc Esc Esc")
    assert reviewer.panel is None


def test_it_follows_the_agents_edits_without_moving_the_line_being_read(user, reviewer):
    fill(user.project, {"b.txt": ""})
    reviewer.begin()
    lines = "''.join(f'new {{n}}\\n' for n in range({}, 300))"
    first, more = (f"really Path('b.txt').write_text({lines.format(start)})" for start in (100, 0))
    user.send(f"{first}\nask go on\n{more}\nwrite a.txt above\nwait")
    user.card()
    reviewer.open()
    reviewer.go_to("new 170")

    def place():
        reviewer.view.settle()
        return next(each.y for each in reviewer.view.port.placed if each.row.text() == "new 165")

    y = place()
    user.keys("Alt+Y")
    user.until(lambda: len(reviewer.rows(rows.FileHeadingRow)) == 2 and (0, 1, "+new 0") in reviewer.lines())
    assert place() == y


def test_no_git_runs_while_nothing_changes(user, reviewer, monkeypatch):
    reviewer.begin()
    reviewer.change(a="one\n")
    reviewer.open(scope=2)
    user.until(lambda: not user.core.driving.machine.services._trackers._tasks)
    user.qtbot.wait(100)
    user.until(lambda: reviewer.panel._refreshing.done() and not reviewer.panel._refresh_soon.isActive())
    commands, call = [], Git.call
    monkeypatch.setattr(Git, "call", lambda git, *words, **more: commands.append(words) or call(git, *words, **more))
    user.keys("J J G")
    assert not reviewer.panel._refresh_soon.isActive()
    assert commands == []
    git(user.project, "add", "a.txt")
    user.until(lambda: [row.group for row in reviewer.rows(rows.GroupRow)] == ["staged"])


def test_a_comment_joins_the_draft_survives_a_restart_follows_its_lines_and_is_sent(user, reviewer, tmp_path):
    reviewer.begin("--log", tmp_path / "log")
    reviewer.change(a=numbered(60, n30="thirty"))
    reviewer.open()
    reviewer.go_to("line 30")
    user.keys("Shift+Down C")
    user.type("Use digits")
    user.keys("Return")
    user.until(lambda: reviewer.rows(rows.CommentRow))
    assert reviewer.rows(rows.CommentRow)[0].caption() == "Line 30 · goes with your next prompt"
    fill(user.project, {"a.txt": "above\n" + numbered(60, n30="thirty")})
    user.restart()
    assert "1 comment on a.txt" in [label.text() for label in user.composer.findChildren(QLabel)]
    user.until(lambda: user.chat.draft.comments[0].first == 31)
    user.composer.editor.setFocus()
    user.turn("Please")
    sent = "Please\n\na.txt:31\n```diff\n-line 30\n+thirty\n```\nUse digits"
    assert received(tmp_path / "log", "session/prompt")[-1]["params"]["prompt"] == [{"type": "text", "text": sent}]
    assert (said(user.chat, Role.USER)[-1], user.chat.draft.comments) == (sent, ())


def test_a_comment_stays_when_the_send_fails(user, reviewer):
    reviewer.begin()
    reviewer.change(b="two\n")
    reviewer.open()
    reviewer.go_to("two")
    user.keys("C")
    user.type("Why?")
    user.keys("Esc I")
    served(user.chat).queue.turns.close()
    user.keys("Return")
    user.until(user.dock.error.text)
    assert [comment.text for comment in user.chat.draft.comments] == ["Why?"]


def test_a_viewed_mark_lasts_until_the_content_changes(user, reviewer):
    reviewer.begin()
    reviewer.change(a="one\n", b="one\n")
    reviewer.open(scope=1)
    user.keys("G V ] V")
    user.until(lambda: reviewer.panel.tree.progress.text() == "2 of 2 viewed")
    assert not reviewer.lines()
    user.keys("Ctrl+D")
    reviewer.change(b="two\n")
    reviewer.open(scope=1)
    assert [(row.text(), row.viewed) for row in reviewer.rows(rows.FileHeadingRow)] == [
        ("a.txt", True),
        ("b.txt", False),
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="the hook is a shell script")
def test_staging_a_hunk_discarding_the_rest_and_committing_past_a_hook(user, reviewer):
    fill(user.project, {".git/hooks/pre-commit": "#!/bin/sh\necho Checked; test -e ../passes\n"})
    (user.project / ".git/hooks/pre-commit").chmod(0o755)
    reviewer.begin()
    reviewer.change(a=numbered(60, n5="five", n50="fifty"))
    reviewer.open(scope=2)
    reviewer.go_to("fifty")
    user.keys("S")
    assert "pre-commit" in user.dialog(QDialog).findChild(Excerpt).toPlainText()
    reviewer.agree("Trust this folder")
    user.until(lambda: len(reviewer.rows(rows.FileHeadingRow)) == 2)
    reviewer.press(reviewer.rows(rows.FileHeadingRow)[1], "Discard…")
    reviewer.agree("Discard 1 file")
    user.until(lambda: (user.project / "a.txt").read_text() == numbered(60, n50="fifty"))
    user.click("Commit…", reviewer.panel)
    dialog = user.dialog(QDialog)
    user.type("Spell fifty")
    user.keys("Ctrl+Return")
    user.until(dialog.problem.isVisible)
    assert (dialog.output.toPlainText().strip(), dialog.message.toPlainText()) == ("Checked", "Spell fifty")
    (user.project.parent / "passes").touch()
    user.keys("Ctrl+Return")
    user.until(lambda: dialog.no.text() == "Close")
    assert git(user.project, "log", "-1", "--format=%an: %s") == "The user: Spell fifty\n"
    assert git(user.project, "status", "--short") == ""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_pictures_are_shown_and_the_rest_is_put_in_words(user, reviewer):
    reviewer.begin()
    picture(user.project / "logo.png")
    git(fill(user.project, {"run.sh": "true\n"}), "add", "--all")
    picture(user.project / "logo.png", "blue")
    fill(user.project, {"data.bin": b"\0\1", "b.txt": "b\r\n"})
    (user.project / "run.sh").chmod(0o755)
    reviewer.open(scope=2)
    user.finish(reviewer.view.review.read_all())
    assert [shown.name for shown in reviewer.rows(GalleryRow)[-1].pictures] == ["Before", "After"]
    assert [row.text() for row in reviewer.rows(rows.RemarkRow)] == [
        *("Only line endings or the encoding changed.", "A binary file.", "The file is now executable.")
    ]


def test_a_narrow_window_gives_the_panel_all_its_room(user, reviewer):
    reviewer.begin()
    reviewer.change(a="one\n")
    user.window.resize(420, 600)
    reviewer.open()
    assert (reviewer.panel.mapTo(user.window, QPoint()).x(), reviewer.panel.width()) == (0, 420)
    user.keys("I")
    assert (reviewer.panel, user.composer.editor.hasFocus()) == (None, True)


def test_a_chat_without_checkpoints_shows_its_calls_diffs_and_says_so(user, reviewer):
    user.window.context.change(checkpoints=False)
    reviewer.begin()
    user.turn("write b.txt edited\\n")
    user.until(lambda: "These are the edits that the agent reported." in user.seen())
    reviewer.open()
    assert reviewer.lines() == [(0, 0, "-b"), (0, 0, "+edited")]
    assert "There is no checkpoint" in reviewer.rows(rows.RemarkRow)[0].text()


def test_a_prompt_that_waits_says_so_and_what_is_typed_meanwhile_stays(user, reviewer):
    with locked(user.project.resolve()):
        reviewer.begin()
        user.type("one")
        user.keys("Return")
        user.until(user.dock.delay.isVisible)
        user.type("two")
        user.keys("Ctrl+Return")
        user.until(lambda: user.said() == ["You said: one"])
        assert (user.text, user.dock.delay.isVisible()) == ("two", False)


def test_a_chat_reopens_at_its_end_with_its_cards(user, reviewer):
    reviewer.begin()
    for number in range(4):
        reviewer.change(a=f"{number}\n", b=f"{number}\n")
    user.view.commands.run("latest")
    user.restart()
    assert len(user.chat.conversation.turn_changes) == 4
    user.view.settle()
    assert user.view.port.below == 0


def test_staging_by_keyboard_goes_on_to_the_next_hunk_and_file_and_shows_what_is_staged(user, reviewer):
    reviewer.begin()
    reviewer.change(a=numbered(60, n5="five", n50="fifty"), b="bee\n")
    reviewer.open(scope=2)
    reviewer.go_to("five")
    for status in ("MM a.txt\n M b.txt\n", "M  a.txt\n M b.txt\n", "M  a.txt\nM  b.txt\n"):
        user.keys("S")
        user.until(lambda status=status: git(user.project, "--no-optional-locks", "status", "--short") == status)
        user.until(lambda: not reviewer.view._tasks)
        assert reviewer.view.port.placed[0].row.text().startswith("Staged")


def test_a_comment_on_a_heading_is_on_the_file_and_an_undone_file_says_so(user, reviewer, tmp_path):
    reviewer.begin("--log", log := tmp_path / "log")
    reviewer.change(b="bee\n")
    reviewer.open()
    reviewer.go_to("b.txt")
    user.keys("C")
    user.type("Leave this file")
    user.keys("Return U")
    reviewer.agree("Undo 1 file")
    user.until(lambda: reviewer.rows(rows.FileHeadingRow)[0].remark() == "undone")
    assert [row.caption() for row in reviewer.rows(rows.CommentRow)] == ["goes with your next prompt"]
    user.composer.editor.setFocus()
    user.turn("say Fine")
    assert received(log, "session/prompt")[-1]["params"]["prompt"][0]["text"] == "say Fine\n\nb.txt\nLeave this file"


def test_beside_the_panel_the_header_keeps_its_title_and_its_count(user, reviewer):
    reviewer.begin()
    user.window.resize(1000, 800)
    reviewer.change(a="one\n", b="two\n")
    reviewer.open()
    button = user.window.findChild(ChangesController).button
    assert (button.label, button.width()) == ("2 files", button.sizeHint().width())
    assert user.window.header.project.text() == "main"


def test_the_header_shows_no_branch_rather_than_one_letter_of_it(user):
    def is_drawn(width):
        label.setFixedWidth(width)
        image = label.grab().toImage()
        return len({image.pixel(x, image.height() // 2) for x in range(image.width())}) > 1

    label = user.window.header.project
    user.window.header.name_branch("maintenance")
    assert [is_drawn(width) for width in (24, 70, 200)] == [False, True, True]


def test_a_comment_that_was_typed_a_moment_ago_is_sent_too(user, reviewer):
    reviewer.begin()
    reviewer.change(b="two\n")
    reviewer.open()
    reviewer.go_to("two")
    user.keys("C")
    user.type("Why this?")
    user.window.run("steer")
    user.until(lambda: said(user.chat, Role.USER)[-1].endswith("Why this?"))
    user.until(lambda: not user.chat.draft.comments)


def test_a_prompt_without_a_checkpoint_is_asked_about_once(user, reviewer, monkeypatch):
    reviewer.begin()
    monkeypatch.setattr("loop_desktop.changes.coverage.FREE_SPACE_FLOOR", 2**62)
    user.composer.editor.setFocus()
    user.composer.editor.insertPlainText("say One")
    user.keys("Return")
    assert "nearly full" in user.dialog(QDialog).accessibleDescription()
    reviewer.agree("Cancel")
    user.until(lambda: not user.chat.state.is_working)
    assert (said(user.chat, Role.USER), user.chat.draft.text) == ([], "say One")
    user.composer.editor.setFocus()
    user.keys("Return")
    reviewer.agree("Send")
    user.until(lambda: said(user.chat) == ["One"] and not user.chat.conversation.running)
    user.send("say Two")
    user.until(lambda: said(user.chat) == ["One", "Two"])


def test_an_ignored_database_starts_unticked_with_the_reason_and_is_ticked_with_its_log(user, reviewer):
    fill(user.project, {".gitignore": "*.db*\n", "dev.db": "1", "dev.db-wal": "1"})
    reviewer.begin()
    user.send("really [Path(name).write_text('2') for name in ('a.txt', 'dev.db', 'dev.db-wal')]")
    user.until(lambda: "dev.db ignored by git" in user.seen())
    user.window.run("undo_turn")
    dialog = user.dialog(QDialog)
    assert "a running program may be writing" in dialog.list.model().index(0, 0).data()
    assert dialog.chosen == {"a.txt"}
    dialog.list.setFocus()
    user.keys("Space")
    reviewer.agree("Undo 3 files")
    user.until(lambda: (user.project / "dev.db-wal").read_text() == "1")
