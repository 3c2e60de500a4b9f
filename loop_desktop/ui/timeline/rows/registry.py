"""The layout for each kind of row."""

from collections.abc import Callable
from typing import Any

from loop_desktop.timeline import branch_rows, change_rows, details, rows
from loop_desktop.timeline.decisions import AnswerRow, PlanEndRow, PlanHeaderRow
from loop_desktop.ui.timeline.rows import (
    attachment,
    block,
    branches,
    changes_card,
    code,
    decisions,
    footer,
    listing,
    literal,
    markers,
    panels,
    prose,
    table,
    thinking,
    tool_details,
    tools,
)
from loop_desktop.ui.timeline.rows.layout import Frame, Layout


def _gallery(row: rows.GalleryRow, frame: Frame) -> Layout[Any]:
    from loop_desktop.ui.timeline.rows.gallery import GalleryLayout

    return GalleryLayout(row, frame)


def _file(row: rows.FileRow, frame: Frame) -> Layout[Any]:
    from loop_desktop.ui.timeline.rows.file_card import FileLayout

    return FileLayout(row, frame)


def _figure(row: rows.DiagramRow | rows.FormulaRow, frame: Frame) -> Layout[Any]:
    from loop_desktop.ui.timeline.rows.figure import diagram_layout, formula_layout

    if isinstance(row, rows.DiagramRow):
        return diagram_layout(row, frame)
    return formula_layout(row, frame)


LAYOUTS: dict[type[rows.Row], Callable[[Any, Frame], Layout[Any]]] = {
    rows.ActivityRow: markers.ActivityLayout,
    AnswerRow: decisions.AnswerLayout,
    rows.AttachmentRow: attachment.AttachmentLayout,
    rows.BatchRow: tools.BatchLayout,
    branch_rows.BranchRow: branches.BranchLayout,
    branch_rows.OriginRow: branches.OriginLayout,
    rows.CodeRow: code.CodeLayout,
    rows.DayRow: markers.DayLayout,
    rows.DiagramRow: _figure,
    rows.DividerRow: markers.DividerLayout,
    rows.DurationRow: markers.DurationLayout,
    details.ChildRow: tool_details.ChildLayout,
    details.ChangedFileRow: tool_details.ChangedFileLayout,
    details.ListingRow: listing.ListingLayout,
    details.RawRow: tool_details.RawLayout,
    details.StepRow: tool_details.StepLayout,
    change_rows.CardFileRow: changes_card.CardFileLayout,
    change_rows.CardNoteRow: changes_card.CardNoteLayout,
    change_rows.CardTitleRow: changes_card.CardTitleLayout,
    change_rows.RestoredRow: changes_card.RestoredLayout,
    rows.ErrorRow: literal.ErrorLayout,
    rows.FileRow: _file,
    rows.FooterRow: footer.FooterLayout,
    rows.FormulaRow: _figure,
    rows.GalleryRow: _gallery,
    rows.NoteRow: markers.NoteLayout,
    rows.PanelsRow: panels.PanelsLayout,
    rows.Pending: Layout,
    PlanEndRow: decisions.PlanEndLayout,
    PlanHeaderRow: decisions.PlanHeaderLayout,
    rows.PlainRow: literal.PlainLayout,
    rows.PromptFoldRow: literal.PromptFoldLayout,
    rows.PromptRow: literal.PromptLayout,
    rows.ProseRow: prose.ProseLayout,
    rows.RuleRow: block.RuleLayout,
    rows.TableRow: table.TableLayout,
    rows.ThinkingRow: thinking.ThinkingLayout,
    rows.ToolRow: tools.ToolLayout,
}
