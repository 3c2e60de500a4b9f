import subprocess
from datetime import date

import pytest

from loop_desktop.cli import main
from loop_desktop.library.passages import ENDS
from tests.backends.transcripts import saved
from tests.backends.transcripts.saved import put
from tests.library.chats import DAY, ask, record, save, save_child, turn
from tests.samples import NOON


def traced(capsys, place):
    return [(row["title"], row["turn"], row["prompt"]) for row in ask(capsys, "trace", place)]


def test_a_file_and_each_of_its_lines_lead_to_the_turns_that_wrote_them(home, tmp_path, capsys):
    file = put(tmp_path / "a.py", b"one = 1\r\n  two = 2\r\nprint(three)\r\nby hand\r\n\r\n")
    first = turn("Talk") + turn("One", NOON + 10, edit=(file, "", "one = 1\ntwo = 0"))
    save(home, "a", first, tmp_path)
    save(home, "fork", first + turn("Two", NOON + DAY, edit=("a.py", "one = 1\ntwo = 0", "one = 1\ntwo = 2")), tmp_path)
    save_child(home, "a", turn("Help", NOON + 11, edit=(file, "3", "three")), tmp_path)
    save(home, "other", turn("Elsewhere", edit=("/other/a.py", "", "one = 1")))
    assert traced(capsys, file) == [("Talk", 3, "Two"), ("Talk", 2, "One")]
    assert traced(capsys, f"{file}:1") == traced(capsys, f"{file}:3") == [("Talk", 2, "One")]
    assert traced(capsys, f"{file}:2") == [("Talk", 3, "Two")]
    assert traced(capsys, f"{file}:4") == traced(capsys, f"{file}:5") == []
    assert main(["trace", f"{file}:3"]) == 0
    assert "by a sub-agent" in capsys.readouterr().out
    assert main(["trace", f"{file}:4"]) == 0
    assert "leaves out your own edits" in capsys.readouterr().out
    for place, cause in ((f"{file}:6", "has 5 lines"), (tmp_path, "is a folder"), (tmp_path / "no", "does not exist")):
        assert main(["trace", str(place)]) == 1
        assert cause in capsys.readouterr().err


def test_a_project_is_followed_across_its_worktrees(home, tmp_path, capsys):
    main_top, other = tmp_path / "main", tmp_path / "other"
    put(main_top / "a.py", b"x\n")
    for command in ("init", "add .", "-c user.name=n -c user.email=e commit -m m", "worktree add ../other"):
        subprocess.run(["git", *command.split()], cwd=main_top, check=True, capture_output=True)
    save(home, "a", turn("Here", edit=("a.py", "", "x")), main_top)
    save(home, "b", turn("There", NOON + DAY, edit=("a.py", "", "x")), other)
    assert (
        traced(capsys, main_top / "a.py")
        == traced(capsys, other / "a.py")
        == [("There", 1, "There"), ("Here", 1, "Here")]
    )


def test_thinking_and_both_ends_of_a_long_output_are_searched(home, capsys):
    output = "\x1b[31mopening\x1b[0m " + "x " * ENDS + "middle " + "x " * ENDS + "closing"
    thought = record("t", "assistant", [{"type": "thinking", "thinking": "pondering"}])
    save(home, "a", [*turn("Run", edit=("a", "b", "c"), output=output), thought])
    assert [len(ask(capsys, "search", word)) for word in ("opening", "closing", "pondering", "middle")] == [1, 1, 1, 0]


def test_a_search_is_limited_by_project_agent_and_the_messages_own_date(home, capsys):
    save(home, "a", turn("zebra one") + turn("zebra two", NOON + 1) + turn("zebra late", NOON + 9 * DAY), "/work/api")
    put(home / ".pi/agent/sessions/p/a.jsonl", saved.pi("zebra", "A"))
    day = date.fromtimestamp(NOON / 1000)

    def hits(*options):
        return [(hit["snippet"], hit["matches"], hit["time"]) for hit in ask(capsys, "search", "zebra", *options)]

    late = [("zebra late", 3, NOON + 9 * DAY)]
    assert hits("--project", "api") == hits("--agent", "claude") == hits("--agent", "Claude Code") == late
    assert [hit[0] for hit in hits("--agent", "pi")] == ["zebra"]
    assert hits("--project", "api", "--since", day, "--until", day) == [("zebra two", 2, NOON + 1)]
    assert hits("--project", "web") == hits("--since", "9999-01-01") == []


@pytest.mark.parametrize(
    ("reply", "snippet"),
    [
        ("## Done\n\n- **The `zebra`** is [here](a.md), *now*", "Done The zebra is here, now"),
        ("| a | zebra |\n|---|---|\n| 1 | 2 |", "a zebra 1 2"),
        (
            "```python\nzebra(**a, __b__) # c\n```\n> snake_case_name 2 * 3",
            "zebra(**a, __b__) # c snake_case_name 2 * 3",
        ),
    ],
)
def test_a_snippet_has_no_raw_markdown_and_leaves_code_alone(home, capsys, reply, snippet):
    save(home, "a", turn("Q", reply=reply))
    assert ask(capsys, "search", "zebra")[0]["snippet"] == snippet


def test_a_snippet_is_cut_between_words(home, capsys):
    save(home, "a", turn("Q", reply="striped " * 40 + "zebra" + " gallops" * 40))
    words = ask(capsys, "search", "zebra")[0]["snippet"].strip("…").split()
    assert set(words) == {"striped", "zebra", "gallops"}


def test_a_filter_that_fits_no_chat_is_named(home, capsys):
    save(home, "a", turn("zebra"), "/work/api")

    def complaint(*arguments):
        assert main(["search", *arguments]) == 0
        return capsys.readouterr().err

    assert "the agent cloud. The agents are: Claude Code." in complaint("zebra", "--agent", "cloud")
    assert "the project web" in complaint("zebra", "--project", "web")
    assert not complaint("okapi", "--project", "api", "--agent", "claude")
