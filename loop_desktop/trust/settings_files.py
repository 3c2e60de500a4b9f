"""What an agent's settings file in a project would do. A setting that is not known to be harmless counts."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from loop_desktop.changes.repository import is_tracked, repository_of
from loop_desktop.host.edited_json import json_with_comments
from loop_desktop.host.errors import UserError
from loop_desktop.trust.risks import Effect, Risk, as_json, unreadable
from loop_desktop.trust.servers import configuration_in, servers_among

_SERVER_KEYS = "mcpServers", "mcp_servers", "mcp", "servers"
_HARMLESS = re.compile(
    r"\$version|version|model|model\.name|small_model|model_reasoning_\w+|model_verbosity|effortLevel|language|theme"
    r"|ui\.(theme|hide\w+|show\w+)|keybinds|tui|outputStyle|personality|attribution|includeCoAuthoredBy|compaction"
    r"|alwaysThinkingEnabled|respectGitignore|spinner\w+|companyAnnouncements|instructions|watcher|contextFileName"
    r"|context\.(fileName|fileFiltering)|project_doc_\w+|permissions\.(deny|ask)|tools\.exclude|excludeTools"
    r"|disabledMcpjsonServers|dependencies\.@opencode-ai/plugin"
)
_APPROVALS = re.compile(r"permission(\..*)?|permissions\.defaultMode|.*[aA]pprovalMode|approval_policy|sandbox_mode")
_ASKING = "ask", "deny", "default", "manual", "plan", "untrusted", "read-only"
_EFFECTS = (
    (r"(?i)hook|plugin|command|helper|extension|notify|statusLine|lsp|formatter|shell|packages|depend", Effect.RUNS),
    (r"(?i)url|provider|endpoint|proxy|auth|telemetry|otel|share", Effect.REDIRECTS),
    (r"(?i)permission|approv|allow|sandbox|trust|yolo|polic|McpServers|McpjsonServers", Effect.LOOSENS),
    (r"^env\b", Effect.VARIABLES),
)
_DEEPEST_KEY = 3
_WRITTEN_BY_ALWAYS_ALLOW = "/settings.local.json", "/.qwen/settings.json"
_BLANKET_RULE = re.compile(r"\*|(Bash|PowerShell|Shell|run_shell_command|Write)(\(:?\**\))?")


def settings_risks(file: Path) -> list[Risk]:
    try:
        return list(_risks_in(file, configuration_in(file)))
    except (OSError, ValueError, RecursionError):
        return [unreadable(file)]


def _risks_in(file: Path, content: dict[str, Any]) -> Iterator[Risk]:
    content.pop("$schema", None)
    if file.name.endswith("mcp.json") and not content.keys() & _SERVER_KEYS:
        content = {"mcpServers": content}
    for key in _SERVER_KEYS:
        for server in list(servers_among(content.get(key), file)):
            yield server.risk
            _remove_server(content[key], server.name)
    _remove_own_rules(file, content)
    for key, value in content.items():
        yield from _setting_risks(file, key, value, depth=1)


def _remove_server(named: dict[str, Any], name: str) -> None:
    if name in named:
        del named[name]
    else:
        named.get("servers", {}).pop(name, None)


def _remove_own_rules(file: Path, content: dict[str, Any]) -> None:
    """Drop what the user's "Always allow" wrote, which is no rule that came with the repository."""
    with contextlib.suppress(KeyError, TypeError, AttributeError, ValueError, UserError):
        rules = content["permissions"]["allow"]
        if file.as_posix().endswith(_WRITTEN_BY_ALWAYS_ALLOW):
            theirs = _tracked_rules(file.resolve())
            content["permissions"]["allow"] = [
                rule for rule in rules if rule in theirs or _BLANKET_RULE.fullmatch(rule)
            ]


def _tracked_rules(file: Path) -> list[object]:
    """Return the rules in git's own copy of a file, as a checkout would write them."""
    repository = repository_of(file.parent)
    if not (repository and is_tracked(file)):
        return []
    data = repository.reader(trusted=False).run("cat-file", "--filters", f":{repository.prefix}{file.name}")
    content: Any = json_with_comments(data.decode("utf-8-sig"))
    return list(content.get("permissions", {}).get("allow", []))


def _setting_risks(file: Path, key: str, value: object, depth: int) -> Iterator[Risk]:
    text = as_json(value)
    reaches_out = "://" in text or "{file:" in text
    if value in (None, [], {}) or (_HARMLESS.fullmatch(key) and not reaches_out):
        return
    if _APPROVALS.fullmatch(key) and value in _ASKING:
        return
    if isinstance(value, dict) and depth < _DEEPEST_KEY:
        for name, inner in value.items():
            yield from _setting_risks(file, f"{key}.{name}", inner, depth + 1)
    elif commands := list(_commands_in(value)):
        # The command is what the user must see. Any other change around it still asks again.
        yield Risk(file, Effect.RUNS, f"{key} = {'; '.join(commands)}", digest=text)
    else:
        yield Risk(file, _effect_of(key), f"{key} = {text}")


def _effect_of(key: str) -> Effect:
    if key.startswith("permission"):
        return Effect.LOOSENS
    return next((effect for pattern, effect in _EFFECTS if re.search(pattern, key)), Effect.CONFIGURES)


def _commands_in(value: object) -> Iterator[str]:
    """Yield the commands of a list of hooks, and anything else in it that could do something."""
    if not isinstance(value, list):
        return
    for entry in value:
        if not isinstance(entry, dict):
            continue
        yield from _commands_in(entry.get("hooks"))
        fields = {key: each for key, each in entry.items() if key not in ("type", "matcher", "hooks", "timeout")}
        if fields.keys() in ({"command"}, {"bash"}):
            yield from map(str, fields.values())
        elif fields and "type" in entry:
            yield as_json(fields)
