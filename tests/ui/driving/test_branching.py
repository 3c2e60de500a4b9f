"""Going back, handing over, and the chats that are active, from the window."""

import json
import sys
from pathlib import Path

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from loop_desktop.backends.address import FileAddress
from loop_desktop.backends.handover.papers import folder_of
from loop_desktop.changes.ledger import load_ledger
from loop_desktop.cli import main
from loop_desktop.conversation.messages import Notice, Role
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.core.requests.chats import approve
from loop_desktop.host.folders import data_folder
from loop_desktop.ui.branching.dialog import BranchDialog
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from loop_desktop.ui.changes.worktree_dialogs import NewWorktreeDialog
from loop_desktop.ui.reading.chooser import Chooser
from loop_desktop.ui.reading.rows_viewer import RowsViewer
from loop_desktop.ui.sidebar.active import doing
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from tests import fake_agent
from tests.changes.folders import committed
from tests.driving import received, said
from tests.scripted_model import Reply, ScriptedModel
from tests.ui.branching import arrive, edit, from_menu, notices, saved_chat
from tests.ui.driver import LEFT

FAKE = "custom", *fake_agent.command()


@pytest.fixture(autouse=True)
def roomy(user):
    user.window.resize(1300, 1000)
    user.window.install_features()


def press(user, name):
    """Click the last button of this name in the timeline."""

    def found():
        user.view.settle()
        rows = user.view.drawn.values()
        return [(row.layout.row.key, each) for row in rows for each in row.layout.targets if each.name == name]

    user.until(found)
    key, target = max(found(), key=lambda pair: user.view.drawn[pair[0]].y)
    QTest.mouseClick(user.view.viewport(), LEFT, pos=user.view.area_of(key, target.rects[0]).center())


def prompts(log):
    return ["".join(block["text"] for block in sent["params"]["prompt"]) for sent in received(log, "session/prompt")]


def two_edits(user):
    committed(user.project, {"a.txt": "base"})
    user.begin()
    user.turn("write a.txt one")
    user.turn("write a.txt two")
    user.until(lambda: len(user.chat.conversation.turn_changes) == 2)
    return user.chat


def test_the_built_in_agent_forks_and_gets_a_brief_if_it_cannot(user):
    with ScriptedModel(lambda request: Reply(f"Re: {request.prompt[:5]}")) as model:
        source = user.begin(agent=("built-in", *model.arguments()))
        for words in ("one", "two", "three"):
            user.turn(words)
        edit(user, "two", "fresh")
        assert [text for _, text in model.requests[-1].messages[1:]] == ["one", "Re: one", "fresh"]
        user.restart()
        user.turn("last")
        assert [text for _, text in model.requests[-1].messages[1:]] == ["one", "Re: one", "fresh", "Re: fresh", "last"]
        assert notices(user.chat) == [Notice.FORK]
        (data_folder() / "agent" / f"{source.conversation.info.session_id}.jsonl").unlink()
        edit(user, "fresh", "again")
        assert notices(user.chat) == [Notice.HANDOVER]
        assert "could not copy its session, so it gets a summary of the chat instead" in user.seen()
        assert "<assistant>\nRe: one" in model.requests[-1].prompt
        assert "fresh" not in model.requests[-1].prompt


def test_an_edit_leaves_the_source_as_it_was_and_each_end_leads_to_the_other(user, tmp_path):
    source = user.begin("--log", log := tmp_path / "log")
    for words in ("apples", "bananas", "cherries"):
        user.turn(words)
    before = source.state.record.path.read_bytes()
    edit(user, "bananas", "say Plums.")
    branch = user.chat
    assert said(branch, Role.USER) == ["apples", "say Plums."]
    assert "<user>\napples\n</user>" in prompts(log)[-1]
    assert not any(word in prompts(log)[-1] for word in ("bananas", "cherries"))
    user.turn("say More.")
    assert prompts(log)[-1] == "say More."
    user.view.commands.run("first")
    press(user, "Open the original")
    arrive(user, branch)
    assert user.chat is source
    assert source.state.record.path.read_bytes() == before
    press(user, "Open the branch")
    arrive(user, source)
    assert user.chat is branch
    item = next(item for item in user.core.directory.listed() if item.chat is branch)
    user.window.pages.show_chat(source)
    user.finish(user.core.directory.delete(item.entry))
    assert not folder_of(branch.id).exists()


def test_edited_words_outlast_a_cancelled_dialog(user):
    user.begin()
    user.turn("apples")
    from_menu(user, "apples", "Edit and send again…")
    user.type(" and pears")
    user.keys("Esc")
    user.focus(user.window)
    assert from_menu(user, "apples", "Edit and send again…").box.draft.text == "apples and pears"
    assert len(user.core.chats) == 1


def test_the_files_go_back_too_if_asked_and_earlier_turns_can_still_be_undone(user):
    source = two_edits(user)
    from_menu(user, "write a.txt one", "Branch from here…").undo_files.click()
    user.keys("Return")
    user.click("Undo 1 file", user.dialog(PlanDialog))
    arrive(user, source)
    assert (user.project / "a.txt").read_text() == "one"
    user.until(lambda: user.chat.conversation.turn_changes)
    user.window.run("undo_turn")
    user.click("Undo 1 file", user.dialog(PlanDialog))
    user.until(lambda: (user.project / "a.txt").read_text() == "base")


def test_rewind_edits_a_prompt_in_a_full_composer_and_undoes_the_files_in_the_same_step(user):
    source = two_edits(user)
    user.send("/rewind")
    user.until(lambda: user.window.findChild(Chooser))
    user.keys("Return")
    dialog = user.dialog(BranchDialog)
    assert dialog.box.draft.text == "write a.txt two"
    user.keys("Ctrl+A")
    user.type("say @a.t")
    user.until(lambda: dialog.box.suggestions.offered)
    user.keys("Return")
    QApplication.clipboard().setText("x" * 100_001)
    user.keys("Ctrl+V Tab Down")
    assert dialog.undone.isVisible()
    assert dialog.undone.text().endswith(": a.txt")
    user.keys("Return")
    arrive(user, source)
    user.until(lambda: said(user.chat, Role.USER) == ["write a.txt one", "say @a.txt "])
    assert (user.project / "a.txt").read_text() == "one"
    sent = [message for message in user.chat.conversation.messages if message.role is Role.USER][-1]
    assert sent.parts[-1].name == "Pasted text 1"


def test_a_turn_is_tried_again_with_the_files_left_as_they_are(user):
    source = two_edits(user)
    user.turn("fail Broken")
    press(user, "Try this turn again…")
    user.click("Try again", user.dialog(BranchDialog))
    arrive(user, source)
    user.until(lambda: said(user.chat, Role.USER) == said(source, Role.USER))
    user.rest()
    assert (user.project / "a.txt").read_text() == "two"


def test_a_branch_in_a_worktree_has_the_files_of_its_turn(user):
    source = two_edits(user)
    from_menu(user, "write a.txt one", "Branch from here…").worktree.click()
    user.keys("Return")
    user.click("Create", user.dialog(NewWorktreeDialog))
    arrive(user, source)
    assert Path(user.chat.folder.path, "a.txt").read_text() == "one"
    assert (user.project / "a.txt").read_text() == "two"


def test_an_edited_prompt_goes_to_a_new_worktree_without_a_second_question(user):
    source = two_edits(user)
    from_menu(user, "write a.txt two", "Edit and send again…").worktree.click()
    user.keys("Ctrl+A")
    user.type("say Apart.")
    user.keys("Return")
    arrive(user, source)
    assert Path(user.chat.folder.path, "a.txt").read_text() == "one"
    assert (user.project / "a.txt").read_text() == "two"


def test_the_warning_takes_a_chat_with_its_history_into_a_worktree(user):
    source = two_edits(user)
    user.begin("--no-images")
    user.send("wait")
    user.window.pages.show_chat(source)
    user.type("say Apart.")
    user.keys("Return")
    user.click("Use a worktree…", user.dialog(ConfirmDialog))
    user.click("Create", user.dialog(NewWorktreeDialog))
    user.until(lambda: len(said(user.chat, Role.USER)) == 3)
    assert Path(user.chat.folder.path, "a.txt").read_text() == "two"
    assert user.chat.folder.path != source.folder.path


def test_a_saved_chat_without_its_folder_is_handed_over_after_its_brief_was_read(user, tmp_path):
    command = " ".join(fake_agent.command("--log", log := tmp_path / "log"))
    user.window.context.change(agent_commands=(command,))
    user.finish(user.window.pages.open(saved_chat(tmp_path, tmp_path / "gone")))
    source = user.chat
    user.window.run("hand_over")
    dialog = user.dialog(BranchDialog)
    dialog.agent.setCurrentText(command)
    assert not dialog.yes.isEnabled()
    user.type(str(user.project))
    user.click("Read the summary", dialog)
    viewer = user.dialog(RowsViewer)
    shown = viewer.view.timeline.conversation.messages[0].parts[0].text
    viewer.reject()
    user.click("Hand over", dialog)
    arrive(user, source)
    assert "Yellow it is.Handed over to" in user.seen().replace("\n", "")
    user.restart()
    user.turn("/help")
    user.turn("say Go.")
    assert prompts(log)[0] == "/help"
    assert shown in prompts(log)[1]
    full = folder_of(user.chat.id) / "transcript.md"
    assert str(full) in shown
    assert "> 3 passed" in full.read_text()
    assert sys.platform == "win32" or full.stat().st_mode & 0o077 == 0


def test_a_usage_limit_and_the_model_picker_offer_another_agent(user):
    user.begin()
    user.turn("fail You've hit your usage limit.")
    user.click("Hand over to another agent…", user.dock)
    user.dialog(BranchDialog).reject()
    user.focus(user.window)
    user.keys("Ctrl+Shift+M")
    user.pick("Hand over to another agent…")
    assert user.dialog(BranchDialog).yes.text() == "Hand over"


def test_from_keeps_the_turns_that_are_named_and_the_chats_own_folder(user, tmp_path, capfd):
    source = FileAddress(str(saved_chat(tmp_path, user.project)))
    request = LaunchRequest(path=str(tmp_path), agent=FAKE, source=source, turn=1, keeps_folder=True, prompt="say On.")
    user.finish(user.window.pages.carry_out(request))
    user.rest()
    assert user.chat.folder.path == str(user.project)
    capfd.readouterr()
    assert main(["export", user.chat.state.record.file, "--format", "json"]) == 0
    messages = json.loads(capfd.readouterr().out)["messages"]
    assert [each["parts"][0]["text"] for each in messages if each["role"] == "user"] == ["Remember apples", "say On."]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--from", "CHAT"], 2, "--from needs --agent or --model"),
        (["--agent", "pi", "--turn", "1"], 2, "--turn needs --from"),
        (["--agent", "pi", "--from", "CHAT", "--turn", "0"], 2, "at least 1"),
        (["--agent", "pi", "--from", "CHAT", "--turn", "3"], 1, "There is no turn 3: the chat has 2 turns."),
        (["--agent", "pi", "--from", "absent.jsonl"], 1, "absent.jsonl"),
    ],
)
def test_bad_arguments_are_named(tmp_path, capfd, arguments, status, words):
    path = str(saved_chat(tmp_path, tmp_path))
    try:
        code = main([path if word == "CHAT" else word for word in arguments])
    except SystemExit as ended:
        code = ended.code
    assert code == status
    assert words in capfd.readouterr().err


def test_active_chats_say_what_they_do_and_ctrl_j_goes_to_those_that_need_you(user, tmp_path):
    chats = {}
    for name, words in {"running": "wait", "unread": "ask test\nsay Done.", "waiting": "ask make"}.items():
        (tmp_path / name).mkdir()
        user.finish(user.window.pages.carry_out(LaunchRequest(path=str(tmp_path / name), agent=FAKE, prompt=words)))
        chats[name] = user.chat
    user.begin()
    user.until(lambda: chats["unread"].conversation.approvals)
    (approval,) = chats["unread"].conversation.approvals.values()
    user.finish(approve(chats["unread"], approval.id, approval.answers[0].id))

    def active():
        return [doing(item) for item in user.sidebar.groups[0].chats] if user.listed()[:1] == ["Active"] else []

    user.until(lambda: active() == ["needs approval", "working", "finished"])
    for name in ("waiting", "unread", "waiting"):
        user.keys("Ctrl+J")
        user.until(lambda name=name: user.chat is chats[name])
    user.until(lambda: active() == ["needs approval", "working"])
    user.keys("Ctrl+J")
    assert user.window.toast.text() == "No other chat needs you."


def test_a_branch_hears_of_an_undo_that_was_told_in_a_turn_that_it_leaves(user, tmp_path):
    committed(user.project, {"a.txt": "base"})
    user.begin("--log", log := tmp_path / "log")
    user.turn("write a.txt one")
    user.until(lambda: user.chat.conversation.turn_changes)
    user.window.run("undo_turn")
    user.click("Undo 1 file", user.dialog(PlanDialog))
    user.focus(user.window)
    user.until(lambda: "You undid" in user.seen())
    user.turn("bananas")
    user.until(lambda: load_ledger(user.chat.id).restorations[0].told)
    edit(user, "bananas", "say Plums.")
    assert "The user undid your changes to these files:\n- 'a.txt'" in prompts(log)[-1]
    assert 'so read them again:\n- "a.txt"\n</earlier-chat>' in prompts(log)[-1]
