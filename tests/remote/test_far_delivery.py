"""A push and a pull request use the git and the `gh` of the chat's machine."""

import os

from loop_desktop.core.requests import delivery, projects
from loop_desktop.core.requests.delivery import Proposal
from tests.changes.folders import committed, git
from tests.core.clients import client, new_chat, turn
from tests.driving import in_loop
from tests.github import GitHub
from tests.machines import posix_only

pytestmark = posix_only


@in_loop
async def test_a_branch_is_pushed_and_its_failed_check_is_fetched_there(box, tmp_path, monkeypatch):
    project, path = committed(box.home / "work", {"a.txt": "a\n"}), os.environ["PATH"]
    github = GitHub(tmp_path / "hub", project, monkeypatch)
    box.before.write_text(f"PATH='{os.environ['PATH']}'")
    monkeypatch.setenv("PATH", path)
    async with client() as core:
        far = core.on(box.name)
        chat = await new_chat(far, project)
        if question := await projects.question_before_git(far, str(project)):
            await projects.grant_trust(far, question.token)
        await turn(chat, "say Done")
        await delivery.create_branch(chat, "work")
        git(project, "commit", "--allow-empty", "-m", "Work")
        form = await delivery.pull_form(chat)
        route = form.standing.route
        assert (form.trouble, (await delivery.push(chat, route, False)).refusal) == ("", None)
        await delivery.open_pull_request(chat, route, Proposal(form.targets[0].repository.full_name, "main", "Work"))
        github.do("fail")
        assert "assert 4 == 3" in (await delivery.feedback(chat)).files[0].text
        assert (chat.folder.branch, chat.state.delivery.pull.number) == ("work", 1)
    github.do("down")
