"""Figures and pictures, put into the page itself."""

import asyncio
import base64
from collections.abc import Coroutine
from html import escape
from typing import Any, TypeVar

from loop_desktop.conversation.reducer import Conversation
from loop_desktop.export.html.text import escaped, paragraph
from loop_desktop.figures.client import Renderer
from loop_desktop.figures.wire import FigureKind, FigureRequest
from loop_desktop.files.gate import Gate
from loop_desktop.files.local import local_files
from loop_desktop.host.colours import COLOURS
from loop_desktop.host.errors import UserError
from loop_desktop.timeline.rows import Picture

TEXT_SIZE = 15
SHARPNESS = 2
_FAMILIES = (
    "Segoe UI",
    "Helvetica Neue",
    "Noto Sans",
    "DejaVu Sans",
    "PingFang SC",
    "Microsoft YaHei UI",
    "Noto Sans CJK SC",
)

Outcome = TypeVar("Outcome")


class Media:
    """Each method waits for its result, so none can be called from inside a running loop."""

    def __init__(self, conversation: Conversation) -> None:
        self._gate = Gate(local_files(conversation))
        self._renderer = Renderer()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._drawn: dict[tuple[FigureKind, str], str] = {}

    def close(self) -> None:
        if self._loop:
            self._loop.run_until_complete(self._renderer.close())
            self._loop.close()

    def figure(self, kind: FigureKind, source: str) -> str:
        """Return an image whose text is the source, or nothing if it cannot be drawn."""
        if (kind, source) not in self._drawn:
            self._drawn[kind, source] = self._draw(kind, source)
        return self._drawn[kind, source]

    def picture(self, picture: Picture, *, named: bool) -> str:
        """A picture that is remote, or that the gate refuses, is left out, all but its name if it is `named`."""
        name = paragraph("note", picture.label()) if named else ""
        if picture.is_remote():
            return name
        try:
            data, image_format = self._wait(self._gate.image(picture.target, picture.data))
        except UserError:
            return name
        caption = f"<figcaption>{escaped(picture.name)}</figcaption>" if picture.name else ""
        image = f'<img src="{_data_url(image_format, data)}" alt="{escape(picture.label())}">'
        return f'<figure class="picture">{image}{caption}</figure>'

    def _draw(self, kind: FigureKind, source: str) -> str:
        request = FigureRequest(kind, source, False, COLOURS["ink"][0], _FAMILIES, TEXT_SIZE, SHARPNESS)
        figure = self._wait(self._renderer.draw(request))
        if not figure.png:
            return ""
        style = f"width: {figure.width:.1f}px; vertical-align: {-figure.depth:.1f}px"
        return f'<img class="drawn" style="{style}" src="{_data_url("png", figure.png)}" alt="{escape(source)}">'

    def _wait(self, work: Coroutine[Any, Any, Outcome]) -> Outcome:
        self._loop = self._loop or asyncio.new_event_loop()
        return self._loop.run_until_complete(work)


def _data_url(image_format: str, data: bytes) -> str:
    return f"data:image/{image_format};base64,{base64.b64encode(data).decode()}"
