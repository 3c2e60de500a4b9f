"""A laid-out piece of a row's text: it paints itself, and maps between points and offsets in that text."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any, cast

from msgspec import Struct
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPainter,
    QPalette,
    QRegion,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextOption,
)

from loop_desktop.host.patterns import lazy_pattern
from loop_desktop.markup.inline import LINK_SCHEME, visible
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import Theme

Range = tuple[int, int]

_CELL_START = "\ufdd0"
_TABLE_END = "\ufdd1"
_ADDED = frozenset("\u00a0\u2066\u2069\ufffc\u2029" + _CELL_START + _TABLE_END)
"""Characters that a document may hold beyond the text that it stands for."""
_STAND_INS = {"\n": "\u2029" + _CELL_START, "\t": _CELL_START, "\ufffc": ""}
_ICON_SPACE = "\u00a0" * 5
_RIGHT_TO_LEFT = lazy_pattern("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LEAST = QTextBlockFormat.LineHeightTypes.MinimumHeight.value
_UNBROKEN = lazy_pattern(r"\S{400}")


class Inset(Struct, frozen=True):
    """A range of a box's text that is one blank in its document, and is painted from that blank's baseline."""

    start: int
    end: int
    speech: str
    paint: Callable[[QPainter, QPointF], None]


class SafeDocument(QTextDocument):
    """A document that no content can make load a file."""

    def __init__(self, font: QFont) -> None:
        super().__init__()
        self.setUndoRedoEnabled(False)
        self.setDocumentMargin(0)
        self.setDefaultFont(font)

    def loadResource(self, kind: int, name: object, /) -> Any:
        # Returning None makes Qt fall back to reading the path from disk.
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return ""
        blank = QImage(1, 1, QImage.Format.Format_ARGB32)
        blank.fill(Qt.GlobalColor.transparent)
        return blank


def _has_right_to_left(text: str) -> bool:
    return not text.isascii() and _RIGHT_TO_LEFT.search(text) is not None


def dressed(html: str) -> str:
    """Add to sanitized HTML the room that chips and image icons are painted in."""
    before, after = ("\u2066", "\u2069") if _has_right_to_left(html) else ("", "")
    for tag in ("code", "kbd"):
        html = html.replace(f"<{tag}>", f'{before}<span class="chip">\u00a0<span class="mono">')
        html = html.replace(f"</{tag}>", f"</span>\u00a0</span>{after}")
    return html.replace('class="image">', f'class="image">{_ICON_SPACE}')


def rich_document(
    html: str, theme: Theme, font: QFont, line_height: int, *, wraps_anywhere: bool, grows: bool = False
) -> SafeDocument:
    """Lines have a fixed height, so that a fallback font moves nothing. With `grows` that is only the least."""
    document = SafeDocument(font)
    _set_wrapping(document, wraps_anywhere=wraps_anywhere)
    document.setDefaultStyleSheet(_style_sheet(theme, font.pixelSize(), line_height, "minimum" if grows else "fixed"))
    document.setHtml(html)
    return document


def plain_document(
    text: str, font: QFont, line_height: int, *, wraps: bool = True, is_left_to_right: bool = False
) -> SafeDocument:
    document = SafeDocument(font)
    _set_wrapping(document, wraps=wraps, wraps_anywhere=has_unbroken_run(text))
    cursor = QTextCursor(document)
    block = QTextBlockFormat()
    block.setLineHeight(line_height, QTextBlockFormat.LineHeightTypes.FixedHeight.value)
    if is_left_to_right:
        block.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
    cursor.setBlockFormat(block)
    cursor.insertText(visible(text))
    return document


def leave_out(painter: QPainter, area: QRect) -> None:
    """Keep a painter that already clips out of an area."""
    painter.setClipRegion(painter.clipRegion() - QRegion(area))


def has_unbroken_run(text: str) -> bool:
    """Looking for word boundaries in a long run without any takes time that grows faster than its length."""
    return len(text) >= 400 and _UNBROKEN.search(text) is not None


def _set_wrapping(document: QTextDocument, *, wraps: bool = True, wraps_anywhere: bool) -> None:
    option = QTextOption()
    mode = QTextOption.WrapMode
    wrapping = mode.WrapAnywhere if wraps_anywhere else mode.WrapAtWordBoundaryOrAnywhere
    option.setWrapMode(wrapping if wraps else mode.NoWrap)
    option.setTabStopDistance(document.defaultFont().pixelSize() * 2.4)
    document.setDefaultTextOption(option)


@lru_cache(maxsize=32)
def _style_sheet(theme: Theme, size: int, line_height: int, rule: str) -> str:
    families = ", ".join(f"'{name}'" for name in theme.mono.families())
    return f"""
        p {{ margin: 0; white-space: pre-wrap; line-height: {line_height}px; -qt-line-height-type: {rule} }}
        var {{ font-style: normal }}
        b {{ font-weight: 600 }}
        a {{ color: {theme.css("accent")}; text-decoration: none }}
        a.other {{ color: {theme.css("ink")}; text-decoration: underline; text-decoration-color: {theme.css("thumb")} }}
        .chip {{ background-color: transparent }}
        .mono {{ font-family: {families}; font-size: {round(size * 0.88)}px }}
    """


class TextBox:
    def __init__(self, document: SafeDocument, text: str, width: float, *, base: int = 0, ink: str = "ink") -> None:
        """`text` is what the document stands for: the row's text from `base` on. A width of -1 is unlimited."""
        self.document = document
        self.text = text
        self.base = base
        self.ink = ink
        self.origin = QPointF()
        self.clip: QRectF | None = None
        self.insets: list[Inset] = []
        self.chips: list[QRectF] = []
        self.icons: list[QRectF] = []
        self.underlines: list[QRectF] = []
        self.links: dict[int, list[QRectF]] = {}
        document.setTextWidth(width)
        self.height = round(document.size().height())
        # Qt puts the baseline at four fifths of a fixed height, and the text at the foot of a least one: too low.
        shape = document.lastBlock().blockFormat()
        font = document.defaultFont()
        shape = shape if shape.lineHeight() else document.begin().next().blockFormat()
        grows = shape.lineHeightType() == _LEAST
        below = QFontMetricsF(font).descent() if grows else 0.2 * shape.lineHeight()
        self.lift = round(0.5 * shape.lineHeight() - below - 0.36 * font.pixelSize())

    def first_line_drop(self) -> int:
        block = self.document.begin()
        line = block.layout().lineAt(0)
        usual = block.blockFormat().lineHeight() / 2 + 0.36 * self.document.defaultFont().pixelSize()
        return max(0, round(line.y() + line.ascent() - self.lift - usual))

    def move_to(self, x: float, y: float) -> None:
        self.origin = QPointF(x, y - self.lift)

    @property
    def area(self) -> QRectF:
        area = QRectF(self.origin.x(), self.origin.y() + self.lift, self.document.size().width(), self.height)
        return area & self.clip if self.clip else area

    def find_decorations(self) -> None:
        """Work out where the chips, links and icons are, relative to `origin`."""
        block = self.document.begin()
        while block.isValid():
            chips: list[Range] = []
            for span in block.textFormats():
                start = span.start
                end = span.start + span.length
                style = span.format
                if style.hasProperty(QTextFormat.Property.BackgroundBrush):
                    chips.append((chips.pop()[0] if chips and chips[-1][1] == start else start, end))
                if style.isAnchor():
                    self._add_link(block, int(style.anchorHref().removeprefix(f"{LINK_SCHEME}:")), start, end)
                    if not style.fontUnderline() and not style.hasProperty(QTextFormat.Property.BackgroundBrush):
                        self.underlines += self._rects(block, start, end)
            self.chips += [rect for start, end in chips for rect in self._rects(block, start, end)]
            block = block.next()

    def colour(self, start: int, end: int, ink: QColor, font: QFont | None = None) -> None:
        """Change the ink of a range of the row's text, which moves nothing unless its font changes too."""
        style = QTextCharFormat()
        if font:
            style.setFont(font)
        style.setForeground(ink)
        cursor = QTextCursor(self.document)
        cursor.setPosition(self.position_of(start))
        cursor.setPosition(self.position_of(end - 1) + 1, QTextCursor.MoveMode.KeepAnchor)
        cursor.mergeCharFormat(style)
        if font:
            self.height = round(self.document.size().height())

    def offset_at(self, point: QPointF) -> int:
        """Return the offset in the row's text that is nearest to a point of the row."""
        local = point - self.origin
        if local.y() < self.lift:
            return self.base
        if local.y() > self.lift + self.height:
            return self.base + len(self.text)
        return self.offset_of(self.document.documentLayout().hitTest(local, Qt.HitTestAccuracy.FuzzyHit))

    def offset_of(self, position: int) -> int:
        return self.base + min(len(self.text), bisect_left(self._positions, position))

    def position_of(self, offset: int) -> int:
        return self._positions[min(max(0, offset - self.base), len(self.text))]

    def paint(self, painter: QPainter, theme: Theme, selection: Range | None, in_browser: QRect | None = None) -> None:
        """In the area `in_browser`, paint only what lies under the text and among it."""
        painter.save()
        if self.clip:
            painter.setClipRect(self.clip, Qt.ClipOperation.IntersectClip)
        painter.translate(self.origin)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme["chip"])
        for chip in self.chips:
            painter.drawRoundedRect(chip, 5, 5)
        for area in self.underlines:
            y = round(area.center().y() + 0.36 * self.document.defaultFont().pixelSize()) + 2
            painter.fillRect(round(area.x()), y, round(area.width()), 1, theme["link_line"])
        for area in self.icons:
            draw_icon(painter, "image", theme["accent"], area.center() - QPointF(2, 0), theme.px(14))
        if selection:
            for rect in self._selected(selection):
                painter.fillRect(rect.toRect(), theme["selection"])
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette.setColor(QPalette.ColorRole.Text, theme[self.ink])
        if painter.hasClipping():
            context.clip = painter.clipBoundingRect()
        for inset in self.insets:
            inset.paint(painter, self._blank(inset)[0])
        if in_browser:
            leave_out(painter, in_browser.translated(-self.origin.toPoint()))
        self.document.documentLayout().draw(painter, context)
        painter.restore()

    def rects_of(self, start: int, end: int, *, whole_lines: bool = False) -> list[QRectF]:
        """Return the areas, relative to `origin`, that a range of the row's text covers."""
        first = self.position_of(start)
        last = self.position_of(end)
        rects = []
        block = self.document.findBlock(first)
        while block.isValid() and block.position() < last:
            at = block.position()
            rects += self._rects(block, max(0, first - at), last - at, whole_lines=whole_lines)
            block = block.next()
        for inset in self.insets:
            if first <= self._positions[inset.start] < last:
                rects.append(self._blank(inset)[1])
        return rects

    def _blank(self, inset: Inset) -> tuple[QPointF, QRectF]:
        """Return the left end of an inset's baseline, and its part of the line."""
        position = self._positions[inset.start]
        block = self.document.findBlock(position)
        corner = self.document.documentLayout().blockBoundingRect(block).topLeft()
        at = position - block.position()
        line = block.layout().lineForTextPosition(at)
        left, right = sorted(cast(tuple[float, int], line.cursorToX(edge))[0] for edge in (at, at + 1))
        baseline = corner + QPointF(left, line.y() + line.ascent())
        height = block.blockFormat().lineHeight()
        if line.height() > height and block.blockFormat().lineHeightType() == _LEAST:
            return baseline, QRectF(baseline.x(), corner.y() + line.y(), right - left, line.height())
        top = round(baseline.y() - 0.36 * self.document.defaultFont().pixelSize() - height / 2)
        return baseline, QRectF(baseline.x(), top, right - left, height)

    def _selected(self, selection: Range) -> list[QRectF]:
        return self.rects_of(*selection, whole_lines=True)

    def _add_link(self, block: QTextBlock, number: int, start: int, end: int) -> None:
        if number not in self.links and _utf16_slice(block.text(), start, end).startswith(_ICON_SPACE):
            self.icons += self._rects(block, start, start + len(_ICON_SPACE))[:1]
        self.links.setdefault(number, []).extend(self._rects(block, start, end))

    def _rects(self, block: QTextBlock, start: int, end: int, *, whole_lines: bool = False) -> list[QRectF]:
        layout = block.layout()
        size = self.document.defaultFont().pixelSize()
        corner = self.document.documentLayout().blockBoundingRect(block).topLeft()
        height = block.blockFormat().lineHeight() if whole_lines else round(size * 1.42)
        rects = []
        for number in range(max(0, layout.lineForTextPosition(start).lineNumber()), layout.lineCount()):
            line = layout.lineAt(number)
            first = max(start, line.textStart())
            last = min(end, line.textStart() + line.textLength())
            if line.textStart() >= end:
                break
            top = corner.y() + round(line.y() + line.ascent() - 0.36 * size - height / 2)
            if last > first:
                runs = [run.boundingRect() for run in line.glyphRuns(first, last - first)]
            else:
                runs = []
            spans = _merged([(run.left(), run.right()) for run in runs])
            if whole_lines and not spans and end > last:
                spans = [(line.x(), line.x() + size / 3)]
            rects += [QRectF(corner.x() + left, top, right - left, height) for left, right in spans]
        return rects

    @cached_property
    def _positions(self) -> Sequence[int]:
        """The document position of each offset in `text`, and of its end. Qt counts UTF-16 units."""
        raw = self.document.toRawText()
        if not self.insets and len(raw) == len(self.text) == self.document.characterCount() - 1:
            return range(len(raw) + 1)
        positions: list[int] = []
        index = 0
        position = 0
        if raw.startswith(_CELL_START):
            index = 1
            position = 1
        ends = {inset.start: inset.end for inset in self.insets}
        for offset, character in enumerate(self.text):
            if offset < len(positions):
                continue
            if offset in ends:
                blank = raw.index("\ufffc", index)
                position += blank - index + 1
                index = blank + 1
                # Any point of a formula stands for its start, so that it is selected whole or not at all.
                positions += [position - 1] * (ends[offset] - offset)
                continue
            while index < len(raw) and raw[index] in _ADDED and not _stands_for(raw[index], character):
                index = index + 1
                position = position + 1
            positions.append(position)
            index = index + 1
            position = position + 1 + (ord(character) > 0xFFFF)
        return [*positions, min(position, self.document.characterCount() - 1)]


def _stands_for(shown: str, character: str) -> bool:
    return shown in _STAND_INS.get(character, character)


def _utf16_slice(text: str, start: int, end: int) -> str:
    return text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le", "replace")


def _merged(spans: list[tuple[float, float]]) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for left, right in sorted(spans):
        if merged and left <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged
