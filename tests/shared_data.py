"""Real transcripts and cases live outside the repository, in `../shared/data`. Tests skip where it is absent."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared" / "data"
NO_DATA = "the real transcripts are not here"
"""The reason that every such test gives, by which they are counted at the end of a run."""


def shared(name):
    if not (DATA / name).exists():
        pytest.skip(f"{NO_DATA}: {name}")
    return DATA / name


def or_skipped(parameters):
    """Return a test's parameters, or one that skips it if the data gave none."""
    return parameters or [pytest.param(None, id="none", marks=pytest.mark.skip(reason=NO_DATA))]


def cases_in(name, is_wanted=bool):
    path = DATA / "cases" / name
    lines = path.read_bytes().splitlines() if path.exists() else []
    return or_skipped([pytest.param(case, id=case["id"]) for case in map(json.loads, lines) if is_wanted(case)])


def rendering_cases(kind):
    return cases_in("rendering.jsonl", lambda case: case["kind"] == kind)
