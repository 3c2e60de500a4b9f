"""TeX to pixels."""

import math
import re
import unicodedata
from functools import cache
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import mathra

from loop_desktop.figures import svg
from loop_desktop.figures.tex import rewritten
from loop_desktop.figures.wire import Figure, FigureRequest, Undrawable

EM = {"inline": 1.14, "display": 1.28}
"""The formula's size against the text's: STIX has smaller letters than a screen font."""

_MISSING_GLYPH = "E-REC-8"
_RULE = "40"
_AXIS = 258
_MARKER = "⧈"
_TEX = r"\mathrm{T}\kern-0.1667em\raisebox{-0.22em}{E}\kern-0.125em\mathrm{X}"
_RAISED_A = r"\raisebox{0.2em}{ᴀ}\kern-0.15em"
_LOGOS = {
    "": _TEX,
    "La": rf"\mathrm{{L}}\kern-0.36em{_RAISED_A}{_TEX}",
    "Ka": rf"\mathrm{{K}}\kern-0.17em{_RAISED_A}{_TEX}",
}
_LOGO = re.compile(r"\\text\{\\(La|Ka|)TeX\}|\\(Ka)TeX(?![A-Za-z])")
_DEFINITION = re.compile(r"\\(?:[gex]?def|(?:re)?newcommand)(?![A-Za-z])")
_ALIASES = {
    "underbar": r"\underline{#1}",
    "intop": r"\int\limits",
    "nobreak": "",
    "maltese": r"\text{✠}",
    "bm": r"\boldsymbol{#1}",
    **{name: rf"\operatorname{{{name}}}" for name in ("sgn", "sign", "tr", "Tr", "rank", "diag", "Var", "Cov", "lcm")},
    "argmax": r"\operatorname*{arg\,max}",
    "argmin": r"\operatorname*{arg\,min}",
    **{name: rf"\mathbb{{{name}}}" for name in "RNZQC"},
    **{name: rf"\textcolor{{{name}}}{{#1}}" for name in ("red", "green", "blue")},
}


def draw_formula(request: FigureRequest) -> Figure:
    # mathra takes a line feed before `u` or `e` for a `\nu` or `\ne` that lost its backslash.
    tex = re.sub(r"(?<!\\)%[^\n]*\n", " ", request.source).replace("\n", " ")
    display = request.kind == "display"
    tex = _LOGO.sub(lambda found: f"{{{_LOGOS[found[1] or found[2] or '']}}}", tex)
    # A macro's body is only a part of a formula, which cannot be read alone.
    try:
        tex, result = _accepted(tex if _DEFINITION.search(tex) else rewritten(tex, display=display), display)
    except Undrawable:
        # mathra cannot nest one `$…$` in another, which a size around a size needs.
        tex, result = _accepted(tex, display)
    root = svg.cleaned(result["svg"])
    root[:] = [child for child in root if child.tag not in ("style", "text", "title")]
    root.set("color", request.ink)
    if result["warnings"]:
        _fill_boxes(root, tex, result, request)
    if re.search(r"array\}\s*\{[^}]*\|", tex):
        _join_column_rules(root)
    if request.dark:
        _lighten(root)
    # Whole device pixels above and below the baseline keep rules sharp. The margin holds glyphs that overhang.
    left, top, width, height = map(float, root.attrib["viewBox"].split())
    unit = 1000 / (EM[request.kind] * request.size * request.scale)
    margin = math.ceil(request.scale * (4 if display else 1))
    above = math.ceil(-top / unit) + margin
    below = math.ceil((top + height) / unit) + margin
    across = math.ceil(width / unit) + 2 * margin
    box = left - margin * unit, -above * unit, across * unit, (above + below) * unit
    root.set("viewBox", " ".join(map(str, box)))
    size = across / request.scale, (above + below) / request.scale
    speech = unicodedata.normalize("NFKC", result["speech"])
    return Figure(svg.pixels(root, *size, request), *size, below / request.scale, speech)


def _accepted(tex: str, display: bool) -> tuple[str, dict[str, Any]]:
    result = _typeset(tex, display)
    if unknown := set(re.findall(r"\\([A-Za-z]+)", str(result["warnings"]))) & _ALIASES.keys():
        tex = "".join(map(_definition, unknown)) + tex
        result = _typeset(tex, display)
    # A repaired formula may not be the one that was meant, so its source stays.
    if trouble := [warning["description"] for warning in result["warnings"] if warning["rule"] != _MISSING_GLYPH]:
        raise Undrawable(trouble[0].partition(";")[0])
    return tex, result


def _typeset(tex: str, display: bool) -> dict[str, Any]:
    return dict(mathra.render(tex, "en", display=display))


def _glyphs(markup: str) -> list[str]:
    return re.findall(r'<use href="#[^"]*-(g\d+)"', markup)


@cache
def _glyph_of(character: str) -> str:
    return _glyphs(_typeset(rf"\text{{{character}}}", False)["svg"])[0]


def _fill_boxes(root: Element, tex: str, result: dict[str, Any], request: FigureRequest) -> None:
    """Draw from a system font each character that came out as a box.

    All boxes look alike and need not be in the source's order, so each character is found by typesetting again with a
    marker in its place.
    """
    box = _glyph_of("中")
    marker = _glyph_of(_MARKER)
    uses = [use for use in root.iter("use") if use.attrib["href"].endswith((f"-{box}", f"-{marker}"))]
    codes = set(re.findall(r"\(U\+([0-9A-F]+)\)", str(result["warnings"])))
    definitions = SubElement(root, "defs")
    family = ", ".join(f"'{name}'" for name in request.families)
    for code in codes:
        character = chr(int(code, 16))
        marked = _glyphs(_typeset(tex.replace(character, _MARKER), request.kind == "display")["svg"])
        shape = {"id": f"u{code}", "x": "466", "text-anchor": "middle", "transform": "scale(1,-1)"}
        SubElement(definitions, "text", shape | {"font-size": "880", "font-family": family}).text = character
        for use, glyph in zip(uses, (glyph for glyph in marked if glyph in (box, marker)), strict=True):
            if glyph == marker and use.attrib["href"].endswith(f"-{box}"):
                use.set("href", f"#u{code}")
    if any(use.attrib["href"].endswith(f"-{box}") for use in uses):
        raise Undrawable(result["warnings"][0]["description"].partition(":")[0])


def _join_column_rules(root: Element) -> None:
    """mathra draws the rule between an array's columns in pieces of the right lengths at the wrong heights."""
    columns: dict[str, list[Element]] = {}
    for rule in root.iter("rect"):
        if rule.get("width") == _RULE:
            columns.setdefault(rule.attrib["x"], []).append(rule)
    for pieces in columns.values():
        height = sum(float(piece.attrib["height"]) for piece in pieces)
        for piece in pieces:
            piece.attrib |= {"y": str(_AXIS - height / 2), "height": str(height)}


def _lighten(root: Element) -> None:
    """Authors choose colours for white paper."""
    for element in root.iter():
        for name in ("fill", "stroke"):
            if not (chosen := svg.colour(element.get(name, ""))):
                continue
            if element.tag == "rect" and name == "fill" and float(element.get("height", 0)) > 200:
                element.set("fill-opacity", "0.35")
            elif svg.luminance(chosen) < 0.25:
                element.set(name, chosen.fromHslF(chosen.hslHueF(), chosen.hslSaturationF(), 0.74).name())


def _definition(alias: str) -> str:
    body = _ALIASES[alias]
    parameters = "#1" if "#1" in body else ""
    return rf"\def\{alias}{parameters}{{{body}}}"
