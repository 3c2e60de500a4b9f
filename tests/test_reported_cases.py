"""Small inputs from real sessions and public reports, each with what its export must and must not show."""

import pytest

from loop_desktop.cli import main
from tests.figures.test_plain_tex import drawn
from tests.shared_data import cases_in


@pytest.mark.parametrize("case", cases_in("reports.jsonl"))
def test_a_reported_case_is_right(case, tmp_path, qapp):
    (tmp_path / case["name"]).write_text(case["input"], "utf-8")
    assert not main(
        ["export", str(tmp_path / case["name"]), "--format", "txt", *case["args"], "-o", str(tmp_path / "o")]
    )
    text = (tmp_path / "o").read_text("utf-8")
    assert [words for words in case["must_show"] if words not in text] == []
    assert [words for words in case["must_not_show"] if words in text] == []
    if case["kind"] == "figure":
        (figure,) = drawn(case["input"])
        assert figure.png, figure.problem
        assert [label for label in case.get("labels", ()) if label not in figure.speech] == []
