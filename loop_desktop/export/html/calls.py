"""Tool calls as HTML, folded in `details` elements."""

from loop_desktop.conversation.messages import ToolKind, ToolStatus
from loop_desktop.export.html.text import escaped, output_html, paragraph
from loop_desktop.timeline import calls, rows
from loop_desktop.timeline.summaries import Summary

_SHOWN_OTHERWISE = ToolKind.COMMAND, ToolKind.EDIT, ToolKind.WRITE, ToolKind.PLAN
"""Kinds whose parameters repeat a command, a diff or a list that is on show."""


class Folds:
    """Keeps a batch's element, and its call's, open for as long as their rows follow."""

    def __init__(self) -> None:
        self._depth = 0
        self._is_single = False

    def enter(self, row: rows.Row) -> str:
        """Return what must be closed before a row."""
        if isinstance(row, rows.ToolRow):
            return self._close_to(int(row.in_batch))
        is_pictures = isinstance(row, rows.GalleryRow) and row.origin == "tool"
        if is_pictures or row.key.section.partition(":")[0] in ("panels", "diff", "steps", "child"):
            return ""
        return self._close_to(0)

    def close(self) -> str:
        return self._close_to(0)

    def batch(self, row: rows.BatchRow) -> str:
        self._depth += 1
        html = f"<details><summary>{_summary(row.summary())}</summary>"
        if row.expanded:
            self._is_single = len(row.calls) == 1
            return html
        labels = (rows.ToolRow(row.key, False, call, True, False) for call in row.calls)
        return html + "".join(paragraph(f"call{_failed(label)}", label.text()) for label in labels)

    def call(self, row: rows.ToolRow) -> str:
        """The one call of a batch is open, so that a single click shows what it did."""
        self._depth += 1
        state = " open" if row.in_batch and self._is_single else ""
        html = f'<details{state}><summary class="{_failed(row)}">{escaped(row.text())}</summary>'
        if row.call.kind is ToolKind.COMMAND and row.call.target and row.expanded:
            return html + f'<pre class="panel">\n{escaped(row.call.target.strip())}</pre>'
        return html

    def _close_to(self, depth: int) -> str:
        surplus = max(0, self._depth - depth)
        self._depth -= surplus
        return "</details>" * surplus


def panels_html(row: rows.PanelsRow) -> str:
    contents = row.contents()
    parameters = ""
    if row.shows != "result":
        title, content = contents.pop(0)
        if row.call.kind in _SHOWN_OTHERWISE:
            parameters = f"<details><summary>{escaped(title)}</summary>{output_html(content)}</details>"
        else:
            parameters = paragraph("heading", title) + output_html(content)
    result = ""
    for title, content in contents:
        result = paragraph("heading", " · ".join(filter(None, (title, calls.outcome(row.call))))) + output_html(content)
    return result + parameters if row.call.kind in _SHOWN_OTHERWISE else parameters + result


def counts_html(added: int, removed: int) -> str:
    if not (added or removed):
        return ""
    return f' <small><span class="plus">+{added}</span> <span class="minus">−{removed}</span></small>'


def _summary(summary: Summary) -> str:
    html = escaped(summary.words)
    if summary.failure:
        before, failure, after = map(escaped, summary.words.rpartition(summary.failure))
        html = f'{before}<span class="failed">{failure}</span>{after}'
    if summary.subject:
        html += f" <code>{escaped(summary.subject)}</code>"
    html += counts_html(summary.added, summary.removed)
    return html + f" <small>{escaped(summary.outcome)}</small>" if summary.outcome else html


def _failed(row: rows.ToolRow) -> str:
    return " failed" if row.call.status is ToolStatus.ERROR else ""
