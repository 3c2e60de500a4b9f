"""A chat's queue on disk, with the prompts that have left it for the draft and that no window has taken yet."""

import contextlib
from collections.abc import Callable

from loop_desktop.conversation.unsent import VERSION, Unsent, UnsentFile, drafts_folder, queues_folder
from loop_desktop.host.errors import UserError
from loop_desktop.host.stored_json import read_stored, write_stored


class QueueFile(UnsentFile):
    def __init__(self, chat_id: str, on_problem: Callable[[], None]) -> None:
        super().__init__(queues_folder(), chat_id, on_problem)

    def load(self) -> Unsent:
        with contextlib.suppress(UserError):
            self._take_queue_from_draft()
        return super().load()

    def _take_queue_from_draft(self) -> None:
        """Up to release 0.2, the queue was kept in the draft's file. Doing this twice does no harm."""
        path = drafts_folder() / self.path.name
        draft = read_stored(path, VERSION, Unsent)
        if draft and draft.queue:
            own = read_stored(self.path, VERSION, Unsent) or Unsent()
            added = (prompt for prompt in draft.queue if prompt not in own.queue)
            write_stored(self.path, VERSION, Unsent(own.draft, (*own.queue, *added)))
            write_stored(path, VERSION, Unsent(draft.draft))
