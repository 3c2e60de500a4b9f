"""The draft's attachments, skills and review comments."""

import base64
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QBuffer, QSize, Qt
from PySide6.QtGui import QIcon, QImageReader, QPixmap
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QScrollArea, QWidget

from loop_desktop.conversation.changes import Comment
from loop_desktop.conversation.messages import File, Image
from loop_desktop.conversation.state import Prompt
from loop_desktop.conversation.stored import loaded
from loop_desktop.host.folders import folder_name
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.icons import icon
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import IconButton

PREVIEWED = 2000

Item = str | Image | File | tuple[Comment, ...]


class Chips(QScrollArea):
    def __init__(self, context: Context, draft: Callable[[], Prompt], set_draft: Callable[[Prompt], None]) -> None:
        super().__init__()
        self._context = context
        self._draft = draft
        self._set_draft = set_draft
        self._shown: object = None
        self.setObjectName("bare")
        self.setAccessibleName(tr("Attachments"))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidgetResizable(True)
        self.setFixedHeight(46)

    def refresh(self) -> None:
        draft = self._draft()
        if self._shown == (wanted := (draft.attachments, draft.skills, draft.comments, self._context.theme)):
            return
        self._shown = wanted
        strip = QWidget()
        row = QHBoxLayout(strip)
        row.setContentsMargins(4, 0, 4, 0)
        row.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        for skill in draft.skills:
            row.addWidget(self._chip(skill, icon("sparkles", self._context.theme["accent"]), skill))
        groups: dict[tuple[str, str], list[Comment]] = {}
        for comment in draft.comments:
            groups.setdefault((comment.author, "" if comment.author else comment.path), []).append(comment)
        for comments in groups.values():
            row.addWidget(self._comments_chip(tuple(comments)))
        for part in draft.attachments:
            if isinstance(part, Image):
                picture = _thumbnail(part)
            else:
                picture = icon("file-text", self._context.theme["muted"])
            chip = self._chip(part.name or tr("Image"), picture, part)
            if isinstance(part, File):
                chip.setToolTip(plain_text.tooltip(f"{part.name}\n\n{part.text[:PREVIEWED]}"))
            row.addWidget(chip)
        if old := self.takeWidget():
            old.deleteLater()
        self.setWidget(strip)
        self.setVisible(row.count() > 0)

    def _comments_chip(self, comments: tuple[Comment, ...]) -> QWidget:
        file = folder_name(comments[0].path)
        name = plural(len(comments), "{n} comment on {file}", "{n} comments on {file}", file=file)
        if agent := comments[0].author:
            name = plural(len(comments), "{n} finding from {agent}", "{n} findings from {agent}", agent=agent)
        chip = self._chip(name, icon("message-square", self._context.theme["muted"]), comments)
        chip.setToolTip(plain_text.tooltip("\n\n".join(f"{each.path}:{each.first}\n{each.text}" for each in comments)))
        return chip

    def _chip(self, name: str, picture: QIcon, item: Item) -> QWidget:
        chip = QFrame()
        shown = QLabel()
        label = plain_text.label()
        chip.setObjectName("chip")
        chip.setToolTip(plain_text.tooltip(name))
        shown.setPixmap(picture.pixmap(24 if isinstance(item, Image) else 16))
        label.setWordWrap(False)
        label.setText(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 180))
        remove = IconButton(self._context, "x", tr("Remove"))
        remove.setAccessibleName(tr("Remove {name}", name=name))
        remove.clicked.connect(partial(self._remove, item))
        row = QHBoxLayout(chip)
        row.setContentsMargins(8, 1, 1, 1)
        for widget in (shown, label, remove):
            row.addWidget(widget)
        return chip

    def _remove(self, item: Item, _checked: bool = False) -> None:
        draft = self._draft()
        if isinstance(item, tuple):
            draft = replace(draft, comments=tuple(comment for comment in draft.comments if comment not in item))
        attachments = tuple(each for each in draft.attachments if each != item)
        self._set_draft(replace(draft, attachments=attachments, skills=tuple(s for s in draft.skills if s != item)))


def _thumbnail(image: Image) -> QIcon:
    data = QBuffer()
    try:
        data.setData(base64.b64decode(loaded(image.data)))
    except ValueError:
        return QIcon()
    reader = QImageReader(data)
    reader.setScaledSize(reader.size().scaled(QSize(48, 48), Qt.AspectRatioMode.KeepAspectRatio))
    return QIcon(QPixmap.fromImage(reader.read()))
