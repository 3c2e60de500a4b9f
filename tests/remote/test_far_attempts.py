"""Attempts are made, checked, kept and discarded on the project's machine."""

from pathlib import Path

from loop_desktop.conversation.state import Prompt
from loop_desktop.core.requests import attempts, worktrees
from loop_desktop.core.requests.attempts import AttemptsOrder
from tests.changes.folders import committed
from tests.core.clients import client
from tests.core.test_attempts import FAKE, branches, settled
from tests.driving import in_loop
from tests.machines import posix_only

pytestmark = posix_only


@in_loop
async def test_attempts_go_on_there_without_a_window_and_one_is_kept(box):
    project = committed(box.home / "work", {"a.txt": "a\n"})
    order = AttemptsOrder(str(project), Prompt("write b.txt new"), [FAKE] * 2, 'test "$ON_BOX" -a -e b.txt')
    async with client() as core:
        far = core.on(box.name)
        name = await attempts.start(await far.background(), order, far.launchers())
    async with client() as core:
        far = core.on(box.name)
        link = await far.background()
        won, lost = (await settled(link, name)).attempts
        assert (won.check, lost.check, Path(won.folder).is_relative_to(box.home)) == ("passed", "passed", True)
        chat = await far.open(await attempts.address_of(link, name, won.chat))
        plan, _ = await worktrees.plan_bringing_in(chat)
        await worktrees.change_main_checkout(chat, plan.token, {"b.txt"})
        await attempts.discard(link, name, await attempts.leftovers_of_others(link, name, won.chat))
    assert ((project / "b.txt").read_text(), Path(lost.folder).exists(), len(branches(project))) == ("new", False, 1)
