"""The layout for each kind of row."""

from typing import Any

from loop_desktop.timeline import rows
from loop_desktop.ui.timeline.rows import (
    attachment,
    block,
    code,
    footer,
    literal,
    markers,
    panels,
    prose,
    table,
    thinking,
    tools,
)
from loop_desktop.ui.timeline.rows.layout import Layout

LAYOUTS: dict[type[rows.Row], type[Layout[Any]]] = {
    rows.ActivityRow: markers.ActivityLayout,
    rows.AttachmentRow: attachment.AttachmentLayout,
    rows.BatchRow: tools.BatchLayout,
    rows.CodeRow: code.CodeLayout,
    rows.DividerRow: markers.DividerLayout,
    rows.DurationRow: markers.DurationLayout,
    rows.ErrorRow: literal.ErrorLayout,
    rows.FooterRow: footer.FooterLayout,
    rows.NoteRow: markers.NoteLayout,
    rows.PanelsRow: panels.PanelsLayout,
    rows.Pending: Layout,
    rows.PlainRow: literal.PlainLayout,
    rows.PromptRow: literal.PromptLayout,
    rows.ProseRow: prose.ProseLayout,
    rows.RuleRow: block.RuleLayout,
    rows.TableRow: table.TableLayout,
    rows.ThinkingRow: thinking.ThinkingLayout,
    rows.ToolRow: tools.ToolLayout,
}
