"""What rows show that takes time to get. Each kind is loaded when the first row asks for it."""

from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from loop_desktop.conversation.reducer import Conversation
from loop_desktop.ui.media.surface import Surface

if TYPE_CHECKING:
    from loop_desktop.files.gate import Gate
    from loop_desktop.files.source import FileSource
    from loop_desktop.ui.media.cards import Cards
    from loop_desktop.ui.media.figures import Figures
    from loop_desktop.ui.media.sources import Sources
    from loop_desktop.ui.media.thumbnails import Thumbnails

Files = Callable[[Conversation], "FileSource"]
SourcesAmong = Callable[[list[str]], Awaitable[list[str]]]
"""Gives those of some names that are text files of the project."""
Loader = TypeVar("Loader", "Figures", "Thumbnails", "Cards", "Sources")


class RowMedia:
    """Owns the loaders of one timeline."""

    def __init__(self, surface: Surface, conversation: Conversation, files: Files | None) -> None:
        self.surface = surface
        self.in_use: list[Figures | Thumbnails | Cards | Sources] = []
        self._sources_among: SourcesAmong | None = None
        self._folder: Callable[[], str] = str
        self._conversation = conversation
        self._files = files

    @cached_property
    def gate(self) -> "Gate":
        from loop_desktop.files.gate import Gate

        return Gate(self.source)

    @cached_property
    def source(self) -> "FileSource | None":
        return self._files(self._conversation) if self._files else None

    @cached_property
    def figures(self) -> "Figures":
        from loop_desktop.ui.media.figures import Figures

        return self._use(Figures(self.surface))

    @cached_property
    def thumbnails(self) -> "Thumbnails":
        from loop_desktop.ui.media.thumbnails import Thumbnails

        return self._use(Thumbnails(self.surface, self.gate))

    @cached_property
    def posters(self) -> "Thumbnails":
        from loop_desktop.ui.media.posters import Posters

        posters: Thumbnails = Posters(self.surface, self.gate)
        return self._use(posters)

    @cached_property
    def cards(self) -> "Cards":
        from loop_desktop.ui.media.cards import Cards

        return self._use(Cards(self.surface, self.gate))

    @cached_property
    def sources(self) -> "Sources":
        from loop_desktop.ui.media.sources import Sources

        return self._use(Sources(self.surface, self._conversation, self._sources_among, self._folder))

    def look_up_with(self, sources_among: SourcesAmong, folder: Callable[[], str]) -> None:
        """Have the conversation's names looked up in a project's folder."""
        self._sources_among = sources_among
        self._folder = folder

    def rest(self) -> None:
        """Stop all work and playback. Rows ask again when they are next shown."""
        for loader in self.in_use:
            loader.rest()

    def _use(self, loader: Loader) -> Loader:
        self.in_use.append(loader)
        return loader
