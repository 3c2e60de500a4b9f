import random

import pytest

from loop_desktop.markup import document
from loop_desktop.markup.blocks import Code, Table
from loop_desktop.markup.document import Document, parse
from loop_desktop.markup.table_pieces import whole_rows
from loop_desktop.timeline.markdown_rows import MarkdownRows
from loop_desktop.timeline.rows import TableRow

LINES = [
    *["", "", "", "", "Plain words.", "More **bold** and `code`", "# Title", "===", "---", "***", "  indented"],
    *["- item", "* other", "  - nested", "    - deeper", "-", "- [x] done", "1. one", "1. same", "7) seven", "   held"],
    *["> quote", ">", "> - quoted item", "> 1. quoted", "> > deep", "> ```", "    code", "\tcode", "- > both", "- ```"],
    *["```", "```py", "   ```", "~~~", "````", "| a | b |", "|---|---|", "a | b", "| `x|y` | z |", "汉字。", "12"],
    *["[ref]: https://example.com/x", "See [ref].", "<div>", "text\r"],
    *[
        "$$",
        "$$",
        "\\[",
        "\\]",
        "$$x$$",
        "$$a =",
        "b$$ so",
        "- $$",
        "> $$",
        "  $$",
        "$x$ and $5",
        "```mermaid",
        "A --> B",
    ],
]


def long_block(rng):
    count = rng.randrange(20, 90)
    return rng.choice(
        [
            ["```js", *(rng.choice(["", f"let a{n};", "x" * 900]) for n in range(count)), "```"],
            ["```mermaid", *(f"A{n} --> B" for n in range(count)), "```"],
            ["$$", *(rng.choice(["=", "- b", "x" * 200]) for n in range(count)), "$$"],
            ["- item", "  ```", *(f"  line {n}" for n in range(count)), "  ```"],
            ["| a | b |", "|--|-:|", *(f"| {n} | {'w' * rng.randrange(9)} |" for n in range(count))],
            [f"{rng.choice([1, n])}. item" for n in range(count)],
            ["some **bold words** and more. " * 7 * count],
            [f"line {n} of a long paragraph " * 6 for n in range(count)],
        ]
    )


def random_text(rng):
    lines = []
    for _ in range(rng.randrange(1, 40)):
        lines += long_block(rng) if rng.random() < 0.03 else [rng.choice(LINES)]
    return "\n".join(lines) + rng.choice(["", "\n"])


def streamed(text, rng):
    growing, end = Document(), 0
    while end < len(text):
        end += rng.choice([1, 2, 7, 30]) * (1 + len(text) // 600)
        growing.set_text(text[:end], finished=False)
        growing.advance()
    growing.set_text(text, finished=True)
    growing.advance()
    return growing.blocks


@pytest.mark.parametrize("seed", range(10))
def test_streaming_ends_identical_to_rendering_the_whole_text(seed, monkeypatch):
    monkeypatch.setattr(document, "STEP", 10**9)
    rng = random.Random(seed)
    for _ in range(40):
        text = random_text(rng)
        assert streamed(text, rng) == parse(text), repr(text[:2000])


@pytest.mark.parametrize("seed", range(3))
def test_streamed_rows_end_identical_too(seed):
    rng = random.Random(seed)
    for _ in range(30):
        text, growing = "[a](a.mp4)\n\n![b](b.png)\n\n" + random_text(rng), MarkdownRows("a", "text", aside=False)
        for end in range(0, len(text), 3 + len(text) // 60):
            growing.build(text[:end], finished=False, streaming=True)
        whole = MarkdownRows("a", "text", aside=False)
        for _ in range(8):
            ends = [(each.build(text, finished=True, streaming=False), each.pictures()) for each in (growing, whole)]
        assert ends[0] == ends[1]


@pytest.mark.parametrize(
    "text",
    [
        "A paragraph.\n\n" * 6000,
        "```python\n" + "value = compute(1, 2)\n" * 5000,
        "1. step\n\n   ```\n" + "   indented code line\n" * 5000,
        "| a | b |\n|---|---|\n" + "| one cell | another |\n" * 4000,
        "- an item of a list\n" * 5000,
        "> quoted\n>\n" * 8000,
        "endless words " * 8000,
        "Thus $x$:\n$$\na\n=\nb\n$$\n```mermaid\ngraph TD\nA-->B\n```\n" * 2000,
    ],
    ids=["paragraphs", "fence", "nested fence", "table", "list", "quote", "one paragraph", "figures"],
)
def test_an_update_parses_only_the_open_end(text, monkeypatch):
    growing = Document()
    growing.set_text(text[:-50], finished=False)
    while growing.unread:
        growing.advance()
    before, sizes, outline = growing.blocks, [], document.outline
    monkeypatch.setattr(document, "outline", lambda source, *rest: sizes.append(len(source)) or outline(source, *rest))
    growing.set_text(text, finished=False)
    growing.advance()
    assert 0 < sum(sizes) < 5000
    assert all(old is new for old, new in zip(before[1:-6], growing.blocks[1:], strict=False))


def test_a_long_fence_is_split_and_its_pieces_join_to_the_original():
    code = "\n".join(f"\tline {n}  " for n in range(400)) + "\n" + "y" * 10_000
    blocks = parse(f"```c\n{code}\n```")
    assert all(isinstance(block, Code) and len(block.text) <= 4096 for block in blocks)
    assert "".join(block.text for block in blocks) == code


def test_the_pieces_of_a_table_share_their_widest_cells():
    blocks = parse("| n |\n|---|\n" + "| 1 |\n" * 80 + "| the widest cell |\n")
    assert [type(block) for block in blocks] == [Table] * 4
    assert {block.sizers[-1] for block in blocks} == {("the widest cell",)}


@pytest.mark.parametrize(("text", "partial"), [("```\ncode\n", "``"), ("A line\n", "-"), ("A line\n", "==")])
def test_half_a_marker_does_not_flicker(text, partial):
    growing = Document()
    growing.set_text(text + partial, finished=False)
    growing.advance()
    assert growing.blocks == parse(text)


def test_rewritten_text_is_parsed_afresh():
    growing = Document()
    for text in ("one\n\ntwo\n\nthree\n\nfour\n\n", "other"):
        growing.set_text(text, finished=False)
        growing.advance()
    assert growing.blocks == parse("other")


def nested_text(rng):
    lines, depth = ["- top"], 0
    for _ in range(rng.randrange(5, 60)):
        depth = max(0, min(4, depth + rng.choice([-1, 0, 0, 1, 1])))
        own = rng.choice(["- a", "- a", "1. b", "1. b", "7) c", "- [x] d", "> - e", "> [!NOTE]", rng.choice(LINES)])
        lines.append(rng.choice(["  ", "   ", "   "]) * depth + own)
    lead = rng.choice(["", "", "> "])
    return "".join(f"{lead}{line}\n" for line in lines)


@pytest.mark.parametrize("seed", range(4))
def test_restarting_inside_a_long_item_changes_nothing(seed, monkeypatch):
    rng = random.Random(seed)
    for _ in range(40):
        text = nested_text(rng)
        monkeypatch.setattr(document, "LONG_ITEM", 10**9)
        usual = streamed(text, random.Random(seed))
        monkeypatch.setattr(document, "LONG_ITEM", 0)
        assert streamed(text, random.Random(seed)) == usual, text


def test_a_long_nested_list_keeps_little_open():
    growing = Document()
    growing.set_text("1. Steps\n" + "   1. again\n" * 5000, finished=False)
    while growing.unread:
        growing.advance()
        assert len(growing._open) < 1000
    assert growing.blocks[-1].place.markers == ((1, "5000."),)


@pytest.mark.parametrize("giant", ["a **few** words " * 2000 + "end", "x" * 30_000], ids=["words", "run"])
def test_a_giant_cell_is_cut_into_small_pieces_that_read_as_one(giant):
    rows = [("a", "b", "c"), ("one", giant, "after"), *[("p", "q", "r")] * 60, (giant, "", giant), ("x", "y", "z")]
    lines = ["| " + " | ".join(cells) + " |" for cells in rows]
    text = "\n".join([lines[0], "|-|-|-|", *lines[1:]])
    blocks = parse(text)
    assert max(sum(map(len, sum(block.rows, ()))) for block in blocks) < 9000
    assert (whole_rows(blocks), streamed(text, random.Random(0))) == (tuple(rows), blocks)
    shown = "".join(block.place.join + TableRow(None, block, False).text() for block in blocks)
    assert shown.strip() == "\n".join(map("\t".join, rows)).replace("**", "")
