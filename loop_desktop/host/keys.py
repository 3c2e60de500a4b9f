"""API keys: in the system keyring under their server's address, else in the environment.

The keyring can block while it unlocks, so every call to it runs in another thread.
"""

import asyncio
import contextlib
import os
import re
from collections.abc import Mapping

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.model_profiles import PROVIDERS, Profile, load_profiles

SERVICE = "loop-desktop"
_SHORTEST_SECRET = 8
_SHORTEST_ANSWER = 6
_SECRET_WORDS = r"key(?!ring)|token|secret|passw|auth(?!or(?!iz))|credential|cookie|webhook"
_SECRET_NAME = re.compile(rf"{_SECRET_WORDS}|(^|_)(pat|dsn|pass)$", re.I)
_SECRET_VALUE = re.compile(
    rf"://[^/\s]*:[^/\s]*@|({_SECRET_WORDS})[\w-]*(=|: )(?!(\w+ )?\$\{{)\S|\b(sk|gh[pousr]|xox[a-z])[-_][\w-]{{16}}",
    re.I,
)
_SETTING = re.compile(r"\d{0,6}|true|false", re.I)
_seen: set[str] = set()
_answers: set[str] = set()


async def has_keyring() -> bool:
    def present() -> bool:
        import keyring

        return bool(keyring.get_keyring().priority >= 1)

    with contextlib.suppress(Exception):
        return await asyncio.to_thread(present)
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

    key = checked_key(key)
    if problem := await keyring_problem(profile):
        raise UserError(problem)
    try:
        await asyncio.to_thread(store)
    except Exception as error:
        raise UserError(tr("The keyring refused the key: {reason}", reason=without_keys(str(error)))) from None


async def find_key(profile: Profile) -> str:
    def stored() -> str | None:
        import keyring

        return keyring.get_password(SERVICE, profile.url)

    key = None
    # Each backend has its own exceptions for being absent or locked.
    with contextlib.suppress(Exception):
        key = await asyncio.to_thread(stored)
    if not key and may_inherit(profile):
        key = os.environ.get(PROVIDERS[profile.provider].variable)
    return checked_key(key or "")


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


def checked_key(key: str) -> str:
    """Trim a key, and remember it for `without_keys`."""
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise UserError(tr("The key holds characters that no key has. Copy it again."))
    _seen.add(key)
    return key


def remember_secret(answer: str) -> None:
    """Treat a secret answer as a key. A very short one would blank out text that merely contains it."""
    if len(answer) >= _SHORTEST_ANSWER:
        _answers.add(answer)


def looks_secret(name: str, value: str) -> bool:
    """Judge a variable, a header or an option by its name, or by what its value holds."""
    # A variable such as KEY_FILE names a path, which must stay readable in a chat.
    is_path = os.path.isabs(value) and os.path.exists(os.path.dirname(value))  # noqa: PTH110, PTH117, PTH120
    if is_path or _SETTING.fullmatch(value):
        return False
    return bool(_SECRET_NAME.search(name) or _SECRET_VALUE.search(value))


def remember_named_secrets(values: Mapping[str, str]) -> None:
    for name, value in values.items():
        if looks_secret(name, value):
            _seen.add(value.removeprefix("Bearer ").strip())


def known_keys() -> set[str]:
    """Return the keys that this process has met. Short ones are placeholders for local servers, such as `ollama`."""
    keys = _seen | {os.environ.get(provider.variable, "").strip() for provider in PROVIDERS.values()}
    return {key for key in keys if len(key) >= _SHORTEST_SECRET} | _answers


def without_keys(text: str) -> str:
    for key in sorted(known_keys(), key=len, reverse=True):
        text = text.replace(key, "[key]")
    return text
