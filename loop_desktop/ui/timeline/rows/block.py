"""What the rows of Markdown blocks share: their indentation, list markers and quote bars."""

from collections.abc import Iterable
from itertools import accumulate
from typing import TypeVar
from urllib.parse import quote

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen

from loop_desktop.host.language import tr
from loop_desktop.markup.blocks import BULLETS, CHECKED, QUOTE, UNCHECKED
from loop_desktop.markup.inline import Link, Mention
from loop_desktop.markup.targets import split_line
from loop_desktop.timeline.calls import OpenFile
from loop_desktop.timeline.decisions import in_plan
from loop_desktop.timeline.rows import BlockRow, Key, RuleRow
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.timeline.rows.layout import Layout, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import Line, plan_slice
from loop_desktop.ui.timeline.text_box import TextBox

B = TypeVar("B", bound=BlockRow, covariant=True)

LINE = 23
PLAN_INSET = 18
ALERT_LOOKS = {
    "note": ("info", "accent"),
    "tip": ("lightbulb", "success"),
    "important": ("message-square-warning", "syntax_keyword"),
    "warning": ("triangle-alert", "warning"),
    "caution": ("octagon-alert", "error"),
}
"""Each callout's icon and colour."""


class BlockLayout(Layout[B]):
    marker_drop = 0
    """How far a tall first line puts its text, and so its list marker, below the usual place."""

    left = 0
    width = 0
    mirrored = False

    def indent(self, *, gap: int = 8, tight_gap: int = 1, mirrored: bool = False) -> None:
        """Set `top`, and the `left` and `width` that remain for the content. Right-to-left text is `mirrored`."""
        place = self.row.block.place
        px = self.theme.px
        self._containers = (QUOTE if self.row.aside else "") + place.containers
        self._markers = {index + self.row.aside: marker for index, marker in place.markers}
        steps = [px(_indent(kind)) for kind in self._containers]
        # However deep the nesting, half of the column stays for the text.
        squeeze = min(1.0, self.frame.width / 2 / (sum(steps) or 1))
        inset = px(PLAN_INSET) * in_plan(self.row.key)
        self._edges = [inset + round(edge * squeeze) for edge in accumulate(steps, initial=0)]
        if any(len(m) > 1 and m[-1] in (CHECKED, UNCHECKED) for m in self._markers.values()):
            self._box_room = px(22)
        else:
            self._box_room = 0
        taken = self._edges[-1] + self._box_room + px(22) * place.is_alert_title
        self.mirrored = mirrored
        self.left = inset if mirrored else taken
        self.width = self.frame.width - taken - inset
        if not self.row.block.first:
            self.top = 0
        else:
            self.top = px(gap if place.join == "\n\n" else tight_gap)

    @property
    def ink(self) -> str:
        place = self.row.block.place
        if place.is_alert_title:
            return ALERT_LOOKS[place.alert][1]
        return "muted" if self._containers.count(QUOTE) > bool(place.alert) else "ink"

    def link_targets(self, box: TextBox, links: list[Link] | tuple[Link, ...]) -> list[Target]:
        return [
            _link_target(self.row.key, links[n], [r.translated(box.origin) for r in rects])
            for n, rects in box.links.items()
        ]

    def link_sources(self, box: TextBox, mentions: Iterable[Mention]) -> list[Target]:
        """Colour the code spans that are known to name a project file. The targets are relative to the box's origin."""
        media = self.frame.media
        targets = []
        for start, end, name in mentions if media and not self.frame.on_paper else ():
            path, line = split_line(name)
            if media and (found := media.sources.known(self.row.key, path)):
                box.colour(box.base + start, box.base + end, self.theme["accent"])
                areas = box.rects_of(box.base + start, box.base + end)
                targets.append(_source_target(OpenFile(found, line), areas))
        return targets

    def paint(self, painter: QPainter, state: PaintState) -> None:
        self.paint_containers(painter)
        super().paint(painter, state)

    def paint_behind(self, painter: QPainter) -> None:
        if in_plan(self.row.key):
            plan_slice(painter, self.theme, QRectF(0, 0, self.frame.width, self.height), ends=(False, False))

    def paint_containers(self, painter: QPainter) -> None:
        theme = self.theme
        place = self.row.block.place
        continued = place.continued + (self.row.aside and self.row.key.item != 0)
        callout = place.containers.index(QUOTE) + self.row.aside if place.alert else None
        if place.is_alert_title:
            slot = self._flipped(QRectF(self._edges[-1], self.top, theme.px(16), theme.px(LINE)))
            draw_icon(painter, ALERT_LOOKS[place.alert][0], theme[self.ink], slot.center(), theme.px(16))
        for index, kind in enumerate(self._containers):
            if kind == QUOTE:
                top = 0 if index < continued else self.top
                thinking = self.row.aside and index == 0
                x, width = (theme.px(7), 1) if thinking else (self._edges[index], 3)
                colour = ALERT_LOOKS[place.alert][1] if index == callout else "line"
                painter.fillRect(self._flipped(QRectF(x, top, width, self.height - top)), theme[colour])
            elif marker := self._markers.get(index):
                painter.translate(0, self.marker_drop)
                self._paint_marker(painter, marker, self._edges[index], self._edges[index + 1])
                painter.translate(0, -self.marker_drop)

    def _flipped(self, area: QRectF) -> QRectF:
        if self.mirrored:
            return area.translated(self.frame.width - area.right() - area.left(), 0)
        return area

    def _paint_marker(self, painter: QPainter, marker: str, left: int, right: int) -> None:
        theme = self.theme
        px = self.theme.px
        ink = theme[self.ink]
        slot = QRectF(left, self.top, right - left - px(6), px(LINE))
        if marker[-1] in (CHECKED, UNCHECKED):
            box = QRectF(right if len(marker) > 1 else left, self.top + px(4), px(15), px(15))
            self._paint_check_box(painter, self._flipped(box), checked=marker[-1] == CHECKED)
            marker = marker[:-2]
        if marker[:1].isdigit():
            if self.mirrored:
                # Its full stop faces the text.
                marker = marker[-1] + marker[:-1]
            width = QFontMetricsF(theme.body).horizontalAdvance(marker)
            area = self._flipped(QRectF(slot.right() - width, slot.top(), width, slot.height()))
            Line(marker, theme.body, area.x(), area.y(), area.height(), width + 2).paint(painter, ink)
        elif marker:
            centre = self._flipped(slot).center() + QPointF(0, 1)
            radius = theme.text_size / 6.2
            painter.setPen(QPen(ink, 1) if marker == "◦" else Qt.PenStyle.NoPen)
            painter.setBrush(Qt.BrushStyle.NoBrush if marker == "◦" else ink)
            corner = 0 if marker == "▪" else radius
            dot = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
            painter.drawRoundedRect(dot, corner, corner)

    def _paint_check_box(self, painter: QPainter, area: QRectF, *, checked: bool) -> None:
        theme = self.theme
        painter.setPen(QPen(theme["accent_solid" if checked else "muted"], 1))
        painter.setBrush(theme["accent_solid"] if checked else Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        if checked:
            draw_icon(painter, "check", theme["on_accent"], area.center(), theme.px(13))


class RuleLayout(BlockLayout[RuleRow]):
    def lay_out(self) -> None:
        self.indent()
        self.height = self.top + self.theme.px(13)

    def paint(self, painter: QPainter, state: PaintState) -> None:
        self.paint_containers(painter)
        painter.fillRect(self.left, self.top + self.theme.px(8), self.width, 1, self.theme["line"])


def _link_target(key: Key, link: Link, rects: list[QRectF]) -> Target:
    shown = "" if link.target.startswith("data:") else link.target
    if link.is_image:
        return Target(rects, lambda host: host.opener.image_link(key, link), shown, link.target)
    return Target(rects, lambda host: host.open_link(link.target), shown, link.target)


def _source_target(file: OpenFile, areas: list[QRectF]) -> Target:
    address = quote(file.path) + (f":{file.line}" if file.line > 1 else "")
    return Target(areas, lambda host: host.ask(file), tr("Open {path}", path=file.path), address)


def moved(targets: list[Target], by: QPointF) -> list[Target]:
    return [target._replace(rects=[area.translated(by) for area in target.rects]) for target in targets]


def _indent(container: str) -> int:
    if container == QUOTE:
        return 16
    if container == BULLETS:
        return 22
    digits = int(container)
    return 9 + 9 * max(2, digits)
