"""Says in other words the TeX that mathra accepts without drawing it: sizes, text fonts, dashes and tags."""

import re
import string
import unicodedata
from collections import deque
from itertools import islice, takewhile
from typing import NamedTuple

_TOKEN = re.compile(r"\\verb\*?([^A-Za-z*]).*?\1|\\(?:begin|end)\s*\{[^}]*\}|\\[A-Za-z]+|\\.|-{2,3}|.", re.S)
_SIZE_NAMES = "tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge"
_SIZE_FACTORS = 0.5, 0.7, 0.8, 0.9, 1, 1.2, 1.44, 1.728, 2.074, 2.488
_SIZES = {f"\\{name}": factor for name, factor in zip(_SIZE_NAMES.split(), _SIZE_FACTORS, strict=True)}
_FAMILIES = {"rm": "", "sf": "SANS-SERIF", "tt": "MONOSPACE"}
_SWITCHES = {f"\\{name}" for name in (*_FAMILIES, "bf", "it")}
_TEXTS = {r"\text", r"\mbox", r"\textnormal", r"\emph", *(f"\\text{name[1:]}" for name in _SWITCHES)}
_ROW_ENDS = "\\\\", r"\end"
_CELL_ENDS = *_ROW_ENDS, "&", "}", "$", r"\right", r"\middle"
_TIGHT = re.compile(r"\\begin\s*\{(?:array|[pbBvV]?matrix|r?cases)\}")
_ACCENTED = re.compile("[À-ÖØ-öø-ɏ]")
_STRUT = r"\rule[-0.85em]{0em}{1.95em}"
_SYMBOLS = {r"\maltese": "✠", r"\degree": "°", r"\pounds": "£"}
_DASHES = {"--": "–", "---": "—", "`": "‘", "``": "“", "''": "”", "'": "’"}


class _Font(NamedTuple):
    family: str = ""
    bold: bool = False
    italic: bool = False

    def with_(self, name: str) -> "_Font":
        if name in _FAMILIES:
            return self._replace(family=_FAMILIES[name])
        changed = {"bf": self._replace(bold=True), "it": self._replace(italic=True), "normal": _Font()}
        return changed.get(name, self)

    def spell(self, character: str) -> str:
        """Return the character in this font: Unicode has an alphabet for each."""
        if self == _Font() or character not in set(string.ascii_letters + string.digits):
            return character
        name = unicodedata.name(character).removeprefix("LATIN ").replace("LETTER ", "")
        shape = ["BOLD"] if self.bold else []
        if self.italic and character.isalpha():
            shape.append("ITALIC")
        words = ["MATHEMATICAL", self.family, *(() if self.family == "MONOSPACE" else shape), name]
        try:
            return unicodedata.lookup(" ".join(filter(None, words)))
        except KeyError:
            return "ℎ" if character == "h" else character


_DOUBLE_STRUCK = r"\mathbb", r"\mathbbm", r"\mathds"
_DIGIT_FONTS = dict.fromkeys(_DOUBLE_STRUCK, _Font("DOUBLE-STRUCK")) | dict.fromkeys(
    (r"\mathbf", r"\boldsymbol", r"\bm"), _Font(bold=True)
)
"""mathra leaves digits plain, which makes the zero vector a zero and an indicator a one."""


def rewritten(tex: str, *, display: bool) -> str:
    """Broken TeX stays broken, so that mathra reports it."""
    reader = _Reader(tex)
    try:
        return reader.math((), 1, r"\displaystyle " * display)
    except RecursionError:
        return tex


class _Reader:
    def __init__(self, tex: str) -> None:
        self._tokens = deque(found[0] for found in _TOKEN.finditer(tex))
        self._tag = ""

    def math(self, ends: tuple[str, ...], size: float, style: str, *, tight: bool = False) -> str:
        """Read up to one of `ends`. `tight` is for the tables whose rows would let fractions touch."""
        made: list[str] = []
        is_table = not ends or ends == (r"\end",)
        strut = ""
        while self._tokens and not self._at(ends):
            token = self._tokens.popleft()
            if token == "{":
                inner = "" if made and made[-1] in ("^", "_") else style
                token += self.math(("}",), size, inner) + self._take("}")
            elif token.startswith(r"\begin") and token.endswith("}"):
                close = _TIGHT.match(token) is not None
                token += self.math((r"\end",), size, "" if close else style, tight=close) + self._take(r"\end")
            elif token == r"\left":
                token += self.math((r"\right", "}"), size, style) + self._take(r"\right")
            elif token == "[" and made[-1:] == [r"\sqrt"]:
                token += self.math(("]", "}"), size, "") + self._take("]")
            elif token in _SIZES:
                rest = self.math((*ends, *_CELL_ENDS), _SIZES[token], style)
                if rest.strip():
                    token = rf"\scalebox{{{_SIZES[token] / size:.3f}}}{{${style}{rest}$}}"
                else:
                    token = " "
            elif token in _SWITCHES:
                token = f"{{{token}{self.math((*ends, *_CELL_ENDS), size, style)}}}"
            elif token in _TEXTS and self._opens():
                token = rf"\text{{{self._text(_font_of(token, _Font()), size)}"
            elif token == r"\tag" and (self._at(("*",)) or self._at(("{",))):
                bare = self._take("*")
                label = self._text(_Font(), size).removesuffix("}") if self._opens() else ""
                token = " "
                self._tag = rf"\qquad\text{{{label if bare else f'({label})'}}}"
            elif token == "\\\\" and is_table:
                token = strut + self._tag + token
                strut = ""
                self._tag = ""
            elif token in _DIGIT_FONTS and (digits := self._digits()):
                token = rf"\text{{{''.join(map(_DIGIT_FONTS[token].spell, digits))}}}"
            elif token in _DOUBLE_STRUCK:
                token = r"\mathbb"
            elif token == r"\pu" and self._opens():
                token = "{" + _quantity(self._literal("}")) + "}"
            elif token == r"\bbox":
                options = self._literal("]") if self._take("[") else ""
                token = r"\boxed" if "border" in options or re.search(r"(?:^|,)\s*[A-Za-z#]", options) else " "
            elif token == r"\bmod":
                token = r"\;\text{mod}\;"
            elif token.startswith(r"\verb*"):
                if token[6] != " ":
                    token = token[:7] + token[7:-1].replace(" ", "␣") + token[-1]
            elif token == r"\frac" and tight:
                strut = _STRUT
            made.append(token)
        if is_table:
            made.append(strut + self._tag)
            self._tag = ""
        return "".join(made)

    def _text(self, font: _Font, size: float) -> str:
        """Read up to and with the closing brace."""
        made: list[str] = []
        # The styled alphabets have no accented letters, and a word in two fonts is worse than a plain one.
        if _ACCENTED.search("".join(takewhile("}".__ne__, self._tokens))):
            font = _Font()
        while self._tokens and not self._at(("}",)):
            token = self._tokens.popleft()
            if token == "{":
                # What follows an unknown command may be a colour or a length.
                token += self._text(_Font() if made and re.fullmatch(r"\\[A-Za-z]+", made[-1]) else font, size)
            elif token == "$":
                token += self.math(("$", "}"), size, "") + self._take("$")
            elif token in _TEXTS and self._opens():
                token = "{" + self._text(_font_of(token, font), size)
            elif token == r"\sout" and self._opens():
                token = rf"$\sout{{\text{{{self._text(font, size)}}}$"
            elif token in _SWITCHES:
                font = _Font().with_(token[1:])
                token = ""
                self._take(" ")
            elif font.family != "MONOSPACE" and token in _DASHES:
                doubled = token in ("`", "'") and self._take(token)
                token = _DASHES[token * 2 if doubled else token]
            else:
                token = _SYMBOLS.get(token) or font.spell(token)
            made.append(token)
        return "".join(made) + self._take("}")

    def _literal(self, closer: str) -> str:
        """Take what comes up to and with a closer that is outside braces."""
        taken = []
        depth = 0
        while self._tokens and (depth or not self._at((closer,))):
            taken.append(self._tokens.popleft())
            depth += {"{": 1, "}": -1}.get(taken[-1], 0)
        self._take(closer)
        return "".join(taken)

    def _digits(self) -> str:
        """Take an argument that is only digits."""
        found = re.match(r"\{([0-9]+)\}| ?([0-9])", "".join(islice(self._tokens, 8)))
        if found:
            for _ in found[0]:
                self._tokens.popleft()
        return (found[1] or found[2]) if found else ""

    def _at(self, ends: tuple[str, ...]) -> bool:
        token = self._tokens[0] if self._tokens else ""
        return token in ends or (r"\end" in ends and token.startswith(r"\end") and token.endswith("}"))

    def _take(self, token: str) -> str:
        return self._tokens.popleft() if self._at((token,)) else ""

    def _opens(self) -> bool:
        return bool(self._take("{"))


def _quantity(written: str) -> str:
    """Return mhchem's `1.2e3 J mol-1` as a number and upright units with their powers."""
    number = re.match(r"\s*([-+]?\d+(?:[.,]\d+)?)(?:[eE]([-+]?\d+))?\s*", written)
    units = written[number.end() :] if number else written.strip()
    units = re.sub(r"(?<=[^\W\d_])\^?(-?\d+)", r"^{\1}", units)
    units = re.sub(r"\s*[.*]\s*", r"\\cdot{}", units.replace("//", "/"))
    units = re.sub(r"(?<!\\)\s+", r"\\,", units)
    if not number:
        return rf"\mathrm{{{units}}}"
    power = rf"\cdot 10^{{{int(number[2])}}}" if number[2] else ""
    return number[1].replace(",", "{,}") + power + rf"\,\mathrm{{{units}}}"


def _font_of(command: str, around: _Font) -> _Font:
    return around.with_("it" if command == r"\emph" else command.removeprefix(r"\text"))
