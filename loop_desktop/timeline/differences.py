"""Finding where two lists differ without a Python-level loop over what they share."""

from collections.abc import Iterable
from itertools import compress, count
from operator import ne
from typing import TypeVar

T = TypeVar("T")

_STRIDE = 128


def shared_start(old: list[T], new: list[T]) -> int:
    """Return how many items the lists have in common at the start."""
    most = min(len(old), len(new))
    start = 0
    # Comparing lists skips identical items without calling their `__eq__`.
    while start + _STRIDE <= most and old[start : start + _STRIDE] == new[start : start + _STRIDE]:
        start += _STRIDE
    return start + _first_difference(old[start : start + _STRIDE], new[start : start + _STRIDE], most - start)


def shared_end(old: list[T], new: list[T], most: int) -> int:
    return min(most, _first_difference(reversed(old), reversed(new), most))


def _first_difference(old: Iterable[T], new: Iterable[T], otherwise: int) -> int:
    return next(compress(count(), map(ne, old, new)), otherwise)
