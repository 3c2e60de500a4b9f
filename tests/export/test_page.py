"""An HTML export looks like the window, and holds all that it needs."""

import base64
import re

from msgspec.structs import replace

from loop_desktop.conversation.messages import FileChange, ToolStatus
from loop_desktop.conversation.state import Info
from loop_desktop.export.html.page import as_html
from loop_desktop.timeline.days import iso_minute
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.timeline import Timeline
from tests.samples import NOON, call, conversation_of, prompt, reply

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="


def body_of(*messages, project="", **display):
    conversation = conversation_of(*messages)
    conversation.apply(Info(agent="pi", project=project))
    return as_html(Timeline(conversation, Display(**display))).partition("<body>")[2]


def test_code_diffs_and_output_are_coloured_inside_folded_calls():
    edit = replace(call("e", "edit"), changes=(FileChange("a.py", "x = 1\n", "return 2\n"),))
    failed = call("c", "bash", "make", ToolStatus.ERROR, "\x1b[31mFAIL\x1b[0m")
    body = body_of(prompt("q", "Go"), reply("a", edit, failed, "```python\nimport os\n```"), all_tools=True)
    folded, _, after = body.rpartition("</details>")
    assert '<span class="line added">+<span class="c-syntax_keyword">return</span>' in folded
    assert '<span class="c-terminal_red">FAIL</span>' in folded
    assert '<span class="c-syntax_keyword">import</span>' in after
    assert body.count("<details") == body.count("</details>") == 5
    assert f"pi · {iso_minute(NOON)}" in body


def test_without_tools_a_fold_names_its_calls_and_holds_no_output():
    body = body_of(reply("a", call("c", "bash", "env", output="SECRET")))
    assert re.search(r"<details><summary>Ran 1 command <code>env</code></summary>.*Ran env.*</details>", body, re.S)
    assert "SECRET" not in body


def test_figures_are_drawn_and_one_that_cannot_be_keeps_its_source():
    body = body_of(reply("a", "Let $x^2$ and $\\nosuch{y}$.\n\n$$e=1$$\n\n```mermaid\ngraph LR\nA-->B\n```"))
    drawn = re.findall(r'<img class="drawn"[^>]* src="data:image/png;[^>]* alt="([^"]*)"', body)
    assert drawn == ["x^2", "e=1", "graph LR\nA--&gt;B"]
    assert "$\\nosuch{y}$" in body


def test_only_pictures_that_the_gate_allows_are_put_in(tmp_path):
    (tmp_path / "shot.png").write_bytes(base64.b64decode(PIXEL))
    (tmp_path / "notes.png").write_text("not a picture")
    body = body_of(reply("a", "![](shot.png) ![](notes.png) ![](https://example.com/far.png)"), project=str(tmp_path))
    assert re.findall(r'src="([^"]*)"', body) == [f"data:image/png;base64,{PIXEL}"]
