"""What real providers refuse, so that the scripted server refuses it too.

The rules come from pydantic-ai's model profiles, which its authors check against the live services, from Anthropic's
vision guide, from Ollama's server, and from the refusals that users quote in public bug reports (the number of tools,
their names and schemas, and the length of a call's id). They are written out here so that they do not follow the code
under test.
"""

import base64
import hashlib
import io
import json
import re

TEXT_ONLY = "text-only"
"""A model with this in its name takes no images."""
UNVERIFIED = "unverified"
"""A model with this in its name belongs to an organization that OpenAI gives no summaries."""
_NO_REASONING = "gpt-4", "gpt-3.5", "claude-3-5"
_TOOLS_NEED_RESPONSES = "gpt-5.4", "gpt-5.6", "gpt-6"
_ONLY_ADAPTIVE = "claude-opus-4-7", "claude-opus-4-8", "claude-opus-5", "claude-sonnet-5"
_ADAPTIVE = "claude-sonnet-4-6", "claude-opus-4-6", *_ONLY_ADAPTIVE
_BINDS_THINKING = "claude-opus-5-5", "claude-sonnet-5-5"


def broken_rule(provider, body):
    """Return the provider's complaint about a request, or an empty string."""
    rules = {"openai": _chat, "openai-responses": _responses, "anthropic": _anthropic}.get(provider)
    return next((fault for check in (_tools, _images, rules) if check for fault in check(body)), "")


def objects_in(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from objects_in(inner)


def images_in(body):
    """Return the declared type and the base64 of each."""
    found = []
    for part in objects_in(body.get("messages") or body.get("input")):
        if part.get("type") == "base64":
            found.append((part["media_type"], part["data"]))
        for url in (part.get("url"), part.get("image_url")):
            if isinstance(url, str) and url.startswith("data:"):
                found.append(tuple(url.removeprefix("data:").split(";base64,")))
    return found


def hides_thinking(body):
    """Current models think, but show none of it unless they are asked for a summary."""
    if "input" in body and body["model"].startswith(("gpt-5", "gpt-6")):
        return not body.get("reasoning", {}).get("summary")
    return body["model"].startswith(_ONLY_ADAPTIVE) and body.get("thinking", {}).get("display") != "summarized"


def signature(body):
    """Anthropic binds a thinking block to what came before it."""
    opening = [body.get("system"), body.get("tools"), body["messages"][:1]]
    said = [part.get("text") or part.get("name") for part in objects_in(opening)]
    return hashlib.sha256(json.dumps([text for text in said if isinstance(text, str)]).encode()).hexdigest()


def has_stale_thinking(body):
    signed = (part["signature"] for part in objects_in(body["messages"]) if part.get("type") == "thinking")
    return body["model"].startswith(_BINDS_THINKING) and any(each != signature(body) for each in signed)


def _tools(body):
    tools = [tool.get("function", tool) for tool in body.get("tools") or ()]
    if len(tools) > 128:
        yield "Invalid 'tools': array too long. Expected an array with maximum length 128."
    if len({tool["name"] for tool in tools}) < len(tools):
        yield "tools: Tool names must be unique."
    for number, tool in enumerate(tools):
        schema = tool.get("parameters") or tool.get("input_schema")
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", tool["name"]):
            yield f"Invalid tool name {tool['name']}: string does not match pattern."
        if schema.get("type") != "object" or {"oneOf", "anyOf", "allOf"} & set(schema):
            yield f"Invalid schema for function {tool['name']}: it must be an object, with no union at the top level."
        if "input_schema" in tool:
            if not all(re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", key) for key in schema.get("properties", ())):
                yield f"tools.{number}.custom.input_schema.properties: Property keys should match pattern"
        elif any(part.get("type") == "array" and "items" not in part for part in objects_in(schema)):
            yield f"Invalid schema for function '{tool['name']}': array schema missing items."


def _images(body):
    images = images_in(body)
    if images and TEXT_ONLY in body["model"]:
        yield "Invalid content type. image_url is only supported by certain models."
    if len(images) > 100:
        yield "Too many images: at most 100 are allowed."
    for declared, data in images:
        from PIL import Image

        try:
            with Image.open(io.BytesIO(base64.b64decode(data))) as image:
                if Image.MIME[image.format] != declared:
                    yield f"The image was specified using the {declared} media type, but does not appear to be one."
                if max(image.size) > (2000 if len(images) > 20 else 8000):
                    yield "At least one of the image dimensions exceed max allowed size."
        except OSError:
            yield "Could not process image"
        if len(data) > 5 << 20:
            yield "image exceeds 5 MB maximum"


def _paired(calls, results):
    if sorted(calls) != sorted(results) or len(set(calls)) < len(calls):
        yield f"Each tool call must be followed by one result: {calls} against {results}."


def _chat(body):
    model, effort = body["model"], body.get("reasoning_effort")
    if effort and model.startswith(_NO_REASONING):
        yield "Unrecognized request argument supplied: reasoning_effort"
    if body.get("tools") and model.startswith(_TOOLS_NEED_RESPONSES) and effort != "none":
        yield f"Function tools with reasoning_effort are not supported for {model}. Please use /v1/responses instead."
    if "max_tokens" in body and model.startswith(("gpt-5", "gpt-6")):
        yield "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    calls, results = [], []
    for message in [*body["messages"], {"role": "end"}]:
        if message["role"] == "tool":
            results.append(message["tool_call_id"])
            continue
        yield from _paired(calls, results)
        calls, results = [call["id"] for call in message.get("tool_calls", ())], []
        if any(len(call) > 40 for call in calls):
            yield "Invalid tool call id: string too long. Expected a string with maximum length 40."
        if message["role"] == "assistant" and not calls and message.get("content") is None:
            yield "Invalid value for 'content': expected a string, got null."


def _responses(body):
    items, reasoning = body["input"], body.get("reasoning", {})
    if reasoning and body["model"].startswith(_NO_REASONING):
        yield "Unsupported parameter: 'reasoning.effort' is not supported with this model."
    if reasoning.get("summary") and UNVERIFIED in body["model"]:
        yield "Your organization must be verified to generate reasoning summaries."
    if body.get("max_output_tokens", 16) < 16:
        yield "Invalid 'max_output_tokens': integer below minimum value."
    kinds = "function_call", "function_call_output"
    yield from _paired(*([item["call_id"] for item in items if item.get("type") == kind] for kind in kinds))
    for item, following in zip(items, [*items[1:], {"role": "user"}], strict=True):
        if item.get("type") == "reasoning" and following.get("role") == "user":
            yield f"Item '{item['id']}' of type 'reasoning' was provided without its required following item."


def _anthropic(body):
    messages = body["messages"]
    if "max_tokens" not in body:
        yield "max_tokens: Field required"
    if (messages[0]["role"], messages[-1]["role"]) != ("user", "user"):
        yield "The conversation must begin and end with a user message."
    if sum("cache_control" in part for part in objects_in(body)) > 4:
        yield "A maximum of 4 blocks with cache_control may be provided."
    yield from _anthropic_thinking(body)
    calls = []
    for message in messages:
        content = message["content"]
        blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
        if not blocks or any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            yield "messages: text content blocks must contain non-whitespace text"
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if any(block["type"] != "tool_result" for block in blocks[: len(results)]):
            yield "tool_result blocks must come first in their message."
        yield from _paired(calls, results)
        calls = [block["id"] for block in blocks if block["type"] == "tool_use"]


def _anthropic_thinking(body):
    model, thinking = body["model"], body.get("thinking", {})
    kind = thinking.get("type")
    if model.startswith("claude") and not model.startswith(_ADAPTIVE):
        if kind == "adaptive" or (kind == "enabled" and model.startswith(_NO_REASONING)):
            yield f"{model} does not support {kind} thinking."
        if "effort" in body.get("output_config", {}) and not model.startswith("claude-opus-4-5"):
            yield "This model does not support the effort parameter."
    if kind == "enabled" and model.startswith(_ONLY_ADAPTIVE):
        yield '"thinking.type.enabled" is not supported for this model.'
    if kind == "disabled" and model.startswith("claude-opus-5-5"):
        yield '"thinking.type.disabled" is not supported for this model.'
    if kind == "enabled" and not 1024 <= thinking["budget_tokens"] < body["max_tokens"]:
        yield "max_tokens must be greater than thinking.budget_tokens, which is at least 1024."
    if has_stale_thinking(body) and thinking.get("block_binding", {}).get("prefix_mismatch_behavior") != "drop_block":
        yield "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
