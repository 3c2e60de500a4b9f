"""The usage page's chart. Each bar has a tooltip, which the arrow keys reach too."""

from datetime import date

from PySide6.QtCore import QDate, QEvent, QLocale, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QFocusEvent,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QFrame

from loop_desktop.core.requests.usage import Bar, Chart, cost_label
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.language import tr
from loop_desktop.timeline.labels import token_count
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.roles import set_role
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.elided import draw_line

HEIGHT = 281
MARGIN = 16
WIDEST_BAR = 44
_NARROW = 560


def day_label(day: date, pattern: str = "") -> str:
    return QLocale().toString(QDate(day.year, day.month, day.day), pattern or tr("ddd d MMM yyyy"))


def span_label(bar: Bar) -> str:
    if bar.first == bar.last:
        return day_label(bar.first)
    return f"{day_label(bar.first, tr('d MMM'))} – {day_label(bar.last)}"


class UsageChart(QFrame):
    chosen = Signal(object)
    """A `Bar` was clicked, or Enter was pressed on it."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        set_role(self, QAccessible.Role.Chart)
        self.chart = Chart()
        self.current: int | None = None
        self._context = context
        self.tip = plain_text.label(name="tip", parent=self)
        self.tip.setWordWrap(False)
        self.tip.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.tip.hide()
        self.setObjectName("card")
        self.setFixedHeight(HEIGHT)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleDescription(tr("Left and Right step through the bars. Enter lists a bar’s chats."))

    def show_chart(self, chart: Chart) -> None:
        is_alike = len(chart.bars) == len(self.chart.bars)
        self.chart = chart
        self.setAccessibleName(self._title())
        self._point_at(self.current if is_alike else None)

    def slot(self, number: int) -> QRectF:
        """Return the column in which a bar stands."""
        plot = self._plot()
        width = plot.width() / len(self.chart.bars)
        return QRectF(plot.left() + number * width, plot.top(), width, plot.height())

    def focusInEvent(self, event: QFocusEvent, /) -> None:
        self._step_to(len(self.chart.bars) - 1 if self.current is None else self.current)

    def focusOutEvent(self, event: QFocusEvent, /) -> None:
        self._point_at(None)

    def leaveEvent(self, event: QEvent, /) -> None:
        if not self.hasFocus():
            self._point_at(None)

    def mouseMoveEvent(self, event: QMouseEvent, /) -> None:
        under = (number for number in range(len(self.chart.bars)) if self.slot(number).contains(event.position()))
        self._point_at(next(under, None))

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        self.mouseMoveEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._choose()

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        here = self.current or 0
        places: dict[int, int] = {
            Qt.Key.Key_Left: here - 1,
            Qt.Key.Key_Right: here + 1,
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: len(self.chart.bars),
        }
        if event.key() in places:
            self._step_to(places[event.key()])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose()
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent, /) -> None:
        super().paintEvent(event)
        if self.chart.bars:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._paint_heading(painter)
                self._paint_axes(painter)
                self._paint_bars(painter)

    def _choose(self) -> None:
        if self.current is not None and self.chart.bars[self.current].total.tokens:
            self.chosen.emit(self.chart.bars[self.current])

    def _step_to(self, number: int) -> None:
        if self.chart.bars:
            self._point_at(max(0, min(number, len(self.chart.bars) - 1)))
            announce(self, self.tip.text())

    def _point_at(self, number: int | None) -> None:
        self.current = number
        self.tip.setVisible(number is not None)
        self.update()
        if number is None:
            return
        self.tip.setText(self._words_for(self.chart.bars[number]))
        self.tip.adjustSize()
        slot = self.slot(number).toRect()
        left = slot.right() + 6
        if left + self.tip.width() > self.width() - 6:
            left = max(6, slot.left() - 6 - self.tip.width())
        self.tip.move(QPoint(left, slot.top()))

    def _words_for(self, bar: Bar) -> str:
        lines = [span_label(bar)]
        parts = [(_series_name(part.key), part) for part in bar.parts if part.tokens]
        if len(parts) > 1:
            parts.append((tr("Total"), bar.total))
        for name, part in parts:
            lines.append(f"{name}: {cost_label(part)} · {tr('{count} tokens', count=token_count(part.tokens))}")
        return "\n".join(lines if parts else [*lines, tr("No tokens were recorded.")])

    def _title(self) -> str:
        if self.chart.shows_cost:
            titles = {"day": tr("Cost per day"), "week": tr("Cost per week"), "month": tr("Cost per month")}
        else:
            titles = {"day": tr("Tokens per day"), "week": tr("Tokens per week"), "month": tr("Tokens per month")}
        return titles[self.chart.step]

    def _tick_label(self, value: float) -> str:
        if not self.chart.shows_cost:
            return token_count(int(value))
        if value >= 1 and value == int(value):
            return f"${value:,.0f}"
        return f"${value:.2f}" if value >= 0.01 and round(value, 2) == round(value, 9) else f"${value:.2g}"

    def _plot(self) -> QRectF:
        widths = (QFontMetrics(font(12)).horizontalAdvance(self._tick_label(tick)) for tick in self.chart.ticks())
        left = MARGIN + max(widths, default=0) + 10
        top = 48 if self.width() > _NARROW else 66
        return QRectF(left, top, self.width() - MARGIN + 2 - left, HEIGHT - 38 - top)

    def _scale(self) -> float:
        highest = max(self.chart.height(bar.total) for bar in self.chart.bars)
        return self._plot().height() / highest if highest > 0 else 0

    def _paint_heading(self, painter: QPainter) -> None:
        theme = self._context.theme
        bold = font(12)
        bold.setWeight(QFont.Weight.DemiBold)
        painter.setFont(bold)
        line = QRect(MARGIN + 1, 14, self.width() - 2 * MARGIN - 2, 20)
        draw_line(painter, line, self._title(), theme["ink"])
        painter.setFont(font(12))
        if self.width() <= _NARROW:
            line.translate(0, 20)
        for number, name in reversed(list(enumerate(self.chart.series))):
            right = line.right() - draw_line(painter, line, _series_name(name), theme["muted"], right=True)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme[f"series_{number + 1}"])
            painter.drawRoundedRect(QRectF(right - 15, line.center().y() - 3.5, 9, 9), 2.5, 2.5)
            line.setRight(right - 26)

    def _paint_axes(self, painter: QPainter) -> None:
        theme = self._context.theme
        plot = self._plot()
        scale = self._scale()
        painter.fillRect(QRectF(MARGIN + 1, plot.bottom(), self.width() - 2 * MARGIN - 2, 1), theme["line"])
        for tick in self.chart.ticks():
            y = round(plot.bottom() - tick * scale)
            draw_line(painter, QRect(MARGIN + 1, y - 9, int(plot.left()), 18), self._tick_label(tick), theme["muted"])
            painter.fillRect(QRectF(plot.left() + 2, y, plot.width() - 4, 1), theme["code"])
        bars = self.chart.bars
        pattern = tr("MMM yyyy") if self.chart.step == "month" else tr("d MMM")
        line = QRect(int(plot.left()) + 2, int(plot.bottom()) + 5, int(plot.width()) - 4, 20)
        draw_line(painter, line, day_label(bars[0].first, pattern), theme["muted"])
        if len(bars) > 1:
            draw_line(painter, line, tr("Today"), theme["muted"], right=True)
        if len(bars) > 4:
            middle = (len(bars) - 1) // 2
            line.moveLeft(round(self.slot(middle).center().x() - line.width() / 2))
            painter.drawText(line, Qt.AlignmentFlag.AlignCenter, day_label(bars[middle].first, pattern))

    def _paint_bars(self, painter: QPainter) -> None:
        theme = self._context.theme
        scale = self._scale()
        for number, bar in enumerate(self.chart.bars):
            slot = self.slot(number)
            if number == self.current:
                painter.setPen(QPen(theme["focus"], 1) if self.hasFocus() else QPen(Qt.PenStyle.NoPen))
                painter.setBrush(theme["hover"])
                painter.drawRoundedRect(slot.adjusted(0, -4, 0, 0), 4, 4)
            painter.setPen(Qt.PenStyle.NoPen)
            width = min(WIDEST_BAR, max(1, round(slot.width() * 0.8)))
            left = round(slot.center().x() - width / 2)
            bottom = slot.bottom()
            for series, part in enumerate(bar.parts, 1):
                if (height := self.chart.height(part) * scale) > 0:
                    drawn = max(1, round(height) - 1)
                    painter.setBrush(theme[f"series_{series}"])
                    painter.drawRoundedRect(QRectF(left, bottom - drawn, width, drawn), 2, 2)
                    bottom -= drawn + 1


def _series_name(agent: str) -> str:
    return agent_name(agent) or tr("Others")
