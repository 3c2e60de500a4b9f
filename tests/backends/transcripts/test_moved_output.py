import os

import pytest

from loop_desktop.backends.transcripts.claude_code_output import LARGEST
from tests.backends.transcripts.saved import calls, claude_record, put, read
from tests.samples import jsonl


def stub(path):
    return (
        f"<persisted-output>\nOutput too large (47.3KB). Full output saved to: {path}\n\nPreview\n</persisted-output>"
    )


def output_of(transcript, text):
    records = [
        claude_record("q", None, "user", "Q"),
        claude_record("a", "q", "assistant", [{"type": "tool_use", "id": "1", "name": "Bash", "input": {}}]),
        claude_record("r", "a", "user", [{"type": "tool_result", "tool_use_id": "1", "content": text}]),
    ]
    return calls(read(put(transcript, jsonl(*records))))[0].result.text


@pytest.mark.parametrize(
    "transcript", ["s.jsonl", "s/subagents/agent-1.jsonl", "s/subagents/workflows/w/agent-1.jsonl"]
)
@pytest.mark.parametrize("named", ["/home/me/.claude/projects/p/s/tool-results/b7.txt", r"C:\p\s\tool-results\b7.txt"])
def test_moved_output_is_read_from_the_sessions_own_folder(tmp_path, transcript, named):
    put(tmp_path / "s/tool-results/b7.txt", "Tout é\n".encode())
    assert output_of(tmp_path / transcript, stub(named)) == "Tout é\n"


@pytest.mark.skipif(os.name == "nt", reason="makes links and a pipe")
@pytest.mark.parametrize("name", ["missing.txt", "../../secret.txt", "link.txt", "pipe.txt", "huge.txt", "secret.txt"])
def test_a_stub_stays_unless_it_names_a_plain_file_of_that_folder(tmp_path, name):
    secret = put(tmp_path / "secret.txt", b"secret")
    put(tmp_path / "other/tool-results/secret.txt", b"secret")
    folder = put(tmp_path / "s/tool-results/huge.txt", b"x" * (LARGEST + 1)).parent
    (folder / "link.txt").symlink_to(secret)
    os.mkfifo(folder / "pipe.txt")
    text = stub(f"{tmp_path}/other/tool-results/{name}")
    assert output_of(tmp_path / "s.jsonl", text) == text


@pytest.mark.skipif(os.name == "nt", reason="makes a link")
@pytest.mark.parametrize(("link", "target"), [("s", "other"), ("s/tool-results", "other/tool-results")])
def test_a_linked_folder_is_not_followed(tmp_path, link, target):
    secret = put(tmp_path / "other/tool-results/secret.txt", b"secret")
    (tmp_path / link).parent.mkdir(exist_ok=True)
    (tmp_path / link).symlink_to(tmp_path / target)
    assert output_of(tmp_path / "s.jsonl", stub(secret)) == stub(secret)
