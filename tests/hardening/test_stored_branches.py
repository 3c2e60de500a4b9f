"""Version 1 of a branch, as it is stored."""

import shutil
from pathlib import Path

from loop_desktop.backends.acp.journal import load_journal
from loop_desktop.backends.address import FileAddress
from loop_desktop.backends.handover.papers import folder_of
from loop_desktop.chats.branching.links import load_link
from loop_desktop.conversation.branches import ForkPoint, Origin
from loop_desktop.conversation.messages import Notice

SAMPLES = Path(__file__).parent / "stored" / "branches-1"


def test_a_stored_branch_still_knows_its_source_and_its_fork():
    shutil.copytree(SAMPLES, folder_of("b1"))
    link = load_link("b1")
    assert (link.source, link.after) == (FileAddress("/chats/source.jsonl"), "a1")
    conversation = load_journal(SAMPLES / "journal.jsonl")
    point = ForkPoint("codex", "s1", "m1")
    assert conversation.info.skipped_records == 0
    assert conversation.info.origin == Origin("b1", point)
    assert conversation.timings["q1"].fork == point
    assert conversation.messages[-1].notice is Notice.FORK
