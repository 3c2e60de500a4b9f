"""The usage page's comparison of agents, from the user's own attempts."""

from collections.abc import Iterable

from PySide6.QtWidgets import QVBoxLayout, QWidget

from loop_desktop.core.requests.attempts import Standing
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.language import tr
from loop_desktop.timeline.labels import dollars
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.figures_table import Column, FiguresTable, TableCell


class Standings(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        figures = (Column(title, 100, is_figure=True) for title in (tr("Tried"), tr("Passed"), tr("Kept"), tr("Cost")))
        self.table = FiguresTable(context, tr("Attempts"), [Column(tr("Agent")), *figures])
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 14, 0, 0)
        column.addWidget(plain_text.label(tr("Attempts"), "title"))
        column.addWidget(plain_text.label(tr("How each agent did when several tried the same prompt."), "small"))
        column.addWidget(self.table)
        self.hide()

    def show_standings(self, standings: Iterable[Standing]) -> None:
        """Those of several machines are added up."""
        alike: dict[tuple[str, str], list[Standing]] = {}
        for standing in standings:
            alike.setdefault((standing.agent, standing.model), []).append(standing)
        self.table.show_rows([_cells(own) for _, own in sorted(alike.items())])
        self.setVisible(bool(alike))


def _cells(own: list[Standing]) -> list[TableCell]:
    tried = sum(each.tried for each in own)
    checked = sum(each.checked for each in own)
    priced = sum(each.priced for each in own)
    passed = tr("{number} of {total}", number=sum(each.passed for each in own), total=checked)
    is_estimated = any(each.is_estimated for each in own)
    cost = "~" * is_estimated + dollars(sum(each.cost for each in own)) + "+" * (priced < tried)
    return [
        TableCell(agent_name(own[0].agent), aside=own[0].model, agent=own[0].agent),
        TableCell(str(tried)),
        TableCell(passed if checked else "–"),
        TableCell(tr("{number} of {total}", number=sum(each.kept for each in own), total=tried)),
        TableCell(cost if priced else tr("no price")),
    ]
