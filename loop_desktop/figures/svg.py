"""Cleaning generated SVG, and turning it into pixels."""

import colorsys
import math
import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import resvg_py
from PySide6.QtGui import QColor

from loop_desktop.figures.wire import LONGEST_SIDE, MOST_PIXELS, FigureRequest, Undrawable

NAMESPACE = "http://www.w3.org/2000/svg"
SMALLEST_SCALE = 0.4

_UNWANTED = frozenset({"image", "feImage", "script", "foreignObject", "iframe", "metadata"})
_OUTSIDE = re.compile(r"url\(\s*+['\"]?+(?!#)[^)]*\)|@import[^;]*;?", re.I)


def cleaned(svg: str) -> Element:
    """Return the tree, with plain tag names, and without any link or reference to something outside it."""
    root = ElementTree.fromstring(svg)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    for element in root.iter():
        element[:] = [child for child in element if child.tag not in _UNWANTED]
        if element.tag == "a":
            element.tag = "g"
        elif element.tag == "style":
            element.text = _OUTSIDE.sub("none", element.text or "")
        for name, value in list(element.attrib.items()):
            del element.attrib[name]
            if name.endswith("href"):
                if value.startswith("#"):
                    element.set("href", value)
            elif not name.startswith("on"):
                element.set(name, _OUTSIDE.sub("none", value))
    root.set("xmlns", NAMESPACE)
    return root


def pixels(root: Element, width: float, height: float, request: FigureRequest) -> bytes:
    """Return a PNG at the requested scale, or at a lower one if that would be too large."""
    if not (0 < width < math.inf and 0 < height < math.inf):
        raise Undrawable("area")
    scale = min(request.scale, math.sqrt(MOST_PIXELS / (width * height)), LONGEST_SIDE / max(width, height))
    if scale < min(SMALLEST_SCALE, request.scale):
        raise Undrawable("area")
    root.set("width", str(max(1, round(width * scale))))
    root.set("height", str(max(1, round(height * scale))))
    root.attrib.pop("style", None)
    family = request.families[0]
    svg = ElementTree.tostring(root, encoding="unicode")
    return bytes(resvg_py.svg_to_bytes(svg_string=svg, font_family=family, sans_serif_family=family))


def colour(css: str) -> QColor | None:
    css = css.replace("!important", "").strip()
    if found := re.fullmatch(r"(rgb|hsl)a?\(\s*(-?[\d.]+)[ ,]+([\d.]+)%?[ ,]+([\d.]+)%?[ ,/]*([\d.]*)\s*\)", css):
        a, b, c = map(float, found.group(2, 3, 4))
        if found[1] == "rgb":
            parts = (a / 255, b / 255, c / 255)
        else:
            parts = colorsys.hls_to_rgb(a / 360, c / 100, b / 100)
        red, green, blue, alpha = (min(1, max(0, part)) for part in (*parts, float(found[5] or 1)))
        return QColor.fromRgbF(red, green, blue, alpha)
    # CSS puts the opacity last, and Qt first.
    parsed = QColor(f"#{css[7:]}{css[1:7]}" if re.fullmatch(r"#\w{8}", css) else css)
    return parsed if parsed.isValid() else None


def luminance(of: QColor) -> float:
    parts = (v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in (of.redF(), of.greenF(), of.blueF()))
    return float(sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), parts, strict=True)))


def contrast(one: QColor, other: QColor) -> float:
    low, high = sorted((luminance(one), luminance(other)))
    return (high + 0.05) / (low + 0.05)
