"""What `usage` and `trace` print. The JSON's fields may be added to, but not renamed or removed."""

import json
import tempfile
from collections.abc import Sequence
from datetime import date
from glob import escape
from pathlib import Path
from unicodedata import east_asian_width

from loop_desktop.backends.transcripts.reader import SaveFolder
from loop_desktop.backends.transcripts.source import find_child, is_database, read_history
from loop_desktop.conversation.messages import ToolCall
from loop_desktop.host.language import tr
from loop_desktop.library.discovery import Discovery
from loop_desktop.library.library import Library
from loop_desktop.library.listing import printable
from loop_desktop.library.tallies import Use
from loop_desktop.library.usage import Total, cost_label, cost_notes, total_of, totals


def uses_of_file(path: Path, since: date | None) -> list[Use]:
    """Count a transcript and its sub-agents in an index of their own, wherever they lie."""
    history = read_history(path)
    path = (path / "meta.json" if path.is_dir() else path).resolve()
    files = [path]
    for file in [] if is_database(path) else files:
        calls = (part for message in read_history(file).messages for part in message.parts if type(part) is ToolCall)
        children = (find_child(file, call.child_session) for call in calls if call.child_session)
        files += {child.path for child in children if child} - set(files)
    places = [SaveFolder(file.parent, (escape(file.name),)) for file in files]
    places.append(SaveFolder(path.parent / path.name.partition(".json")[0] / "subagents", ("*.jsonl", "*.jsonl.zst")))
    with tempfile.TemporaryDirectory() as folder:
        library = Library(index_path=Path(folder) / "cache" / "index.sqlite")
        library.take_in(Discovery(places))
        uses = library.uses(since)
    if is_database(path):
        return [use for use in uses if use.entry.session_id == history.info.session_id]
    return uses


def usage_as_json(uses: Sequence[Use], by: str) -> str:
    def fields(total: Total) -> dict[str, object]:
        titled = {"title": total.chats[total.key].title} if by == "chat" else {}
        return {
            "key": total.key,
            **titled,
            "input": total.input,
            "cache_read": total.cache_read,
            "cache_write": total.cache_write,
            "output": total.output,
            "cost": None if total.cost is None else round(total.cost, 9),
            "estimated": total.is_estimated,
            "recorded_cost": round(total.recorded, 9),
            "unpriced_requests": total.unpriced,
        }

    return json.dumps(list(map(fields, totals(uses, by))), ensure_ascii=False, indent=2) + "\n"


def usage_as_lines(uses: Sequence[Use], by: str) -> str:
    if not (rows := totals(uses, by)):
        return tr("No tokens were recorded.") + "\n"
    whole = total_of(uses)
    table = [("", tr("Input"), tr("Cache read"), tr("Cache write"), tr("Output"), tr("Cost"))]
    for total in rows:
        name = f"{total.key}  {total.chats[total.key].title[:40]}" if by == "chat" else total.key
        table.append(_cells(name or tr("Unknown"), total))
    table.append(_cells(tr("Total"), whole))
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    return printable([*(_aligned(row, widths) for row in table), *cost_notes(whole)])


def _aligned(row: Sequence[str], widths: list[int]) -> str:
    gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
    figures = (gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True))
    return "  ".join([row[0] + gaps[0], *figures])


def _width(text: str) -> int:
    """A terminal gives a Chinese character two columns."""
    return len(text) + sum(east_asian_width(character) in "WF" for character in text)


def _cells(name: str, total: Total) -> tuple[str, str, str, str, str, str]:
    return (
        name,
        f"{total.input:,}",
        f"{total.cache_read:,}",
        f"{total.cache_write:,}",
        f"{total.output:,}",
        cost_label(total),
    )
