import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loop_desktop.markup.highlight import highlight
from loop_desktop.markup.inline import inline
from loop_desktop.markup.preview import is_compact, preview
from tests.samples import shown
from tests.shared_data import rendering_cases


@pytest.mark.parametrize("case", rendering_cases("markdown"))
def test_shared_markdown_cases(case):
    text = shown(case["input"])
    assert [wanted for wanted in case["must_show"] if wanted not in text] == []
    assert [unwanted for unwanted in case["must_not_show"] if unwanted in text] == []


@pytest.mark.parametrize("case", rendering_cases("thinking"))
def test_shared_thinking_cases(case):
    assert preview(case["input"]) == case["preview"]


@pytest.mark.parametrize(
    "text",
    [
        "Option<std::path::PathBuf> and <dev@example.com>",
        "<script>alert(1)</script> <img src=x> <!-- note -->",
        "An unpaired <kbd> tag, and </sub> too",
        "Define __slots__, __tablename__ and __post_init__; call obj.__frob__ or __frob__().",
        "Tests are in src/__specs__/a.ts",
        r"C:\Program Files\My App\.cache\__old__\_x_ and D:\#1\[draft]",
        r"\\server\share\.git and %APPDATA%\.npm and .\.venv\Scripts and src\app\_internal",
        "2*3*4 and src/**/*.ts and lib/**/*.js",
        "handlers[name](event)",
        "a*b*c, w*h and n*m, width*height*depth, O(n*log(n)) and O(n*m)",
        "x**2 + y**2 and a**n - b**n",
        "count(*) > 0 OR count(*) < 2",
        "Match *.py and *.js, test_*.py and *_test.go",
        r"Use \d+\.\d+ ¯\_(ツ)_/¯",
        ">= 3.11",
        "[Errno 2]: missing",
        "[^1]: footnote",
        "https://example.com/a%20b_c_/__d__?e=%EF%BC%88",
        "first line\nsecond line",
        "non\u00a0breaking  and two spaces",
    ],
)
def test_text_that_only_looks_like_markup_is_kept(text):
    assert shown(text) == text


@pytest.mark.parametrize(
    ("source", "html"),
    [
        (
            "__bold__ and __two words__, _it_ *em* **st**",
            "<b>bold</b> and <b>two words</b>, <i>it</i> <i>em</i> <b>st</b>",
        ),
        (r"snake\_case\_name 1\. \*not\* C:\\temp", r"snake_case_name 1. *not* C:\temp"),
        ("un*frigging*believable, foo*bar* *n*th", "un<i>frigging</i>believable, foo<i>bar</i> <i>n</i>th"),
        ("foo**bar**baz a**b**c *.NET* **.env**", "foo<b>bar</b>baz a<b>b</b>c <i>.NET</i> <b>.env</b>"),
        ("(1)*two words* here", "(1)<i>two words</i> here"),
        ("**src/** ~~gone~~ &copy;", "<b>src/</b> <s>gone</s> ©"),
        (r"**C:\dir\** ok", r"<b>C:\dir\</b> ok"),
        ("H<sub>2</sub>O<br>x<sup>2</sup> <kbd>Q</kbd>", "H<sub>2</sub>O<br>x<sup>2</sup> <kbd>Q</kbd>"),
        ("**주의(필수)**입니다 ~~（旧）~~新", "<b>주의(필수)</b>입니다 <s>（旧）</s>新"),
        ("**注意：**Use it，**甲**、**乙**", "<b>注意：</b>Use it，<b>甲</b>、<b>乙</b>"),
        ("a * b * c", "a * b * c"),
    ],
)
def test_inline_markup(source, html):
    assert inline(source).html == html


@pytest.mark.parametrize(
    ("source", "text", "target"),
    [
        ("(see https://example.com/a_(b)).", "(see https://example.com/a_(b)).", "https://example.com/a_(b)"),
        ("打开https://example.com/x查看。", "打开https://example.com/x查看。", "https://example.com/x"),
        ("<https://example.com>", "https://example.com", "https://example.com"),
        ("Try www.example.com.", "Try www.example.com.", "http://www.example.com"),
        ("[the docs](https://example.com/d)", "the docs", "https://example.com/d"),
        ("[https://a.example](https://b.example)", "https://a.example", "https://b.example"),
        ("![A chart](out/my%20chart.png)", "my chart.png", "out/my%20chart.png"),
    ],
)
def test_links(source, text, target):
    assert (inline(source).text, [link.target for link in inline(source).links]) == (text, [target])


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("1. a\n1. b\n1. c", "1. a\n2. b\n3. c"),
        ("1. a\n3. b\n10. c", "1. a\n3. b\n10. c"),
        ("- a\n  - b\n- [x] c\n- [ ] d", "• a\n  ◦ b\n☑ c\n☐ d"),
        ("Title\n===\n> quoted\n\n    code", "Title\n\nquoted\n\ncode"),
        ("See [it][1].\n\n[1]: https://example.com", "See it."),
        ("| a | b |\n|---|---|\n| 1 | 2 | 3 |\n| 4 |", "a\tb\n1\t2 | 3\n4\t"),
        ("| `a|b` | c |\n|---|---|\n| ` | ` |", "a|b\tc\n`\t`"),
    ],
)
def test_blocks(source, text):
    assert shown(source) == text


def test_nothing_is_dropped_however_deep_it_is_nested():
    assert "bottom" in shown(">" * 500 + " bottom")
    assert "item 79" in shown("".join(f"{'  ' * n}- item {n}\n" for n in range(80)))


def test_a_long_paragraph_is_split_outside_its_markup_and_copies_whole():
    assert shown("Some **bold words** and `a b`. " * 900) == ("Some bold words and a b. " * 900).strip()


@given(
    st.lists(st.sampled_from([*"<>[]()!*_`\\&\"' \n", "img src=", "<sub>", "</sub>", "file:///x", "http://a.b", "a"]))
)
def test_html_holds_only_harmless_tags_and_no_address(pieces):
    tags = re.findall(r"<[^>]*>", inline("".join(pieces)).html)
    harmless = r'</?(?:a|b|i|s|br|code|sub|sup|kbd)>|<a href="link:\d+" class="\w+">'
    assert [tag for tag in tags if not re.fullmatch(harmless, tag)] == []


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("## Plan ##\nmore", "Plan"),
        ("```py\nx = 1\n```", "x = 1"),
        ("> - [ ] *Check* it\n", "Check it"),
        ("1.\n-\n", ""),
    ],
)
def test_previews_skip_structure(source, line):
    assert preview(source) == line


def test_one_line_of_at_most_a_hundred_characters_is_compact():
    assert [is_compact(text) for text in ("x" * 100, "x" * 101, "a\nb", "\n\na\n")] == [True, False, False, True]


def test_highlighting_carries_state_across_lines_and_leaves_long_ones_plain():
    lines = list(highlight('s = """\n' + "x" * 600 + '\nstill text\n"""', "Python"))
    assert lines[1:3] == [[], [(0, 10, "syntax_string")]]
    assert list(highlight("def f(): pass", "no-such-language")) == []


def test_the_bars_of_a_formula_stay_in_their_cell():
    assert shown("| f | g |\n|-|-|\n| $|x|$ | $P(a|b)$ |\n| $5 | $6 |") == "f\tg\n$|x|$\t$P(a|b)$\n$5\t$6"
