import pytest

from loop_desktop.export.as_markdown import as_markdown
from loop_desktop.export.html.page import as_html
from loop_desktop.markup.inline import inline
from loop_desktop.timeline import rows
from loop_desktop.timeline.timeline import Timeline
from tests.samples import conversation_of, reply, shown


@pytest.mark.parametrize(
    ("text", "tex"),
    [
        ("so $2x+1$.", "2x+1"),
        ("面积$x$为", "x"),
        (r"so \(a_1 * b_1\) is", "a_1 * b_1"),
        (r"so \[x\] is", "x"),
        ("so $$ a*b*c $$ is", "a*b*c"),
        (r"$5 buys $\text{准确率} \cdot \$2$", r"\text{准确率} \cdot \$2"),
        ("$5$ of them", "5"),
    ],
)
def test_a_formula_is_found_and_its_text_is_its_source(text, tex):
    assert [formula.tex for _, formula in inline(text).formulas] == [tex]
    assert inline(text).text == text


@pytest.mark.parametrize(
    "text",
    [
        *["$5 and $10", "$5-$10", "$HOME/$USER", "$PATH:$HOME", "${A}/${B}", "$5 or `$x`", "US$3 or 4$", "$$ or $$$"],
        *[r"see \[1\]", r"\[WARNING\] x", r"\$x\$", "价格$5，优惠$。", "echo $$ and then $$", r"C:\(a)\b\(c\)"],
    ],
)
def test_prices_variables_and_citations_stay_text(text):
    assert not inline(text).formulas


@pytest.mark.parametrize(("opener", "closer"), [("$$", "$$"), ("\\[", "\\]")])
def test_a_displayed_formulas_lines_make_no_heading_or_list(opener, closer):
    timeline = Timeline(conversation_of(reply("a", f"Thus\n{opener}\na\n=\n- b\n{closer}\nholds.")))
    blocks = [row for row in timeline.all_rows() if isinstance(row, rows.BlockRow)]
    assert [type(row) for row in blocks] == [rows.ProseRow, rows.FormulaRow, rows.ProseRow]
    assert blocks[1].tex == "a\n=\n- b"


def test_exports_give_figures_as_their_source():
    diagram = "graph TD\n" + "\n".join(f"  A{n} --> B" for n in range(60))
    text = f"Let $a_1$ be\n\n$$\nx^2\n$$\n\n```mermaid\n{diagram}\n```\n\n[Film](a.mp4)\n\n![x](a.png)"
    timeline = Timeline(conversation_of(reply("a", text)))
    assert shown(text) == f"Let $a_1$ be\n\n$$\nx^2\n$$\n\n{diagram}\n\nFilm\n\na.png"
    assert text in as_markdown(timeline)
    assert all(part in as_html(timeline) for part in ("a_1", "x^2", "A59 --&gt; B"))
