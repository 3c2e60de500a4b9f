"""A proposed plan's card, and a question with its answer."""

import re
from html import escape

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from loop_desktop.host.language import tr
from loop_desktop.markup.inline import visible
from loop_desktop.timeline.calls import OpenPlan
from loop_desktop.timeline.decisions import AnswerRow, PlanEndRow, PlanHeaderRow
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.timeline.rows.block import LINE, PLAN_INSET
from loop_desktop.ui.timeline.rows.header import TEXT_INSET
from loop_desktop.ui.timeline.rows.layout import Layout, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import Line, copy_button, plan_slice
from loop_desktop.ui.timeline.text_box import TextBox, dressed, has_unbroken_run, rich_document

_LINK_TAG = re.compile(r"</?a\b[^>]*>")


class PlanHeaderLayout(Layout[PlanHeaderRow]):
    def lay_out(self) -> None:
        px = self.theme.px
        key = self.row.key
        markdown = self.row.plan.text
        self.top = px(10)
        self.height = self.top + px(33)
        enlarge = QRectF(self.frame.width - px(38), self.top + px(6), px(28), px(26))
        self.targets = [
            Target([enlarge.translated(-px(26), 0)], lambda host: host.copy(markdown, key), tr("Copy the plan")),
            Target([enlarge], lambda host: host.ask(OpenPlan(markdown)), tr("Open at full size")),
        ]

    def ring(self) -> QRectF:
        return QRectF(0, self.top, self.frame.width, self.height - self.top)

    def copy_text(self) -> str:
        return self.row.plan.text

    def default_target(self) -> Target:
        return self.targets[1]

    def paint(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        px = theme.px
        plan_slice(painter, theme, self.ring(), ends=(True, False))
        copy, enlarge = (target.rects[0] for target in self.targets)
        draw_icon(painter, "list-checks", theme["muted"], QPointF(px(PLAN_INSET + 7), copy.center().y()), px(14))
        left = px(PLAN_INSET + 22)
        Line(self.row.spoken(), theme.small, left, copy.top(), copy.height(), copy.left() - left).paint(
            painter, theme["muted"]
        )
        if not self.frame.on_paper:
            copy_button(painter, theme, copy, state, lit=state.target == 0)
            draw_icon(painter, "maximize-2", theme["ink" if state.target == 1 else "muted"], enlarge.center(), px(14))


class PlanEndLayout(Layout[PlanEndRow]):
    def lay_out(self) -> None:
        self.height = self.theme.px(18)

    def paint(self, painter: QPainter, state: PaintState) -> None:
        plan_slice(painter, self.theme, QRectF(0, 0, self.frame.width, self.theme.px(14)), ends=(False, True))


class AnswerLayout(Layout[AnswerRow]):
    def lay_out(self) -> None:
        px = self.theme.px
        text = self.row.text()
        asked = self.row.asked()
        before, _, after = text.partition(asked.text) if asked.text else ("", "", text)
        html = f"<p>{_escaped(before)}{dressed(_LINK_TAG.sub('', asked.html))}{_escaped(after)}</p>"
        document = rich_document(html, self.theme, self.theme.body, px(LINE), wraps_anywhere=has_unbroken_run(text))
        box = TextBox(document, text, self.frame.width - px(TEXT_INSET), ink="muted")
        box.find_decorations()
        if self.row.answer.strip():
            box.colour(len(asked.text) + 1, len(text), self.theme["ink"])
        self.top = px(3)
        box.move_to(px(TEXT_INSET), self.top)
        self.boxes = [box]
        self.height = self.top + box.height


def _escaped(text: str) -> str:
    return escape(visible(text), quote=False).replace("\n", "<br>")
