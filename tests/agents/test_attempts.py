"""Three real agents try one prompt. One is kept, and the others are discarded."""

from pathlib import Path

import pytest

from loop_desktop.conversation.state import Prompt
from loop_desktop.core.requests import attempts
from loop_desktop.core.requests.attempts import AttemptsOrder, Contender, Phase
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from tests.agents.setups import ClaudeCode, Codex, OpenCode
from tests.changes.folders import committed
from tests.core.test_attempts import branches
from tests.ui.driving.test_attempts import cells, page_of

pytestmark = pytest.mark.agents


@pytest.fixture
def agents(set_up):
    return [set_up(kind) for kind in (ClaudeCode, Codex, OpenCode)]


def test_three_agents_ask_are_checked_and_one_is_kept(user, agents, story):
    committed(user.project, {"a.txt": "base\n"})
    calls = [agent.command(f"echo {agent.id} >> a.txt") for agent in agents]
    story.on("Sign", lambda request: next(call for call in calls if f"'{call.name}'" in str(request.tools)), "Done.")
    user.window.install_features()
    core = user.window.shell.core
    contenders = [Contender((agent.id,)) for agent in agents]
    order = AttemptsOrder(str(user.project), Prompt("Sign the file"), contenders, "grep codex a.txt")
    link = user.finish(core.background())
    group = user.finish(attempts.start(link, order, core.launchers()))
    for number in range(len(agents)):
        user.window.context.attempts_requested.emit(group, "")
        page = page_of(user)
        user.until(lambda page=page, number=number: cells(page, 1)[number : number + 1] == ["Needs you"])
        for _ in range(number):
            user.keys("Down")
        user.keys("Return")
        user.until(lambda: user.window.page and user.dock.answering.approval)
        user.allow_all()
    user.window.run("show_attempts")
    page = page_of(user)
    user.until(lambda: cells(page, 2) == ["Failed", "Passed", "Failed"])
    assert (cells(page, 3), cells(page, 4)) == (["1"] * 3, ["+1"] * 3)
    assert all(attempt.contender.model for attempt in page.group.attempts)
    user.keys("Down")
    user.until(page.keep.isEnabled)
    user.click("Keep this one")
    user.dialog(PlanDialog).yes.click()
    user.until(lambda: cells(page, 1)[1] == "Kept")
    assert (user.project / "a.txt").read_text() == "base\ncodex\n"
    user.focus(user.window)
    user.window.run("discard_attempts")
    user.dialog(ConfirmDialog).yes.click()
    user.until(lambda: [each.phase for each in page.group.attempts].count(Phase.DISCARDED) == 2)
    assert [Path(each.folder).exists() for each in page.group.attempts] == [False, True, False]
    assert len(branches(user.project)) == 1
