import threading

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from loop_desktop.conversation.messages import Role, source_text
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.core.requests import chats
from loop_desktop.host.errors import UserError
from loop_desktop.library.entries import Entry
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from tests.loop_test_server import LoopTestServer
from tests.samples import jsonl
from tests.ui.driver import LEFT, Reader
from tests.ui.user import posix_only


@pytest.fixture
def server():
    with LoopTestServer() as running:
        yield running


def connect(user, server, rounds=1):
    session = server.add_session(server.add_project(user.project), rounds=rounds)
    user.finish(user.window.pages.carry_out(LaunchRequest(server=server.url)))
    user.window.install_features()
    user.until(lambda: user.window.page.is_painted and user.composer.editor.hasFocus())
    return session


def prompts(user):
    return [source_text(message) for message in user.chat.conversation.messages if message.role is Role.USER]


def test_connecting_opens_the_newest_chat_and_lists_it_once_though_it_is_on_disk_too(user, server):
    session = connect(user, server)
    user.turn("say:Hello from Loop")
    user.until(lambda: "Hello from Loop" in user.seen())
    sidebar = user.sidebar_controller
    on_disk = Entry(id="disk", file="meta.json", agent="Loop", session_id=session.id, title="Stale")
    saved_chats = user.core._here.machine.services.saved_chats
    saved_chats.entries = lambda: [on_disk]
    saved_chats.changed.emit()
    user.until(lambda: not sidebar._timer.isActive())
    assert [(item.entry.session_id, item.chat) for item in sidebar.items] == [(session.id, user.chat)]
    user.window.run("pin_chat")
    user.until(lambda: user.listed()[0] == "Pinned")


def test_a_server_that_is_not_there_says_so(user, server):
    server.go_down()
    with pytest.raises(UserError, match=r"Loop server|stopped answering"):
        user.finish(user.window.pages.carry_out(LaunchRequest(server=server.url)))


def test_a_server_from_the_settings_offers_a_new_chat(user, server):
    user.window.context.change(loop_servers=(server.url,))
    user.window.install_features()
    user.until(lambda: any(offer.server for offer in user.new_chat_form.agents.offers))
    user.pick_project()
    user.pick_agent("Loop")
    user.type("say:Begun")
    user.keys("Return")
    user.until(lambda: user.window.page and user.said() == ["Begun"])
    user.until(lambda: "project" in user.listed())
    user.window.context.change(loop_servers=())
    user.until(lambda: user.listed() == [])


def test_an_approval_and_a_question_card_let_the_run_go_on(user, server):
    session = connect(user, server)
    user.send("approve")
    user.card()
    user.keys("Alt+Y")
    user.rest()
    user.send("ask")
    user.until(lambda: user.dock.answering.questions)
    assert user.composer.editor.hasFocus()
    user.keys("Alt+3")
    user.type("my own words")
    user.keys("Return")
    user.type("a name")
    user.keys("Return Alt+N")
    user.rest()
    assert user.dock.answering.questions is None
    assert [answer.get("text") for answer in session.answers] == ["my own words", "a name", None]


def test_a_queued_prompt_steers_and_a_stopped_run_resumes(user, server):
    connect(user, server)
    user.send("hold")
    user.until(lambda: user.chat.conversation.running)
    user.keys("Ctrl+.")
    user.rest()
    user.until(lambda: "You stopped after" in user.seen())
    user.click("Resume")
    user.until(lambda: not user.chat.queue.can_resume)
    user.send("say:Steered")
    user.until(lambda: user.chat.queue.prompts or "say:Steered" in prompts(user))
    if user.chat.queue.prompts:
        user.click("Send this prompt now, while the agent works")
        user.until(lambda: not (user.chat.queue.prompts and user.chat.queue.prompts[0].can_steer))
    next(iter(server.sessions.values())).release()
    user.until(lambda: prompts(user).count("say:Steered") == 1)


def test_earlier_rounds_load_under_an_overlay_that_moves_nothing_and_can_be_retried(user, server, qtbot):
    connect(user, server, rounds=30)
    paging, reader = user.window.page.paging, Reader(qtbot, user.window)
    user.until(lambda: paging.isHidden() and user.view.port.limit > 0)
    held, allowed = threading.Event(), threading.Event()

    def hold_then_fail(method, path):
        if path.endswith("history"):
            held.set()
            allowed.wait(20)
            return "lose_reply"
        return None

    server.request_fault = hold_then_fail
    loaded = len(prompts(user))
    reader.scroll(-5000)
    user.until(held.is_set)
    places = reader.places()
    reader.scroll(50)
    assert (paging.label.text(), reader.places()) == ("Loading earlier messages…", places)
    allowed.set()
    user.until(paging.retry.isVisible)
    server.come_up()
    QTest.mouseClick(paging.retry, LEFT)
    user.until(paging.isHidden)
    assert len(prompts(user)) == loaded + 3
    assert places.items() <= reader.places().items()
    reader.view.setFocus()
    reader.keys("Home")
    user.until(lambda: len(prompts(user)) == 30 and reader.texts()[0] == prompts(user)[0])


def test_while_the_connection_is_down_sending_is_off_and_the_draft_and_place_are_kept(user, server):
    connect(user, server, rounds=3)
    user.type("not yet")
    before = user.view.port.placed[0]
    server.go_down()
    user.until(lambda: user.dock.problem)
    assert not user.composer.send_button.isEnabled()
    server.come_up()
    user.click("Retry")
    user.until(user.composer.send_button.isEnabled)
    QApplication.processEvents()
    assert (user.text, user.view.port.placed[0].row.key.message) == ("not yet", before.row.key.message)


def top_prompt(user):
    user.view.settle()
    placed = (each for each in user.view.port.placed if each.y >= 0)
    return source_text(user.chat.conversation.message(next(placed).row.key[0]))


def test_sending_brings_that_prompt_to_the_top_and_the_title_stays_the_servers(user, server):
    connect(user, server, rounds=30)
    user.view.scrolling.by(-150)
    user.turn("say:First")
    assert top_prompt(user) == "say:First"
    user.turn("say:Second")
    assert (top_prompt(user), user.chat.title) == ("say:Second", "Prompt 0")


@posix_only
def test_a_question_out_of_sight_notifies_and_keeps_a_badge(user, server, tmp_path):
    session = connect(user, server)
    user.send("hold")
    user.send("ask")
    user.keys("Ctrl+N")
    session.release()
    user.until(lambda: (tmp_path / "notified").exists() and "has a question" in (tmp_path / "notified").read_text())
    user.until(lambda: user.item("Prompt 0").state == "waiting")
    assert user.notifier.badge == 1


def test_a_question_card_gives_way_in_a_short_window(user, server):
    connect(user, server)
    user.send("ask")
    user.until(lambda: user.dock.answering.questions)
    user.window.resize(420, 440)
    user.until(lambda: user.dock.width() == 420)
    QApplication.processEvents()
    card = user.dock.answering.questions
    assert card.height() >= card.minimumSizeHint().height()


def test_quitting_does_not_claim_to_stop_a_servers_run(user, server):
    connect(user, server)
    user.send("hold")
    user.until(lambda: user.chat.conversation.running)
    user.window.close()
    question = user.dialog(ConfirmDialog)
    assert question.accessibleDescription().startswith("1 chat goes on running")
    question.reject()


def test_a_search_hit_in_a_servers_files_opens_the_servers_chat_at_the_match(user, server, home):
    session = server.add_session(server.add_project(user.project), rounds=30)
    session.messages[8]["content"] = "an early needle"
    (folder := home / ".loop" / "sessions" / "project").mkdir(parents=True)
    header = {"format": "loop-session", "version": 2, "id": session.id, "cwd": str(user.project)}
    (folder / "chat.jsonl").write_bytes(jsonl(header, *session.messages))
    user.window.context.change(loop_servers=(server.url,))
    user.window.install_features()
    user.until(lambda: user.core.directory.listing.saved and user.core.directory.listing.on_servers)
    user.keys("Ctrl+K")
    user.type("needle")
    user.keys("Return")
    user.until(lambda: user.window.page and "an early needle" in user.seen())
    assert user.chat.state.address.server == server.url


@pytest.mark.parametrize("sent", [True, False])
def test_a_restart_comes_back_to_the_chat_of_a_server_in_the_settings(user, server, sent):
    user.window.context.change(loop_servers=(server.url + "/",))
    user.window.install_features()
    handle = user.finish(chats.begin_on(user.core, server.url, str(user.project)))
    user.window.pages.show_chat(user.finish(user.core.opened(handle)))
    user.until(user.composer.editor.hasFocus)
    if sent:
        user.turn("say:Kept")
    user.type("half a thought")
    user.restart()
    user.until(lambda: user.window.page)
    assert (prompts(user), user.text) == (["say:Kept"] * sent, "half a thought")


def test_a_failed_page_keeps_its_retry_in_sight_until_the_reader_moves_on(user, server, qtbot):
    connect(user, server, rounds=30)
    user.composer.editor.insertPlainText("say:" + "a long reply " * 1500)
    user.send("")
    user.until(lambda: prompts(user)[-1].startswith("say:") and not user.chat.conversation.running)
    paging, reader = user.window.page.paging, Reader(qtbot, user.window)
    server.request_fault = lambda method, path: "lose_reply" if path.endswith("history") else None
    user.until(lambda: paging.retry.isVisible() or reader.scroll(-5000))
    user.window.resize(420, 600)
    user.until(lambda: user.view.width() == 420)
    assert user.view.viewport().rect().contains(paging.geometry())
    user.until(lambda: paging.isHidden() or reader.scroll(500))
    user.keys("Ctrl+F")
    user.until(paging.isVisible)
    assert not paging.geometry().intersects(user.window.page.reading.find_bar.geometry())
