"""Regular expressions that are compiled when they are first used. Most chats need few, and a launch is waiting."""

import re
from typing import cast


class _Uncompiled:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        member = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, member)
        return member


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Call the result's own methods: the functions of `re` do not take it."""
    return cast(re.Pattern[str], _Uncompiled(pattern, flags))
