"""The whole benchmark: `python -m benchmarks [--json] [PART ...]`. Each part runs in a fresh process and home."""

import argparse
import compileall
import json
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.targets import TARGETS, Target
from tests.cores import end_cores

ROOT = Path(__file__).resolve().parent.parent


@contextmanager
def display() -> Iterator[dict[str, str]]:
    """Yield the environment for a display: the user's, else an Xvfb of our own."""
    if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        yield {}
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield {"DISPLAY": f":{int(server.stdout.readline())}"}
        finally:
            server.terminate()


def run(part: str, screen: dict[str, str]) -> dict[str, float]:
    print(f"Measuring {part}…", file=sys.stderr)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        homes = {"HOME": home, "USERPROFILE": home, "LOOP_DESKTOP_HOME": str(Path(home) / "ours")}
        command = [sys.executable, "-m", f"benchmarks.{part}"]
        try:
            environment = os.environ | screen | homes
            done = subprocess.run(command, stdout=subprocess.PIPE, env=environment, cwd=ROOT, check=True)
        finally:
            end_cores(Path(home))
    return json.loads(done.stdout)


def line(target: Target, figures: dict[str, float]) -> str:
    if target.figure not in figures:
        return f"| {target.title} | {target.wording} | not measured here | |"
    value = figures[target.figure]
    verdict = "" if target.holds(value) else " **missed**"
    return (
        f"| {target.title} | {target.wording} | {value:.3g}{target.unit}{verdict} | {target.detail.format(**figures)} |"
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(TARGETS)}; default: all")
    parser.add_argument("--json", action="store_true", help="print every figure as JSON instead of a Markdown table")
    options = parser.parse_args()
    if unknown := set(options.parts) - TARGETS.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    # As an installation does. With PYTHONDONTWRITEBYTECODE set, every launch would otherwise compile the source again.
    compileall.compile_dir(ROOT / "loop_desktop", quiet=1)
    with display() as screen:
        results = {}
        if not options.json:
            print(
                f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
            )
            print("\n| Measure | Target | Result | Detail |\n|---|---|---|---|")
        for part in options.parts or TARGETS:
            results[part] = run(part, screen)
            if not options.json:
                print("\n".join(line(target, results[part]) for target in TARGETS[part]), flush=True)
    if options.json:
        print(json.dumps(results, indent=2))
    measured = (
        (t, figures[t.figure]) for part, figures in results.items() for t in TARGETS[part] if t.figure in figures
    )
    return 0 if all(target.holds(value) for target, value in measured) else 1


if __name__ == "__main__":
    sys.exit(main())
