"""Literal text in a card: a command, or an agent's last words. All of it can be reached by scrolling."""

import unicodedata

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QTextCharFormat, QTextCursor, QTextOption

from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.composer.growing import GrowingText


def visible(text: str) -> str:
    """Spell out control and direction characters, which could make a command look like another."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    hidden = (c for c in set(text) if c not in "\n\t" and unicodedata.category(c) in ("Cc", "Cf", "Cs", "Zl", "Zp"))
    return text.translate({ord(c): c.encode("unicode_escape").decode() for c in hidden})


class Excerpt(GrowingText):
    def __init__(self, context: Context, name: str, text: str) -> None:
        super().__init__()
        self.setObjectName("excerpt")
        self.setAccessibleName(name)
        self.setReadOnly(True)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setFont(context.theme.mono)
        self.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance(" "))
        self.setPlainText(visible(text))


class FileList(Excerpt):
    """Names of files, each with indented lines under it. The names are bold, since a wrapped line has no indent."""

    def __init__(self, context: Context, text: str) -> None:
        super().__init__(context, tr("Files"), text)
        bold = QTextCharFormat()
        bold.setFontWeight(QFont.Weight.Bold)
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        for number in range(self.blockCount()):
            line = self.document().findBlockByNumber(number)
            if not line.text().startswith("  "):
                cursor.setPosition(line.position())
                cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
                cursor.mergeCharFormat(bold)
        cursor.endEditBlock()

    def room(self) -> int:
        """A dialog is only as tall as its content, so the window behind it counts."""
        return (self.window().parentWidget() or self.window()).height() // 4
