"""Nothing on screen moves when a turn ends or is corrected, and a turn that goes on elsewhere looks alive."""

import time

from loop_desktop.backends.address import FileAddress
from loop_desktop.backends.transcripts import backend
from loop_desktop.conversation.events import End, Insert, Put, Resolve
from loop_desktop.conversation.messages import Ending, Message, Notice, Role
from loop_desktop.conversation.state import Activity, Approval, Run, Timing
from loop_desktop.timeline.text import text_between
from loop_desktop.ui.reading.rows_viewer import RowsViewer
from tests.backends.transcripts.saved import append, put
from tests.samples import NOON, PI_HEADER, call, jsonl, pi_entry, prompt, reply, rounds
from tests.ui.user import user

__all__ = ["user"]


def running_turn(read):
    chat = read(*rounds(6))
    steps = prompt("q", "Go"), reply("a", "Looking.", ending=Ending.CONTINUES), reply("z", "Done.", ending=Ending.OPEN)
    chat.send(Put(steps[0]), Timing("q", NOON), Run(Activity.PROMPT), *map(Put, steps[1:]))
    chat.keys("End")
    return chat


def order(chat):
    return "".join(text_between(chat.view.timeline)).partition("Go\n\n")[2].split("\n\n")


def test_a_turns_duration_and_missing_calls_take_their_places_once_it_is_out_of_sight(read):
    chat = running_turn(read)
    before = {key: y for key, y in chat.places().items() if key.message}
    chat.send(End("z"), Timing("q", NOON, NOON + 3000), Run())
    chat.send(Insert(reply("mended:a", call("1"), ending=Ending.CONTINUES), "z"))
    assert chat.places().items() >= before.items()
    assert order(chat) == ["Worked for 3s", "Looking.", "Done.", "Read 1 file: a.py"]
    chat.keys("Home")
    assert order(chat) == ["Looking.", "Read 1 file: a.py", "Worked for 3s", "Done."]


def test_the_status_says_when_the_agent_waits_for_the_user(read):
    chat = running_turn(read)
    chat.send(Approval("1", call("1"), ()))
    assert list(chat.view.timeline.all_rows())[-1].spoken() == "Waiting for you"
    assert order(chat)[0] == "Paused"
    chat.send(Resolve("1"))
    assert list(chat.view.timeline.all_rows())[-1].spoken() == "Looping..."


def test_the_jump_button_stands_still_while_the_agent_waits_for_the_user(read):
    chat = running_turn(read)
    chat.view.setFixedHeight(300)
    chat.keys("Home")
    assert chat.view.jump_button.shows_dots
    chat.send(Approval("1", call("1"), ()))
    assert not chat.view.jump_button.shows_dots
    chat.send(Resolve("1"))
    assert chat.view.jump_button.shows_dots


def test_a_failed_turn_has_a_duration(read):
    chat = running_turn(read)
    chat.send(End("z", Ending.FAILED, "No quota."), Timing("q", NOON, NOON + 3000), Run())
    assert order(chat)[0] == "Worked for 3s"
    chat.keys("Home")
    assert "Worked for 3s" in order(chat)


def test_the_end_stays_in_place_when_a_card_under_it_goes(read):
    chat = read(*rounds(6))
    chat.view.setFixedHeight(300)
    chat.keys("End")
    before = chat.places()
    chat.view.setFixedHeight(500)
    assert chat.places() == before


def test_passing_sizes_leave_no_blank_under_the_end(read):
    chat = read(*rounds(6))
    for height in (300, 500):
        chat.view.setFixedHeight(height)
    assert chat.view.port.below == 0


def test_rewound_turns_open_from_their_notice(read):
    dropped = prompt("old", "Withdrawn"), reply("gone", "Never mind.")
    chat = read(prompt("q", "Go"), Message("rewound", Role.NOTICE, notice=Notice.REWOUND, rewound=dropped))
    chat.keys("End Return")
    assert "".join(text_between(chat.view.findChild(RowsViewer).view.timeline)) == "Withdrawn\n\nNever mind."


def in_a_command(user):
    command = {"type": "toolCall", "id": "t", "name": "bash", "arguments": {"command": "make"}}
    now = int(time.time() * 1000)
    asked = pi_entry("user", "Build", timestamp=now - 2000)
    working = pi_entry("assistant", [command], stopReason="toolUse", timestamp=now)
    path = put(user.project / "chat.jsonl", jsonl(PI_HEADER, asked, working))
    user.window.pages.show_chat(user.finish(user.core.open(FileAddress(str(path)))))
    return path


def status_of(user):
    return [row.spoken() for row in user.view.timeline.all_rows() if not row.key.message]


def test_a_watched_agent_in_the_middle_of_a_command_is_at_work(user):
    path = in_a_command(user)
    assert "no result" not in user.seen()
    assert status_of(user) == ["Working in another program…"]
    append(path, jsonl(pi_entry("toolResult", "ok", toolCallId="t"), pi_entry("assistant", "Built.")))
    user.until(lambda: "Built." in user.seen() and not status_of(user))


def test_the_end_of_a_watched_turn_moves_none_of_its_rows(user):
    path = in_a_command(user)
    before = [row.key for row in user.view.timeline.all_rows() if row.key.message]
    assert "Working for" in user.seen()
    built = pi_entry("assistant", "Built.", timestamp=int(time.time() * 1000))
    append(path, jsonl(pi_entry("toolResult", "ok", toolCallId="t"), built))
    user.until(lambda: "Worked for" in user.seen() and not status_of(user))
    assert [row.key for row in user.view.timeline.rows][: len(before)] == before


def test_a_watched_turn_that_was_given_up_stops_looking_alive(user, monkeypatch):
    monkeypatch.setattr(backend, "LONGEST_STEP_SECONDS", 0.5)
    in_a_command(user)
    user.until(lambda: "1 tool has no result" in user.seen())
