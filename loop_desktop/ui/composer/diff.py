"""The change that an approval asks for."""

import difflib
from collections.abc import Sequence

from PySide6.QtGui import QSyntaxHighlighter

from loop_desktop.conversation.messages import FileChange
from loop_desktop.host.language import tr
from loop_desktop.ui.composer.excerpt import Excerpt
from loop_desktop.ui.context import Context

LONGEST_COMPARED = 2000


class ApprovalDiff(Excerpt):
    def __init__(self, context: Context, changes: Sequence[FileChange]) -> None:
        super().__init__(context, tr("Changes"), "\n".join(line for change in changes for line in _lines(change)))
        self._colours = _Colours(context, self)


def _lines(change: FileChange) -> list[str]:
    if change.patch:
        return [change.path, *change.patch.rstrip("\n").split("\n")]
    old, new = _split(change.old_text), _split(change.new_text)
    # Comparing takes quadratic time, so it gets only the part that differs, and only if that is short.
    start = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    ends = zip(reversed(old[start:]), reversed(new[start:]), strict=False)
    end = next((n for n, (a, b) in enumerate(ends) if a != b), min(len(old), len(new)) - start)
    start, end = max(0, start - 3), max(0, end - 3)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if max(len(old), len(new)) > LONGEST_COMPARED:
        body = [*(f"-{line}" for line in old), *(f"+{line}" for line in new)]
    else:
        body = ["⋯" if line.startswith("@@") else line for line in list(difflib.unified_diff(old, new))[3:]]
    return [change.path, *(line.removesuffix("\n").removesuffix("\r") for line in body)]


def _split(text: str | None) -> list[str]:
    *lines, last = (text or "").split("\n")
    return [f"{line}\n" for line in lines] + ([last] if last else [])


class _Colours(QSyntaxHighlighter):
    def __init__(self, context: Context, view: Excerpt) -> None:
        super().__init__(view.document())
        self._context = context
        context.changed.connect(self.rehighlight)

    def highlightBlock(self, text: str, /) -> None:
        colour = {"+": "syntax_string", "-": "syntax_removed", " ": "ink"}.get(text[:1], "muted")
        self.setFormat(0, self.currentBlock().length(), self._context.theme[colour])
