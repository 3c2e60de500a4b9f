"""Masking the secrets in a copy that leaves: an export, or a hand-over to another provider.

The patterns can be wrong, so they never touch the journal or the window.
"""

import os
import re
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from msgspec import Struct
from msgspec.structs import replace

from loop_desktop.conversation.messages import Image
from loop_desktop.conversation.output import decoded
from loop_desktop.conversation.secret_patterns import is_secret_value, secrets_in
from loop_desktop.host.keys import MASK, known_keys

Data = TypeVar("Data")

_SHORTEST_INHERITED = 12
_SECRET_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)$")
_DISTINCTIVE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\S{8,}")
_MOST_RECOGNISED = 100
_IDS = "key", "id", "call_id", "child_session", "requests"


class Masker:
    """It knows the keys that this process has met, those in its environment, and how others are usually written."""

    def __init__(self, variables: Mapping[str, str] | None = None) -> None:
        """`variables` are those of a program whose output this is."""
        self.masked: set[str] = set()
        """The secrets that it has masked so far."""
        environment = [*os.environ.items(), *(variables or {}).items()]
        named = (value.strip() for name, value in environment if _SECRET_VARIABLE.search(name))
        inherited = {value for value in named if len(value) >= _SHORTEST_INHERITED and not os.path.isabs(value)}  # noqa: PTH117
        self._known = sorted(known_keys() | inherited, key=len, reverse=True)
        self.recognised: list[str] = []
        """Those that it has found and now masks wherever they stand."""

    def text(self, text: str) -> str:
        pieces: list[str] = []
        done = 0
        for start, end in sorted(secrets_in(text), key=lambda span: (span[0], -span[1])):
            if start >= done:
                self._note(text[start:end])
                pieces += text[done:start], MASK
            done = max(done, end)
        if pieces:
            text = "".join([*pieces, text[done:]])
        for secret in (*self._known, *self.recognised):
            if secret in text:
                self.masked.add(secret)
                text = text.replace(secret, MASK)
        return text

    def data(self, value: Data) -> Data:
        """Mask every text in a message, a part, or JSON data."""
        return cast(Data, self._data(value))

    def _data(self, value: Any) -> Any:
        if type(value) is str:
            return self.text(value)
        if isinstance(value, bytes):
            return self.text(decoded(value)).encode(errors="surrogatepass")
        if isinstance(value, list | tuple):
            return type(value)(map(self._data, value))
        if isinstance(value, dict):
            return {name: self._named(name, inner) for name, inner in value.items()}
        if isinstance(value, Struct) and not isinstance(value, Image):
            fields = {name: getattr(value, name) for name in value.__struct_fields__ if name not in _IDS}
            return replace(value, **{name: self._data(inner) for name, inner in fields.items() if inner})
        return value

    def _named(self, name: object, value: object) -> object:
        if not isinstance(value, str):
            return self._data(value)
        if str(name).lower() == "authorization":
            return self.text(f"Authorization: {value}").removeprefix("Authorization: ")
        if is_secret_value(str(name), value):
            self._note(value)
            return MASK
        return self.text(value)

    def _note(self, secret: str) -> None:
        is_new = secret not in self.recognised
        if is_new and _DISTINCTIVE.fullmatch(secret) and len(self.recognised) < _MOST_RECOGNISED:
            self.recognised.append(secret)
        self.masked.add(secret)
