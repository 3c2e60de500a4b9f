"""The window, with a project on another machine."""

import shlex
import socket

import pytest
from PySide6.QtWidgets import QCheckBox, QTabBar
from shiboken6 import isValid

from loop_desktop.conversation.messages import Role
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.host.settings import SettingsStore
from loop_desktop.ui.branching.dialog import BranchDialog
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from loop_desktop.ui.connecting.paths import FarBrowser
from loop_desktop.ui.machines.adding import AddMachineDialog
from loop_desktop.ui.machines.banner import LinkBanner
from loop_desktop.ui.machines.chip import MachineChip
from loop_desktop.ui.sidebar.search import Search
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from tests import fake_agent
from tests.backends.transcripts import saved
from tests.core.clients import prompts_in
from tests.driving import received, said
from tests.machines import bare_box, box, install_in, posix_only
from tests.media_files import picture

__all__ = ["bare_box", "box"]
pytestmark = posix_only


def top_line(user):
    user.view.settle()
    return next((placed.row.key, placed.y) for placed in user.view.port.placed if placed.y > 50)


def test_adding_a_machine_working_there_through_a_dropped_link_and_removing_it(user, bare_box, tmp_path):
    box = bare_box
    install_in(box.home)
    user.window.install_features()
    user.window.run("add_machine")
    adding = user.dialog(AddMachineDialog)
    adding.kind.setCurrentIndex(adding.kind.findData("command"))
    adding.target.setText("no-such-program -i box")
    user.click("Connect", adding)
    user.until(lambda: "could not be started" in user.dialog(AddMachineDialog).problem.text())
    adding = user.dialog(AddMachineDialog)
    adding.target.setText(box.machine.target)
    adding.name.setText(box.name)
    user.click("Connect", adding)
    browser = user.dialog(FarBrowser)
    user.until(browser.names.count)
    browser.names.setCurrentRow(0)
    user.keys("Return")
    user.until(lambda: browser.path.text() == str(box.project))
    user.keys("Ctrl+Return")
    user.focus(user.window)
    user.pick_agent(shlex.join(fake_agent.command("--log", box.log)))
    (tmp_path / "notes.txt").write_text("From this computer")
    user.new_chat_form.box._attach_files([str(tmp_path / "notes.txt")])
    user.until(lambda: user.new_chat_form.box.draft.attachments)
    picture(box.project / "chart.png")
    steps = "write a.txt 1\nburst 600\nreally while not Path('go').exists(): __import__('time').sleep(0.01)\nburst 99"
    user.type(steps)
    user.keys("Return")
    user.until(lambda: user.window.page and "Piece 000599" in "".join(user.said()))
    assert (user.chat.machine, user.window.findChild(MachineChip).label) == (box.name, box.name)
    assert "From this computer" in box.log.read_text()

    with user.view.changing() as port:
        port.scroll_by(700)
    reading = top_line(user)
    box.cut()
    banner = user.window.findChild(LinkBanner)
    user.until(banner.isVisible)
    assert banner.title.text() == "Reconnecting to build box."
    assert "Offline since" in banner.detail.text()
    user.until(lambda: "Working when last heard from" in [row.text() for row in user.view.timeline.rows])
    user.send("say ![chart](chart.png)")
    assert user.dock.queue.heading.text() == "1 prompt queued, waiting for build box"
    assert top_line(user) == reading
    (box.project / "go").touch()
    box.mend()
    user.until(lambda: len(said(user.chat, Role.USER)) == 2 and not user.chat.state.is_working)
    assert (banner.isVisible(), top_line(user)) == (False, reading)
    assert prompts_in(box.log) == [steps, "say ![chart](chart.png)"]
    assert user.finish(user.view.media.gate.image("chart.png")).data == (box.project / "chart.png").read_bytes()

    user.window.run("undo_turn")
    plan = user.dialog(PlanDialog)
    plan.yes.click()
    user.until(lambda: not (box.project / "a.txt").exists())
    user.focus(user.window)

    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        user.view.open_link(f"http://localhost:{port}/a?b")
        forwards = user.core.on(box.name).forwards
        asking = user.dialog(ConfirmDialog)
        assert (forwards.open, user.window.context.desktop.opened) == ({}, [])
        user.click("Forward and open", asking)
        user.until(lambda: user.window.context.desktop.opened)
    assert user.window.context.desktop.opened == [f"http://127.0.0.1:{forwards.open[port].port}/a?b"]
    user.focus(user.window)

    page = user.settings("machines")
    user.click("Stop", page)
    assert forwards.open == {}
    page.reveal("checkpoints")
    next(bar for bar in page.findChildren(QTabBar) if bar.isVisible()).setCurrentIndex(1)
    user.until(lambda: not isValid(page))
    page = user.settings()
    page.fields["checkpoints"].click()
    user.until(lambda: not SettingsStore(box.home / "loop-desktop/settings.json").current.checkpoints)
    assert user.window.context.settings.current.checkpoints
    page.reveal("machines")
    user.click("Remove build box", page)
    removal = user.dialog(ConfirmDialog)
    assert not removal.findChild(QCheckBox).isChecked()
    user.click("Remove", removal)
    user.until(lambda: not (box.root.exists() or user.core.machines.saved or user.window.page))
    assert len(list(box.home.glob("loop-desktop/*/*.jsonl"))) == 1


@pytest.mark.far_host
def test_the_hosts_chats_are_listed_searched_and_handed_to_this_computer(user, box, tmp_path, home):
    question = "Why is the queue slow? Use the key sk-ant-api03-0123456789abcdefghijklmnop"
    saved.put(box.home / ".pi/agent/sessions/one/far.jsonl", saved.pi(question, "A lock there."))
    saved.put(home / ".pi/agent/sessions/one/near.jsonl", saved.pi("And here?", "A lock here.", "near"))
    command = shlex.join(fake_agent.command("--log", tmp_path / "log"))
    user.window.context.change(agent_commands=(command,))
    user.window.install_features()
    user.until(lambda: len(user.sidebar_controller.items) == 2)
    assert sorted(group.heading.machine for group in user.sidebar.groups) == ["", box.name]

    user.keys("Ctrl+K")
    user.type("lock")
    search = user.window.findChild(Search)
    user.until(lambda: search.status.text() == "2 chats")
    search.results.setCurrentRow([hit.entry.machine for hit in search.hits].index(box.name))
    user.keys("Return")
    user.until(lambda: user.window.page and "A lock there." in user.seen())
    source = user.chat

    user.window.run("hand_over")
    dialog = user.dialog(BranchDialog)
    dialog.machines.setCurrentIndex(0)
    dialog.machines.activated.emit(0)
    user.until(lambda: dialog.machine == "")
    dialog.agent.setCurrentText(command)
    dialog.folder.setText(str(user.project))
    user.until(dialog.yes.isEnabled)
    user.click("Hand over", dialog)
    user.until(lambda: user.chat is not source and user.dock)
    user.focus(user.window)
    user.composer.setFocus()
    user.turn("Go on")
    user.until(lambda: received(tmp_path / "log", "session/prompt"))
    told = (tmp_path / "log").read_text()
    assert (user.chat.machine, "A lock there." in told, "another machine" in told) == ("", True, True)
    assert not any(b"0123456789abcdef" in path.read_bytes() for path in home.glob("loop-desktop/*/*.jsonl"))

    box.cut()
    user.until(lambda: not user.sidebar.list.is_connected[box.name])
    assert any(item.entry.machine == box.name for item in user.sidebar_controller.items)
    user.keys("Ctrl+K")
    user.type("lock")
    search = user.window.findChildren(Search)[-1]
    user.until(lambda: "No answer from build box." in search.status.text())
    assert {hit.entry.machine for hit in search.hits} == {""}
    user.keys("Escape")

    box.mend()
    there = LaunchRequest(path=box.project.name, machine=box.name, agent=("x",), agent_name=command, prompt="say There")
    user.finish(user.window.pages.carry_out(there))
    user.until(lambda: user.chat.machine and user.said() == ["There"])
    user.settle()
    user.restart()
    user.until(lambda: user.window.page and user.said() == ["There"])
    assert (user.chat.machine, user.chat.folder.path) == (box.name, str(box.project))
