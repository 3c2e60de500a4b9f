"""Two agents change the same file at the same time, each in a worktree of its own."""

from pathlib import Path

import pytest

from loop_desktop.core.launch import LaunchRequest
from tests.agents.table import works
from tests.changes.folders import committed

pytestmark = pytest.mark.agents


@works("[Worktrees](worktrees.md)")
def test_two_chats_in_two_worktrees_change_one_file_without_meeting(user, agent, story):
    committed(user.project, {"shared.txt": "base\n"})
    chats = {}
    for name in ("Alpha", "Beta"):
        story.on(name, agent.command(f"echo {name} >> shared.txt"), "Done.")
        request = LaunchRequest(path=str(user.project), agent=(agent.id,), prompt=f"Add {name}", worktree=True)
        user.finish(user.window.pages.carry_out(request))
        chats[name] = user.chat
        # Two OpenCodes that both find no database fail to make it.
        user.until(lambda: user.chat.conversation.options.options)
    for name, chat in chats.items():
        user.window.pages.show_chat(chat)
        user.allow_all()
        user.until(lambda chat=chat: chat.conversation.turn_changes)
        (card,) = chat.conversation.turn_changes.values()
        assert [(file.path, file.added) for file in card.files] == [("shared.txt", 1)]
        assert Path(chat.folder.path, "shared.txt").read_text() == f"base\n{name}\n"
    assert (user.project / "shared.txt").read_text() == "base\n"
