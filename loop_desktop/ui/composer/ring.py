"""How full the model's context is."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLabel

from loop_desktop.conversation.limits import current_limits
from loop_desktop.conversation.state import Usage
from loop_desktop.host.language import tr, translatable
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.composer.limits import limit_text
from loop_desktop.ui.widgets import plain_text

_PARTS = {
    "system": translatable("Instructions"),
    "tools": translatable("Tools"),
    "summary": translatable("Summary"),
    "messages": translatable("Messages"),
}


def draw_ring(painter: QPainter, theme: Theme, centre: QPointF, percent: int | None) -> None:
    area = QRectF(centre.x() - 6, centre.y() - 6, 12, 12)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(theme["track"], 2.4))
    painter.drawEllipse(area)
    if percent:
        painter.setPen(QPen(theme["warning" if percent >= 90 else "muted"], 2.4, c=Qt.PenCapStyle.FlatCap))
        painter.drawArc(area, 90 * 16, -round(min(percent, 100) * 3.6 * 16))
    painter.restore()


def percent_text(percent: int | None) -> str:
    return "" if percent is None else tr("{n}%", n=percent)


def spending(usage: Usage) -> str:
    """Return the tokens and the cost so far, as far as the agent reports them."""
    if usage.total_tokens:
        amounts = [tr("{count} tokens", count=f"{usage.total_tokens:,}")]
    else:
        amounts = []
    if usage.cost:
        amount = f"{usage.cost:,.2f}" if usage.cost >= 0.01 else f"{usage.cost:.4f}"
        amounts.append(f"${amount}" if usage.currency == "USD" else f"{amount} {usage.currency}".strip())
    return tr("Total: {amounts}", amounts=" · ".join(amounts)) if amounts else ""


class Ring(QLabel):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.percent: int | None = None
        self.setObjectName("muted")
        self.setIndent(23)

    def show_usage(self, usage: Usage, percent: int | None) -> None:
        self.percent = percent
        self.setText(percent_text(percent))
        used = f"{usage.context_tokens or 0:,}"
        if percent is not None:
            lines = [tr("Context: about {used} of {size} tokens", used=used, size=f"{usage.context_window:,}")]
        elif usage.context_tokens and not usage.context_window:
            lines = [tr("Context: about {used} tokens. The model's window is unknown.", used=used)]
        else:
            lines = [tr("Context: not measured yet")]
        self.setAccessibleName(lines[0])
        if percent is not None or not usage.context_window:
            lines += [f"{tr(_PARTS.get(name, name))}: {tokens:,}" for name, tokens in usage.breakdown if tokens]
        now = self._context.desktop.now()
        lines += [spending(usage), *(limit_text(limit, now) for limit in current_limits(usage, now))]
        self.setToolTip(plain_text.tooltip("\n".join(filter(None, lines))))
        self.update()

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().expandedTo(QSize(18, 18))

    def paintEvent(self, event: QPaintEvent, /) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            draw_ring(painter, self._context.theme, QPointF(8, self.height() / 2), self.percent)
