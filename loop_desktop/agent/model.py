"""One streamed request to a model. This is the only module that knows pydantic-ai, and it is imported late."""

import base64
import contextlib
import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, cast

import httpx2
from pydantic_ai import exceptions as errors
from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition
from pydantic_core import to_jsonable_python

from loop_desktop.agent.context import compact_json, prompt_text
from loop_desktop.agent.failures import Overfull, Passing, Refused
from loop_desktop.agent.history import Message, Part, PromptEntry, ReplyEntry, Result, new_id
from loop_desktop.agent.updates import arguments_of
from loop_desktop.host.errors import UserError
from loop_desktop.host.json_rpc import Json
from loop_desktop.host.keys import without_keys
from loop_desktop.host.language import tr
from loop_desktop.host.model_profiles import Profile
from loop_desktop.host.model_servers import needs_responses, refusal, server_words, unreachable
from loop_desktop.host.proxies import transport_to

_OVERFULL_WORDINGS = (
    r"context.(length|window|size)|too many tokens",
    r"prompt (is )?too long|prompt exceeds max length|prompt 超长",  # Anthropic and z.ai
    r"input token count.*exceeds the maximum",  # Gemini
    r"maximum prompt length",  # xAI
    r"exceeded model token limit",  # Kimi
    r"range of input length",  # DashScope
)
_OVERFULL = re.compile("|".join(_OVERFULL_WORDINGS), re.I)
_FAILED_ENDINGS = "error", "network_error", "insufficient_system_resource"
_NATIVE = "id", "signature", "provider_name", "provider_details"
_CALL_ID = "tool_call_id"
_NATIVE_OF_REPLY = (
    "model_name",
    "provider_name",
    "provider_url",
    "canonical_system",
    "provider_details",
    "provider_response_id",
    "metadata",
)
_ABOUT_IMAGES = re.compile(r"\bimage|\bvision|multi-?modal", re.I)
_OPENAI_NAME = re.compile(r"(chat)?gpt-\d|o\d")
_CLAUDE_BEFORE_THINKING = re.compile(r"claude-3(?![-.]7)")
"""The library takes every Claude to think."""

# Its warnings are advice to programmers, and would be shown as the agent's last words.
warnings.filterwarnings("ignore", module=r"pydantic_ai\b")


def http_client(profile: Profile) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(transport=transport_to(profile.url), timeout=httpx2.Timeout(600, connect=5))


def connect(profile: Profile, key: str, http: httpx2.AsyncClient) -> Model:
    try:
        return _model(profile, {"base_url": profile.url, "api_key": key or "none", "http_client": http})
    except errors.UserError as error:
        raise UserError(tr("{name} cannot be used: {reason}", name=profile.name, reason=error)) from None


def _model(profile: Profile, server: Json) -> Model:
    if profile.provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(profile.model, provider=AnthropicProvider(**server))
    if profile.provider == "openrouter":
        from pydantic_ai.models.openrouter import OpenRouterModel
        from pydantic_ai.providers.openrouter import OpenRouterProvider

        return OpenRouterModel(profile.model, provider=OpenRouterProvider(**server))
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    class TypedResponsesModel(OpenAIResponsesModel):
        """OpenAI lets a message leave out its `type`, but llama.cpp rejects an assistant's that does."""

        async def _map_messages(self, *arguments: Any, **options: Any) -> Any:
            mapped = await super()._map_messages(*arguments, **options)
            for item in cast(list[Json], mapped[1]):
                if item.get("role") == "assistant":
                    item.setdefault("type", "message")
            return mapped

    if profile.provider == "ollama":
        return OpenAIChatModel(profile.model, provider=OllamaProvider(**server))
    provider = OpenAIProvider(**server)
    if profile.api == "openai-responses":
        return TypedResponsesModel(profile.model, provider=provider)
    return OpenAIChatModel(profile.model, provider=provider)


def reasoning_settings(model: Model, profile: Profile, effort: str) -> Json:
    """Return what asks for an effort, where `none` is the least; or nothing, for a model known to take none."""
    if profile.provider == "ollama":
        return {"openai_reasoning_effort": effort}
    if _CLAUDE_BEFORE_THINKING.search(profile.model):
        return {}
    if model.profile.get("supports_thinking") or model.profile.get("thinking_always_enabled"):
        return {"thinking": effort != "none" and effort}
    is_unknown = profile.provider != "anthropic" and not (profile.on_own_server or _OPENAI_NAME.match(profile.model))
    if is_unknown and effort != "none":
        # The general setting is dropped for models that the library does not know.
        return {"openai_reasoning_effort": effort}
    return {}


async def stream(
    model: Model,
    profile: Profile,
    system: str,
    messages: Sequence[Message],
    tools: list[Json],
    settings: Json,
    reply: ReplyEntry,
    show: Callable[[ReplyEntry, Part, str, bool], None],
) -> Counter[str]:
    """Fill in `reply` as it arrives, so that the caller has what there was if it breaks off. Return ACP's usage."""
    history = _history(system, messages, reply.model)
    parameters = ModelRequestParameters(function_tools=[ToolDefinition(**tool, strict=False) for tool in tools])
    # A summary is asked for once, so caching its request would only cost more.
    caches = bool(tools) and (profile.provider in ("anthropic", "openrouter") or profile.on_own_server)
    settings = settings | {"max_retries": 0} | ({"cache": True} if caches else {})
    parts: dict[int, Part] = {}
    try:
        async with model_request_stream(
            model, history, model_settings=cast(ModelSettings, settings), model_request_parameters=parameters
        ) as events:
            async for event in events:
                if isinstance(event, ai.PartStartEvent) and event.index not in parts and (part := _begin(event.part)):
                    parts[event.index] = part
                    reply.parts.append(part)
                    show(reply, part, part.text, True)
                elif isinstance(event, ai.PartDeltaEvent) and (part := parts.get(event.index)):
                    piece = getattr(event.delta, "content_delta", None) or getattr(event.delta, "args_delta", None)
                    if isinstance(piece, str):
                        part.text += piece
                        show(reply, part, piece, False)
            response = events.get()
    except Exception as error:
        raise _explain(error, profile) from None
    # A chat stream that just ends is reported as `stop`; only the server's own reason shows that it finished.
    ending = (response.provider_details or {}).get("finish_reason")
    if ending == "model_context_window_exceeded" and not reply.parts:
        raise Overfull
    if response.state != "complete" or response.finish_reason == "error" or ending in (None, *_FAILED_ENDINGS):
        raise _broken_off()
    for part, final in zip(reply.parts, filter(_begin, response.parts), strict=False):
        part.native = {name: value for name in _NATIVE if (value := getattr(final, name, None))}
        if isinstance(final, ai.ToolCallPart) and (whole := _begin(final)):
            part.name = whole.name
            part.text = whole.text
            part.native[_CALL_ID] = final.tool_call_id
    endings: dict[Any, Any] = {"length": "length", "content_filter": "refusal"}
    reply.ended = endings.get(response.finish_reason, "complete")
    if reply.ended == "complete" and not reply.usable:
        text = tr("The model sent an empty reply. Try again, or choose another model.")
        raise Passing(text, tr("The reply was empty."), attempts=3)
    said = {name: value for name in _NATIVE_OF_REPLY if (value := getattr(response, name))}
    reply.native = to_jsonable_python(said, serialize_unknown=True)
    usage = response.usage
    reply.tokens = usage.total_tokens
    return Counter(
        inputTokens=usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens,
        cachedReadTokens=usage.cache_read_tokens,
        cachedWriteTokens=usage.cache_write_tokens,
        outputTokens=usage.output_tokens,
        thoughtTokens=usage.output_reasoning_tokens or 0,
        totalTokens=usage.total_tokens,
    )


def _broken_off() -> Passing:
    return Passing(tr("The model's reply was interrupted. Try again."), tr("The reply was interrupted."))


def _begin(part: ai.ModelResponsePart) -> Part | None:
    if isinstance(part, ai.ToolCallPart):
        text = compact_json(part.args) if isinstance(part.args, dict) else part.args or ""
        return Part("call", text, part.tool_name, f"call_{new_id()[:24]}")
    if isinstance(part, ai.TextPart | ai.ThinkingPart):
        return Part(part.part_kind, part.content)
    return None


def _history(system: str, messages: Sequence[Message], model: str) -> list[ai.ModelMessage]:
    """Anthropic wants the results of one reply's calls in one message."""
    history: list[ai.ModelMessage] = [ai.ModelRequest([ai.SystemPromptPart(system)])]
    call_ids = _call_ids(messages, model)
    for message in messages:
        converted = _convert(message, model, call_ids)
        last = history[-1]
        if isinstance(message, Result) and isinstance(last, ai.ModelRequest) and isinstance(converted, ai.ModelRequest):
            last.parts = [*last.parts, *converted.parts]
        else:
            history.append(converted)
    return history


def _call_ids(messages: Sequence[Message], model: str) -> dict[str, str]:
    """Return, by our id for each call, the one to send.

    A model gets its own back, since Gemini signs them and Kimi reads the tool's name there. One that it gave twice is
    replaced the second time, and so is another model's, which may have a form that this one refuses.
    """
    ours_by_sent: dict[str, str] = {}
    for reply in messages:
        if isinstance(reply, ReplyEntry):
            for call in reply.calls:
                given = call.native.get(_CALL_ID)
                if reply.model != model or not given or given in ours_by_sent:
                    given = call.id
                ours_by_sent[given] = call.id
    return {ours: sent for sent, ours in ours_by_sent.items()}


def _convert(message: Message, model: str, call_ids: dict[str, str]) -> ai.ModelMessage:
    if isinstance(message, PromptEntry):
        images = [ai.BinaryContent(base64.b64decode(data), media_type=kind) for kind, data in message.images]
        text = prompt_text(message)
        return ai.ModelRequest([ai.UserPromptPart([*filter(None, [text]), *images] if images else text)])
    if isinstance(message, Result):
        outcome: Any = "success" if message.outcome == "completed" else "failed"
        return ai.ModelRequest([ai.ToolReturnPart(message.name, message.text, call_ids[message.call], outcome=outcome)])
    parts: list[ai.ModelResponsePart] = []
    for part in message.parts:
        native = part.native if message.model == model else {}
        if part.kind == "call":
            native = native | {_CALL_ID: call_ids[part.id]}
            parts.append(ai.ToolCallPart(part.name, arguments_of(part), **native))
        elif part.kind == "text" and part.text.strip():
            parts.append(ai.TextPart(part.text, **native))
        elif part.kind == "thinking" and native:
            parts.append(ai.ThinkingPart(part.text, **native))
    provider = next((getattr(part, "provider_name", None) for part in parts), None)
    said: Json = {"provider_name": provider}
    if message.model == model:
        said |= {name: value for name, value in message.native.items() if name in _NATIVE_OF_REPLY}
    return ai.ModelResponse(parts, **said)


def _server_text(error: Exception) -> str:
    """The library cuts an OpenRouter error down to its message, but the error that it came from is whole."""
    bodies = (getattr(each, "body", None) for each in (error.__cause__, error))
    return next(filter(None, map(server_words, bodies)), str(error))


def _explain(error: Exception, profile: Profile) -> UserError:
    status: int = getattr(error, "status_code", 0)
    server_text = _server_text(error)
    is_overfull = status in (0, 400, 413, 422) and _OVERFULL.search(server_text)
    if isinstance(error, errors.ModelContextWindowExceededError) or is_overfull:
        return Overfull()
    # OpenRouter refuses an image with 404, and llama.cpp with 500.
    if status in (400, 413, 415, 422) or (status in (404, 500) and _ABOUT_IMAGES.search(server_text)):
        return Refused(refusal(profile, 400 if status == 404 else status, server_text), server_text)
    if not status and isinstance(error, errors.ModelRequestRejectedError) and "OpenAIResponsesModel" in server_text:
        return UserError(needs_responses())
    if isinstance(error, errors.ModelEmptyResponseError):
        return _broken_off()
    if isinstance(error, errors.ModelConnectionError):
        return Passing(unreachable(profile), tr("The connection failed."), attempts=4)
    if (status in (408, 429) or status >= 500) and not isinstance(error, errors.ModelQuotaExceededError):
        wait = None
        with contextlib.suppress(ValueError):
            wait = float((getattr(error, "headers", None) or {}).get("retry-after", ""))
        if status == 429:
            brief = tr("The provider is limiting requests.")
        else:
            brief = tr("The model server reported an error.")
        return Passing(refusal(profile, status, server_text), brief, wait)
    if status >= 400:
        return UserError(refusal(profile, status, server_text))
    text = tr("The model failed: {reason}", reason=without_keys(server_text, profile.url)[:500])
    passing = errors.ModelUnavailableError, errors.ModelServerError, errors.ModelRateLimitError
    if isinstance(error, passing):
        return Passing(text, tr("The model server reported an error."))
    return Refused(text, server_text) if _ABOUT_IMAGES.search(server_text) else UserError(text)
