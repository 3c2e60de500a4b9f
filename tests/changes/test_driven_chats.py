"""Checkpoints around a real agent process's turns, and the command line beside the running program."""

import asyncio
import contextlib
import json
import subprocess
import sys
import time

import pytest

from loop_desktop.backends.address import FileAddress
from loop_desktop.changes import coverage
from loop_desktop.changes.checkpoints import Checkpoints
from loop_desktop.changes.store import checkpoints_folder, locked
from loop_desktop.chats.changes.scopes import chat_source
from loop_desktop.chats.changes.undo import ChatUndo
from loop_desktop.chats.services import Services
from loop_desktop.conversation.messages import Role
from loop_desktop.conversation.state import Prompt
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.errors import UserError
from loop_desktop.host.settings import SettingsStore
from loop_desktop.library.entries import Entry
from tests.changes.folders import doubts, fill, git, numbered, only_store, state
from tests.driving import fake, in_loop, received, said, turn, until

EDITS = "write a.txt agent\\n\nreally os.remove('src/b.py'); Path('made.txt').write_text('made')"


@contextlib.asynccontextmanager
async def driving(project, *flags):
    services = Services(SettingsStore(), lambda path, changed: lambda: None)
    services.toasts = []
    services.failed.connect(services.toasts.append)
    try:
        yield services, await services.chats.new(project, fake(*flags))
    finally:
        await services.close()


async def card_after(chat, text):
    await turn(chat, text)
    key = [message.key for message in chat.conversation.messages if message.role is Role.USER][-1]
    return await until(lambda: chat.conversation.turn_changes.get(key))


async def cli(*arguments):
    command = [sys.executable, "-m", "loop_desktop", *arguments]
    return await asyncio.to_thread(subprocess.run, command, capture_output=True, encoding="utf-8")


@in_loop
async def test_the_command_line_lists_undoes_and_redoes_and_the_agent_is_told_once(project, tmp_path, monkeypatch):
    def mark_told_on_a_slow_disk(store, restorations):
        time.sleep(0.3)
        mark_told(store, restorations)

    mark_told = Checkpoints.mark_told
    monkeypatch.setattr(Checkpoints, "mark_told", mark_told_on_a_slow_disk)
    before, log = state(project), tmp_path / "log"
    async with driving(project, "--log", log) as (_, chat):
        card = await card_after(chat, EDITS)
        assert [(file.path, file.named) for file in card.files] == [
            *(("a.txt", True), ("made.txt", False), ("src/b.py", False))
        ]
        await card_after(chat, "nothing changes")
        after = state(project)
        assert json.loads((await cli("changes", chat.id, "--json")).stdout) == [
            {"path": "a.txt", "status": "modified", "added": 1, "removed": 20},
            {"path": "made.txt", "status": "added", "added": 1, "removed": 0},
            {"path": "src/b.py", "status": "deleted", "added": 0, "removed": 1},
        ]
        assert "made.txt +1 −0 new · changed by a command" in (await cli("export", chat.id)).stdout
        fill(tmp_path, {"turn.patch": (await cli("changes", chat.id, "--turn", "1", "--patch")).stdout})
        assert "made.txt" in (await cli("undo", chat.id, "--dry-run")).stdout
        assert state(project) == after
        assert (await cli("undo", chat.id)).stdout == "restore  a.txt\ndelete   made.txt\nrestore  src/b.py\n"
        assert state(project) == before
        await card_after(chat, "one")
        await card_after(chat, "two")
        told = [json.dumps(message["params"]["prompt"]) for message in received(log, "session/prompt")]
        assert ["undid your changes" in prompt for prompt in told] == [False, False, True, False]
        assert said(chat, Role.USER)[2] == "one"
        assert all(file.undone for file in chat.conversation.turn_changes[card.prompt].files)
    assert (await cli("redo", str(chat.backend.record.path))).returncode == 0
    assert state(project) == after
    git(project, "apply", "--reverse", str(tmp_path / "turn.patch"))
    assert state(project) == before


@in_loop
async def test_the_command_line_changes_nothing_on_a_conflict_or_while_an_agent_works(project):
    async with driving(project) as (_, chat):
        await card_after(chat, EDITS)
        edited = state(fill(project, {"a.txt": "user\n"}))
        refused = await cli("undo", chat.id)
        assert (refused.returncode, state(project)) == (1, edited)
        assert refused.stderr == "loop-desktop: Nothing was changed, because a.txt is in conflict.\n"
        await chat.send(Prompt("wait"))
        assert "An agent is working" in (await cli("undo", chat.id, "--skip-conflicts")).stderr
        await chat.stop()
        await chat.queue.turns.ended()
        assert (await cli("undo", chat.id, "--skip-conflicts")).returncode == 0
        assert ((project / "a.txt").read_text(), (project / "made.txt").exists()) == ("user\n", False)
        assert "no turn 7: this chat has 2 turns" in (await cli("undo", chat.id, "--turn", "7")).stderr


@in_loop
async def test_stopped_failed_and_queued_turns_each_get_their_own_changes(project):
    async with driving(project) as (_, chat):
        await chat.send(Prompt("write stopped.txt 1\nwait"))
        await until((project / "stopped.txt").exists)
        await chat.stop()
        await chat.send(Prompt("write first.txt 1"))
        await chat.send(Prompt("write failed.txt 1\ncrash"))
        cards = chat.conversation.turn_changes
        await until(lambda: len(cards) == 3)
    assert [[file.path for file in card.files] for card in cards.values()] == [
        *(["stopped.txt"], ["first.txt"], ["failed.txt"])
    ]


@in_loop
async def test_a_prompt_that_waits_for_its_checkpoint_says_so_and_can_skip_it(project):
    with contextlib.ExitStack() as stack:
        stack.enter_context(locked(project))
        async with driving(project) as (_, chat):
            sending = asyncio.ensure_future(turn(chat, "write a.txt skipped"))
            assert await until(lambda: chat.queue.turns.delay) == "Taking a checkpoint…"
            chat.queue.turns.skip()
            await sending
            stack.close()
            (card,) = (await until(lambda: chat.conversation.turn_changes)).values()
            assert (card.remarks, card.can_undo) == (("This turn has no checkpoint. It was skipped.",), False)
            assert (await card_after(chat, "write a.txt next")).can_undo


@in_loop
async def test_a_failed_snapshot_holds_the_prompt_once_for_each_cause(project, monkeypatch):
    monkeypatch.setattr(coverage, "FREE_SPACE_FLOOR", 2**62)
    async with driving(project) as (_, chat):
        with pytest.raises(UserError, match=r"nearly full.*Send your prompt again"):
            await chat.send(Prompt("say Hello"))
        assert said(chat) == []
        card = await card_after(chat, "say Hello")
        assert (said(chat), card.remarks) == (["Hello"], ("This turn has no checkpoint. The disk is nearly full.",))
        if sys.platform != "win32":
            project.rename(project.with_name("renamed"))
            with pytest.raises(UserError, match=r"moved or deleted.*Send your prompt again"):
                await chat.send(Prompt("say Again"))


@in_loop
async def test_what_the_user_saves_during_a_turn_without_commands_is_left_and_the_reason_given(project):
    async with driving(project) as (_, chat):
        await card_after(chat, "write first.txt 1")
        await chat.send(Prompt("write a.txt agent\nwait"))
        await until(lambda: (project / "a.txt").read_text() == "agent")
        fill(project, {"src/b.py": "mine"})
        await chat.stop()
        await chat.queue.turns.ended()
        assert (await cli("undo", chat.id)).stdout.splitlines() == [
            "restore  a.txt",
            "left     src/b.py: the agent ran no command, so this may be your change",
            "To undo these changes too, pass --all.",
        ]
        assert (await cli("undo", chat.id)).stdout == "delete   first.txt\n"
        assert (project / "src/b.py").read_text() == "mine"
        assert (await cli("undo", chat.id, "--all")).stdout == "restore  src/b.py\n"


@in_loop
async def test_the_command_line_names_what_is_lost_counts_long_lists_and_prints_no_ignored_contents(project):
    fill(project, {".env": "KEY=secret"})
    many = "os.mkdir('many'); [open(f'many/{n}', 'w').close() for n in range(300)]"
    loss = "Path('.env').write_text('KEY=other'); os.rename('.git', '../moved')"
    async with driving(project) as (_, chat):
        card = await card_after(chat, f"really {many}; {loss}")
        assert card.left_out == (".git/",)
        assert "modified .env" in (await cli("changes", chat.id)).stdout
        patch = await cli("changes", chat.id, "--patch")
        assert "KEY" not in patch.stdout
        assert ".env" in patch.stderr
        undone = await cli("undo", chat.id)
        assert "delete   250 more files, in many/\n" in undone.stdout
        assert (undone.returncode, undone.stderr.endswith("could not be restored: .git/\n")) == (1, True)
        assert not (project / "many").exists()


@in_loop
async def test_the_next_prompt_waits_for_the_last_turns_checkpoint(project, monkeypatch):
    def finish_on_a_slow_disk(*arguments):
        seen.append(said(chat, Role.USER))
        time.sleep(0.2)
        seen.append(said(chat, Role.USER))
        finish(*arguments)

    seen, finish = [], Checkpoints.finish
    monkeypatch.setattr(Checkpoints, "finish", finish_on_a_slow_disk)
    async with driving(project) as (_, chat):
        await chat.send(Prompt("write one.txt 1"))
        await chat.send(Prompt("write two.txt 2"))
        cards = chat.conversation.turn_changes
        await until(lambda: len(cards) == 2)
    assert seen[:2] == [["write one.txt 1"]] * 2
    assert [[(file.path, file.named) for file in card.files] for card in cards.values()] == [
        *([("one.txt", True)], [("two.txt", True)])
    ]


@in_loop
async def test_damage_is_told_once_and_the_prompt_goes(project):
    async with driving(project) as (services, chat):
        await card_after(chat, "write a.txt 1")
        fill(only_store(), {"store.json": "", "HEAD": ""})
        assert (await card_after(chat, "write a.txt 2")).can_undo
        await card_after(chat, "write a.txt 3")
    assert ["have been repaired" in toast for toast in services.toasts] == [True]


@in_loop
async def test_without_git_a_turn_that_ran_a_command_says_that_it_has_no_checkpoint(project, monkeypatch):
    monkeypatch.setattr(coverage, "find_git", lambda: None)
    async with driving(project) as (services, chat):
        await turn(chat, "say Hello")
        card = await card_after(chat, "really os.remove('a.txt')")
        source = await chat_source(chat, services.tracker_of(chat), card.prompt)
    assert list(chat.conversation.turn_changes.values()) == [card]
    assert "git is not installed" in card.remarks[0]
    assert "git is not installed" in source.remark


@in_loop
async def test_an_agent_in_a_terminal_is_noticed_during_a_turn_and_before_an_undo(project, tmp_path):
    session = fill(tmp_path, {"session.jsonl": ""}) / "session.jsonl"
    async with driving(project) as (services, chat):
        theirs = Entry(id="theirs", file=str(session), agent="codex", project=str(project), unfinished=True)
        services._trackers._surroundings.saved_chats = lambda: [theirs]
        card = await card_after(chat, EDITS)
        plan = await ChatUndo(chat, services.tracker_of(chat)).plan_undo([card.prompt])
    assert doubts(plan) == {"made.txt": "other_agent", "src/b.py": "other_agent"}
    assert plan.other_agent == agent_name("codex")


@in_loop
async def test_in_the_home_folder_it_is_said_once_why_checkpoints_are_off(home):
    async with driving(home) as (services, chat):
        await turn(chat, "one")
        await turn(chat, "two")
    assert ["home or root" in toast for toast in services.toasts] == [True]
    assert not (checkpoints_folder() / "stores").exists()


@in_loop
async def test_reading_a_saved_chat_takes_no_snapshot_and_typing_in_it_does(project):
    async with driving(project) as (services, chat):
        services.settings.change(checkpoints=False)
        await turn(chat, "one")
        await services.tracker_of(chat).in_order(lambda: None)
        (latest,) = checkpoints_folder().glob("stores/*/refs/heads/latest")
        first = latest.read_text()
        await services.chats.close(chat)
        fill(project, {"a.txt": numbered(3)})
        services.settings.change(checkpoints=True)
        chat = await services.chats.open(FileAddress(chat.backend.record.file))
        await services.tracker_of(chat).in_order(lambda: None)
        assert latest.read_text() == first
        services.tracker_of(chat).warm_up()
        await until(lambda: latest.read_text() != first)


@pytest.mark.parametrize("pause", ["ask make", "sleep 9000"])
@in_loop
async def test_the_users_edit_starts_unticked_though_the_agent_edits_that_file_later_and_runs_a_command(project, pause):
    command = "really [open(name, 'a').write('more') for name in ('a.txt', 'own.txt', 'made.txt')]; "
    command += "import time; time.sleep(1)"
    async with driving(project) as (_, chat):
        await chat.send(Prompt(f"write own.txt own\nwrite src/b.py agent\n{pause}\n{command}"))
        await until((project / "own.txt").exists)
        await asyncio.sleep(4)
        fill(project, {"a.txt": "mine\n", "src/b.py": "agent\nmine\n"})
        await asyncio.sleep(0.5)
        for approval in list(chat.conversation.approvals.values()):
            await chat.backend.prompting.approve(approval.id, next(a.id for a in approval.answers if a.allows))
        (card,) = await until(lambda: [card for card in chat.conversation.turn_changes.values() if card.files], 30)
    expected = {"a.txt": "shared", "made.txt": None, "own.txt": None, "src/b.py": "shared"}
    assert {file.path: file.doubt for file in card.files} == expected
