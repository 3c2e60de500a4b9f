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


class Refused(UserError):
    """The request itself was not accepted, and might be without some part of it."""

    def __init__(self, text: str, server_text: str) -> None:
        super().__init__(text)
        self.server_text = server_text


class Overfull(UserError):
    def __init__(self, advice: str = "") -> None:
        text = tr(
            "This prompt does not fit the model's context window, even with the rest of the chat summarized. "
            "Shorten it, or choose a model with a larger window."
        )
        super().__init__(f"{text} {advice}".strip())
