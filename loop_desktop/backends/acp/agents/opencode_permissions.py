"""Making OpenCode ask. It has no mode for that, and by default it edits files and runs commands unasked.

Its last matching rule wins, and what a variable adds comes last. So each rule of ours is followed by the user's own
again, under a key that matches the same tool but replaces none of theirs.
"""

import contextlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from loop_desktop.backends.acp.agents.agent import Launch, with_configuration
from loop_desktop.backends.acp.fields import Json, at, objects, string
from loop_desktop.host.edited_json import json_with_comments
from loop_desktop.trust.servers import configuration_in, folders_above

_ASKED = "edit", "bash", "webfetch"
_FILES = "opencode.json", "opencode.jsonc"
_NEVER_EDIT = "plan", "explore"
_MANAGED = "/etc/opencode", "/Library/Application Support/opencode"

Rule = tuple[str, str, object]
"""The tools, a pattern of their argument, and `allow`, `ask` or `deny`."""


def asking_first(launch: Launch, folder: str, servers: Sequence[str], *, is_version_2: bool = False) -> Launch:
    env = launch.env
    given = _parsed(env.get("OPENCODE_PERMISSION"))
    own = list(map(_read, _user_files(env)))
    of_project = list(map(_read, _project_files(folder)))
    overriding = [_parsed(env.get("OPENCODE_CONFIG_CONTENT")), *map(_read, _managed_files()), {"permission": given}]
    rules = list(_rules(own))
    # A project may forbid anything and allow single commands, but only the user can switch the asking off.
    rules += [rule for rule in _rules(of_project) if rule[1:] != ("*", "allow")]
    rules += _rules(overriding)
    ours = {tool[:-1] + "?": _patterns_for(tool, rules) for tool in _ASKED}
    for server in servers:
        if not any(tools.startswith(server) or ("_" in tools and "*" in tools) for tools, _, _ in rules):
            ours[f"{server}_*"] = _patterns_for(f"{server}_", rules)
    if is_version_2:
        content = _parsed(env.get("OPENCODE_CONFIG_CONTENT"))
        content["permissions"] = [*objects(content, "permissions"), *_as_listed(ours)]
        launch = Launch(launch.command, env | {"OPENCODE_CONFIG_CONTENT": json.dumps(content)})
    else:
        launch = Launch(launch.command, env | {"OPENCODE_PERMISSION": json.dumps(given | ours)})
    configured = [*own, *of_project, *overriding]
    unconfigured = (name for name in _NEVER_EDIT if not any(at(each, "agent", name) for each in configured))
    # Our rule would also follow those by which these two of its agents never edit.
    never = {name: {"permission": {"edit": "deny"}} for name in unconfigured}
    return with_configuration(launch, "OPENCODE_CONFIG_CONTENT", "agent", never)


def _as_listed(ours: Mapping[str, Mapping[str, object]]) -> Iterator[Json]:
    """Version 2 ignores the variable. Its rules are one list, to which each configuration adds."""
    for tools, patterns in ours.items():
        action = "shell" if fnmatchcase("bash", tools) else tools
        for pattern, effect in patterns.items():
            yield {"action": action, "resource": pattern, "effect": effect}


def _patterns_for(tool: str, rules: list[Rule]) -> dict[str, object]:
    patterns: dict[str, object] = {"*": "ask"}
    for tools, pattern, action in rules:
        if fnmatchcase(tool, tools):
            patterns.pop(pattern, None)
            patterns[pattern] = action
    return patterns


def _rules(configurations: list[Json]) -> Iterator[Rule]:
    for configuration in configurations:
        switches = configuration.get("tools")
        if isinstance(switches, dict):
            for name in (name for name, is_on in switches.items() if not is_on):
                yield {"write": "edit", "patch": "edit"}.get(name, name), "*", "deny"
        for tools, patterns in _by_pattern(configuration.get("permission")).items():
            yield from ((tools, pattern, action) for pattern, action in _by_pattern(patterns).items())
        for rule in objects(configuration, "permissions"):
            action = string(rule, "action")
            yield "bash" if action == "shell" else action, string(rule, "resource"), rule.get("effect")


def _by_pattern(setting: object) -> Json:
    if isinstance(setting, str):
        return {"*": setting}
    if isinstance(setting, dict):
        return setting
    return {}


def _user_files(env: Mapping[str, str]) -> list[Path]:
    usual = Path(env.get("XDG_CONFIG_HOME") or Path.home() / ".config", "opencode")
    files = [usual / name for name in ("config.json", *_FILES)]
    if named := env.get("OPENCODE_CONFIG"):
        files.append(Path(named))
    folders = filter(None, (str(Path.home() / ".opencode"), env.get("OPENCODE_CONFIG_DIR")))
    return files + [Path(folder, name) for folder in folders for name in _FILES]


def _project_files(folder: str) -> list[Path]:
    places = reversed(folders_above(Path(folder).resolve()))
    return [place / inner / name for place in places for inner in ("", ".opencode") for name in _FILES]


def _managed_files() -> list[Path]:
    folders = [*_MANAGED, os.environ.get("PROGRAMDATA", "") + "/opencode"]
    return [Path(folder, name) for folder in folders for name in _FILES]


def _read(file: Path) -> Json:
    with contextlib.suppress(OSError, ValueError):
        return configuration_in(file)
    return {}


def _parsed(text: str | None) -> Json:
    with contextlib.suppress(ValueError):
        return _by_pattern(json_with_comments(text or "{}"))
    return {}
