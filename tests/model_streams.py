"""A scripted reply as the events of each wire format, each after the phase that it belongs to."""

import json
import uuid

from tests import provider_rules


def _pieces(value, reply):
    text = value if isinstance(value, str) else json.dumps(value)
    return [text[start : start + reply.piece] for start in range(0, len(text), reply.piece)]


def _chat(reply, body):
    model = body["model"]
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "object": "chat.completion.chunk", "created": 1, "model": model}

    def chunk(finish=None, **delta):
        return head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield "", chunk(role="assistant")
    yield from (("thinking", chunk(reasoning_content=piece)) for piece in _pieces(reply.thinking, reply))
    yield from (("text", chunk(content=piece)) for piece in _pieces(reply.text, reply))
    for index, call in enumerate(reply.calls):
        function = {"name": call.name, "arguments": ""}
        yield "", chunk(tool_calls=[{"index": index, "id": call.id, "type": "function", "function": function}])
        for piece in _pieces(call.arguments, reply):
            yield "arguments", chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}])
    yield "", chunk("length" if reply.out_of_tokens else "tool_calls" if reply.calls else "stop")
    usage = {"prompt_tokens": reply.prompt_tokens, "completion_tokens": 20, "total_tokens": reply.prompt_tokens + 20}
    yield "", head | {"choices": [], "usage": usage | {"prompt_tokens_details": {"cached_tokens": reply.cached}}}
    yield "", "[DONE]"


def _responses(reply, body):
    model = body["model"]
    response = {"id": f"resp_{uuid.uuid4().hex}", "object": "response", "created_at": 1, "model": model, "output": []}
    output = []

    def item(start, done, phase, kind, value):
        at = {"item_id": f"{kind[:2]}_{uuid.uuid4().hex}", "output_index": len(output)}
        start = start | {"id": at["item_id"]}
        yield "", {"type": "response.output_item.added", "item": start, **at}
        at |= {"summary_index": 0} if phase == "thinking" else {"content_index": 0, "logprobs": []}
        if phase == "thinking":
            yield "", {"type": "response.reasoning_summary_part.added", "part": summary | {"text": ""}, **at}
        for piece in _pieces(value, reply):
            yield phase, {"type": f"response.{kind}.delta", "delta": piece, **at}
        output.append(start | done | {"status": "completed"})
        yield "", {"type": "response.output_item.done", "item": output[-1], **at}

    yield "", {"type": "response.created", "response": response | {"status": "in_progress"}}
    if reply.thinking:
        summary = {"type": "summary_text", "text": reply.thinking}
        start = {"type": "reasoning", "summary": []}
        yield from item(start, {"summary": [summary]}, "thinking", "reasoning_summary_text", reply.thinking)
    if reply.text:
        start = {"type": "message", "role": "assistant", "content": [], "status": "in_progress"}
        done = {"content": [{"type": "output_text", "text": reply.text, "annotations": []}]}
        yield from item(start, done, "text", "output_text", reply.text)
    for call in reply.calls:
        start = {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": ""}
        start |= {"namespace": call.namespace} if call.namespace else {}
        done = {"arguments": "".join(_pieces(call.arguments, reply))}
        yield from item(start, done, "arguments", "function_call_arguments", call.arguments)
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    usage |= {"input_tokens_details": {"cached_tokens": reply.cached}, "output_tokens_details": {"reasoning_tokens": 0}}
    status = "incomplete" if reply.out_of_tokens else "completed"
    details = {"incomplete_details": {"reason": "max_output_tokens"}} if reply.out_of_tokens else {}
    response |= {"status": status, "output": output, "usage": usage, **details}
    yield "", {"type": f"response.{status}", "response": response}


def _anthropic(reply, body):
    model = body["model"]
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model, "content": []}
    usage = {"input_tokens": 100 - reply.cached, "cache_read_input_tokens": reply.cached, "output_tokens": 0}
    if provider_rules.has_stale_thinking(body):
        dropped = {"type": "thinking_dropped", "reason": "prefix_binding_mismatch", "path": "messages.1.content.0"}
        message["input_transformations"] = [dropped]
    yield "", {"type": "message_start", "message": message | {"usage": usage}}
    blocks = [
        ("thinking", {"type": "thinking", "thinking": "", "signature": ""}, "thinking", "thinking", reply.thinking),
        ("text", {"type": "text", "text": ""}, "text", "text", reply.text),
    ]
    blocks = [block for block in blocks if block[-1]]
    for call in reply.calls:
        start = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        blocks.append(("arguments", start, "input_json", "partial_json", call.arguments))
    for index, (phase, start, kind, name, value) in enumerate(blocks):
        delta = {"type": "content_block_delta", "index": index}
        yield "", {"type": "content_block_start", "index": index, "content_block": start}
        for piece in _pieces(value, reply):
            yield phase, delta | {"delta": {"type": f"{kind}_delta", name: piece}}
        if phase == "thinking":
            yield "", delta | {"delta": {"type": "signature_delta", "signature": provider_rules.signature(body)}}
        yield "", {"type": "content_block_stop", "index": index}
    stop = "max_tokens" if reply.out_of_tokens else "tool_use" if reply.calls else "end_turn"
    yield "", {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 20}}
    yield "", {"type": "message_stop"}


def _gemini(reply, _):
    def chunk(parts, **fields):
        return {"candidates": [{"content": {"role": "model", "parts": parts}, **fields}]}

    yield from (("thinking", chunk([{"text": piece, "thought": True}])) for piece in _pieces(reply.thinking, reply))
    yield from (("text", chunk([{"text": piece}])) for piece in _pieces(reply.text, reply))
    calls = [{"functionCall": {"name": call.name, "args": call.arguments}} for call in reply.calls]
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120}
    yield "", chunk(calls or [{"text": ""}], finishReason="STOP") | {"usageMetadata": usage}


FORMATS = {"openai": _chat, "openai-responses": _responses, "anthropic": _anthropic, "gemini": _gemini}
