"""The layout for each kind of row."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from loop_desktop.timeline import branch_rows, change_rows, details, rows
from loop_desktop.timeline.decisions import AnswerRow, PlanEndRow, PlanHeaderRow
from loop_desktop.timeline.milestone_rows import MilestoneRow
from loop_desktop.ui.timeline.rows.layout import Frame, Layout

LayOut = Callable[[Any, Frame], Layout[Any]]


def _in(module: str, name: str) -> LayOut:
    """A module of this package is imported when its first row is shown."""
    return lambda row, frame: _load(module, name)(row, frame)


@cache
def _load(module: str, name: str) -> LayOut:
    lay_out: LayOut = getattr(import_module(f"{__package__}.{module}"), name)
    return lay_out


LAYOUTS: dict[type[rows.Row], LayOut] = {
    rows.ActivityRow: _in("markers", "ActivityLayout"),
    AnswerRow: _in("decisions", "AnswerLayout"),
    rows.AttachmentRow: _in("attachment", "AttachmentLayout"),
    rows.BatchRow: _in("tools", "BatchLayout"),
    branch_rows.BranchRow: _in("branches", "BranchLayout"),
    branch_rows.OriginRow: _in("branches", "OriginLayout"),
    branch_rows.RewoundRow: _in("branches", "RewoundLayout"),
    rows.CodeRow: _in("code", "CodeLayout"),
    rows.DayRow: _in("markers", "DayLayout"),
    rows.DiagramRow: _in("figure", "diagram_layout"),
    rows.DividerRow: _in("markers", "DividerLayout"),
    rows.DurationRow: _in("markers", "DurationLayout"),
    details.ChildRow: _in("tool_details", "ChildLayout"),
    details.ChangedFileRow: _in("tool_details", "ChangedFileLayout"),
    details.ListingRow: _in("listing", "ListingLayout"),
    details.RawRow: _in("tool_details", "RawLayout"),
    details.StepRow: _in("tool_details", "StepLayout"),
    details.StepsHeadingRow: _in("tool_details", "StepsHeadingLayout"),
    change_rows.CardFileRow: _in("changes_card", "CardFileLayout"),
    change_rows.CardNoteRow: _in("changes_card", "CardNoteLayout"),
    change_rows.CardTitleRow: _in("changes_card", "CardTitleLayout"),
    change_rows.HookOfferRow: _in("changes_card", "HookOfferLayout"),
    change_rows.UndoRow: _in("changes_card", "UndoLayout"),
    rows.ErrorRow: _in("literal", "ErrorLayout"),
    rows.FileRow: _in("file_card", "FileLayout"),
    rows.FooterRow: _in("footer", "FooterLayout"),
    rows.FormulaRow: _in("figure", "formula_layout"),
    rows.GalleryRow: _in("gallery", "GalleryLayout"),
    MilestoneRow: _in("milestones", "MilestoneLayout"),
    rows.NoteRow: _in("markers", "NoteLayout"),
    rows.PanelsRow: _in("panels", "PanelsLayout"),
    rows.Pending: Layout,
    PlanEndRow: _in("decisions", "PlanEndLayout"),
    PlanHeaderRow: _in("decisions", "PlanHeaderLayout"),
    rows.PlainRow: _in("literal", "PlainLayout"),
    rows.PromptFoldRow: _in("literal", "PromptFoldLayout"),
    rows.PromptRow: _in("literal", "PromptLayout"),
    rows.ProseRow: _in("prose", "ProseLayout"),
    rows.RuleRow: _in("block", "RuleLayout"),
    rows.TableRow: _in("table", "TableLayout"),
    rows.ThinkingRow: _in("thinking", "ThinkingLayout"),
    rows.ToolRow: _in("tools", "ToolLayout"),
}
