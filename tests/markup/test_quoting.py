import random

from loop_desktop.markup.inline import inline
from loop_desktop.markup.quoting import verbatim


def test_any_line_reads_as_it_was_written():
    pieces = [*"\\[]()*_`$<>&#;!|~ a1.", "http://a.example/", "www.a.example/"]
    chance = random.Random(1)
    texts = ("".join(chance.choices(pieces, k=8)).strip() for _ in range(3000))
    assert [text for text in texts if inline(verbatim(text)).text != text][:5] == []


def test_an_ordinary_address_stays_a_link():
    [link] = inline(verbatim("See https://example.com/a_b *now*")).links
    assert link.target == "https://example.com/a_b"
