import pytest
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from loop_desktop.figures.svg import contrast


@pytest.mark.parametrize("appearance", ["light", "dark"])
def test_placeholders_can_be_read(window, appearance):
    window.context.change(appearance=appearance)
    for kind, look in ((QLineEdit, ""), (QPlainTextEdit, "editor"), (QPlainTextEdit, "field")):
        field = kind(window, objectName=look)
        field.ensurePolished()
        colour = field.palette().placeholderText().color()
        assert colour.alpha() == 255
        assert contrast(colour, window.context.theme["raised"]) >= 4.5
