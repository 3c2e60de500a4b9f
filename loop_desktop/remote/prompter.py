"""What connecting needs of the user, and the two ways in which it fails."""

from loop_desktop.host.askpass import Question as Question
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr


class Unreachable(UserError):
    """Trying again later may work. After any other `UserError`, it takes the user."""


class Prompter:
    """This one stands for nobody: an attempt that the user did not ask for gives up where it would have to ask."""

    on_terminal = False
    """ssh asks there by itself."""

    async def answer(self, question: Question) -> str:
        """Raise `UserError` to give up. This is cancelled if ssh takes the question back."""
        raise UserError(tr("It needs you to sign in."))

    async def agree(self, plan: str) -> None:
        """Return if the set-up may go ahead, or raise `UserError`."""
        raise UserError(tr("Loop Desktop is not set up there."))

    def report(self, words: str, fraction: float | None = None) -> None:
        """Say what is going on."""
