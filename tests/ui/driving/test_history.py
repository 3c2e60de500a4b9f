import sys

from loop_desktop.core.launch import LaunchRequest
from loop_desktop.host.clock import now_ms
from loop_desktop.timeline.calls import RowAction
from loop_desktop.timeline.change_rows import HookOfferRow
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.timeline import Timeline
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from loop_desktop.ui.chat.hook_dialog import HookDialog
from loop_desktop.ui.history.page import HistoryPage
from loop_desktop.ui.history.panel import RowsPanel
from loop_desktop.ui.history.rows import columns_in
from tests.changes.folders import committed, fill
from tests.history.terminal import Terminal
from tests.library.chats import save, turn


def test_history_shows_a_turn_finds_the_one_that_broke_a_check_and_undoes_it(user, home):
    project = committed(user.project, {"a.txt": "one\n"})
    terminal = Terminal(home, project)
    terminal.turn("Count", {"a.txt": "two\n"})
    fill(project, {"mine.txt": "mine\n"})
    terminal.turn("Break", {"b.txt": "broken\n"})
    terminal.turn("Go on", {"c.txt": "c\n"})
    user.open_new_chat()
    user.keys("Ctrl+Shift+H")
    user.until(lambda: (page := user.window.findChild(HistoryPage)) and len(page.list.rows) == 4)
    page = user.window.findChild(HistoryPage)
    assert [row.prompt for row in page.list.rows] == ["Go on", "Break", "", "Count"]
    page.card.check.setText("sleep 100")
    user.click("Find the turn that broke it")
    user.click("Stop", page.card)
    user.until(lambda: not page.card.is_running)
    page.card.check.setText("! test -e b.txt")
    user.click("Find the turn that broke it")
    user.until(page.blame.isVisible)
    user.click("Show changes", page.blame)
    user.until(lambda: (panel := user.window.findChild(RowsPanel)) and panel.view.review.files)
    assert [file.difference.path for file in user.window.findChild(RowsPanel).view.review.listed.files] == ["b.txt"]
    user.until(lambda: page.list.rows[1].entry)
    user.click("Undo this turn", page.blame)
    user.dialog(PlanDialog).accept()
    user.until(lambda: page.list.rows[1].is_undone or page.list.rows[2].is_undone)
    assert sorted(path.name for path in project.glob("*.txt")) == ["a.txt", "c.txt", "mine.txt"]
    assert not page.blame.undo_button.isEnabled()
    user.window.shell.commands.run("redo_turn")
    user.dialog(PlanDialog).accept()
    user.until((project / "b.txt").exists)
    page.row_actions.close_panel()
    page.list.setMaximumHeight(100)
    user.until(page.list.verticalScrollBar().isVisible)
    assert page.titles.cells.lines.right() == columns_in(page.list.viewport().geometry()).lines.right()
    page.list.setMaximumHeight(1000)
    page.blame.fix_button.click()
    user.until(lambda: user.window.page and user.dock and "`! test -e b.txt` fails" in user.text)


def test_a_switch_in_the_settings_shows_the_change_before_it_installs_hooks(user, home):
    (home / ".claude").mkdir(exist_ok=True)
    settings = user.settings("agents")
    user.click("Undo for Claude Code in your terminal", settings)
    dialog = user.dialog(HookDialog)
    hooks = home / ".claude/skills/loop-desktop/hooks/hooks.json"
    assert str(hooks) in dialog.diff.toPlainText()
    assert not hooks.exists()
    user.click("Turn on", dialog)
    user.until(hooks.exists)


def test_a_terminal_chat_says_that_it_waits_and_its_turn_can_be_undone(user, home, tmp_path):
    project = committed(user.project, {"a.txt": "one\n"})
    terminal = Terminal(home, project)
    terminal.turn("Count", {"a.txt": "two\n"})
    user.keys("Ctrl+B")
    user.until(lambda: user.sidebar and "Count" in user.listed())
    terminal.prompt("Again")
    terminal.fire("PermissionRequest", tool_name="Bash")
    if sys.platform != "win32":
        # Windows has no `notify-send`.
        user.until((tmp_path / "notified").exists)
    user.until(lambda: any(item.waits_in_terminal for item in user.sidebar_controller.items))
    terminal.command({"a.txt": "three\n"})
    terminal.reply()
    user.finish(user.window.pages.carry_out(LaunchRequest(path=str(terminal.file))))
    user.until(lambda: user.chat.state.changed_files)
    user.window.shell.commands.run("undo_turn")
    user.dialog(PlanDialog).accept()
    user.until(lambda: (project / "a.txt").read_text() == "two\n")


def test_a_chat_without_hooks_is_offered_them(user, home):
    project = committed(user.project, {"a.txt": "b\n"})
    file = save(home, "bare", turn("No hooks", now_ms(), edit=(project / "a.txt", "a", "b")), project)
    user.finish(user.window.pages.carry_out(LaunchRequest(path=str(file))))
    user.window.install_features()

    def offers():
        rows = Timeline(user.chat.conversation, Display(offers_branching=True)).all_rows()
        return [row for row in rows if isinstance(row, HookOfferRow)]

    user.until(offers)
    user.view.commands.run_for_row(RowAction("offer_hooks", ""))
    user.click("Turn on", user.dialog(HookDialog))
    user.until(lambda: not offers())
