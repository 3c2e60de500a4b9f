"""Which checkpoints to try, so that the search and its confirmation take few runs."""

from collections.abc import Awaitable, Callable
from itertools import pairwise

LEAST_CONFIRMATIONS = 2
MOST_CONFIRMATIONS = 4


def most_runs(steps: int) -> int:
    """Return how many runs of the check a search through so many steps takes at the most."""
    return _halvings(steps) + 2 + MOST_CONFIRMATIONS


async def first_failing(steps: int, passes: Callable[[int], Awaitable[bool]]) -> int | None:
    """Return a state that fails while the one before it passes, or None if no state that was tried passes.

    State 0 is before the first step, and the last is known to fail. Runs are left to confirm the answer with.
    """
    runs_left = most_runs(steps) - 1 - LEAST_CONFIRMATIONS
    failing = [steps]
    passing: int | None = 0
    while passing is not None and not await passes(passing):
        # The check may be younger than the project, or may have been broken once before.
        failing = sorted([*failing, passing])
        runs_left -= 1
        passing = _next_guess(failing, runs_left)
    if passing is None:
        return None
    fails = min(state for state in failing if state > passing)
    while fails - passing > 1:
        middle = (passing + fails) // 2
        if await passes(middle):
            passing = middle
        else:
            fails = middle
    return fails


def _next_guess(failing: list[int], runs_left: int) -> int | None:
    """Return the middle of the widest untried stretch, the latest first, that leaves enough runs if it passes."""
    stretches = [(high - low, (low + high) // 2, high) for low, high in pairwise(failing) if high - low > 1]
    affordable = [(width, middle) for width, middle, high in stretches if 1 + _halvings(high - middle) <= runs_left]
    # Halves differ by one, which is no reason to go further back.
    return max(affordable, key=lambda each: (each[0].bit_length(), each[1]))[1] if affordable else None


def _halvings(count: int) -> int:
    return (count - 1).bit_length()
