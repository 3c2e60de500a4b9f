import pytest
from PySide6.QtGui import QAccessible, Qt

from loop_desktop.conversation.messages import ToolStatus
from loop_desktop.timeline.days import iso_minute
from loop_desktop.ui.base.dates import time_of_day
from loop_desktop.ui.widgets.plain_text import tooltip
from tests.samples import NOON, call, prompt, reply

Role = QAccessible.Role


def children(interface):
    return [interface.child(index) for index in range(interface.childCount())]


def described(interface):
    return interface.role(), interface.text(QAccessible.Text.Name)


def rows(chat):
    date, *others = children(QAccessible.queryAccessibleInterface(chat.view))
    assert described(date) == (Role.ListItem, iso_minute(NOON))
    return others


def test_every_row_link_and_button_has_a_role_and_a_name(read):
    chat = read(prompt("q", "Go"), reply("a", "# Done\n\n[site](https://example.com)\n\n```\ncode\n```"))
    tree = [(described(row), [described(child) for child in children(row)]) for row in rows(chat)]
    time = time_of_day(NOON)
    assert tree == [
        ((Role.ListItem, "You said: Go"), []),
        ((Role.ListItem, time), [(Role.Button, "Copy message"), (Role.Button, "Edit and send again…")]),
        ((Role.Heading, "The agent said: Done"), []),
        ((Role.ListItem, "site"), [(Role.Link, "https://example.com")]),
        ((Role.ListItem, "Code: code"), [(Role.Button, "Copy code")]),
        ((Role.ListItem, time), [(Role.Button, "Copy response"), (Role.Button, "Branch from here…")]),
    ]
    children(rows(chat)[4])[0].actionInterface().doAction("Press")
    assert chat.clipboard == "code"


def test_a_table_and_a_diagram_say_what_they_are_and_a_formula_is_spoken(read, qtbot):
    chat = read(reply("a", "So $x^2$ grows.\n\n|a|b|\n|-|-|\n|1|2|\n\n```mermaid\ngraph LR\nA-->B\n```"))
    qtbot.waitUntil(lambda: "$" not in described(rows(chat)[0])[1], timeout=20_000)
    prose, table, diagram = (described(row)[1] for row in rows(chat)[:3])
    assert prose == "The agent said: So x squared grows."
    assert table == "Table with 2 columns: a\tb\n1\t2"
    assert diagram.startswith("Diagram: ")


@pytest.mark.parametrize("text", ["a < b", "<b>bold</b>", " <img src='a.png'>", "x &lt; y", "<!DOCTYPE html>", "<qt>"])
def test_a_tooltip_is_its_own_words_and_never_markup(text):
    assert not Qt.mightBeRichText(tooltip(text))
    assert tooltip(text).replace("\N{WORD JOINER}", "") == text


def test_a_batch_tells_whether_it_is_expanded_busy_and_focused(read):
    chat = read(reply("a", call("c"), call("d", "bash", "make", ToolStatus.RUNNING)))
    batch = rows(chat)[0]
    assert (described(batch), batch.state().collapsed, batch.state().busy) == ((Role.Button, "Running make"), 1, 1)
    batch.actionInterface().doAction("Press")
    chat.keys("j j")
    assert batch.state().expanded
    calls = [(described(row)[1], row.state().busy, row.state().focused) for row in rows(chat)[1:3]]
    assert calls == [("Read a.py (succeeded)", 0, 1), ("Running make (running)", 1, 0)]
