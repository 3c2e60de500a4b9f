"""Usage limits in words, and the offer to go on when one resets."""

from collections.abc import Callable

from PySide6.QtCore import QDateTime, QLocale

from loop_desktop.conversation.limits import limit_resets
from loop_desktop.conversation.state import Limit
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats
from loop_desktop.host.language import tr, translatable
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets.buttons import FlatButton

_NAMES = {
    "five_hour": translatable("5-hour limit"),
    "seven_day": translatable("Weekly limit"),
    "overage": translatable("Extra usage limit"),
}


def limit_text(limit: Limit, now: int) -> str:
    kind = next((kind for kind in _NAMES if limit.name.startswith(kind)), "")
    name = tr(_NAMES[kind]) if kind else tr("Rate limit")
    if model := limit.name.removeprefix(kind).replace("_", " ").strip():
        name = f"{name} ({model})"
    if limit.reached:
        name = tr("{limit} reached", limit=name)
    elif limit.used is not None:
        name = tr("{limit}: {n}% used", limit=name, n=round(100 * limit.used))
    elif limit.near:
        name = tr("{limit} almost reached", limit=name)
    if limit.resets is None:
        return name
    return tr("{limit} · resets {when}", limit=name, when=when(limit.resets, now))


def when(moment: int, now: int) -> str:
    """Return a time of day, after its date unless that is today."""
    then = QDateTime.fromMSecsSinceEpoch(min(moment, 1 << 45))
    time = QLocale().toString(then.time(), QLocale.FormatType.ShortFormat)
    if then.date() == QDateTime.fromMSecsSinceEpoch(now).date():
        return time
    return f"{QLocale().toString(then.date(), 'ddd d MMM')} {time}"


class LimitButton(FlatButton):
    """Offers to go on when the limit that ended a turn resets, and then to cancel that."""

    def __init__(self, context: Context, chat: ChatReplica, failed: Callable[[str], None]) -> None:
        super().__init__(context, icon_name="clock")
        self.variant = "outlined"
        self._desktop = context.desktop
        self._chat = chat
        self._failed = failed
        self.clicked.connect(self.toggle_wait)

    def refresh(self) -> None:
        state = self._chat.state
        resets = limit_resets(self._chat.conversation, self._desktop.now())
        self.set_label(tr("Don’t continue") if state.continues_at else tr("Continue then"))
        self.setVisible(state.is_driven and bool(state.continues_at or resets))

    def toggle_wait(self) -> None:
        if self._chat.state.continues_at:
            tasks.start(chats.cancel_continuing(self._chat), self._failed)
        else:
            tasks.start(chats.continue_after_limit(self._chat), self._failed)
