import random

import pytest

from loop_desktop.conversation.messages import FileChange
from loop_desktop.markup import diffs, json_views
from loop_desktop.markup.diffs import Diff, Hunk, changed_words, diff_of


def test_a_fragment_has_no_line_numbers_but_a_new_file_and_a_patch_do():
    assert diff_of(FileChange("f", "a\nb\n", "a\nc\nd\n")) == Diff((Hunk(" a\n-b\n+c\n+d"),), 2, 1)
    assert diff_of(FileChange("f", None, "a\nb\n")).hunks == (Hunk("+a\n+b", 1, 1),)
    patch = (
        "--- a/f\n+++ b/f\n@@ -4,2 +4,2 @@ def f\n x\n-y\n\\ No newline at end of file\n+z\n@@ -20 +21 @@\n--- a\n+b\n"
    )
    assert diff_of(FileChange("f", patch=patch)) == Diff((Hunk(" x\n-y\n+z", 4, 4), Hunk("--- a\n+b", 20, 21)), 2, 2)


def test_long_unchanged_stretches_are_left_out():
    old = [f"line {n}" for n in range(1000)]
    new = [*old[:100], "new", *old[100:900], *old[901:]]
    hunks = diff_of(FileChange("f", "\n".join(old), "\n".join(new))).hunks
    assert [hunk.text.split("\n")[3] for hunk in hunks] == ["+new", "-line 900"]
    assert [hunk.text.count("\n") for hunk in hunks] == [6, 6]


@pytest.mark.parametrize("seed", range(8))
def test_a_diff_holds_both_texts_exactly(seed, monkeypatch):
    monkeypatch.setattr(diffs, "CONTEXT", 10**6)
    rng = random.Random(seed)
    old = [f"v{rng.randrange(rng.choice([5, 5000]))}" for _ in range(rng.choice([20, 600]))]
    new = [line if rng.random() < 0.9 else f"n{rng.randrange(9)}" for line in old if rng.random() < 0.9]
    new = [*new[10:], "first", *new[:10]]
    lines = diff_of.__wrapped__(FileChange("f", "\n".join(old), "\n".join(new))).hunks[0].text.split("\n")
    assert [line[1:] for line in lines if line[0] != "+"] == old
    assert [line[1:] for line in lines if line[0] != "-"] == new


def test_changed_words_are_marked_only_in_lines_that_are_alike():
    assert changed_words("rows = items.all()", "rows = items.first()") == ([(13, 16)], [(13, 18)])
    assert changed_words("import os", "return None") == ([], [])


def test_json_is_summed_up_and_laid_out_without_changing_a_value():
    text = '{"price": 1.10, "tags": ["a", null], "owner": {"name": "A"}}'
    assert json_views.summary(json_views.parsed(text)) == 'price: 1.10\ntags: 2 items\nowner: name "A"'
    folded = json_views.tree(text, frozenset({("owner",)}))
    assert folded.text == '  price: 1.10\n▾ tags (2 items)\n    0: "a"\n    1: null\n▸ owner (1 field)'
    assert json_views.parsed("[1] is not JSON") is None


def test_a_summary_does_not_hide_a_lone_value():
    words = "a long answer " * 20
    assert json_views.summary({"result": [{"text": words}]}) == f"result.0.text: {words}"
    assert json_views.summary({"ids": ["x"], "more": False}) == 'ids: ["x"]\nmore: false'
