"""The kinds of tool that agents share under various names, beyond reading, writing, editing and commands."""

from typing import Any

from msgspec.structs import replace

from loop_desktop.backends.decisions import with_decision
from loop_desktop.conversation.messages import Step, ToolCall, ToolKind
from loop_desktop.host.patterns import lazy_pattern

_NAMES = {
    ToolKind.SEARCH: "codebase_search codesearch find glob google_web_search grep grep_search list list_directory ls "
    "search_file_content tool_search toolsearch web_search web_search_call websearch",
    ToolKind.FETCH: "fetch web_fetch webfetch",
    ToolKind.SKILL: "activate_skill load_skill skill",
    ToolKind.TASK: "agent delegate_to_agent invoke_agent spawn_agent subagent task",
    ToolKind.PLAN: "taskcreate taskupdate todo_write todowrite update_plan write_todos",
    ToolKind.WAIT: "bashoutput taskoutput wait_agent",
    ToolKind.MESSAGE: "followup_task send_input send_message sendmessage",
    ToolKind.DISMISS: "close_agent killbash killshell taskstop",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_TARGETS = {
    ToolKind.SEARCH: ("pattern", "query", "path", "dir_path"),
    ToolKind.FETCH: ("url",),
    ToolKind.SKILL: ("skill", "name", "handle"),
    ToolKind.TASK: ("description", "message", "prompt"),
    ToolKind.PLAN: ("subject",),
    ToolKind.WAIT: (),
    ToolKind.MESSAGE: ("summary", "message", "content"),
    ToolKind.DISMISS: (),
}
_MCP_NAME = lazy_pattern(r"mcp__(.+?)__(.+)|mcp[_.]([^_.]+)[_.](.+)")


def with_shared_kind(call: ToolCall) -> ToolCall:
    """Return a call of no particular kind as one of the shared kinds, if its name is known."""
    if call.kind is not ToolKind.OTHER:
        return with_decision(call)
    if named_by_server := _MCP_NAME.fullmatch(call.name):
        server, tool = filter(None, named_by_server.groups())
        return as_mcp_call(call, server, tool)
    kind = _KINDS.get(call.name.lower())
    if call.name == "write_stdin" and isinstance(call.arguments, dict) and not call.arguments.get("chars"):
        kind = ToolKind.WAIT
    if kind is None:
        return with_decision(call)
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    named = (arguments.get(name) for name in _TARGETS[kind])
    target = next((value for value in named if value and isinstance(value, str)), call.target)
    if kind is ToolKind.PLAN:
        steps = _steps(arguments.get("todos") or arguments.get("plan"))
    else:
        steps = ()
    return replace(call, kind=kind, target=target, steps=steps)


def as_mcp_call(call: ToolCall, server: str, tool: str) -> ToolCall:
    return replace(call, kind=ToolKind.MCP, target=f"{server}: {tool.replace('_', ' ')}")


def after_task_call(steps: tuple[Step, ...], call: ToolCall) -> tuple[Step, ...]:
    """Return a to-do list that is kept by one call for each change, with tasks numbered from 1."""
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    if call.name.lower() == "taskcreate":
        return (*steps, Step(str(arguments.get("subject", ""))))
    if call.name.lower() != "taskupdate":
        return ()
    return tuple(
        Step(str(arguments.get("subject") or step.text), str(arguments.get("status") or step.status))
        if str(number) == str(arguments.get("taskId"))
        else step
        for number, step in enumerate(steps, 1)
    )


def _steps(entries: Any) -> tuple[Step, ...]:
    if not isinstance(entries, list):
        return ()
    return tuple(
        Step(str(entry.get("content") or entry.get("step") or entry.get("description") or ""), str(entry.get("status")))
        for entry in entries
        if isinstance(entry, dict)
    )
