import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from loop_desktop.cli import main
from loop_desktop.conversation.messages import Ending, Notice, Role, ToolStatus
from loop_desktop.host.keys import find_key
from loop_desktop.host.model_profiles import Profile, load_profiles, remove_profile
from loop_desktop.ui.settings.model_form import ModelForm
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from tests.cores import served
from tests.driving import calls
from tests.exported import as_text
from tests.scripted_model import PROVIDERS, Call, Failure, Reply, ScriptedModel, edit_and_test, in_turn
from tests.ui.driver import LEFT
from tests.ui.user import posix_only

SLOW = Call("bash", {"command": "echo started; sleep 60"})


@pytest.fixture
def model():
    with ScriptedModel(context_window=32_000) as server:
        yield server


def one_by_one(*replies):
    left = list(replies)
    return lambda _: left.pop(0)


def compactions(user):
    return sum(message.notice is Notice.COMPACTION for message in user.chat.conversation.messages)


def allow_everything(user):
    QTest.mouseClick(user.composer.mode, LEFT)
    user.pick("Full access")
    question = user.dialog(ConfirmDialog)
    assert user.composer.mode.label == "Read only"
    user.click("Switch", question)
    user.focus(user.window)
    user.until(lambda: user.composer.mode.label == "Full access")


def stop_in_each_phase(user, model):
    for phase in ("start", "thinking", "text", "arguments"):
        model.stalled.clear()
        model.hung_up.clear()
        model.script = lambda _, phase=phase: Reply("Some words here", [SLOW], "Some thought", stall=phase)
        user.send(f"Stop at {phase}")
        user.until(model.stalled.is_set)
        user.keys("Ctrl+.")
        user.rest()
        user.until(model.hung_up.is_set)
        assert "You stopped" in user.seen().partition(f"Stop at {phase}")[2]
    model.script = lambda _: Reply("Running.", [Call("bash", SLOW.arguments)])
    user.send("Stop in a command")
    user.until(lambda: (result := calls(user.chat)[-1].result) and "started" in result.text)
    user.keys("Ctrl+.")
    user.rest()
    assert calls(user.chat)[-1].status is ToolStatus.STOPPED


def compact_both_ways(user, model):
    model.script = one_by_one(Reply("Noted."), Reply("Noted again."), Reply("SUMMARY"))
    for _ in range(2):
        user.composer.editor.insertPlainText("many words " * 2500)
        user.turn("")
    before = user.composer.ring.percent
    assert "Messages: " in user.composer.ring.toolTip()
    user.turn("/compact")
    assert (compactions(user), user.composer.ring.percent < before) == (1, True)
    model.script = one_by_one(Failure(400, "prompt is too long"), Reply("SUMMARY"), Reply("After."))
    user.turn("One more")
    assert (compactions(user), user.said()[-1]) == (2, "After.")


@posix_only
@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_built_in_agent_does_real_work_and_survives_every_mishap(user, model, provider):
    """One chat goes through it all, since each start of the agent costs seconds."""
    user.begin(agent=("built-in", *model.arguments(provider), "--context-window", "32000"))
    greeting = user.project / "greeting.txt"
    model.script = lambda r: in_turn(
        Reply("Plan.", [Call("write", {"path": greeting.name, "content": "x"})]), Reply("Ok.")
    )(r)
    user.send("Write")
    assert "+x" in as_text(user.card().diff.timeline)
    user.keys("Alt+N")
    user.rest()
    user.send("Stop while asking")
    user.card()
    user.keys("Ctrl+.")
    user.rest()
    assert (greeting.exists(), user.dock.answering.approval) == (False, None)

    model.script = edit_and_test
    user.send("Greet")
    while user.chat.conversation.running:
        user.keys("Alt+Y")
        QTest.qWait(20)
    assert greeting.read_text() == "hello\n"
    assert [call.status for call in calls(user.chat)[-3:]] == [ToolStatus.SUCCESS] * 3

    allow_everything(user)
    stop_in_each_phase(user, model)

    statuses = set()
    user.chat.changed.connect(lambda _: statuses.add(user.chat.conversation.run.status))
    model.script = one_by_one(Failure(429, retry_after=0.1), Reply("Broken off here", cut="text"), Reply("Whole."))
    user.turn("Try")
    assert (user.said()[-1], len(statuses)) == ("Whole.", 3)

    compact_both_ways(user, model)

    model.script = one_by_one(Reply("Dying.", [Call("bash", {"command": "echo started; sleep 60"})]), Reply("Back."))
    user.send("Crash")
    user.until(lambda: user.said()[-1] == "Dying." and calls(user.chat)[-1].result)
    served(user.chat).backend._session.process._child.process.kill()
    user.until(lambda: user.dock.problem)
    user.rest()
    user.keys("Ctrl+R")
    user.until(lambda: user.said()[-1] == "Back.")
    user.rest()
    assert user.chat.conversation.messages[-1].ending is Ending.DONE


def test_a_first_run_finds_ollama_and_starts_a_chat_with_skills(user, model, monkeypatch):
    (skill := user.project / ".agents" / "skills" / "tidy").mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: tidy\ndescription: Tidies up\n---\nSort imports.\n")
    monkeypatch.setenv("OLLAMA_HOST", model.origin)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-dummy-12345")
    model.script = lambda _: Reply("Hello.")
    user.keys("Ctrl+N")
    user.pick_project()
    user.until(lambda: {"Ollama", "Anthropic"} <= {pick.title for pick in user.new_chat_form.set_up.picks()})
    user.pick_agent("Ollama")
    form = user.dialog(ModelForm)
    user.until(lambda: form.size_field.text() == "32000")
    user.click("Save", form)
    user.until(lambda: user.new_chat_form.agents.agent.label == "Built-in · scripted")
    user.focus(user.window)
    user.pick_agent("without sending")
    user.until(lambda: user.window.page and user.chat.conversation.commands.skills)
    assert load_profiles() == [Profile("ollama", "scripted", model.origin, 32_000, environment_key=False)]
    user.type("/ti")
    user.keys("Return")
    user.turn("Go")
    assert "Sort imports." in model.requests[-1].prompt
    assert [m.skills for m in user.chat.conversation.messages if m.role is Role.USER] == [("tidy",)]


def test_the_form_explains_failures_and_keeps_the_environments_key_from_other_servers(user, model, monkeypatch):
    monkeypatch.setattr("keyring.get_keyring", lambda: None)
    monkeypatch.setattr("keyring.get_password", lambda *_: None)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-dummy-12345")
    user.keys("Ctrl+N")
    user.pick_agent("Add a model")
    form = user.dialog(ModelForm)
    form.url.setText(model.url)

    def press(button, words):
        user.click(button, form)
        user.until(lambda: words in form.status.text())

    press("Test connection", "Choose a model")
    press("List models", "1 model")
    press("Test connection", "The model answered")
    assert [request.key for request in model.requests] == [""]
    form.send_variable.click()
    press("Test connection", "The model answered")
    assert model.requests[-1].key == "sk-dummy-12345"
    model.key = "sk-the-right-one"
    form.key.setText("sk-a-wrong-one")
    press("Test connection", "did not accept the key")
    assert "sk-a-wrong-one" not in form.status.text()
    press("Save", "no keyring")
    assert load_profiles() == []


def test_a_model_saved_for_a_keyless_server_never_gets_the_environments_key(user, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-dummy-12345")
    model.script = lambda _: Reply("Hello.")
    user.keys("Ctrl+N")
    user.pick_project()
    user.pick_agent("Add a model")
    form = user.dialog(ModelForm)
    form.url.setText(model.url)
    form.model.setCurrentText("scripted")
    user.click("Save", form)
    user.until(lambda: user.new_chat_form.agents.agent.label == "Built-in · scripted")
    user.focus(user.window)
    user.pick_agent("without sending")
    user.until(lambda: user.window.page)
    assert user.finish(find_key(Profile("openai", "named-on-the-command-line", model.url))) == ""
    assert user.finish(find_key(Profile("openai"))) == "sk-dummy-12345"
    remove_profile(load_profiles()[0])
    user.turn("Go")
    assert (user.said()[-1], [request.key for request in model.requests]) == ("Hello.", ["none"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--prompt", "x"], "needs --agent"),
        (["--model", "gpt"], "PROVIDER:NAME"),
        (["--model", "nobody:x"], "provider must be"),
        (["--model", "openai:x", "--base-url", "nowhere"], "address"),
        (["--agent", "pi", "--permission", "full-access"], "need --model"),
        (["--agent", '"open'], "quotation"),
    ],
)
def test_options_that_cannot_start_a_chat_are_explained(arguments, cause, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert cause in capsys.readouterr().err


def test_the_reason_for_an_approval_goes_below_the_question_in_a_narrow_window(user, model, tmp_path):
    user.begin(agent=("built-in", *model.arguments("openai")))
    model.script = one_by_one(Reply("Reading.", [Call("read", {"path": str(tmp_path / "outside.txt")})]), Reply("Ok."))
    user.send("Read")
    card = user.card()
    labels = {label.text(): label for label in card.findChildren(QLabel)}
    title = labels["Allow this action?"]
    reason = labels[card.approval.reason]
    assert reason.mapTo(card, QPoint()).x() > title.geometry().right()
    user.window.resize(420, 700)
    user.until(lambda: reason.mapTo(card, QPoint()).y() > title.geometry().bottom())
    assert reason.width() > 0.75 * card.width()
