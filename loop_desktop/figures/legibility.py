"""Keeping a diagram's labels readable, whatever fills its author chose."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from PySide6.QtGui import QColor

from loop_desktop.figures.svg import colour, contrast, luminance

_SHAPES = frozenset({"rect", "path", "polygon", "circle", "ellipse"})
_FILL = re.compile(r"(?:^|;)\s*fill:\s*([^;]+)")
_DARK_INK = "#18181b"
_LIGHT_INK = "#ffffff"


def keep_labels_readable(root: Element, *, dark: bool) -> None:
    by_id = {f"#{element.get('id')}": element for element in root.iter() if element.get("id")}
    for group in root.iter("g"):
        if {"node", "cluster", "statediagram-cluster"} & set(group.get("class", "").split()):
            fill = next(filter(None, map(_own_fill, _shapes(group))), None)
            if fill and fill.alphaF() > 0.5:
                for text in _texts(group, by_id):
                    _ink(text, fill)
    if dark:
        # A sequence diagram's boxes lie behind labels that are not their own.
        for area in root.iter("rect"):
            if area.get("class") == "rect" and (fill := colour(area.get("fill", ""))) and luminance(fill) > 0.1:
                area.set("fill-opacity", "0.2")


def _shapes(group: Element) -> Iterator[Element]:
    for child in group:
        if child.tag in _SHAPES:
            yield child
        elif child.tag == "g" and "label" not in child.get("class", "").split():
            yield from _shapes(child)


def _own_fill(element: Element) -> QColor | None:
    written = _FILL.findall(element.get("style", ""))
    return colour(written[-1] if written else element.get("fill", ""))


def _texts(group: Element, by_id: dict[str, Element]) -> Iterator[Element]:
    for part in (group, *(by_id[name] for use in group.iter("use") if (name := use.get("href", "")) in by_id)):
        yield from (element for element in part.iter() if element.tag in ("text", "tspan"))


def _ink(text: Element, fill: QColor) -> None:
    if (present := _own_fill(text)) and contrast(present, fill) >= 4.5:
        return
    ink = max(_DARK_INK, _LIGHT_INK, key=lambda name: contrast(QColor(name), fill))
    text.set("style", f"{_FILL.sub('', text.get('style', ''))};fill:{ink} !important".lstrip(";"))
