"""Stepping through the modes in which an agent asks before it changes anything."""

from collections.abc import Sequence

from loop_desktop.conversation.state import Choice, Option

_ASKING = "default", "read-only", "ask", "build", "plan"
_ASKING_ADDRESS = "#agent"
"""Only as the end of an address. A mode that is just called `agent` lets a model approve."""


def next_asking_mode(options: Sequence[Option]) -> list[tuple[str, str]]:
    """Return the options and choices that lead to the next mode that asks, or none if there is no other."""
    current = {option.id: option.current for option in options}
    modes = _asking_modes(options)
    here = next((number for number, mode in enumerate(modes) if mode.items() <= current.items()), -1)
    following = modes[(here + 1) % len(modes)] if modes else {}
    return [(option, choice) for option, choice in following.items() if current[option] != choice]


def _asking_modes(options: Sequence[Option]) -> list[dict[str, str]]:
    """Return each mode as its choices by option. Planning is a switch beside the mode in some agents."""
    modes: list[dict[str, str]] = [{}]
    for option in options:
        if option.category == "mode":
            choices = list(filter(_asks, option.choices))
        elif option.category == "planning":
            choices = list(option.choices)
        else:
            continue
        modes = [mode | {option.id: choice.id} for mode in modes for choice in choices]
    return modes


def _asks(choice: Choice) -> bool:
    is_known = choice.id.rpartition("#")[2] in _ASKING or choice.id.endswith(_ASKING_ADDRESS)
    return is_known and not choice.warning
