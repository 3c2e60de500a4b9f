"""The change that an approval asks for, in the same rows as a finished edit."""

from PySide6.QtCore import QSize, Qt

from loop_desktop.conversation.messages import ToolCall
from loop_desktop.host.language import tr
from loop_desktop.timeline.viewport import TOP
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.reading.rows_viewer import holding
from loop_desktop.ui.timeline.view import TimelineView

TALLEST = 240


class ApprovalDiff(TimelineView):
    def __init__(self, context: Context, call: ToolCall) -> None:
        super().__init__(context, holding(call))
        self.embedded = True
        self.port.bottom = 0
        self.port.start_at_top()
        self.setAccessibleName(tr("Changes"))
        self.setObjectName("embedded")
        self.setMaximumHeight(TALLEST)
        self.refreshed.connect(self._shrink, Qt.ConnectionType.QueuedConnection)

    def sizeHint(self) -> QSize:
        return QSize(100, self.maximumHeight())

    def minimumSizeHint(self) -> QSize:
        return QSize(100, min(self.maximumHeight(), 48))

    def _shrink(self) -> None:
        self.setMaximumHeight(min(TALLEST, TOP + self.timeline.rows.total))
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if self.port.limit else policy.ScrollBarAlwaysOff)
