from html.parser import HTMLParser

import pytest

from loop_desktop.conversation.messages import Image
from loop_desktop.export.as_markdown import as_markdown, markdown_between
from loop_desktop.export.html.page import as_html
from loop_desktop.timeline.days import iso_minute
from loop_desktop.timeline.message_rows import Display
from loop_desktop.timeline.rows import Key, Row
from loop_desktop.timeline.text import Position
from loop_desktop.timeline.timeline import Timeline
from tests.backends.transcripts.saved import read
from tests.export.test_page import PIXEL
from tests.exported import as_text
from tests.samples import NOON, call, conversation_of, prompt, reply, shown
from tests.shared_data import shared

DOCUMENTS = [
    "## Title\n\nSome **bold**, `code` and [a link](https://example.com/a).",
    "- one\n- two\n  - nested\n- three",
    "3. three\n\n   more\n\n   ```py\n   x = 1\n   ```\n\n4. four",
    "- [x] done\n- [ ] not yet",
    "> quoted\n>\n> - item\n\nafter",
    "| a | b |\n| --- | --: |\n| x \\| y | 2 |",
    "````md\n```\ninner\n```\n````",
    "```\n" + "line\n" * 80 + "```",
    "| n |\n| --- |\n" + "\n".join(f"| {n} |" for n in range(60)),
    "A long sentence. " * 600 + "End.",
]


def timeline_of(*messages, **display):
    return Timeline(conversation_of(*messages), Display(**display))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.open, self.text = [], [], [], ""
        self.feed(html)
        assert not self.open

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.open += [] if tag in ("meta", "br", "hr", "img") else [tag]
        self.addresses += [value for name, value in attributes if name in ("href", "src") or name.startswith("on")]

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text += data if "main" in self.open else ""


@pytest.mark.parametrize("source", DOCUMENTS, ids=range(len(DOCUMENTS)))
def test_a_reply_comes_out_as_the_markdown_that_went_in_and_as_a_page_with_the_same_words(source):
    timeline = timeline_of(reply("a", source))
    assert markdown_between(timeline) == source
    assert "".join(Page(as_html(timeline)).text.split()) == "".join(shown(source).split())


def test_the_markdown_export_names_speakers_keeps_prompts_literal_and_closes_fences():
    messages = prompt("q", "Why *this*?"), reply("a", call("c"), "```\ncut"), prompt("r", "Thanks")
    assert as_markdown(timeline_of(*messages)) == (
        f"# Why \\*this\\*?\n\n{iso_minute(NOON)}\n\n## You\n\n```\nWhy *this*?\n```\n\n## Assistant\n\n"
        "Read 1 file: `a.py`\n\n```\ncut\n```\n\n"
        "## You\n\nThanks\n"
    )
    assert "Result\n\n```\ndone\n```" in as_markdown(timeline_of(*messages, all_tools=True))


@pytest.mark.parametrize(
    ("source", "first", "last", "expected"),
    [
        ("Some **bold text** & `a_b` [here](https://e.com) ends", "text", "he", "**text** & `a_b` [he](https://e.com)"),
        ("Intro\n\n- one *two*\n- three four", "two", "three", "- *two*\n- three"),
        ("```py\n" + "".join(f"x{n}\n" for n in range(60)) + "```", "x24", "x26", "```py\nx24\nx25\nx26\n```"),
        ("| h |\n|---|\n| one |\n| two |\n| six |", "wo", "wo", "| h |\n| --- |\n| two |"),
        ("See [it][r] now\n\n[r]: https://e.com", "See", "now", "See [it][r] now\n\n[R]: <https://e.com>"),
    ],
)
def test_a_selection_is_copied_as_markdown_with_the_formatting_that_covers_it(source, first, last, expected):
    timeline = timeline_of(prompt("q", "Q"), reply("a", source), prompt("r", "R"))

    def position(words, shift):
        row = next(row for row in timeline.all_rows() if words in row.text())
        return Position(row.key, row.text().index(words) + shift)

    assert markdown_between(timeline, position(first, 0), position(last, len(last))) == expected


def test_conversation_text_stays_text_in_a_page_that_fetches_nothing():
    markup = '</title><script>x()</script><img src="https://e.com/a" onerror="x()">'
    links = '[js](javascript:x()) ![i](https://e.com/i.png) [f](file:///a)\n\n```"><script>\nx\n```'
    pictures = Image("image/png", PIXEL, markup), Image("image/svg+xml", "AAAA"), Image("image/png", '"><script>')
    messages = prompt("q", markup, *pictures), reply("a", f"{markup} {links}", call("c", target=markup, output=markup))
    page = Page(as_html(timeline_of(*messages, all_tools=True)))
    assert "script" not in page.tags
    assert page.tags.count("img") == 1
    assert page.addresses[0] == f"data:image/png;base64,{PIXEL}"
    assert all(address.startswith("https://e.com/") for address in page.addresses[1:])
    assert page.text.count(markup) >= 4


def test_a_kind_of_row_that_the_exports_do_not_know_gives_its_text(monkeypatch):
    class NewRow(Row, frozen=True):
        def text(self):
            return "Something new"

    timeline = timeline_of()
    monkeypatch.setattr(timeline, "all_rows", lambda first=None: [NewRow(Key("a", "new", 0))])
    assert markdown_between(timeline) == Page(as_html(timeline)).text.strip() == "Something new"


def test_a_real_session_reads_the_same_after_a_round_trip_through_markdown():
    timeline = Timeline(read(shared("transcripts/public/pi/large-session.jsonl")))
    assert shown(markdown_between(timeline)).split() == as_text(timeline).split()
    assert Page(as_html(timeline)).text.count("You") >= 88
