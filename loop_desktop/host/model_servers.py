"""Finding model servers, listing their models and testing a connection."""

import asyncio
import os
from typing import Any, NamedTuple

from loop_desktop.host.decoding import parse_json
from loop_desktop.host.errors import UserError
from loop_desktop.host.imports import import_in_background
from loop_desktop.host.keys import checked_key, find_key, may_inherit, without_keys
from loop_desktop.host.language import tr
from loop_desktop.host.model_profiles import PROVIDERS, Profile

_WINDOW_FIELDS = "context_length", "max_model_len", "max_input_tokens", "context_window", "n_ctx"


def providers_with_keys() -> list[str]:
    """Return the providers whose usual environment variable holds a key."""
    return [name for name in ("anthropic", "openai", "openrouter") if os.environ.get(PROVIDERS[name].variable)]


async def running_ollama(url: str = PROVIDERS["ollama"].url) -> list[Profile]:
    """Return the models of the Ollama at `url`: none if it is not running."""
    try:
        return await list_models(Profile("ollama", base_url=url), key="", timeout=1.5)
    except UserError:
        return []


async def list_models(server: Profile, key: str | None = None, timeout: float = 15) -> list[Profile]:
    """Return a profile for each model, with its window if the server says. Without `key`, the saved one is used."""
    path = "/v1/models?limit=1000" if server.provider == "anthropic" else "/models"
    answer = await _ask(server, key, path, None, timeout)
    try:
        models = answer["data"] or ()
        return [Profile(server.provider, str(model["id"]), server.base_url, _window(model)) for model in models]
    except (LookupError, TypeError):
        raise UserError(_not_a_model_server(server)) from None


async def check_connection(profile: Profile, key: str | None = None, timeout: float = 60) -> None:
    """Ask for a few tokens and offer a tool, since some servers list models for any key, and some take no tools."""
    messages = [{"role": "user", "content": "Say OK."}]
    tool = {"name": "ping", "description": "Does nothing."}
    schema = {"type": "object", "properties": {"text": {"type": "string"}}}
    function = tool | {"parameters": schema}
    body: dict[str, object]
    if profile.api == "anthropic":
        path = "/v1/messages"
        body = {"messages": messages, "max_tokens": 16, "tools": [tool | {"input_schema": schema}]}
    elif profile.api == "openai-responses":
        path = "/responses"
        body = {"input": messages, "max_output_tokens": 16, "tools": [{"type": "function", **function}]}
    else:
        path = "/chat/completions"
        limit = "max_completion_tokens" if profile.api == "openai" else "max_tokens"
        body = {"messages": messages, limit: 16, "tools": [{"type": "function", "function": function}]}
    await _ask(profile, key, path, body | {"model": profile.model, "stream": True}, timeout)


class OllamaModel(NamedTuple):
    """How an Ollama runs a model. What it does not say is None."""

    window: int | None = None
    capabilities: list[str] | None = None


async def ollama_model(profile: Profile, *, load: bool) -> OllamaModel:
    """Only a loaded model has a window: Ollama chooses it by the memory at hand, and no chat request can change it."""
    names = profile.model, f"{profile.model}:latest"
    capabilities = None

    async def ask(path: str, body: object = None, timeout: float = 10) -> Any:
        return await _ask(profile, None, path, body, timeout, profile.url.removesuffix("/v1"))

    async def window() -> int | None:
        running = (await ask("/api/ps"))["models"] or ()
        return next((_window(model) for model in running if model["name"].casefold() in map(str.casefold, names)), None)

    try:
        capabilities = (await ask("/api/show", {"model": profile.model})).get("capabilities")
        size = await window()
        if size is None and load:
            await ask("/api/generate", {"model": profile.model, "stream": False}, timeout=300)
            size = await window()
    except (UserError, LookupError, TypeError, AttributeError):
        size = None
    return OllamaModel(size, capabilities)


def refusal(profile: Profile, status: int, server_text: str) -> str:
    """Say what to do about an HTTP error."""
    if status in (401, 403) and not may_inherit(profile):
        advice = tr(
            "{url} did not accept the key. Enter a valid one in the model's settings. {variable} is sent to this "
            "server only if you tick that there, or give --environment-key.",
            url=profile.url,
            variable=PROVIDERS[profile.provider].variable,
        )
    elif status in (401, 403):
        advice = tr(
            "{url} did not accept the key. Enter a valid one in the model's settings, or set {variable}.",
            url=profile.url,
            variable=PROVIDERS[profile.provider].variable,
        )
    elif status == 404 and not profile.model:
        advice = _not_a_model_server(profile)
    elif status == 404:
        advice = tr("{url} has no model {name}. Check the name and the address.", url=profile.url, name=profile.model)
    elif status in (402, 429):
        advice = tr("The provider is limiting requests. Check your quota, or try again later.")
    elif "/v1/responses" in server_text and profile.api == "openai":
        advice = needs_responses()
    else:
        advice = tr("The model server failed with status {status}. Try again, or choose another model.", status=status)
    if server_text:
        return tr("{advice} The server said: {said}", advice=advice, said=without_keys(server_text, profile.url)[:500])
    return advice


def needs_responses() -> str:
    return tr("This model takes tools only through the Responses API. Choose the provider openai-responses.")


def unreachable(profile: Profile) -> str:
    return tr("The connection to {url} failed. Check the address, and that the server is running.", url=profile.url)


def _not_a_model_server(profile: Profile) -> str:
    return tr("{url} does not answer like a model server. Check the address; most end in /v1.", url=profile.url)


def _window(model: dict[str, Any]) -> int | None:
    fields = model | model["meta"] if isinstance(model.get("meta"), dict) else model
    sizes = (fields.get(name) for name in _WINDOW_FIELDS)
    return next((size for size in sizes if isinstance(size, int) and size > 0), None)


async def _ask(profile: Profile, key: str | None, path: str, body: object, timeout: float, root: str = "") -> Any:
    await import_in_background("loop_desktop.host.proxies")
    import httpx2

    from loop_desktop.host.proxies import transport_to

    key = await find_key(profile) if key is None else checked_key(key, profile.url)
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    if profile.provider == "anthropic":
        headers = {"x-api-key": key, "anthropic-version": "2023-06-01"}
    # Loading the certificates takes several frames.
    transport = await asyncio.to_thread(transport_to, profile.url)
    try:
        async with httpx2.AsyncClient(timeout=timeout, headers=headers, transport=transport) as client:
            response = await client.request("POST" if body else "GET", (root or profile.url) + path, json=body)
    except (httpx2.HTTPError, httpx2.InvalidURL):
        raise UserError(unreachable(profile)) from None
    try:
        answer = response.json()
    except ValueError:
        answer = None
    if not response.is_success:
        raise UserError(refusal(profile, response.status_code, server_words(answer)))
    if "html" in response.headers.get("content-type", ""):
        raise UserError(_not_a_model_server(profile))
    return answer


def server_words(body: object) -> str:
    """Return the sentence in an error's body. OpenRouter passes on its provider's own body beside it."""
    match body:
        case {"message": str(message), "metadata": {"raw": str(raw)}}:
            return f"{message}: {server_words(parse_json(raw.encode(errors='replace'))) or raw}"
        case {"message": str(message), "metadata": {"raw": dict(original)}}:
            return f"{message}: {server_words(original)}"
        case dict():
            return server_words(body.get("error") or body.get("message") or body.get("detail"))
        case [first, *_]:
            return server_words(first) or str(body)
    return str(body or "")
