"""The lines under a form, which run its one piece of work and say how that goes."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.widgets.plain_text import StatusLabel


class WorkStatus(StatusLabel):
    def __init__(self) -> None:
        super().__init__()
        self._working: asyncio.Task[None] | None = None

    def begin(self, work: Coroutine[Any, Any, None]) -> None:
        self.stop()
        self.say(tr("Working…"))
        self._working = tasks.start(work, self.complain)

    def stop(self) -> None:
        if self._working:
            self._working.cancel()

    def let_finish(self) -> None:
        """For work that closes the form, which would otherwise stop it."""
        self._working = None
