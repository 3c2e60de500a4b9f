"""Finding out what a host is, and so what to send it."""

import re
from typing import NamedTuple

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.remote.shell import HostShell

PYTHONS = "3.11", "3.12", "3.13", "3.14"
OWN_PYTHON = "3.12"
"""The one that is brought to a host with none of those."""
_PROCESSORS = {"x86_64": "x86_64", "amd64": "x86_64", "aarch64": "aarch64", "arm64": "aarch64"}
_GLIBCS = 17, 28, *range(31, 41)
"""Those that uv has a name for."""
_FITS = f"""
import ctypes, os, sqlite3, ssl, sys, zlib
sqlite3.connect(":memory:").execute("create virtual table t using fts5(a)")
version = "%d.%d" % sys.version_info[:2]
assert version in "{" ".join(PYTHONS)}".split() and sys.implementation.name == "cpython" and not sys.abiflags
print("python=%s %s" % (version, os.path.realpath(sys._base_executable)))
"""
_SCRIPT = f"""
echo "system=$(uname -s)"
echo "processor=$(uname -m)"
echo "glibc=$(getconf GNU_LIBC_VERSION 2>/dev/null)"
for name in python3 {" ".join(f"python{version}" for version in PYTHONS)} /opt/homebrew/bin/python3; do
    "$name" -I -c '{_FITS}' </dev/null 2>/dev/null && break
done
for name in tar gzip head; do command -v $name >/dev/null || echo "missing=$name"; done
command -v sha256sum >/dev/null || command -v shasum >/dev/null || echo missing=sha256sum
printf 'root=%s\\n' "$root"
"""


class HostFacts(NamedTuple):
    platform: str
    """As uv names it for wheels."""
    python_build: str
    """As uv names the Python that could be brought."""
    python_version: str
    python: str
    """The host's own program, if it will do."""
    root: str


async def survey(shell: HostShell) -> HostFacts:
    return facts_in(await shell.run(_SCRIPT))


def facts_in(printed: str) -> HostFacts:
    """Raise `UserError` for a system that is not supported."""
    found = dict(line.partition("=")[::2] for line in printed.splitlines())
    system = found.get("system", "")
    processor = _PROCESSORS.get(found.get("processor", ""))
    glibc = re.fullmatch(r"glibc 2\.(\d{1,3}).*", found.get("glibc", ""))
    if processor is None or system not in ("Linux", "Darwin") or (glibc and int(glibc[1]) < _GLIBCS[0]):
        described = " ".join(filter(None, map(found.get, ("system", "processor", "glibc"))))[:100]
        words = tr(
            "Its system is not supported: {system}. Loop Desktop needs Linux or macOS, on x86-64 or arm64.",
            system=described,
        )
        raise UserError(words)
    if missing := found.get("missing"):
        raise UserError(tr("It lacks the program {program}, which the set-up needs.", program=missing[:100]))
    if system == "Darwin":
        platform = f"{processor}-apple-darwin"
        kind = f"macos-{processor}-none"
    elif glibc:
        platform = f"{processor}-manylinux_2_{max(minor for minor in _GLIBCS if minor <= int(glibc[1]))}"
        kind = f"linux-{processor}-gnu"
    else:
        platform = f"{processor}-unknown-linux-musl"
        kind = f"linux-{processor}-musl"
    version, _, python = found.get("python", "").partition(" ")
    if version not in PYTHONS:
        version = OWN_PYTHON
        python = ""
    return HostFacts(platform, f"cpython-{OWN_PYTHON}-{kind}", version, python, found.get("root", "")[:500])
