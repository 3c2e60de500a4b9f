"""A push and a pull request use the git and the `gh` of the chat's machine."""

import asyncio
import os

import psutil

from loop_desktop.core.requests import changes, delivery, projects
from loop_desktop.core.requests.delivery import Proposal
from tests.changes.folders import committed, fill, git
from tests.core.clients import client, new_chat, turn
from tests.driving import in_loop, until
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


@in_loop
async def test_a_commit_and_a_push_outlast_a_dropped_link_but_not_their_dialog(box, tmp_path):
    project = committed(box.home / "work", {"a.txt": "a\n"})
    git(tmp_path, "init", "--bare", "origin.git")
    git(project, "remote", "add", "origin", str(tmp_path / "origin.git"))
    git(project, "config", "user.name", "User")
    git(project, "config", "user.email", "user@example.com")
    runs, go_on = tmp_path / "runs", tmp_path / "go-on"
    runs.touch()
    for name in ("pre-commit", "pre-push"):
        script = f"#!/bin/sh\necho $$ >> {runs}\nuntil rm {go_on} 2>/dev/null; do sleep 0.05; done\n"
        fill(project, {f".git/hooks/{name}": script})
        (project / ".git/hooks" / name).chmod(0o755)

    async def in_its_hook(request):
        count = len(runs.read_text().split())
        task = asyncio.create_task(request)
        await until(lambda: len(runs.read_text().split()) > count)
        return task, int(runs.read_text().split()[-1])

    async def across_a_drop(request):
        task, hook = await in_its_hook(request)
        box.cut()
        await until(lambda: chat.is_offline)
        go_on.touch()
        await until(lambda: not psutil.pid_exists(hook))
        assert not go_on.exists()
        box.mend()
        return await task

    async with client() as core:
        far = core.on(box.name)
        chat = await new_chat(far, project)
        if question := await projects.question_before_git(far, str(project)):
            await projects.grant_trust(far, question.token)
        await turn(chat, "write a.txt b")
        listed = await changes.list_for_commit(chat)
        assert await across_a_drop(changes.commit(chat, listed.token, "Work", True))
        route = (await delivery.standing(chat)).route
        task, hook = await in_its_hook(delivery.push(chat, route, False))
        task.cancel()
        await until(lambda: not psutil.pid_exists(hook) or psutil.Process(hook).status() == psutil.STATUS_ZOMBIE)
        task, hook = await in_its_hook(delivery.push(chat, route, False))
        box.cut()
        await until(lambda: chat.is_offline)
        task.cancel()
        box.mend()
        await until(lambda: not psutil.pid_exists(hook) or psutil.Process(hook).status() == psutil.STATUS_ZOMBIE)
        await until(lambda: not chat.is_offline)
        assert (await across_a_drop(delivery.push(chat, route, False))).refusal is None
    assert len(runs.read_text().split()) == 4
