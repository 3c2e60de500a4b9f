"""Expanding very large tool rows: how long the first screen takes, against a tenth of the size."""

import json
from collections.abc import Callable
from statistics import median

from benchmarks.stage import Stage, milliseconds
from loop_desktop.conversation.messages import FileChange, Message, Role, ToolCall, ToolKind, ToolResult, ToolStatus
from loop_desktop.timeline.rows import Key

DONE = ToolStatus.SUCCESS
RUNS = 5


def command(output: str, name: str = "c") -> ToolCall:
    return ToolCall(
        name, "bash", ToolKind.COMMAND, f"make {name}", {"command": "make"}, DONE, ToolResult(name, text=output)
    )


def rewrite(lines: int, salt: int) -> ToolCall:
    old, new = ("".join(f"value_{n} = {verb}({n}, {salt})\n" for n in range(lines // 2)) for verb in ("load", "fetch"))
    return ToolCall("c", "edit", ToolKind.EDIT, "big.py", {}, DONE, changes=(FileChange("big.py", old, new),))


CASES: dict[str, Callable[[int, int], list[ToolCall]]] = {
    "result": lambda tenths, salt: [
        command(f"{salt} compiled one more module of the project, all fine\n" * 100_000 * tenths)
    ],
    "coloured": lambda tenths, salt: [
        command(f"{salt} \x1b[32mcompiled\x1b[0m one more module of the project\n" * 100_000 * tenths)
    ],
    "line": lambda tenths, salt: [command(f'{{"k":{salt}}}, ' * 55_556 * tenths)],
    "diff": lambda tenths, salt: [rewrite(2000 * tenths, salt)],
    "batch": lambda tenths, salt: [command("ok", f"c{n or ''}") for n in range(200 * tenths)],
}


def expanding(calls: list[ToolCall]) -> float:
    """Return the longer of the two steps: opening the batch and, if it has one call, opening that."""
    stage = Stage([Message("a", Role.ASSISTANT, tuple(calls))])
    keys = [Key("a", "batch", "c"), Key("a", "tool", "c")][: 1 if len(calls) > 1 else 2]
    longest = max(milliseconds(lambda key=key: stage.view.toggle(key)) for key in keys)
    stage.view.colouring.slices.clear()
    stage.view.close()
    return longest


def measure() -> dict[str, float]:
    figures = {}
    for name, build in CASES.items():
        pairs = [(expanding(build(1, salt)), expanding(build(10, RUNS + salt))) for salt in range(RUNS)]
        small, large = (median(times) for times in zip(*pairs, strict=True))
        figures |= {name: large / small, f"{name}_ms": large, f"{name}_base_ms": small}
    return figures | {"longest_ms": max(figures[f"{name}_ms"] for name in CASES)}


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
