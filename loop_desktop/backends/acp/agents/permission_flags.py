"""The words of an agent's command that make it skip approvals. They are never carried into a later chat."""

import re
from collections.abc import Sequence
from pathlib import PurePath

_SWITCH = re.compile(
    r"-s?ys?|--(yolo|full-auto|auto|autopilot|assisted-approval|skip-trust|trust-folder|force|always-approve)"
    r"|--(allow-)?dangerously-.*|--(allow|trust)-all.*|--auto-?approve|--yes(-always)?"
)
_WITH_A_VALUE = re.compile(r"--(permission|permission-?[mM]ode|approval-?[mM]ode|mode|ask-for-approval)")
_WITH_VALUES = re.compile(r"--(allowed-?[tT]ools|allow-tool|allow-url|trust-tools|policy|admin-policy)")
_SETTING = re.compile(r"(approval_policy|approvals_reviewer|sandbox_mode|default_permissions)=.*", re.S)
_VARIABLE = re.compile(r"(INITIAL_AGENT_MODE|OPENCODE_PERMISSION|COPILOT_ALLOW_ALL)=.*", re.S)
_PACKAGE_RUNNERS = "npx", "bunx", "pnpx"


def without_permission_flags(command: Sequence[str]) -> tuple[str, ...]:
    kept: list[str] = []
    words = list(command)
    while words:
        word = words.pop(0)
        name, has_value, _ = word.partition("=")
        if _is_for_a_package_runner(kept):
            kept.append(word)
        elif _WITH_A_VALUE.fullmatch(name):
            del words[: int(not has_value)]
        elif _WITH_VALUES.fullmatch(name):
            while words and not has_value and not words[0].startswith("-"):
                del words[0]
        elif word in ("-c", "--config") and words and _SETTING.fullmatch(words[0]):
            del words[0]
        elif not (_SWITCH.fullmatch(name) or _VARIABLE.fullmatch(word)):
            kept.append(word)
    return tuple(kept)


def _is_for_a_package_runner(before: list[str]) -> bool:
    """In `npx -y PACKAGE`, the option only agrees to the download."""
    programs = [word for word in before if not word.startswith("-")]
    return bool(programs) and PurePath(programs[-1]).stem in _PACKAGE_RUNNERS
