"""The manual's table of what works with which agent. It chooses the agents for each scenario, so it cannot drift."""

import pytest

from tests.agents.setups import SETUPS
from tests.shared_data import ROOT


def table():
    """Return each row's cells by agent, under the row's name."""
    section = (ROOT / "docs" / "agents.md").read_text("utf-8").partition("## What works with which agent")[2]
    lines = [line for line in section.partition("\n## ")[0].splitlines() if line.startswith("|")]
    head, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    return {row[0]: dict(zip(head[1:], row[1:], strict=True)) for row in rows}


def works(row, *, yes=True):
    """Run a test with the agents whose cell in this row begins with "Yes", or else with the others."""
    cells = table()[row]
    return only(*(setup.key() for setup in SETUPS if cells[setup.name].startswith("Yes") == yes))


def only(*ids):
    setups = [setup for setup in SETUPS if setup.key() in ids]
    return pytest.mark.parametrize("agent", setups, ids=[setup.key() for setup in setups], indirect=True)
