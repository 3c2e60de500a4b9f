"""Mermaid to pixels."""

import json
import re
from datetime import date
from functools import cache, lru_cache
from typing import Any
from xml.etree.ElementTree import Element

import merman
from PySide6.QtGui import QFont, QFontMetricsF, QGuiApplication

from loop_desktop.figures import svg
from loop_desktop.figures.colours import theme_variables
from loop_desktop.figures.labels import with_literal_labels, with_quoted_labels
from loop_desktop.figures.legibility import keep_labels_readable
from loop_desktop.figures.wire import MOST_EDGES, Figure, FigureRequest, Undrawable
from loop_desktop.host.headless import QT_ARGUMENTS

_MERMAID_TEXT = 16
_MANY_EDGES = 120
"""Flattening HTML labels takes seconds on larger graphs."""
_LOCKED = """secure securityLevel startOnLoad maxTextSize maxEdges suppressErrorRendering theme themeVariables themeCSS
    darkMode fontFamily altFontFamily htmlLabels look layout"""
_LENGTHS = {1, 5, 6, 7, 9, 13, 16}
_EXTENTS = {2, 3, 4}
_METRICS = {0, 11, 12}


def draw_diagram(request: FigureRequest) -> Figure:
    root = diagram_svg(request)
    width, height = (float(length) * request.size / _MERMAID_TEXT for length in root.attrib["viewBox"].split()[2:])
    words = (" ".join("".join(text.itertext()).split()) for text in root.iter("text"))
    return Figure(svg.pixels(root, width, height, request), width, height, speech=", ".join(filter(None, words))[:2000])


def diagram_svg(request: FigureRequest) -> Element:
    try:
        return _drawn(with_literal_labels(request.source), request)
    except Undrawable as refusal:
        quoted = with_quoted_labels(request.source)
        if quoted == request.source:
            raise
        try:
            return _drawn(with_literal_labels(quoted), request)
        except Undrawable:
            raise refusal from None


def _drawn(source: str, request: FigureRequest) -> Element:
    # Dagre would turn a mind map into a top-down tree.
    dagre = not re.search(r"^\s*mindmap\s*$", source, re.M)

    def engine(html_labels: bool) -> Any:
        return _engine(request.dark, request.families, html_labels, dagre, date.today())

    try:
        model = json.loads(engine(True).parse_json(source, None))
        lists = (model.get(name) for name in ("edges", "relations", "relationships", "links"))
        edges = max((len(found) for found in lists if isinstance(found, list)), default=0)
        if edges > MOST_EDGES:
            raise Undrawable("edges")
        try:
            markup = engine(edges <= _MANY_EDGES).render_svg(source, None)
        except merman.MermanError.Binding as error:
            if error.code_name != "MERMAN_RESOURCE_LIMIT_EXCEEDED":
                raise
            markup = engine(False).render_svg(source, None)
    except merman.MermanError as error:
        raise Undrawable(getattr(error, "message", error)) from error
    # The edges of deep mind maps get negative widths, and would vanish.
    root = svg.cleaned(re.sub(r"stroke-width:\s*-[\d.]+", "stroke-width:2", markup))
    if "viewBox" not in root.attrib:
        root.set("viewBox", f"0 0 {root.get('width')} {root.get('height')}")
    keep_labels_readable(root, dark=request.dark)
    return root


@lru_cache(maxsize=16)
def _engine(dark: bool, families: tuple[str, ...], html_labels: bool, dagre: bool, today: date) -> Any:
    family = ", ".join(f'"{name}"' for name in families) + ", sans-serif"
    site = {
        "theme": "base",
        "themeVariables": {"fontFamily": family, **theme_variables(dark=dark)},
        "fontFamily": family,
        "securityLevel": "strict",
        "secure": _LOCKED.split(),
        "look": "classic",
        "layout": "dagre" if dagre else "cose-bilkent",
        "htmlLabels": html_labels,
        "flowchart": {"wrappingWidth": 260, "minNodeWidth": 0},
        "state": {"minNodeWidth": 0},
        "sequence": {"labelBoxWidth": 64, "actorMargin": 80},
        "gantt": {"useWidth": 920},
    }
    output = {"pipeline": "resvg-safe", "root_background_color": "transparent"}
    options = {"svg": output, "fixed_today": today.isoformat(), "site_config": site}
    services = merman.MermanEngineServices().with_text_measurer(_Measurer(families))
    return merman.MermanEngine(json.dumps(options), services)


@cache
def _application() -> object:
    return QGuiApplication.instance() or QGuiApplication(list(QT_ARGUMENTS))


@cache
def _metrics(families: tuple[str, ...], bold: bool) -> QFontMetricsF:
    _application()
    font = QFont(list(families))
    font.setPixelSize(100)
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return QFontMetricsF(font)


class _Measurer(merman.MermanTextMeasurer):  # type: ignore[misc]
    """Measures labels in the font that they are drawn in; the library's own estimates clip them."""

    def __init__(self, families: tuple[str, ...]) -> None:
        self._families = families

    def measure(self, request: Any) -> Any:
        operation = request.operation.value
        kinds = merman.MermanTextMeasurementResultKind
        metrics = _metrics(self._families, request.font_weight in ("bold", "bolder", "600", "700", "800", "900"))
        lines = re.split(r"\n|<br\s*/?>", request.text)
        width = max(map(metrics.horizontalAdvance, lines)) * request.font_size / 100
        wraps = request.max_width and width > request.max_width and re.search(r"[\s\u2e80-\ud7af-]", request.text)
        if operation not in _LENGTHS | _EXTENTS | _METRICS or wraps:
            return None
        spacing = 1.5 if request.wrap_mode is merman.MermanTextWrapMode.HTML_LIKE else 1.15
        kind = kinds.LENGTH if operation in _LENGTHS else kinds.HORIZONTAL_EXTENTS
        if operation in _METRICS:
            kind = kinds.WRAPPED_WITH_RAW_WIDTH if operation == 12 else kinds.METRICS
        half = width / 2 if operation in _EXTENTS else None
        return merman.MermanTextMeasureResult(
            result_kind=kind,
            width=width,
            height=spacing * request.font_size * len(lines),
            length=width,
            line_count=len(lines),
            bbox_left=half,
            bbox_right=half,
            raw_width=width if operation == 12 else None,
        )
