"""The failures of a model request that the agent can do something about."""

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr


class Passing(UserError):
    """Worth another try. `brief` is shown during the wait, and the full text once the attempts run out."""

    def __init__(self, text: str, brief: str, wait: float | None = None, attempts: int = 6) -> None:
        super().__init__(text)
        self.brief = brief
        self.wait = wait
        self.attempts = attempts


class Overfull(UserError):
    def __init__(self) -> None:
        super().__init__(
            tr(
                "This chat no longer fits the model's context window. "
                "Use /compact, choose a model with a larger window, or start a new chat."
            )
        )
