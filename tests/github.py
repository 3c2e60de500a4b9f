"""A GitHub for tests. As a program, this is a scripted `gh`.

With the path of a real `gh` in LOOP_DESKTOP_TEST_GH, the tests use that, and the stand-in for GitHub in ../shared.
"""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

ADDRESS = "https://github.com/example/project"
LOG = (
    "\ufeff2026-01-01T00:00:00.0Z Current runner version\n2026-01-01T00:00:00.0Z ##[group]Run pytest\n##[endgroup]\n"
    "\x1b[31mE       assert 4 == 3\x1b[0m\n##[error]Process completed with exit code 1.\nCleaning up\n"
)
TROUBLES = {
    "signed-out": (4, "To get started with GitHub CLI, please run:  gh auth login"),
    "bad-token": (1, "HTTP 401: Bad credentials"),
    "rate-limited": (1, "GraphQL: API rate limit exceeded for user ID 1."),
    "offline": (1, "error connecting to api.github.com"),
}


def _git(folder, *words):
    return subprocess.run(["git", *words], cwd=folder, capture_output=True, text=True, check=False).stdout.strip()


class GitHub:
    """It becomes the project's `origin`. Checks are pending after each push."""

    def __init__(self, folder, project, monkeypatch):
        self.folder, self.origin = folder, folder / "origin.git"
        self.real = os.environ.get("LOOP_DESKTOP_TEST_GH")
        if self.real:
            monkeypatch.setenv("GH", self.real)
            self.do("up", project)
        else:
            (folder / "bin").mkdir(parents=True)
            script = shlex.join([sys.executable, "-S", __file__, str(folder)])
            (folder / "bin/gh").write_text(f'#!/bin/sh\nexec {script} "$@"\n')
            (folder / "bin/gh").chmod(0o755)
            (folder / "requests").touch()
            (folder / "state.json").write_text(json.dumps({"pulls": [], "results": {}, "threads": [], "trouble": ""}))
            _git(folder, "init", "--bare", "-b", "main", "origin.git")
            _git(project, "remote", "add", "origin", f"{ADDRESS}.git")
            _git(project, "config", f"url.{self.origin}.insteadOf", f"{ADDRESS}.git")
            _git(project, "push", "-u", "origin", "main")
        monkeypatch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)

    requests = property(lambda self: len((self.folder / "requests").read_text().splitlines()))
    state = property(lambda self: json.loads((self.folder / "state.json").read_text()))

    def do(self, verb, *words):
        if self.real:
            from tests.shared_data import ROOT

            tool = (ROOT / ".." / "shared" / "tools" / "github-host").resolve()
            subprocess.run([tool, verb, self.folder, *map(str, words)], check=True)
            return
        state = self.state
        if verb == "trouble":
            state["trouble"] = "".join(words)
        elif verb == "comment":
            comments = {"nodes": [{"author": {"login": "reviewer"}, "body": words[2]}]}
            state["threads"].append({"isResolved": False, "path": words[0], "line": words[1], "comments": comments})
        elif verb != "down":
            state["results"][_git(self.origin, "rev-parse", state["pulls"][-1]["headRefName"])] = verb
        (self.folder / "state.json").write_text(json.dumps(state))


def _answer(folder, state, words):
    options = dict(word[2:].partition("=")[::2] for word in words if word.startswith("--"))
    if words[:2] == ["repo", "view"]:
        path = words[2].removeprefix("github.com/")
        parent = None if path == "example/project" else {"name": "project", "owner": {"login": "example"}}
        return json.dumps({"nameWithOwner": path, "defaultBranchRef": {"name": "main"}, "parent": parent})
    if words[:2] == ["pr", "list"]:
        return json.dumps([pull for pull in state["pulls"] if options.get("head") in (None, pull["headRefName"])])
    if words[:2] == ["pr", "create"]:
        owner, _, branch = options["head"].rpartition(":")
        pull = {"number": len(state["pulls"]) + 1, "title": options["title"], "body": sys.stdin.read(), "state": "OPEN"}
        pull |= {"headRefName": branch, "baseRefName": options["base"], "isDraft": "draft" in options}
        pull |= {"headRepositoryOwner": {"login": owner or "example"}, "repository": options["repo"]}
        state["pulls"].append(pull | {"url": f"{ADDRESS}/pull/{pull['number']}", "mergeable": "MERGEABLE"})
        (folder / "state.json").write_text(json.dumps(state))
        return state["pulls"][-1]["url"]
    if words[:2] == ["pr", "view"]:
        pull = state["pulls"][int(words[2]) - 1]
        head = _git(folder / "origin.git", "rev-parse", pull["headRefName"])
        result = {"fail": "FAILURE", "pass": "SUCCESS"}.get(state["results"].get(head), "")
        check = {"name": "test", "conclusion": result, "detailsUrl": f"{ADDRESS}/actions/runs/1/job/2"}
        reviews = [{"state": "COMMENTED"} for _ in state["threads"]]
        return json.dumps(pull | {"headRefOid": head, "statusCheckRollup": [check], "reviews": reviews})
    if words[:2] == ["api", "graphql"]:
        return "\n".join(map(json.dumps, state["threads"]))
    return LOG if words[0] == "api" else sys.exit("could not find key")


def main(folder, *words):
    state = json.loads((folder / "state.json").read_text())
    if words[0] != "config":
        with (folder / "requests").open("a") as requests:
            print(*words[:2], file=requests)
    if state["trouble"]:
        status, message = TROUBLES[state["trouble"]]
        print(message, file=sys.stderr)
        sys.exit(status)
    sys.stdout.buffer.write(_answer(folder, state, list(words)).encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
