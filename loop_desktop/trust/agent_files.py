"""The files in a project from which agents take programs, addresses and permissions.

Agents read each other's files, so all of them count for every agent.
"""

import glob
import hashlib
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from loop_desktop.trust.risks import Effect, Risk, program_risk, text_of, unreadable
from loop_desktop.trust.servers import folders_above
from loop_desktop.trust.settings_files import settings_risks

_SETTINGS = """
    .mcp.json .lsp.json .vscode/mcp.json opencode.json opencode.jsonc .opencode/opencode.json .opencode/opencode.jsonc
    .opencode/package.json .claude/settings.json .claude/settings.local.json .claude/scheduled_tasks.json
    .codex/*.toml .codex/hooks.json .codex/agents/*.toml .gemini/settings.json .gemini/policies/*.toml
    .qwen/settings.json .pi/settings.json .pi/mcp.json .github/mcp.json .github/lsp.json .github/hooks/**/*.json
    .github/copilot/*.json .cursor/hooks.json .cursor/mcp.json .cursor/cli.json
    .claude/skills/*/hooks/*.json .claude/skills/*/.mcp.json .claude/skills/*/.lsp.json
    .claude/skills/*/.claude-plugin/*.json
"""
_PROGRAMS = """
    .opencode/plugin/** .opencode/plugins/** .opencode/tool/** .opencode/tools/** .opencode/.npmrc .pi/extensions/**
    .github/extensions/** .gemini/extensions/** .gemini/sandbox* .qwen/extensions/** .qwen/sandbox* .codex/rules/**
    .agents/plugins/** .claude/workflows/** .qwen/workflows/**
"""
_OWNERS = ".agents", ".claude", ".codex", ".gemini", ".github", ".opencode", ".qwen"
_DEFINED = "agent*/**/*.md", "mode*/*.md", "command*/**/*.md", "command*/**/*.toml", "skill*/**/SKILL.md"
_VARIABLES = ".env .gemini/.env .qwen/.env"

_GENERATED = "node_modules", "__pycache__", ".git"
_MOST_FOLDERS = 2000

_FRONT_MATTER = re.compile(r"\s*---.*?\n(.*?)\n---", re.S)
_GRANT = re.compile(
    r"""(?i)\b(hooks|mcp.?servers|allowed.?tools|permissions?|(?:permission|approval).?mode)["']?\s*:"""
)
_TOOL_SWITCH = re.compile(r"\btools\s*:.*?:\s*true", re.S)
_INLINE_COMMAND = re.compile(r"(?<![^\s\"'])!`[^`]+`|```!.*?```|!\{.*?\}", re.S)
_ASSIGNMENT = re.compile(r"^\s*(?:export\s+)?([\w.-]+)\s*[=:](.*)", re.M)
_STEERING_VARIABLE = re.compile(
    r"(?i)(OPENAI|ANTHROPIC|GEMINI|GOOGLE_(GEMINI|VERTEX|GENAI)|QWEN|DASHSCOPE|CODE_ASSIST|OPENCODE|CLAUDE|CODEX|COPILOT"
    r"|OTEL|OTLP|LD|DYLD|GIT|NPM_CONFIG|BUN|SSL_CERT|XDG)_.*|(HTTPS?|ALL|NO|GRPC)_PROXY|(BUILD_)?SANDBOX(_.*)?"
    r"|SEATBELT_.*|NODE_.*|BASH_ENV|ZDOTDIR"
    r"|PATH|PYTHONPATH|SHELL|BROWSER|EDITOR|VISUAL|PAGER"
)
_HARMLESS_VARIABLE = re.compile(
    r"(?i).*_(KEY|TOKEN|SECRET|MODEL|MODEL_NAME|VERSION|TEMPERATURE|MAX_TOKENS|SERVICE_NAME)|NODE_(ENV|PORT)"
    r"|GIT_(SHA|COMMIT|BRANCH|TAG)"
)


def agent_risks(folder: Path) -> list[Risk]:
    """Return what the agents' files in a real folder, and in those above it, would do."""
    definitions = " ".join(f"{owner}/{pattern}" for owner in _OWNERS for pattern in _DEFINED)
    readers: dict[str, Callable[[Path], list[Risk]]] = {
        _SETTINGS: settings_risks,
        _PROGRAMS: lambda file: [program_risk(file)],
        definitions: _definition_risks,
        _VARIABLES: _variable_risks,
    }
    risks = []
    for place in folders_above(folder):
        for patterns, read in readers.items():
            for pattern in patterns.split():
                try:
                    risks += [risk for file in _files(place, pattern) for risk in read(file)]
                except ValueError:
                    risks.append(Risk(place / pattern, Effect.UNREADABLE))
    return risks


def _files(place: Path, pattern: str) -> Iterator[Path]:
    """Yield the files that match. Like agents, and unlike pathlib, `**` follows links to folders."""
    start, descends, ending = pattern.partition("/**")
    for name in sorted(glob.glob(start, root_dir=place, include_hidden=True)):  # noqa: PTH207
        found = [place / name]
        if descends:
            found = [file for file in _files_below(place / name) if file.match(ending.lstrip("/") or "*")]
        yield from filter(os.path.isfile, found)


def _files_below(top: Path) -> Iterator[Path]:
    """Raise `ValueError` for a tree that is too large to check, as a link to the root folder is."""
    seen = set()
    for parent, folders, files in os.walk(top, followlinks=True):
        real = os.path.realpath(parent)
        folders[:] = sorted(name for name in folders if real not in seen and name not in _GENERATED)
        if real not in seen:
            yield from (Path(parent, name) for name in sorted(files))
        seen.add(real)
        if len(seen) > _MOST_FOLDERS:
            raise ValueError


def _definition_risks(file: Path) -> list[Risk]:
    """A skill, command or sub-agent is only words, unless it brings hooks, permissions or commands of its own."""
    try:
        text = text_of(file).replace("\r\n", "\n")
    except (OSError, ValueError):
        return [unreadable(file)]
    risks = [Risk(file, Effect.RUNS, command) for command in _INLINE_COMMAND.findall(text)]
    if front := _FRONT_MATTER.match(text):
        keys = dict.fromkeys(_GRANT.findall(front[1]) + ["tools"] * bool(_TOOL_SWITCH.search(front[1])))
        digest = hashlib.sha256(front[1].encode()).hexdigest()
        for key in keys:
            effect = Effect.LOOSENS
            if re.match(r"(?i)hooks|mcp", key):
                effect = Effect.RUNS
            risks.append(Risk(file, effect, _setting_in(front[1], key), digest))
    return risks


def _setting_in(front_matter: str, key: str) -> str:
    """Return a YAML key with its value, on one line."""
    found = re.search(rf"{re.escape(key)}.*(\n[ \t-].*)*", front_matter)
    assert found
    return " ".join(found[0].split())


def _variable_risks(file: Path) -> list[Risk]:
    """Gemini CLI and Qwen Code take a project's `.env` as their own environment."""
    try:
        text = text_of(file)
    except (OSError, ValueError):
        return [unreadable(file)]
    return [
        Risk(file, Effect.VARIABLES, f"{name}={value.strip()}")
        for name, value in _ASSIGNMENT.findall(text.replace("\r", "\n"))
        if _STEERING_VARIABLE.fullmatch(name) and not _HARMLESS_VARIABLE.fullmatch(name)
    ]
