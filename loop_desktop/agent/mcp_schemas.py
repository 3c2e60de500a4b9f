"""An MCP tool's schema in a form that providers take."""

from typing import Any

from loop_desktop.host.json_rpc import Json

_NOT_AT_THE_TOP = "oneOf", "anyOf", "allOf", "not", "enum", "$schema", "$ref"
"""Anthropic and OpenAI refuse a tool whose schema begins with one of these."""
_DEEPEST = 4


def acceptable_schema(schema: Json) -> Json:
    """Return one object with the parameters of all its alternatives. The server still checks what it is sent."""
    properties, required = _parameters(schema, schema, _DEEPEST)
    flat = {key: value for key, value in schema.items() if key not in _NOT_AT_THE_TOP}
    flat |= {"type": "object", "properties": properties}
    if required:
        flat["required"] = required
    mended: Json = _with_items(flat)
    return mended


def _parameters(schema: Any, root: Json, depth: int) -> tuple[Json, list[str]]:
    """Return the properties that a schema can have, and the names of those that it always needs."""
    if not isinstance(schema, dict) or not depth:
        return {}, []
    properties = dict(_member(schema, "properties", dict))
    required = list(_member(schema, "required", list))
    for part in [*_member(schema, "allOf", list), _referred_to(schema, root)]:
        more, needed = _parameters(part, root, depth - 1)
        properties = more | properties
        required += needed
    choices = [*_member(schema, "anyOf", list), *_member(schema, "oneOf", list)]
    alternatives = [_parameters(choice, root, depth - 1) for choice in choices]
    forms: dict[str, list[Any]] = {}
    for more, needed in alternatives:
        required += (name for name in needed if all(name in others for _, others in alternatives))
        for name, form in more.items():
            if form not in forms.setdefault(name, []):
                forms[name].append(form)
    for name, each in forms.items():
        properties.setdefault(name, {"anyOf": each} if each[1:] else each[0])
    return properties, list(dict.fromkeys(map(str, required)))


def _member(schema: Json, key: str, kind: type) -> Any:
    return schema[key] if isinstance(schema.get(key), kind) else kind()


def _referred_to(schema: Json, root: Json) -> Any:
    match _member(schema, "$ref", str).split("/"):
        case ["#", group, name]:
            return _member(root, group, dict).get(name)
    return None


def _with_items(schema: Any) -> Any:
    """JSON Schema lets an array say nothing of its items, but OpenAI does not."""
    if isinstance(schema, list):
        return [_with_items(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    mended = {key: _with_items(value) for key, value in schema.items()}
    kind = schema.get("type")
    if kind == "array" or (isinstance(kind, list) and "array" in kind):
        mended.setdefault("items", {})
    return mended
