"""Real transcripts and cases live outside the repository, in `../shared/data`. Tests skip where it is absent."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared" / "data"


def shared(name):
    if not (DATA / name).exists():
        pytest.skip(f"the shared data set is not here: {name}")
    return DATA / name


def rendering_cases(kind):
    path = DATA / "cases" / "rendering.jsonl"
    if not path.exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason="the shared data set is not here"))]
    cases = [json.loads(line) for line in path.read_bytes().splitlines()]
    return [pytest.param(case, id=case["id"]) for case in cases if case["kind"] == kind]
