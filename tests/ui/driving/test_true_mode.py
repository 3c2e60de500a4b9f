"""The window names in full what an agent may do."""

import pytest

from loop_desktop.conversation.state import Choice, Option, Options
from loop_desktop.ui.widgets.select import Select


@pytest.mark.parametrize(
    ("mode", "switch", "shown"),
    [("agent", "off", "Agent"), ("agent", "on", "Agent · Allow All"), ("plan", "on", "Allow All")],
)
def test_the_composer_names_a_switch_that_stops_the_asking(user, mode, switch, shown):
    chat = user.begin()
    modes = Option("mode", "mode", "Mode", mode, (Choice("agent", "Agent"), Choice("plan", "Plan")))
    allow_all = Option("allow_all", "permissions", "Allow All", switch, (Choice("on", "On"), Choice("off", "Off")))
    chat.apply(Options((modes, allow_all)))
    user.until(lambda: user.composer.mode.label == shown)
    assert user.composer.mode.isVisible()


def test_settings_cut_no_modes_name_short(user):
    page = user.settings("agents")
    user.until(lambda: any(select.isVisible() for select in page.fields["agents"].findChildren(Select)))
    for select in page.fields["agents"].findChildren(Select):
        assert not select.isVisible() or select.width() >= select.sizeHint().width()
