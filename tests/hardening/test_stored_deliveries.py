"""A chat's rows, findings and pull request, as a release stored them."""

import shutil
from pathlib import Path

from loop_desktop.delivery.records import last_seen_pulls, load_record, record_path


def test_a_stored_delivery_opens_whole():
    shutil.copytree(Path(__file__).parent / "stored" / "deliveries-1", record_path("sample").parent)
    record = load_record("sample")
    assert [done.kind for done in record.milestones] == ["review", "commit", "push", "pull_request"]
    assert [(each.author, each.path, each.first) for each in record.findings] == [("Codex", "a.txt", 30)]
    assert [check.state for check in last_seen_pulls()["sample"].checks] == ["failed"]
