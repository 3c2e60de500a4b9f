"""Several agents on one prompt, through a real core."""

import asyncio
import json
import shutil
import sys
from pathlib import Path

import pytest

from loop_desktop.changes.git import Git
from loop_desktop.chats.recent import load_recent
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.requests import attempts, worktrees
from loop_desktop.core.requests.attempts import AttemptsOrder, Contender, Phase
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.workspace.attempts import all_groups, load_group
from tests import fake_agent
from tests.changes.folders import committed, fill, state
from tests.core.clients import agent_option, client, new_chat, run, run_apart, turn
from tests.core.test_lifetime import started_core
from tests.driving import in_loop, said, until
from tests.shared_data import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the checks are for a POSIX shell")
FAKE = Contender(("custom", *fake_agent.command()))


@pytest.fixture
def project(tmp_path):
    folder = committed(tmp_path / "project", {"a.txt": "one\n"})
    Git(folder).run("config", "user.name", "User")
    Git(folder).run("config", "user.email", "user@example.com")
    return folder


def branches(project):
    return Git(project).line("branch", "--list", "--format=%(refname:short)", "loop/*").split()


async def settled(link, name):
    group = await attempts.news(link, name, None)
    while any(each.phase is Phase.MAKING or each.state == "running" for each in group.attempts):
        group = await attempts.news(link, name, group)
    return group


def test_run_tries_each_agent_from_the_same_files_checks_one_at_a_time_and_keep_brings_one_in(project, tmp_path):
    fill(project, {"a.txt": "uncommitted\n"})
    alone = tmp_path / "alone"
    check = f"mkdir {alone} && sleep 0.2 && rmdir {alone} && echo x | tee -a a.txt > report && test -e b.txt"
    agents = *agent_option(), "--agent", "no-such-program", *agent_option("--no-images")
    done = run("run", project, *agents, "--prompt", "write b.txt 1\\n2\\n", "--check", check, "--wait", "--json")
    rows = json.loads(done.stdout)
    assert (done.returncode, "no-such-program" in done.stderr) == (0, True)
    figures = [[row[name] for name in ("state", "check", "files", "added", "removed")] for row in rows]
    assert figures == [["idle", "passed", 1, 2, 0], ["failed", None, 0, 0, 0], ["idle", "passed", 1, 2, 0]]
    assert len(branches(project)) == 2
    assert load_recent().last_used(str(project)) is None
    assert Path(rows[0]["folder"], "a.txt").read_text() == "uncommitted\n"
    assert run("keep", rows[2]["id"]).stdout == "b.txt\n"
    assert sorted(path.name for path in project.iterdir()) == [".git", "a.txt", "b.txt"]
    assert "nothing new" in run("keep", rows[0]["id"]).stderr
    assert [group.winner for group in all_groups()] == [rows[2]["id"]]
    later = run(
        "run",
        *agent_option(),
        "--from",
        rows[0]["id"],
        "--turn",
        "1",
        "--prompt",
        "say Hi",
        "--check",
        "test -e b.txt",
        "--wait",
        "--json",
    )
    assert [(row["check"], row["files"]) for row in json.loads(later.stdout)] == [("passed", 0)]


@in_loop
async def test_a_replay_has_neither_the_later_files_nor_the_later_commits_nor_the_later_words(project):
    async with client() as core:
        chat = await new_chat(core, project)
        await turn(chat, "write a.txt first")
        await turn(chat, "write answer.txt 42")
        committed(project, {"later.txt": "later"})
        key = [message.key for message in chat.conversation.messages if message.role == "user"][1]
        order = AttemptsOrder(
            str(project), Prompt(), [FAKE], "test -e answer.txt", source=chat.state.record, replayed=key
        )
        link = await core.background()
        name = await attempts.start(link, order, core.launchers())
        await until(lambda: [each.check for each in load_group(name).attempts] == ["passed"] * 2)
        original, again = (await settled(link, name)).attempts
        assert [(each.is_original, each.files) for each in (original, again)] == [(True, 1), (False, 1)]
        assert Path(again.folder, "a.txt").read_text() == "first"
        assert len(Git(Path(again.folder)).line("log", "--all", "--oneline").splitlines()) == 1
        replay = await core.open(await attempts.address_of(link, name, again.chat))
        await replay.load_all()
        assert said(replay, chat.conversation.messages[0].role) == ["write a.txt first", "write answer.txt 42"]
        assert (await attempts.list_changes(link, name, again.chat, original.chat)).files == []
        branch = await attempts.keep_on_branch(link, name, again.chat, None)
        assert Git(project).line("show", f"{branch.name}:answer.txt") == "42"
        await attempts.take_off_branch(link, name)
        assert (branches(project), Path(again.folder, "answer.txt").exists()) == ([], True)


@in_loop
async def test_in_an_untidy_subfolder_the_branch_has_all_the_agents_work_and_the_winner_follows_what_is_kept(project):
    committed(project, {".gitignore": ".env.local\n", "app/main.txt": "main\n"})
    app = project / "app"
    fill(app, {".env": "A=1", ".env.local": "B=2", "draft.txt": "mine", "scratch.txt": "mine"})
    async with client() as core:
        link = await core.background()
        contenders = [FAKE, FAKE, FAKE, Contender(FAKE.choice, "no-such-mode")]
        order = AttemptsOrder(str(app), Prompt("write draft.txt theirs\nwrite .env A=2"), contenders)
        group = await settled(link, await attempts.start(link, order, core.launchers()))
        kept, removed, deleted, _ = group.attempts
        assert Path(kept.folder, ".env.local").read_text() == "B=2"
        await until(lambda: load_group(group.id).attempts[3].state == "failed", 10)
        assert sum(standing.tried for standing in await attempts.standings(link, 0)) == 3

        branch = await attempts.keep_on_branch(link, group.id, kept.chat, None)
        assert Git(project).line("show", f"{branch.name}:app/draft.txt") == "theirs"
        assert branch.left_out == ["app/.env", "app/scratch.txt"]
        chat = await core.open(await attempts.address_of(link, group.id, kept.chat))
        plan, _ = await worktrees.plan_bringing_in(chat)
        await worktrees.change_main_checkout(chat, plan.token, {file.path for file in plan.files})
        await attempts.take_off_branch(link, group.id)
        assert load_group(group.id).winner == kept.chat

        await core.close_chat(await core.open(await attempts.address_of(link, group.id, removed.chat)))
        await worktrees.remove(link, removed.folder, await worktrees.leftovers_in(link, removed.folder))
        shutil.rmtree(Path(deleted.folder).parent)
        await attempts.discard(link, group.id, await attempts.leftovers_of_others(link, group.id, ""))
        assert [each.phase for each in load_group(group.id).attempts] == [Phase.STARTED, *[Phase.DISCARDED] * 3]
        assert len(branches(project)) == 2


@in_loop
async def test_a_row_follows_an_undo_and_a_pull_request_is_refused(project):
    Git(project).run("remote", "add", "origin", str(project))
    async with client() as core:
        link = await core.background()
        with pytest.raises(UserError, match="pull request"):
            await attempts.start(link, AttemptsOrder(str(project), Prompt("say Hi"), [FAKE], base="origin#7"), None)
        order = AttemptsOrder(str(project), Prompt("write b.txt new"), [FAKE], "true", base="origin/main")
        name = await attempts.start(link, order, core.launchers())
        (attempt,) = (await settled(link, name)).attempts
        assert (attempt.files, attempt.check) == (1, "passed")
        assert (await run_apart("undo", attempt.chat)).returncode == 0
        (attempt,) = (await settled(link, name)).attempts
        assert (attempt.files, attempt.check) == (0, "")


def killed_in(module, function, call=1):
    """Return code that has the core kill itself just after a function's Nth call."""
    return (
        f"import os, itertools, {module} as m; own = m.{function}; calls = itertools.count(1); "
        f"m.{function} = lambda *a, **k: (own(*a, **k), next(calls) == {call} and os.kill(os.getpid(), 9))[0]"
    )


@pytest.mark.parametrize("step", ["making", "keeping", "discarding"])
@in_loop
async def test_a_kill_in_the_middle_leaves_nothing_half_made_and_loses_nothing(project, step):
    places = {
        "making": killed_in("loop_desktop.changes.worktrees.making", "copy_listed"),
        "keeping": killed_in("loop_desktop.changes.undo", "_Writer._write"),
        "discarding": killed_in("loop_desktop.changes.worktrees.removing", "_delete_folder"),
    }
    process = await started_core(places[step])
    prompt = Prompt("write b.txt new\nwrite c.txt new")

    async def work(core):
        link = await core.background()
        order = AttemptsOrder(str(project), prompt, [FAKE] * (1 if step == "making" else 2), with_uncommitted=False)
        group = await settled(link, await attempts.start(link, order, core.launchers()))
        chat = await core.open(await attempts.address_of(link, group.id, group.attempts[0].chat))
        plan, _ = await worktrees.plan_bringing_in(chat)
        await worktrees.change_main_checkout(chat, plan.token, {file.path for file in plan.files})
        await attempts.discard(link, group.id, await attempts.leftovers_of_others(link, group.id, ""))

    async with client() as core:
        await asyncio.gather(work(core), return_exceptions=True)
    await until(lambda: process.poll() == -9)
    async with client() as core:
        group = await attempts.news(await core.background(), next(all_groups()).id, None)
    expected = {
        "making": ([Phase.NOT_STARTED], 0, ["a.txt"]),
        "keeping": ([Phase.STARTED] * 2, 2, ["a.txt"]),
        "discarding": ([Phase.STARTED, Phase.DISCARDED], 1, ["a.txt", "b.txt", "c.txt"]),
    }
    files = sorted(path.name for path in project.iterdir() if path.is_file())
    assert ([each.phase for each in group.attempts], len(branches(project)), files) == expected[step]
    assert [Path(each.folder).exists() for each in group.attempts] == [each.has_worktree for each in group.attempts]
    assert (group.prompt, bool(group.winner)) == (prompt, step == "discarding")


@in_loop
async def test_attempts_in_a_subfolder_get_the_uncommitted_changes_of_the_whole_repository(project):
    committed(project, {"app/main.txt": "main\n", "lib/gone.txt": "gone\n"})
    fill(project, {"a.txt": "uncommitted\n", "lib/new/new.txt": "new\n"})
    (project / "lib/gone.txt").unlink()
    async with client() as core:
        link = await core.background()
        order = AttemptsOrder(str(project / "app"), Prompt("write b.txt new"), [FAKE])
        group = await settled(link, await attempts.start(link, order, core.launchers()))
        (attempt,) = group.attempts
        assert state(Path(attempt.folder).parent) == state(project) | {"app/b.txt": ("plain", b"new")}
        chat = await core.open(await attempts.address_of(link, group.id, attempt.chat))
        plan, _ = await worktrees.plan_bringing_in(chat)
        assert ([file.path for file in plan.files], list(plan.left_out)) == (["b.txt"], [])


@in_loop
async def test_after_a_kill_during_the_check_its_files_are_taken_back_but_not_later_ones(project):
    process = await started_core("pass")
    async with client() as core:
        link = await core.background()
        check = "echo x >> a.txt; echo x > report; sleep 60"
        order = AttemptsOrder(str(project), Prompt("write b.txt new"), [FAKE], check)
        name = await attempts.start(link, order, core.launchers())
        folder = Path(load_group(name).attempts[0].folder)
        await until((folder / "report").exists)
        process.kill()
    await asyncio.sleep(3.2)
    fill(folder, {"mine.txt": "mine"})
    async with client() as core:
        await attempts.news(await core.background(), name, None)
    assert state(folder) == state(project) | {"b.txt": ("plain", b"new"), "mine.txt": ("plain", b"mine")}


def test_the_first_versions_record_opens_whole():
    shutil.copytree(ROOT / "tests/hardening/stored/attempts-1", data_folder() / "attempts")
    group = load_group("0a1b2c3d4e5f")
    kept = group.attempt(group.winner)
    assert (group.prompt.text, kept.contender.name, kept.check, kept.cost) == ("Make it fast", "Codex", "passed", 0.5)
