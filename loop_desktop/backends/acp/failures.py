"""How long an agent is waited for, and what is raised when it cannot be worked with."""

from typing import NamedTuple

from loop_desktop.conversation.state import Problem, SignIn
from loop_desktop.host.errors import UserError


class Timeouts(NamedTuple):
    """How many seconds to wait for each thing."""

    start: float = 60
    silence: float = 90
    stop: float = 5
    idle: float = 300
    sign_in: float = 900
    quiet: float = 2
    """This much silence ends a turn that an agent began by itself, unless the agent says when it ends."""


class AgentUnavailable(UserError):
    """The agent cannot be worked with until something is put right."""

    def __init__(self, text: str, details: str = "", ways: tuple[SignIn, ...] = ()) -> None:
        super().__init__(text)
        self.problem = Problem(text, details, can_retry=True, sign_ins=ways)
