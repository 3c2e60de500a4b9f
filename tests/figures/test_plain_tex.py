"""What is plainly TeX or Mermaid is drawn, however loosely it was written."""

import pytest

from loop_desktop.conversation.messages import FileChange
from loop_desktop.export.as_markdown import markdown_between
from loop_desktop.figures.wire import FigureRequest
from loop_desktop.figures.worker import draw
from loop_desktop.markup.diffs import diff_of
from loop_desktop.markup.document import Document, parse
from loop_desktop.markup.inline import inline
from loop_desktop.timeline import rows
from loop_desktop.timeline.timeline import Timeline
from tests.samples import conversation_of, reply, shown

pytestmark = pytest.mark.usefixtures("qapp")


def figure(kind, source):
    return draw(FigureRequest(kind, source, False, "#000000", ("DejaVu Sans",), 14, 1.0))


def drawn(markdown):
    found = []
    for row in Timeline(conversation_of(reply("a", markdown))).all_rows():
        if isinstance(row, rows.DiagramRow):
            found.append(figure("diagram", row.block.text))
        elif isinstance(row, rows.FormulaRow):
            found.append(figure("display", row.tex))
        elif isinstance(row, rows.ProseRow):
            found += [figure("inline", formula.tex) for _, formula in inline(row.block.source).formulas]
    return found


LOOSE = [
    r"Let $ \alpha \in A $ hold.",
    r"About 10$\pm$2 each.",
    "So\n\\begin{gather*}\na = 1 \\\\\nb = 2\n\\end{gather*}\n\nDone.",
    "First line.\nThe sum is $$\nS\n=\nn^2\n$$\n\nDone.",
    "- The sum is $$\n  S\n  =\n  n^2\n  $$\n- Done.",
    "$$\na = 1 \\\\\n\ne = 2\n\n$$\n\nDone.",
    "```math\nu = 1\n```\n\nDone.",
]


@pytest.mark.parametrize("markdown", LOOSE)
def test_loosely_written_tex_is_drawn_and_streams_to_the_same_blocks(markdown):
    (formula,) = drawn(markdown)
    assert formula.png, formula.problem
    document = Document()
    for end in range(1, len(markdown) + 1):
        document.set_text(markdown[:end], finished=end == len(markdown))
        document.advance()
    assert document.blocks == parse(markdown)


@pytest.mark.parametrize(
    "text", ["From $ 5 to $ 9.", r"Copy $src\to$dst now.", r"Pay $5 \times 3 = $15.", "Run echo $$\n- then wait"]
)
def test_prices_and_variables_stay_text(text):
    assert drawn(text) == []


def test_an_unclosed_formula_leaves_the_next_paragraph_alone():
    assert len(parse("$$\nx = 1\n\nThis is the next paragraph, where y = 2.")) == 2


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"\pu{J mol-1}", r"\mathrm{J\,mol^{-1}}"),
        (r"\pu{1.2e3 m/s2}", r"1.2\cdot 10^{3}\,\mathrm{m/s^{2}}"),
        (r"\mathbbm{1}", r"\mathbb{1}"),
        (r"\sgn x", r"\operatorname{sgn} x"),
        (r"\bbox[5px,border:1px solid red]{x}", r"\boxed{x}"),
    ],
)
def test_a_command_is_drawn_as_it_is_meant(written, meant):
    assert figure("inline", written).png == figure("inline", meant).png != b""
    assert figure("inline", written).png != figure("inline", "1").png


@pytest.mark.parametrize(
    ("edge", "labels"),
    [
        ("A[Parse (fast)] -->|on ok(x)| B[(Store (main))]", ["Parse (fast)", "on ok(x)", "Store (main)"]),
        ("A(run(x)) --> B{a[0]?}", ["run(x)", "a[0]?"]),
        ('A["Map<K, List<V>>"] --> B[Vec<u8><br>next]', ["Map<K, List<V>>", "Vec<u8>"]),
        ('A["$$h_1$$"] --> B', ["h_1"]),
    ],
)
def test_a_diagram_keeps_what_its_labels_say(edge, labels):
    diagram = figure("diagram", f"flowchart LR\n  {edge}")
    assert [label for label in labels if label not in diagram.speech] == [], diagram.problem or diagram.speech


def test_pipes_in_a_tables_formula_are_bars_or_norms():
    table = "| a | b |\n|---|---|\n| \\(|x|\\) | one |\n| $\\|x\\|$ | $P(a\\|b)$ |"
    assert shown(table) == "a\tb\n\\(|x|\\)\tone\n$\\|x\\|$\t$P(a|b)$"
    assert "| $\\|x\\|$ | $P(a\\vert{}b)$ |" in markdown_between(Timeline(conversation_of(reply("a", table))))


def test_an_alert_is_a_titled_callout_to_its_end():
    markdown = "> [!TIP]\n> One.\n>\n> Two.\n>\n> Three.\n\n> Plain."
    assert shown(markdown) == "Tip\nOne.\n\nTwo.\n\nThree.\n\nPlain."
    document = Document()
    for end in range(1, len(markdown) + 1):
        document.set_text(markdown[:end], finished=end == len(markdown))
        document.advance()
    assert [block.place.alert for block in document.blocks] == ["tip"] * 4 + [""]
    assert markdown_between(Timeline(conversation_of(reply("a", markdown)))).startswith("> [!TIP]\n")


def test_changed_lines_that_look_like_a_header_stay_in_their_hunk():
    patch = "@@ -1,2 +1,2 @@\n--- old\n+++ new\n same\n--- a/next\n+++ b/next\n@@ -1 +1 @@\n-x\n+y\n"
    assert [hunk.text for hunk in diff_of(FileChange("a", patch=patch)).hunks] == ["--- old\n+++ new\n same", "-x\n+y"]
