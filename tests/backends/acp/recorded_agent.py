"""Plays an agent's side of a recording: each prompt gets what the next recorded prompt got."""

import json
import sys
from copy import deepcopy
from pathlib import Path


def exchanges(path, *methods):
    """Yield each recorded request with everything up to and including its answer."""
    records = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    for start, record in enumerate(records):
        if record["dir"] == "out" and record["msg"].get("method") in methods:
            during = []
            for later in records[start + 1 :]:
                during.append(later)
                if later["dir"] == "in" and "method" not in later["msg"] and later["msg"]["id"] == record["msg"]["id"]:
                    yield record["msg"], during
                    break


def play(path):
    prompts, session = exchanges(path, "session/prompt"), None
    for request in map(json.loads, sys.stdin.buffer):
        if "method" not in request or "id" not in request:
            continue
        method = request["method"].replace("resume", "load")
        asked, during = next(prompts if method == "session/prompt" else exchanges(path, method))
        recorded = asked["params"].get("sessionId")
        session = session or recorded or during[-1]["msg"]["result"].get("sessionId")
        for message in (
            deepcopy(record["msg"]) for record in during[:-1] if record["dir"] == "in" and "method" in record["msg"]
        ):
            if recorded and message["params"].get("sessionId") in (recorded, session):
                message["params"]["sessionId"] = session if message["params"]["sessionId"] == recorded else "other"
            print(json.dumps(message), flush=True)
            if "id" in message:
                sys.stdin.buffer.readline()
        print(json.dumps(during[-1]["msg"] | {"id": request["id"]}), flush=True)


if __name__ == "__main__":
    play(sys.argv[1])
