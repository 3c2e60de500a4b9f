"""Our colours, as the variables of Mermaid's base theme."""

from loop_desktop.host.colours import COLOURS

_SERIES = (
    "#c5d7fb #e0cdf3 #b9e4db #f5d9b5 #f6c9d4 #d5e3b0 #bce0ef #d2ccf5 #efe1a8 #f3c9c0 #c1e5c5 #d4d8e0",
    "#3b5b9a #7a4a8c #2f7567 #8f5a2b #8c3f55 #56692c #2e6a85 #5b4f9e #7d6524 #85443a #3d7043 #5a6170",
)
"""Fills for slices and sections, on each of which the theme's ink can be read. Light, then dark."""

_VARIABLES = {
    "surface": "background",
    "user": """primaryColor mainBkg nodeBkg actorBkg labelBoxBkgColor stateBkg taskBkgColor requirementBackground
        quadrant1Fill quadrant3Fill tagLabelBackground""",
    "chip": """secondaryColor noteBkgColor activationBkgColor edgeLabelBackground commitLabelBackground sectionBkgColor
        sectionBkgColor2 labelBackgroundColor relationLabelBackground""",
    "code": "tertiaryColor clusterBkg compositeBackground altBackground quadrant2Fill quadrant4Fill rowEven",
    "raised": "altSectionBkgColor rowOdd pieStrokeColor pieOuterStrokeColor sequenceNumberColor",
    "ink": """primaryTextColor secondaryTextColor tertiaryTextColor textColor titleColor noteTextColor signalTextColor
        actorTextColor labelTextColor loopTextColor taskTextColor taskTextDarkColor taskTextLightColor
        taskTextOutsideColor commitLabelColor pieSectionTextColor scaleLabelColor
        stateLabelColor transitionLabelColor""",
    "muted": "lineColor signalColor arrowheadColor",
    "focus": "primaryBorderColor nodeBorder actorBorder labelBoxBorderColor taskBorderColor activeTaskBorderColor",
    "track": """secondaryBorderColor tertiaryBorderColor clusterBorder noteBorderColor activationBorderColor
        actorLineColor doneTaskBorderColor""",
    "line": "gridColor doneTaskBkgColor",
    "link_line": "activeTaskBkgColor",
    "accent": "quadrantPointFill",
    "error": "critBorderColor todayLineColor",
    "removed_word": "critBkgColor",
}
"""By the name of one of our colours, the variables that take it."""


def theme_variables(*, dark: bool) -> dict[str, object]:
    variables: dict[str, object] = {"darkMode": dark, "pieOpacity": "1"}
    for colour, names in _VARIABLES.items():
        variables |= dict.fromkeys(names.split(), COLOURS[colour][dark])
    ink = COLOURS["ink"][dark]
    for number, fill in enumerate(_SERIES[dark].split()):
        variables |= {f"pie{number + 1}": fill, f"cScale{number}": fill, f"cScaleLabel{number}": ink}
        variables |= {f"cScaleInv{number}": fill}
        variables |= {f"git{number}": fill, f"gitBranchLabel{number}": ink, f"fillType{number}": fill}
    plots = ",".join(COLOURS[f"series_{number}"][dark] for number in range(1, 5))
    chart = {"plotColorPalette": plots, "backgroundColor": "transparent", "dataLabelColor": COLOURS["surface"][dark]}
    return variables | {"xyChart": chart}
