"""Undoing a stretch of a folder's history, whichever chats it is of."""

from loop_desktop.changes.folder_history import history_ledger, plan_undo_of, steps_of
from tests.changes.folders import Runs, fill, state


def test_an_undo_of_two_chats_turns_can_be_redone_from_either(project):
    before = state(project)
    chats = Runs(project, "one"), Runs(project, "two")
    for runs in chats:
        with runs.turn(f"{runs.chat}.txt"):
            fill(project, {f"{runs.chat}.txt": "new\n"})
    after = state(project)
    steps = steps_of([(runs.chat, run) for runs in chats for run in runs.ledger.checkpoints], None)

    Runs(project, history_ledger(project)).carry_out(plan_undo_of(project, steps))
    assert state(project) == before
    assert [len(runs.ledger.restorations) for runs in chats] == [1, 1]

    chats[1].redo()
    assert state(project) == after
