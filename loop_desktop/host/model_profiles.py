"""The models that the built-in agent can use, kept in `models.json`. Their keys are in `host.keys`."""

from pathlib import Path
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlsplit

import msgspec

from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.stored_json import read_stored_with, write_stored

VERSION = 1


class Provider(NamedTuple):
    label: str
    url: str
    variable: str


PROVIDERS = {
    "openai": Provider("OpenAI", "https://api.openai.com/v1", "OPENAI_API_KEY"),
    "openai-responses": Provider("OpenAI Responses", "https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": Provider("Anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    "ollama": Provider("Ollama", "http://127.0.0.1:11434/v1", "OLLAMA_API_KEY"),
    "openrouter": Provider("OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
}


class Profile(msgspec.Struct, frozen=True):
    provider: str
    model: str = ""
    base_url: str = ""
    context_window: Annotated[int, msgspec.Meta(gt=0)] | None = None
    environment_key: bool | None = None
    """Whether the provider's variable may be sent to this server when the keyring has no key for it.

    None goes by what was saved about the server, and otherwise sends it only to the provider's own.
    """

    def __post_init__(self) -> None:
        if self.provider not in PROVIDERS:
            raise UserError(tr("The provider must be one of {names}.", names=", ".join(PROVIDERS)))
        if self.context_window is not None and self.context_window <= 0:
            raise UserError(tr("The context window must be a positive number of tokens."))
        try:
            parts = urlsplit(self.url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise UserError(tr("The server's address must look like http://127.0.0.1:8080/v1."))
        if "@" in parts.netloc or parts.query:
            raise UserError(tr("The server's address must hold no password or query. Give the key separately."))

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def on_own_server(self) -> bool:
        return self.url == PROVIDERS[self.provider].url

    @property
    def api(self) -> str:
        """The provider whose wire format is spoken. OpenAI's chat completions refuse tools to a model that reasons."""
        if self.provider == "openai" and self.on_own_server:
            return "openai-responses"
        return self.provider

    @property
    def url(self) -> str:
        url = (self.base_url or PROVIDERS[self.provider].url).strip().rstrip("/")
        if self.provider == "anthropic":
            return url.removesuffix("/v1")
        if self.provider == "ollama":
            return url.removesuffix("/v1") + "/v1"
        return url

    def arguments(self) -> list[str]:
        """Return the arguments of `loop-desktop agent` that choose this model."""
        window = ["--context-window", str(self.context_window)] if self.context_window else []
        server = ["--base-url", self.base_url] if self.base_url else []
        words = ["--model", self.name, *server, *window]
        if self.environment_key is False:
            words.append("--no-environment-key")
        elif self.environment_key and not self.on_own_server:
            words.append("--environment-key")
        return words


def _path() -> Path:
    return data_folder() / "models.json"


def load_profiles() -> list[Profile]:
    """Return the saved profiles, newest first. A file that cannot be used raises, so it is never overwritten."""
    return read_stored_with(_path(), VERSION, _profiles_in) or []


def _profiles_in(stored: dict[str, Any]) -> list[Profile]:
    # A model that was saved before there was a choice has always been sent the variable.
    return msgspec.convert([{"environment_key": True} | each for each in stored["profiles"]], list[Profile])


def save_profile(profile: Profile) -> None:
    _store([profile, *_others(profile)])


def remove_profile(profile: Profile) -> None:
    _store(_others(profile))


def _others(profile: Profile) -> list[Profile]:
    return [other for other in load_profiles() if (other.name, other.url) != (profile.name, profile.url)]


def _store(profiles: list[Profile]) -> None:
    write_stored(_path(), VERSION, {"profiles": profiles}, indent=2)
