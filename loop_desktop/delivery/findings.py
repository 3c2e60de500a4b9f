"""Asking an agent to review a diff, and putting what it says on the diff's lines."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from loop_desktop.changes.review import Diffs, ReviewedFile
from loop_desktop.conversation.changes import Comment
from loop_desktop.host.errors import UserError
from loop_desktop.markup.patches import FilePatch, Stretch

LONGEST_DIFF = 200_000
LONGEST_FILE = 60_000
MOST_FILES = 300
MOST_FINDINGS = 100
_MOST_NAMED = 500
_MOST_ATTEMPTS = 200
_LONGEST_ASIDE = 200
"""More words than this around the findings are worth showing too."""

REVIEW_REQUEST = (
    "Review the attached changes.diff, which another agent made in this folder. Look for bugs, security problems, "
    "missing cases and anything that does not do what was asked. You may read files. Do not run commands, change "
    "files or ask questions. Each line of the diff begins with its number in the new file, or for a removed line in "
    'the old one. Answer with only this JSON: {"findings": [{"path": "src/a.py", "line": 12, "text": "What is wrong, '
    'and what to do about it."}]}. Add "removed": true to a finding on a removed line. If all is well, give an '
    "empty list."
)


class WrittenDiff(NamedTuple):
    text: str
    patches: dict[str, FilePatch]
    """By path, those that it holds."""
    left_out: int = 0
    """How many files it only names, or holds in part."""


def written(diffs: Diffs, files: Sequence[ReviewedFile]) -> WrittenDiff:
    """Return the files' changes as an agent gets them, as far as there is room. This waits for git."""
    parts: list[str] = []
    patches: dict[str, FilePatch] = {}
    named: list[str] = []
    cut = 0
    room = LONGEST_DIFF
    for file in files:
        difference = file.difference
        status = " from ".join(filter(None, (difference.status, difference.renamed_from)))
        heading = f"=== {difference.path} ({status}, +{difference.added} -{difference.removed})"
        if room <= 0 or len(parts) >= MOST_FILES:
            named.append(heading)
            continue
        try:
            patch = FilePatch(b"") if difference.is_binary else diffs.patch(file)
        except UserError:
            named.append(heading)
            continue
        patches[difference.path] = patch
        text = "\n".join([heading, *(line for hunk in patch.hunks() for line in _numbered(patch, hunk))])
        if len(text) > LONGEST_FILE:
            text = f"{text[:LONGEST_FILE]}\n[The rest of this file's changes is left out.]"
            cut += 1
        parts.append(text)
        room -= len(text)
    if named:
        parts.append("\n".join([f"These {len(named)} files changed too, but are left out:", *named[:_MOST_NAMED]]))
    return WrittenDiff("\n\n".join(parts), patches, len(named) + cut)


def findings_in(reply: str, patches: Mapping[str, FilePatch], agent: str) -> list[Comment]:
    """Return the findings in their places. If that loses anything, the whole reply comes first, without a path."""
    listed, around = _listed_in(reply)
    placed = [_placed(each, patches, agent) for each in (listed or [])[:MOST_FINDINGS]]
    findings = [finding for finding in placed if finding]
    if listed is None or len(findings) < len(listed) or around > _LONGEST_ASIDE:
        findings.insert(0, Comment(os.urandom(6).hex(), "", reply.strip(), "", author=agent))
    return findings


def _numbered(patch: FilePatch, hunk: Stretch) -> Iterator[str]:
    yield "@@"
    for place, number in _numbers(patch, hunk):
        yield f"{number or '':>5} {patch.lines[place]}"


def _numbers(patch: FilePatch, stretch: Stretch) -> Iterator[tuple[int, int]]:
    """Yield each line's place, and its number in the new file, or for a removed one in the old."""
    old, new = patch.numbers_at(stretch.start)
    for place in range(*stretch):
        sign = patch.signs[place]
        yield place, old if sign == "-" else new
        old += bool(old) and sign != "+"
        new += bool(new) and sign != "-"


def _listed_in(reply: str) -> tuple[list[object] | None, int]:
    """Return the last list of findings in a reply, and how much text there is beside it."""
    starts = [match.start() for match in re.finditer(r'\{\s*"\w+"\s*:|\[\s*\{|\A\s*\[', reply)][:_MOST_ATTEMPTS]
    found: tuple[list[object] | None, int] = None, 0
    end = 0
    for start in starts:
        if start < end:
            continue
        text = reply[start:].lstrip()
        try:
            value, length = json.JSONDecoder(strict=False).raw_decode(text)
        except (ValueError, RecursionError):
            continue
        end = len(reply) - len(text) + length
        listed = value.get("findings") if isinstance(value, dict) else value
        if isinstance(listed, list):
            others = sum(len(str(each)) for each in value.values() if each is not listed) if value is not listed else 0
            found = listed, len(reply) - length + others
    return found


def _placed(finding: object, patches: Mapping[str, FilePatch], agent: str) -> Comment | None:
    """Put a finding on its line. If the diff lacks that, it goes on its file, or else above all files."""
    if not isinstance(finding, dict):
        return None
    text = finding.get("text")
    named = str(finding.get("path") or finding.get("file") or "")
    path = _known_path(named, patches)
    line = re.match(r"\d{1,9}", str(finding.get("line")))
    if not (isinstance(text, str) and text.strip() and named):
        return None
    wanted = int(line[0]) if line else 0
    if path and not wanted:
        return Comment(os.urandom(6).hex(), path, text.strip(), "", author=agent)
    address = f"{named}:{wanted}" if wanted else named
    beside_the_diff = Comment(os.urandom(6).hex(), path, f"{address}: {text.strip()}", "", author=agent)
    if not path:
        return beside_the_diff
    patch = patches[path]
    stretches = patch.hunks() if patch.separate_hunks else [Stretch(0, len(patch.lines))]
    is_removed = finding.get("removed") is True or not patch.signs.strip("-")
    for stretch in stretches:
        for place, number in _numbers(patch, stretch):
            if number == wanted and (patch.signs[place] == "-") == is_removed:
                quoted = patch.lines[place]
                return Comment(
                    os.urandom(6).hex(), path, text.strip(), quoted, wanted, wanted, is_removed, author=agent
                )
    return beside_the_diff


def _known_path(written_as: str, patches: Mapping[str, FilePatch]) -> str:
    """Agents also give whole paths, and those of git's `a/` and `b/`."""
    path = "/" + written_as.replace("\\", "/")
    return max((known for known in patches if path.endswith("/" + known)), key=len, default="")
