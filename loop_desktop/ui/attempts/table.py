"""The row that each attempt has in the table."""

from loop_desktop.core.requests.attempts import Attempt, AttemptGroup, Phase
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.language import plural, tr
from loop_desktop.host.patterns import lazy_pattern
from loop_desktop.timeline.labels import dollars, duration
from loop_desktop.ui.widgets.figures_table import Column, TableCell

# The closing line of pytest, Jest, Vitest or Cargo.
_TESTS_FAILED = lazy_pattern(r"(?m)^(?:=+ | *Tests:? +|test result: .*; )?([1-9]\d{0,5}) failed(?:[,;]| in | \| | \()")


def columns() -> list[Column]:
    figures = (tr("Files"), 64), (tr("Lines"), 110), (tr("Time"), 84), (tr("Cost"), 90)
    words = Column(tr("Agent")), Column(tr("State"), 120), Column(tr("Check"), 140)
    return [*words, *(Column(title, width, is_figure=True) for title, width in figures)]


def name_of(group: AttemptGroup, attempt: Attempt) -> str:
    """Two that are alike get numbers."""
    name = agent_name(attempt.contender.name)
    if attempt.is_original:
        return tr("{agent} (original)", agent=name)
    alike = [each for each in group.attempts if each.contender.name == attempt.contender.name and not each.is_original]
    return f"{name} {alike.index(attempt) + 1}" if alike[1:] else name


def cells_of(group: AttemptGroup, attempt: Attempt) -> list[TableCell]:
    has_figures = bool(attempt.milliseconds or attempt.files)
    cost = "" if attempt.cost is None else "~" * attempt.is_cost_estimated + dollars(attempt.cost)
    lines = TableCell(f"+{attempt.added}", "success", f"−{attempt.removed}", "error")
    return [
        TableCell(name_of(group, attempt), aside=attempt.contender.model, agent=attempt.contender.name),
        _state(group, attempt),
        _check(attempt),
        TableCell(str(attempt.files) if has_figures else ""),
        lines if has_figures else TableCell(""),
        TableCell(duration(attempt.milliseconds) if attempt.milliseconds else ""),
        TableCell(cost),
    ]


def _state(group: AttemptGroup, attempt: Attempt) -> TableCell:
    phases = {
        Phase.MAKING: TableCell(tr("Starting"), "muted"),
        Phase.NOT_STARTED: TableCell(tr("Did not start"), "error"),
        Phase.DISCARDING: TableCell(tr("Discarded"), "muted"),
        Phase.DISCARDED: TableCell(tr("Discarded"), "muted"),
    }
    states = {
        "running": TableCell(tr("Working"), "accent"),
        "waiting": TableCell(tr("Needs you"), "warning", icon="hand"),
        "stopped": TableCell(tr("Stopped"), "muted"),
        "failed": TableCell(tr("Failed"), "error"),
    }
    if attempt.phase in phases:
        return phases[attempt.phase]
    if attempt.state in states and attempt.check not in ("queued", "running"):
        return states[attempt.state]
    if attempt.chat == group.winner:
        return TableCell(tr("Kept"), "success", icon="check")
    return TableCell(tr("Finished"))


def _check(attempt: Attempt) -> TableCell:
    return {
        "": TableCell(""),
        "queued": TableCell(tr("Queued"), "muted"),
        "running": TableCell(tr("Running"), "accent"),
        "passed": TableCell(tr("Passed"), "success", icon="circle-check"),
        "failed": TableCell(failure_of(attempt.check_output), "error", icon="circle-x"),
    }[attempt.check]


def failure_of(check_output: str) -> str:
    """A count is given only if one line says it. A check may run several suites, or one again."""
    counts = _TESTS_FAILED.findall(check_output)
    if len(counts) != 1:
        return tr("Failed")
    return plural(int(counts[0]), "{n} test failed", "{n} tests failed")
