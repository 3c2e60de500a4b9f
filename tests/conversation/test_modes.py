import pytest

from loop_desktop.conversation.modes import next_asking_mode
from loop_desktop.conversation.state import Choice, Option


def option(category, current, names):
    return Option(category, category, category, current, tuple(Choice(name, name) for name in names.split()))


CLAUDE = "default acceptEdits plan auto bypassPermissions"
CODEX = "read-only workspace-write agent agent-full-access"


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ([option("mode", "default", CLAUDE)], [("mode", "plan")]),
        ([option("mode", "plan", CLAUDE)], [("mode", "default")]),
        ([option("mode", "bypassPermissions", CLAUDE)], [("mode", "default")]),
        ([option("mode", "read-only", CODEX), option("planning", "off", "off plan")], [("planning", "plan")]),
        (
            [option("mode", "agent", CODEX), option("planning", "plan", "off plan")],
            [("mode", "read-only"), ("planning", "off")],
        ),
        ([option("mode", "m#plan", "m#agent m#plan m#autopilot")], [("mode", "m#agent")]),
        ([option("mode", "read-only", CODEX)], []),
        ([option("mode", "wild", "wild wilder")], []),
        ([option("model", "default", "default plan")], []),
    ],
)
def test_a_step_only_ever_leads_to_a_mode_that_asks(options, steps):
    assert next_asking_mode(options) == steps
