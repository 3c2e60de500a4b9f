"""The one file that is playing. It belongs to the chat, not to its row, so scrolling away does not stop it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QObject, QUrl
from PySide6.QtMultimedia import QMediaPlayer
from shiboken6 import isValid

from loop_desktop.files.kinds import Kind, extension, kind_of
from loop_desktop.host.language import tr
from loop_desktop.markup.targets import local_path
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.base import tasks
from loop_desktop.ui.media.player import PlayerPanel
from loop_desktop.ui.media.row_media import RowMedia
from loop_desktop.ui.timeline.canvas import Canvas
from loop_desktop.ui.timeline.rows.file_card import FileLayout


class Playback(QObject):
    def __init__(self, canvas: Canvas, media: RowMedia, key: Key, target: str) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._media = media
        self._key = key
        self._folder = TemporaryDirectory(prefix="loop-desktop-", ignore_cleanup_errors=True)
        self.panel = PlayerPanel(canvas.context, canvas.viewport(), video=kind_of(local_path(target)) is Kind.VIDEO)
        self.panel.player.errorOccurred.connect(self._failed)
        self.panel.left.connect(canvas.setFocus)
        self.panel.returned.connect(self._follow)
        canvas.refreshed.connect(self._follow)
        media.cards.playing = key
        self._stop_listening = media.cards.stopping.connect(self.stop)
        self._is_stopped = False
        media.cards.note(key, "")
        self.panel.setFocus()
        self._loading = tasks.start(self._load(target), self._end_with)

    def stop(self) -> None:
        self._media.cards.playing = None
        self._stop_listening()
        self._is_stopped = True
        self._loading.cancel()
        # The chat's widgets may be gone already.
        if isValid(self.panel) and isValid(self._canvas):
            self._canvas.refreshed.disconnect(self._follow)
            self._hand_back_focus()
            self.panel.discard()
            self.deleteLater()
            self._media.surface.lay_out_again([self._key])
        self._folder.cleanup()

    async def _load(self, target: str) -> None:
        if address := await self._media.gate.address_for_player(target):
            self.panel.player.setSource(QUrl(address))
        else:
            copy = Path(self._folder.name, f"copy.{extension(local_path(target))}")
            await self._media.gate.copy_for_decoder(target, copy, self.panel.show_loading)
            self.panel.player.setSource(QUrl.fromLocalFile(copy))
        self.panel.player.play()

    def _failed(self, error: QMediaPlayer.Error, words: str) -> None:
        async def end() -> None:
            self._end_with(tr("It cannot be played: {reason}.", reason=words.rstrip(".") or error.name))

        # The player cannot be taken apart from inside its own signal.
        tasks.start(end(), self._end_with)

    def _end_with(self, problem: str) -> None:
        if not self._is_stopped:
            self.stop()
            self._media.cards.note(self._key, problem)

    def _hand_back_focus(self) -> None:
        focused = self._canvas.window().focusWidget()
        if focused and self.panel.isAncestorOf(focused):
            self._canvas.setFocus()

    def _follow(self) -> None:
        if self.panel.is_full_screen:
            return
        drawn = self._canvas.drawn.get(self._key)
        if drawn and isinstance(drawn.layout, FileLayout) and drawn.layout.stage:
            self.panel.setGeometry(self._canvas.area_of(self._key, drawn.layout.stage))
            self.panel.show()
        else:
            self._hand_back_focus()
            self.panel.hide()
