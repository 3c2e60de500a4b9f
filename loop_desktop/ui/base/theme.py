"""Every colour, and the fonts. Nothing else in the window names either."""

from functools import cache
from string import Template

from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette

from loop_desktop.host.folders import bundled
from loop_desktop.host.settings import USUAL_TEXT

# Light, then dark. Eight digits are #AARRGGBB.
COLOURS = {
    "surface": ("#fbfbfc", "#18191c"),
    "raised": ("#ffffff", "#222428"),
    "sidebar": ("#f0f2f5", "#1e2024"),
    "hover": ("#e9edf2", "#34373d"),
    "selected": ("#e4e7ec", "#383b42"),
    "user": ("#e9eef5", "#2b3341"),
    "code": ("#f4f5f8", "#1f2126"),
    "chip": ("#eceef2", "#30333a"),
    "ink": ("#18181b", "#e9eaee"),
    "muted": ("#63636c", "#a4a8b1"),
    "line": ("#dfe4ea", "#40434b"),
    "subtle_line": ("#e8eaed", "#34373e"),
    "thumb": ("#c9ced6", "#4b4f58"),
    "accent": ("#2159d6", "#8ab4ff"),
    "link_line": ("#9db7ee", "#4f6a9c"),
    "accent_solid": ("#2563eb", "#2563eb"),
    "accent_hover": ("#1d4ed8", "#1d4ed8"),
    "on_accent": ("#ffffff", "#ffffff"),
    "selection": ("#382563eb", "#4d8ab4ff"),
    "match": ("#55facc15", "#44facc15"),
    "current_match": ("#77fb923c", "#77fb923c"),
    "focus": ("#5b8def", "#739bdf"),
    "error_surface": ("#fff1f2", "#3b252e"),
    "error": ("#9f1239", "#ffb1c0"),
    "error_line": ("#fecdd3", "#824457"),
    "success": ("#087a53", "#4ccea0"),
    "warning": ("#9a5b00", "#f2b24c"),
    "screen": ("#000000", "#000000"),
    "backdrop": ("#550f172a", "#99000000"),
    "shadow": ("#120f172a", "#33000000"),
    "sweep_base": ("#85858d", "#a4a8b1"),
    "sweep": ("#e4e4e7", "#ffffff"),
    "added": ("#e4f6ea", "#1b3226"),
    "added_word": ("#bfebcd", "#1f4a32"),
    "removed": ("#fdecee", "#3b2229"),
    "removed_word": ("#facfd5", "#5c2833"),
    "terminal_red": ("#b4233c", "#ff9fb0"),
    "terminal_green": ("#087443", "#5fd6a4"),
    "terminal_yellow": ("#8a5a00", "#ecc76b"),
    "terminal_blue": ("#1d55cf", "#8ab4ff"),
    "terminal_magenta": ("#a02ba0", "#e3a3f0"),
    "terminal_cyan": ("#096e80", "#6fd3e3"),
    "syntax_comment": ("#636a76", "#959ba6"),
    "syntax_function": ("#1d55cf", "#8ab4ff"),
    "syntax_keyword": ("#7c3acb", "#c9a6ff"),
    "syntax_number": ("#a34a08", "#f2b47e"),
    "syntax_removed": ("#b4233c", "#ff9fb0"),
    "syntax_string": ("#087443", "#7fd8a8"),
}

# Used where the desktop names no font of its own, and for the scripts that a font lacks.
_PLAIN_FAMILIES = "Inter", "Adwaita Sans", "Cantarell", "Noto Sans"
_CODE_FAMILIES = "SF Mono", "Menlo", "Cascadia Mono", "Consolas", "JetBrains Mono", "DejaVu Sans Mono"
_CJK_FAMILIES = "PingFang SC", "Microsoft YaHei UI", "Noto Sans CJK SC"
_UNCHOSEN = "sans serif", "sans-serif", "monospace", "dejavu sans", "courier new", "courier"


class Theme:
    """The colours of one appearance and the fonts at one text size. `theme["ink"]` is a colour."""

    def __init__(self, *, dark: bool, text_size: int = USUAL_TEXT) -> None:
        self.dark = dark
        self.text_size = text_size
        self._colours = {name: QColor(pair[dark]) for name, pair in COLOURS.items()}
        self.body = font(self.px(14))
        self.small = font(self.px(12))
        self.mono = font(self.px(12.5), mono=True)
        self.panel = font(self.px(12), mono=True)

    def __getitem__(self, name: str) -> QColor:
        return self._colours[name]

    def px(self, length: float) -> int:
        """Scale a length with the text size."""
        return int(length * self.text_size / USUAL_TEXT + 0.49)

    def css(self, name: str) -> str:
        return COLOURS[name][self.dark]

    def style_sheet(self) -> str:
        """Return all of `resources/*.qss`, where `$name` is a colour."""
        folder = bundled("resources")
        sheets = "\n".join(path.read_text("utf-8") for path in sorted(folder.glob("*.qss")))
        return Template(sheets).substitute({name: self.css(name) for name in COLOURS}, resources=folder.as_posix())

    def palette(self) -> QPalette:
        role = QPalette.ColorRole
        palette = QPalette(self["raised"], self["surface"])
        for name, roles in {
            "ink": (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText),
            "raised": (role.Base, role.ToolTipBase),
            "code": (role.AlternateBase,),
            "muted": (role.PlaceholderText,),
            "selection": (role.Highlight,),
            "accent": (role.Link, role.LinkVisited, role.Accent),
        }.items():
            for each in roles:
                palette.setColor(each, self[name])
        return palette


def font(pixels: int, *, mono: bool = False) -> QFont:
    made = QFont(list(_families(mono)))
    made.setPixelSize(pixels)
    made.setStyleHint(QFont.StyleHint.Monospace if mono else QFont.StyleHint.SansSerif)
    # Horizontal hinting spaces letters unevenly, and differently at each scale.
    made.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    # These would draw `->` or `!=` as some other sign.
    for feature in ("calt", "liga"):
        made.setFeature(QFont.Tag(feature), 0)
    return made


@cache
def _families(mono: bool) -> tuple[str, ...]:
    if mono:
        kind = QFontDatabase.SystemFont.FixedFont
    else:
        kind = QFontDatabase.SystemFont.GeneralFont
    system = QFontDatabase.systemFont(kind).family()
    installed = set(QFontDatabase.families())
    candidates = _CODE_FAMILIES if mono else _PLAIN_FAMILIES
    preferred = [name for name in candidates if name in installed]
    first = preferred[0] if preferred and system.lower() in _UNCHOSEN else system
    return (first, *(name for name in _CJK_FAMILIES if name in installed))
