"""API keys: in the system keyring under their server's address, else in the environment.

The keyring can block while it unlocks, so every call to it runs in another thread.
"""

import contextlib
import json
import os
import re
from collections.abc import Callable, Mapping
from typing import TypeVar
from urllib.parse import quote, unquote

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.model_profiles import PROVIDERS, Profile, load_profiles
from loop_desktop.host.patterns import lazy_pattern

T = TypeVar("T")
SERVICE = "loop-desktop"
MASK = "[key]"
LENT_KEYS = "LOOP_DESKTOP_KEYS"
"""The variable in which the built-in agent gets the keys that another computer has lent, by their server."""
ANSWERS = "?"
"""The owner of the user's secret answers, as an MCP server's name or a model server's address is of its secrets."""
_SHORTEST_PROVIDER_KEY = 8
_LONGER_THAN_PLACEHOLDERS = 12
_PLACEHOLDER = lazy_pattern(r"^\D*(no[_-]key|not[_-](needed|required|used)|placeholder|your[_-])\D*$", re.I)
_SHORTEST_ANSWER = 6
_KEY_LIKE = lazy_pattern(r"(?=\S*\d)(?=\S*[A-Za-z])\S{12,}|(?=\S*[a-z])(?=\S*[A-Z])\S{20,}|\S{32,}")
_SECRET_WORDS = r"key(?!ring)|token|secret|passw|auth(?!or(?!iz))|credential|cookie|webhook"
_SECRET_NAME = lazy_pattern(rf"{_SECRET_WORDS}|(^|[_-])(pat|dsn|pass)$|_pwd$", re.I)
_SECRET_VALUE = lazy_pattern(
    rf"://[^/\s]*:[^/\s]*@|({_SECRET_WORDS})[\w-]*(=|: )(?!(\w+ )?\$\{{)\S|\b(sk|gh[pousr]|xox[a-z])[-_][\w-]{{16}}",
    re.I,
)
_SETTING = lazy_pattern(r"\d{0,6}|true|false", re.I)
_PASSWORD_NAME = lazy_pattern(r"(pass(word|wd)?|_pwd)$", re.I)
_ABOUT_A_SECRET = lazy_pattern(r"^(?!.*webhook).*[_-](ur[il]|endpoint|host|user|(user)?name|type|mode|method)$", re.I)
_PASSWORD_IN_URL = lazy_pattern(r"://[^/\s:]*:([^/\s]+)@")
_NAMED_PART = lazy_pattern(rf"(?:{_SECRET_WORDS})[\w-]*(?:=|: )(?:(?:Bearer|Basic) )?([^\s&;]+)", re.I)
_SCHEME = lazy_pattern(r"^(Bearer|Basic|Token) +", re.I)
_keys: set[str] = set()
"""The secrets that no ordinary text would hold by chance, in each of their spellings."""
_owned: dict[str, set[str]] = {}
"""The others, such as the password `postgres`, by their owner."""


async def has_keyring() -> bool:
    def present() -> bool:
        import keyring

        return bool(keyring.get_keyring().priority >= 1)

    with contextlib.suppress(Exception):
        return await _in_thread(present)
    return False


async def keyring_problem(profile: Profile) -> str:
    """Return what to tell the user where there is no keyring, else an empty string."""
    if await has_keyring():
        return ""
    return tr(
        "This computer has no keyring, so the key cannot be saved. Set {variable} before starting Loop Desktop.",
        variable=PROVIDERS[profile.provider].variable,
    )


async def save_key(profile: Profile, key: str) -> None:
    """Keep the key for this profile's server, or forget it if `key` is empty."""

    def store() -> None:
        import keyring

        if key:
            keyring.set_password(SERVICE, profile.url, key)
        elif keyring.get_password(SERVICE, profile.url):
            keyring.delete_password(SERVICE, profile.url)

    key = checked_key(key, profile.url)
    if problem := await keyring_problem(profile):
        raise UserError(problem)
    try:
        await _in_thread(store)
    except Exception as error:
        raise UserError(tr("The keyring refused the key: {reason}", reason=without_keys(str(error)))) from None


async def find_key(profile: Profile) -> str:
    def stored() -> str | None:
        import keyring

        return keyring.get_password(SERVICE, profile.url)

    key = None
    # Each backend has its own exceptions for being absent or locked.
    with contextlib.suppress(Exception):
        key = await _in_thread(stored)
    if not key and may_inherit(profile):
        key = os.environ.get(PROVIDERS[profile.provider].variable)
    if not key:
        key = json.loads(os.environ.get(LENT_KEYS, "{}")).get(profile.url)
    return checked_key(key or "", profile.url)


def may_inherit(profile: Profile) -> bool:
    """Tell whether the provider's variable may go to the server. What was saved holds on the command line too."""
    if profile.environment_key is not None:
        return profile.environment_key
    variable = PROVIDERS[profile.provider].variable
    with contextlib.suppress(UserError):
        for saved in load_profiles():
            is_same = saved.url == profile.url and PROVIDERS[saved.provider].variable == variable
            if is_same and saved.environment_key is not None:
                return saved.environment_key
    return profile.on_own_server


def checked_key(key: str, server: str = "") -> str:
    """Trim a key, and remember it for `without_keys`."""
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise UserError(tr("The key holds characters that no key has. Copy it again."))
    if _is_providers_key(key):
        _keys.update(_spellings(key))
    elif len(key) >= _SHORTEST_PROVIDER_KEY:
        _remember(key, server)
    return key


def remember_provider_key(key: str) -> None:
    """Have the value of a provider's variable masked, unless it is a placeholder."""
    if _is_providers_key(key.strip()):
        _keys.update(_spellings(key.strip()))


def remember_secret(answer: str) -> None:
    """Treat a secret answer as a key, unless it is very short, or a word or number that other text may hold."""
    if len(answer) >= _SHORTEST_ANSWER and not (answer.isalpha() or answer.isdecimal()):
        _keys.update(_spellings(answer))
    else:
        _remember(answer, ANSWERS)


def looks_secret(name: str, value: str) -> bool:
    """Judge a variable, a header or an option by its name, or by what its value holds."""
    # A variable such as KEY_FILE names a path, which must stay readable in a chat.
    is_path = os.path.isabs(value) and os.path.exists(os.path.dirname(value))  # noqa: PTH110, PTH117, PTH120
    is_setting = _SETTING.fullmatch(value) and not (
        value.isdecimal() and len(value) > 1 and _PASSWORD_NAME.search(name)
    )
    if is_path or is_setting:
        return False
    return bool(_SECRET_NAME.search(name) or _SECRET_VALUE.search(value))


def remember_named_secrets(values: Mapping[str, str], server: str) -> None:
    """Remember the secrets among an MCP server's values. Of an address or an option, only a part is secret."""
    for name, value in values.items():
        if not looks_secret(name, value):
            continue
        passwords = _PASSWORD_IN_URL.findall(value)
        secrets = passwords + _NAMED_PART.findall(value)
        is_whole = not secrets or (_SECRET_NAME.search(name) and not passwords)
        if is_whole and not _ABOUT_A_SECRET.search(name):
            secrets.append(_SCHEME.sub("", value.strip()))
        for secret in (*secrets, *map(unquote, passwords)):
            _remember(secret, server)


def known_keys() -> set[str]:
    """Return the secrets that are masked everywhere: the key-like ones that this process has met."""
    inherited = (os.environ.get(provider.variable, "").strip() for provider in PROVIDERS.values())
    return _keys | {key for key in inherited if _is_providers_key(key)}


def without_keys(text: str, owner: str = "") -> str:
    """Mask the key-like secrets. In a text that comes from `owner`, mask its other secrets too."""
    for key in sorted(known_keys(), key=len, reverse=True):
        text = text.replace(key, MASK)
    return without_secrets_of(owner, text)


def without_secrets_of(owner: str, text: str) -> str:
    """Mask an owner's secrets that are not key-like, except inside a longer word."""
    if not owner or owner not in _owned:
        return text
    secrets = "|".join(map(re.escape, sorted(_owned[owner], key=len, reverse=True)))
    start = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
    return re.sub(rf"{re.escape(MASK)}|{start}(?:{secrets})(?![A-Za-z0-9])", MASK, text)


def unfinished_key(text: str) -> int:
    """Return how many characters at the end of a streamed text could be the start of a key."""
    return max((n for key in known_keys() for n in range(1, len(key)) if text.endswith(key[:n])), default=0)


def _is_providers_key(key: str) -> bool:
    """Tell a real key from the placeholders that local servers are given, such as `lm-studio` or `not-needed`."""
    return len(key) >= _LONGER_THAN_PLACEHOLDERS and not _PLACEHOLDER.search(key)


def _remember(secret: str, owner: str) -> None:
    if _KEY_LIKE.fullmatch("".join(secret.split()) if "\n" in secret else secret):
        _keys.update(_spellings(secret))
    elif secret.strip():
        _owned.setdefault(owner, set()).update(_spellings(secret))


def _spellings(secret: str) -> set[str]:
    """Return it as it is, and as it would stand in JSON or in an address."""
    in_json = {json.dumps(secret, ensure_ascii=is_ascii)[1:-1] for is_ascii in (False, True)}
    return {secret, quote(secret, safe="", errors="replace"), *in_json}


async def _in_thread(work: Callable[[], T]) -> T:
    """The indexer uses this module, and does without asyncio."""
    import asyncio

    return await asyncio.to_thread(work)
