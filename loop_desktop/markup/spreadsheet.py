"""A table's text in the form in which a spreadsheet pastes it as it was written."""

import re

_FORMULA = re.compile(r"\s*[=+@-]")
_NUMBER_OR_DASH = re.compile(r"[+-]?[$€£¥]?\d[\d,.]*([eE][+-]?\d+)?%?|-+|\+")


def for_spreadsheet(grid: str) -> str:
    """Take rows of cells between tabs, and keep any cell from becoming a formula or opening a quotation."""
    return "\n".join("\t".join(map(_cell, row.split("\t"))) for row in grid.split("\n"))


def _cell(text: str) -> str:
    if _FORMULA.match(text) and not _NUMBER_OR_DASH.fullmatch(text):
        return f"'{text}"
    if text.lstrip().startswith('"'):
        return '"' + text.replace('"', '""') + '"'
    return text
