"""Taking keys out of a text that goes to another provider."""

import os
import re

from loop_desktop.host.keys import known_keys

_SHORTEST = 12
_SECRET_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)$")
_VALUE = r"(?=[\w+/=.-]{0,200}\d)[\w+/=-]{16,}(?:\.[\w-]{8,})*(?![\w(\[])"
_NAMES = "KEY", "TOKEN", "SECRET", "PASSWORD", "key", "Key", "token", "Token", "secret", "Secret", "password"
_SHAPES = {
    "sk-": r"[\w-]{20,}",
    "k_live_": r"\w{16,}",
    **dict.fromkeys(("ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-"), r"[\w-]{20,}"),
    **dict.fromkeys(("hf_", "npm_", "gsk_", "xai-"), r"[A-Za-z0-9]{30,}"),
    **dict.fromkeys(("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    "AIza": r"[\w-]{30,}",
    "xox": r"[abpr]-[\w-]{10,}",
    "eyJ": r"[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]+",
    "-----BEGIN ": r"[A-Z ]*PRIVATE KEY-----(?:[\w+/=\s:,>\\]|-(?!----))*(?:-----END [A-Z ]*-----)?",
}
# Each pattern begins with its literal, which is what makes searching 100 MB affordable.
_PATTERNS = (
    *((start, re.compile(f"{start}{rest}"), "[key]") for start, rest in _SHAPES.items() if start != "sk-"),
    ("sk-", re.compile(r"sk-(?<![A-Za-z]sk-)" + _SHAPES["sk-"]), "[key]"),
    ("Bearer ", re.compile(f"Bearer {_VALUE}"), "Bearer [key]"),
    *((name, re.compile(rf"""({name}\\?["']? ?[=:] ?\\?["']?){_VALUE}"""), r"\1[key]") for name in _NAMES),
)


class Redactor:
    """It knows the keys that this process has met, those in its environment, and the usual shapes of others."""

    def __init__(self) -> None:
        named = (value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE.search(name))
        keys = known_keys() | {value for value in named if len(value) >= _SHORTEST}
        self._keys = sorted(keys, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, "[key]")
        for literal, pattern, replacement in _PATTERNS:
            if literal in text:
                text = pattern.sub(replacement, text)
        return text
