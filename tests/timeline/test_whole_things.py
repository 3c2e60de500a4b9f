"""What is long, or comes in several pieces, is understood before it is cut."""

import pytest
from msgspec.structs import replace

from loop_desktop.conversation.changes import Comment
from loop_desktop.conversation.comments import with_comments_as_text
from loop_desktop.conversation.messages import Answered, Ending
from loop_desktop.conversation.state import Prompt, Timing
from loop_desktop.markup.inline import links_in
from loop_desktop.markup.terminal import BLOCK, Terminal
from loop_desktop.timeline.find import pattern_for
from loop_desktop.timeline.markdown_rows import MarkdownRows
from loop_desktop.timeline.rows import DiagramRow, FormulaRow, ProseRow
from tests.samples import NOON, call, prompt, reply, shown, text_of

PICTURE = "data:image/png;base64," + "QUJD" * 500_000


def first_rows(markdown):
    return MarkdownRows("m", "text", aside=False).build(markdown, finished=True, streaming=False)


@pytest.mark.parametrize(
    "markdown", ["See ![plot]({}) here", "See ![plot][a] here\n\n[a]: {}", "| h |\n|-|\n| See ![plot]({}) here |"]
)
def test_a_large_embedded_image_is_a_picture(markdown):
    rows = MarkdownRows("m", "text", aside=False)
    (row,) = rows.build(markdown.format(PICTURE), finished=True, streaming=False)
    assert row.text().endswith("See plot here")
    assert [picture.target == PICTURE for picture in rows.pictures()] == [True]


@pytest.mark.parametrize(
    "markdown",
    [
        "![plot]( {} )",
        "![plot](\n{})",
        "- ```sh\n  ls\n  ```\n\n![plot]({})",
        "````md\n```\n````\n\n![plot]({})",
        "~~~\n```\n~~~\n![plot]({})",
        "```one``` line\n\n![plot]({})",
        "A lone ` before ![plot]({})",
        "``a`b`` ![plot]({}) `c`",
    ],
)
def test_an_embedded_image_is_a_picture_whatever_code_comes_before_it(markdown):
    rows = MarkdownRows("m", "text", aside=False)
    rows.build(markdown.format(PICTURE), finished=True, streaming=False)
    assert [picture.target == PICTURE for picture in rows.pictures()] == [True]


@pytest.mark.parametrize("around", ["Open {} now", "Open <{}>", "{}"])
def test_a_long_bare_address_leads_where_it_says_also_when_it_streams(around):
    address = f"https://example.com/#{'a' * 9000}"
    markdown = around.format(address)
    rows = MarkdownRows("m", "text", aside=False)
    for end in range(0, len(markdown), 700):
        rows.build(markdown[:end], finished=False, streaming=True)
    built = rows.build(markdown, finished=True, streaming=False)
    assert built == first_rows(markdown)
    assert [link.target for row in built for link in links_in(row.block, "://")] == [address]


def test_an_image_that_streams_ends_as_it_would_have_been_read():
    markdown = f"Look:\n\n![plot]({PICTURE[:9000]})\n\nDone."
    rows = MarkdownRows("m", "text", aside=False)
    for end in range(0, len(markdown), 700):
        rows.build(markdown[:end], finished=False, streaming=True)
    assert rows.build(markdown, finished=True, streaming=False) == first_rows(markdown)


def test_a_long_link_stays_a_link_and_in_code_stays_as_written():
    link = f"[it](https://example.com/{'a' * 6000})"
    (row,) = first_rows(link)
    assert (row.text(), links_in(row.block)[0].target) == ("it", link[5:-1])
    assert shown(f"```\n{link}\n```") == shown(f"    {link}") == link


def test_a_diagram_is_whole_from_its_first_showing():
    source = "graph TD\n" + "\n".join(f"a{n} --> a{n + 1}" for n in range(300))
    (row,) = first_rows(f"```mermaid\n{source}\n```")
    assert (type(row), row.block.text) == (DiagramRow, source)


@pytest.mark.parametrize("around", ["```math\n{}\n```", "$$\n{}\n$$"])
def test_a_long_formula_is_drawn_whole(around):
    tex = "\n".join(f"x_{{{n}}} = y_{{{n}}} + z \\\\" for n in range(300))
    (row,) = first_rows(around.format(tex))
    assert (type(row), row.tex.strip()) == (FormulaRow, tex)


def frames(count):
    lines = ("".join(f"\x1b[2K\x1b[32mjob {job}\x1b[0m {n}\n" for job in range(5)) for n in range(count))
    return "start\n" + "\x1b[5A".join(lines) + "done\n"


def test_a_progress_display_leaves_its_last_frame_however_long_it_ran():
    terminal = Terminal(frames(3000))
    text = terminal.whole()
    assert text == "start\n" + "".join(f"job {job} 2999\n" for job in range(5)) + "done\n"
    assert [text[start:end] for start, end, _ in terminal.spans(0, len(text))] == [f"job {job}" for job in range(5)]
    assert Terminal("".join(f"\r{n:9}" for n in range(BLOCK))).whole().split() == [str(BLOCK - 1)]


@pytest.mark.parametrize("back", ["\x1b[1G\x1b[0K", "\x1b[9D", "\b" * 9])
def test_a_spinner_leaves_its_last_frame_however_it_goes_back(back):
    assert Terminal(back.join(f"{n:9}" for n in range(20_000))).whole().split() == ["19999"]


@pytest.mark.parametrize("back", ["\x1b[H", "\x1b[1;1H", "\x1bM\x1bM"])
def test_a_display_leaves_its_last_frame_however_it_goes_up(back):
    output = "before\n\x1b[2J" + back.join(f"a {n}\nb {n}\n" for n in range(10_000))
    assert Terminal(output).whole() == "before\na 9999\nb 9999\n"


def test_a_progress_display_that_grows_reads_as_it_does_afterwards():
    output = frames(3000)
    terminal = Terminal("")
    for end in (*range(0, len(output), 40_001), len(output)):
        earlier, terminal = terminal, Terminal(output[:end])
        terminal.take_over(earlier)
        terminal.whole()
    assert terminal.text == Terminal(output).whole()


@pytest.mark.parametrize(
    ("markdown", "directions"),
    [
        ("`make` שלום\n\nHello שלום", [True, False]),
        ("1. `ls`\n2. שלום\n3. git שלום\n\nHello", [True, True, True, False]),
        ("- One\n- שלום", [False, False]),
    ],
)
def test_direction_comes_from_the_first_letter_outside_code_and_a_list_shares_one(markdown, directions):
    assert [bool(row.right_to_left) for row in first_rows(markdown) if isinstance(row, ProseRow)] == directions


def test_find_matches_an_accent_in_either_form():
    assert pattern_for("café", match_case=False, whole_word=False).search("cafe\u0301")


def test_a_steered_turn_has_one_duration_for_all_of_its_work():
    messages = (
        prompt("q", "Go"),
        reply("a", call("1"), ending=Ending.CONTINUES),
        prompt("s", "In blue"),
        reply("b", "Done."),
    )
    timings = Timing("q", NOON, NOON + 4000), Timing("s", NOON + 4001, NOON + 9000)
    assert text_of(*messages, timings=timings) == "Go\n\nRead 1 file: a.py\n\nIn blue\n\nWorked for 9s\n\nDone."


def test_a_question_is_markdown_and_its_answer_is_not():
    asked = replace(call("1"), questions=(Answered("Which **bird**?", "*Wren*"),))
    assert text_of(reply("a", asked)).endswith("Which bird? *Wren*")


def test_a_review_comment_is_shown_without_our_fences_but_the_users_own_stay():
    own = "Try:\n```diff\n-a\n```\nok"
    sent = with_comments_as_text(Prompt(own, comments=(Comment("1", "a.py", "Why?", "-old\n+new", 3, 4),)))
    assert text_of(prompt("q", sent.text)) == f"{own}\n\na.py:3-4\n-old\n+new\nWhy?"
