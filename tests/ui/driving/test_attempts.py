"""Trying a prompt with several agents in the window, from the new-chat page to the usage page."""

import shlex
from pathlib import Path

import pytest

from loop_desktop.core.requests.attempts import Phase
from loop_desktop.ui.attempts.page import AttemptsPage
from loop_desktop.ui.attempts.table import failure_of
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from loop_desktop.ui.library.standings import Standings
from loop_desktop.ui.sidebar.sidebar import Sidebar
from loop_desktop.ui.start.new_chat_form import NewChatForm
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from loop_desktop.workspace.saved_commands import TEST, SavedCommand, save_command
from tests import fake_agent
from tests.changes.folders import committed
from tests.ui.user import posix_only

pytestmark = posix_only


@pytest.fixture
def ready(user):
    committed(user.project, {"a.txt": "one\n"})
    user.window.context.change(agent_commands=(shlex.join(fake_agent.command()),))
    user.window.install_features()


def page_of(user):
    user.until(lambda: isinstance(user.window.pages.other, AttemptsPage))
    return user.window.pages.other


def cells(page, column):
    return [row[column].text for row in page.table.rows]


def test_two_agents_are_compared_followed_up_and_one_is_kept(user, ready):
    save_command(user.project, SavedCommand(TEST, "test -e c.txt"))
    user.window.pages.offer_new_chat_in(str(user.project))
    form = user.window.findChild(NewChatForm)
    user.until(lambda: form.is_ready and form.agents.offer)
    form.agents.want(next(offer for offer in form.agents.offers if offer.choice[0] == "custom"))
    user.click("Add an agent", form)
    form.others.pickers[0].want(form.agents.offer)
    form.box.setFocus()
    user.type("write b.txt new")
    user.keys("Return")
    page = page_of(user)
    user.until(lambda: cells(page, 2) == ["Failed", "Failed"])
    user.until(lambda: cells(page, 1) == ["Finished"] * 2)
    assert cells(page, 3) == ["1", "1"]
    user.keys("Down")
    page.box.recipients.setCurrentIndex(1)
    page.box.setFocus()
    user.type("write c.txt more")
    user.keys("Return")
    user.until(lambda: cells(page, 2) == ["Failed", "Passed"] and len(page.card.view.review.files) == 2)
    page.card.against.setFocus()
    user.keys("Down")
    user.until(lambda: list(page.card.view.review.files) == [":c.txt"])
    chats = user.window.findChild(Sidebar).list.chats
    user.until(lambda: "2 attempts" in [chats.nesting.label(row) for row in chats.rows if hasattr(row, "entry")])
    header = user.window.header
    assert header.title.text() == "write b.txt new"
    assert "2 attempts from" in header.project.text()

    def marks():
        return sorted((row.attempt.check, row.state) for own in chats.nesting.branches.values() for row in own)

    user.until(lambda: marks() == [("failed", ""), ("passed", "")])
    user.until(page.keep.isEnabled)
    user.click("Keep this one")
    user.dialog(PlanDialog).yes.click()
    user.until(lambda: cells(page, 1) == ["Finished", "Kept"])
    assert (user.project / "c.txt").read_text() == "more"
    user.focus(user.window)
    user.window.run("discard_attempts")
    user.dialog(ConfirmDialog).yes.click()
    user.until(lambda: page.group.attempts[0].phase is Phase.DISCARDED)
    assert [Path(each.folder).exists() for each in page.group.attempts] == [False, True]
    user.focus(user.window)
    user.window.run("undo_keeping")
    user.dialog(PlanDialog).yes.click()
    user.until(lambda: not page.group.winner)
    assert not (user.project / "c.txt").exists()
    user.window.run("usage")
    user.until(lambda: (shown := user.window.findChild(Standings)) and shown.table.rows)
    assert [cell.text for cell in user.window.findChild(Standings).table.rows[0][1:4]] == ["2", "1 of 2", "0 of 2"]


def test_a_past_turn_is_tried_with_others_beside_the_original(user, ready):
    user.begin()
    user.turn("write b.txt new")
    user.settle()
    user.window.run("replay_turn")
    user.dialog(ConfirmDialog).yes.click()
    page = page_of(user)
    user.until(lambda: cells(page, 3) == ["1", "1"])
    assert cells(page, 0)[0].endswith("(original)")
    assert not page.keep.isEnabled()


@pytest.mark.parametrize(
    ("output", "words"),
    [
        ("FAILED test_a.py::test_b\n===== 2 failed, 5 passed in 0.3s =====", "2 tests failed"),
        ("1 failed in 0.1s", "1 test failed"),
        ("Test Suites: 1 failed, 1 total\nTests:       3 failed, 4 total", "3 tests failed"),
        (" Test Files  1 failed (1)\n      Tests  4 failed | 1 passed (5)", "4 tests failed"),
        ("test result: ok. 2 passed; 0 failed;\ntest result: FAILED. 1 passed; 2 failed; 0 ignored", "2 tests failed"),
        ("1 failed in 0.1s\n2 failed in 0.2s", "Failed"),
        ("request 7 failed, retrying", "Failed"),
    ],
)
def test_a_failed_check_counts_its_tests_where_one_line_does(output, words):
    assert failure_of(output) == words
