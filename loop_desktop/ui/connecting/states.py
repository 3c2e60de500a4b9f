"""A machine's link, in a word and as a dot."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPen

from loop_desktop.host.language import tr
from loop_desktop.ui.base.theme import Theme

if TYPE_CHECKING:
    from loop_desktop.core.client.far.link import FarLink


def state_in_words(link: "FarLink") -> str:
    from loop_desktop.core.client.far.link import LinkState

    return {
        LinkState.CONNECTING: tr("Connecting"),
        LinkState.CONNECTED: tr("Connected"),
        LinkState.RECONNECTING: tr("Reconnecting"),
        LinkState.OTHER_VERSION: tr("Waiting to update"),
        LinkState.NEEDS_USER: tr("Not connected"),
    }[link.state]


def draw_dot(painter: QPainter, theme: Theme, centre: QPointF, *, is_connected: bool) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    colour = theme["success" if is_connected else "warning"]
    painter.setPen(QPen(colour, 1.3))
    painter.setBrush(colour if is_connected else Qt.BrushStyle.NoBrush)
    painter.drawEllipse(centre, 3.2, 3.2)
    painter.restore()
