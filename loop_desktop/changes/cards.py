"""A chat's ledger as what the timeline shows under each turn, and as what the agent must be told."""

from collections.abc import Sequence

from msgspec.structs import replace

from loop_desktop.changes.authorship import doubt_of
from loop_desktop.changes.ledger import Checkpoint, Ledger, UndoRecord, load_ledger
from loop_desktop.conversation.changes import ChangedFile, Restored, TurnChanges
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.language import tr

MOST_TOLD = 100


def cards_of(ledger: Ledger, earlier: Ledger | None = None) -> dict[str, TurnChanges]:
    """Return them by prompt, or only those that may differ from an `earlier` ledger's.

    A run that was steered has its card under its last prompt.
    """
    if earlier and earlier.restorations == ledger.restorations:
        known = {run.id: run for run in earlier.checkpoints}
        prompts = {prompt for run in ledger.checkpoints if known.get(run.id) != run for prompt in run.prompts}
        own_runs = [run for run in ledger.checkpoints if not prompts.isdisjoint(run.prompts)]
        return _cards(ledger, own_runs, [done for done in ledger.restorations if done.prompt in prompts])
    return _cards(ledger, ledger.checkpoints, ledger.restorations)


def _cards(
    ledger: Ledger, checkpoints: Sequence[Checkpoint], restorations: Sequence[UndoRecord]
) -> dict[str, TurnChanges]:
    runs: dict[str, list[Checkpoint]] = {}
    cards: dict[str, TurnChanges] = {}
    for run in checkpoints:
        if run.finished is not None and run.prompts:
            runs.setdefault(run.prompts[-1], []).append(run)
            cards |= {prompt: TurnChanges(prompt, recorded=bool(run.after)) for prompt in run.prompts[:-1]}
    cards |= {prompt: _card(ledger, prompt, own) for prompt, own in runs.items()}
    standing = [done.id for done in ledger.standing if done.before]
    for done in restorations:
        card = cards.get(done.prompt, TurnChanges(done.prompt))
        restored = Restored(done.id, done.deed, done.paths, done.complete, done.id in standing)
        cards[done.prompt] = replace(card, restored=(*card.restored, restored))
    return cards


def add_cards(chat: str, conversation: Conversation) -> None:
    """Give a chat that has been read from its journal what its checkpoints say."""
    ledger = load_ledger(chat)
    for card in cards_of(ledger).values() if ledger else ():
        conversation.apply(card)


def untold(ledger: Ledger) -> list[UndoRecord]:
    """An undo that was redone before the agent heard of it is no news."""
    news = [done for done in ledger.restorations if not done.told and done.paths]
    redone = {done.takes_back: done.id for done in news if done.complete}
    void = {each for done in news if done.id in redone for each in (done.id, redone[done.id])}
    return [done for done in news if done.id not in void]


def note_for_agent(news: Sequence[UndoRecord]) -> str:
    deeds = {
        "undo": "The user undid your changes to these files:",
        "redo": "The user brought back changes that had been undone, in these files:",
        "revert": "The user reverted some of the changes in these files:",
        "discard": "The user discarded the uncommitted changes in these files:",
    }
    lines = []
    for done in news:
        lines.append(deeds[done.deed])
        lines += [f"- {path!r}" for path in done.paths[:MOST_TOLD]]
        if len(done.paths) > MOST_TOLD:
            lines.append(f"- and {len(done.paths) - MOST_TOLD} more")
    return "\n".join([*lines, "Read these files again before you rely on them."]) if lines else ""


def _card(ledger: Ledger, prompt: str, runs: Sequence[Checkpoint]) -> TurnChanges:
    files: dict[str, ChangedFile] = {}
    for run in runs:
        remaining = {file.path for file in ledger.remaining(run)}
        for file in run.files:
            shown = replace(file, undone=file.path not in remaining, doubt=doubt_of(run, file))
            files[file.path] = _joined(files.get(file.path), shown)
    return TurnChanges(
        prompt,
        tuple(sorted(files.values(), key=lambda file: (not file.named, file.is_ignored))),
        tuple(dict.fromkeys(path for run in runs for path in run.left_out)),
        tuple(dict.fromkeys(remark for run in runs for remark in _remarks(run))),
        recorded=any(run.after or run.files for run in runs),
        can_undo=all(run.before for run in runs) and any(run.lacks_end or ledger.remaining(run) for run in runs),
    )


def _joined(earlier: ChangedFile | None, later: ChangedFile) -> ChangedFile:
    if earlier is None:
        return later
    status = later.status if later.status == "deleted" else earlier.status
    return replace(later, status=status, added=earlier.added + later.added, removed=earlier.removed + later.removed)


def _remarks(run: Checkpoint) -> list[str]:
    remarks = []
    if run.lacks_end:
        remarks.append(
            tr("This turn’s changes could not be listed, but can still be undone. {reason}", reason=run.missing)
        )
    elif run.missing:
        remarks.append(tr("This turn has no checkpoint. {reason}", reason=tr(run.missing)))
    if run.uncertain and run.files:
        remarks.append(tr("A checkpoint was taken late, so this may include changes that the agent did not make."))
    if run.overlapped and any(doubt_of(run, file) for file in run.files):
        remarks.append(tr("Another agent worked in this folder at the same time."))
    if run.head_moved and run.files:
        remarks.append(
            tr("This turn made a commit or switched branch. Undo restores the files, but leaves that as it is.")
        )
    return remarks
