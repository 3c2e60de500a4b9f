import pytest
from hypothesis import given
from hypothesis import strategies as st

from loop_desktop.markup import terminal
from loop_desktop.markup.terminal import Terminal
from tests.shared_data import rendering_cases


@pytest.mark.parametrize("case", rendering_cases("ansi"))
def test_shared_terminal_cases(case):
    assert Terminal(case["input"]).whole() == case["text"]


@pytest.mark.parametrize(
    ("output", "text"),
    [
        ("a\x1b[3Cb\x1b[2Gx", "ax  b"),
        ("one\ntwo\nthree\x1b[2F\x1b[Jnew", "new"),
        ("kept\n\x1b[2J\x1b[Hfresh", "kept\nfresh"),
        ("\x1b7old\x1b8new", "new"),
        ("abcdef\x1b[3D\x1b[1K", "    ef"),
        ("cut off\x1b]0;title\nnext\x1b", "cut off\nnext"),
    ],
)
def test_the_cursor_moves_and_erases(output, text):
    assert Terminal(output).whole() == text


def test_every_way_to_name_a_colour_gives_a_theme_colour():
    codes = "31", "1;92", "38;5;21", "38;2;250;200;0", "90", "30;41", "37"
    screen = Terminal("".join(f"\x1b[{code}mx\x1b[0m " for code in codes))
    hues = [name.removeprefix("terminal_") for _, _, name in screen.spans(0, len(screen.text))]
    assert hues == ["red", "green", "blue", "yellow", "muted", "red"]


def test_cursor_movement_cannot_blow_up_the_text():
    assert len(Terminal("\x1b[999999Cx\x1b[999999By" * 500).whole()) < terminal.CELL_BUDGET + 2000


def test_long_output_is_worked_out_on_demand_and_nothing_is_cut():
    screen = Terminal("".join(f"\x1b[32mok\x1b[0m {n}\n" for n in range(50_000)))
    assert len(screen.text) < terminal.BLOCK
    assert screen.whole() == "".join(f"ok {n}\n" for n in range(50_000))
    start = screen.text.index("ok 49999")
    assert screen.spans(start, start + 8) == [(0, 2, "terminal_green")]


@given(st.lists(st.sampled_from([*"\x1b[]0129;:?mABCDGHJKsu78\r\n\x08\x07x ", "\x1b[", "\x1b[38;", "\x1b[48;5;", "²"])))
def test_no_output_breaks_it_or_leaves_an_escape(pieces):
    screen = Terminal("".join(pieces))
    assert "\x1b" not in screen.whole()
    assert all(0 <= start < end <= len(screen.text) for start, end, _ in screen.spans(0, len(screen.text)))
