"""The colours of `host.colours` as Qt takes them, and the fonts. Nothing else in the window names either."""

from functools import cache
from string import Template

from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontInfo, QPalette

from loop_desktop.host.colours import COLOURS
from loop_desktop.host.folders import bundled
from loop_desktop.host.settings import USUAL_TEXT

# Used where the desktop names no font of its own, and for the scripts that a font lacks.
_PLAIN_FAMILIES = (
    "Inter",
    "Adwaita Sans",
    "Cantarell",
    "Noto Sans",
    "Ubuntu",
    "Roboto",
    "Liberation Sans",
    "Nimbus Sans",
    "DejaVu Sans",
)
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
    if preferred and system.lower() in _UNCHOSEN:
        first = preferred[0]
    elif system in installed or system.startswith("."):
        first = system
    else:
        # Qt would pass over an alias, and draw everything in the next family, which is for Chinese.
        first = QFontInfo(QFont(system)).family()
    return (first, *(name for name in _CJK_FAMILIES if name in installed))
