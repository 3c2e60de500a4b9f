"""What Codex's apps put around a prompt, and the marks that its models write into a reply for them to act on."""

import re
from typing import NamedTuple

_FENCE = r"(?P<fence>^ {0,3}(?P<ticks>`{3,}|~{3,}).*?(?:^ {0,3}(?P=ticks)|\Z))"
_MARKS = re.compile(
    _FENCE + r"|^<oai-mem-citation>.*?(?:</oai-mem-citation>|\Z)"
    r"|(?<!`)<oai-mem-citation>\s*<citation_entries>.*?</oai-mem-citation>"
    r"| ?\ue200\w*cite\ue202[^\ue201\n]*\ue201"
    r"|^::(?P<directive>[a-z][a-z-]*)\{(?P<fields>[^\n]*)\}[ \t]*$",
    re.S | re.M,
)
_PLAN = re.compile(_FENCE + r"|^<proposed_plan>[ \t]*\n(?P<plan>.*?)(?:^</proposed_plan>|\Z)", re.S | re.M)
_FIELD = re.compile(r'(\w+)=(?:"((?:\\.|[^"\\])*)"|(\S+))')
_HINTS = "<oai-mem-citation>", "\ue200", "::"
_REQUEST = re.compile(r"^## My request( for Codex)?:", re.M)
_CONTEXT = re.compile(r"\s*(?:<[\w-]+[ >]|# [^\n]+:[ \t]*\r?\n|\Z)")
_COMMENTS = re.compile(r"^# [\w ]+ comments:\s*\n(.*?)(?=^# [^\n]+:$|\Z)", re.S | re.M)
_COMMENT_HEAD = re.compile(r"^## Comment \d+\nFile: (.+)\n(?:Side: .*\n)?Lines?: (.+)\nComment:$", re.M)


def typed_text(prompt: str) -> str:
    """Return a prompt without the context that an app put before it. Comments made there are the user's, and stay."""
    marker = _REQUEST.search(prompt)
    if marker is None:
        return prompt
    context = prompt[: marker.start()]
    if not _CONTEXT.match(context) and not (marker[1] and context.lstrip().startswith("# ")):
        return prompt
    request = prompt[marker.end() :].lstrip()
    if comments := [_COMMENT_HEAD.sub(r"\1:\2", section).strip() for section in _COMMENTS.findall(context)]:
        return "\n\n".join([request.rstrip(), *comments]).lstrip()
    return request


class ReplyText(NamedTuple):
    before: str
    plan: str = ""
    after: str = ""

    @property
    def prose(self) -> str:
        """What the user's view of the reply holds: the plan is an item of its own there."""
        return " ".join(f"{self.before} {self.after}".split()) if self.plan else self.before


def reply_text(text: str) -> ReplyText:
    """Return a reply without its marks, cut around the plan that it proposes."""
    if any(hint in text for hint in _HINTS):
        text = _MARKS.sub(_in_words, text).rstrip()
    if "<proposed_plan>" in text:
        for found in _PLAN.finditer(text):
            if found["plan"]:
                return ReplyText(text[: found.start()].rstrip(), found["plan"].strip(), text[found.end() :].strip())
    return ReplyText(text)


def _in_words(mark: re.Match[str]) -> str:
    """Most directives only press a button in the app. Those that say something keep their words."""
    if mark["fence"]:
        return mark[0]
    found = _FIELD.findall(mark["fields"] or "")
    fields = {name: re.sub(r'\\(["\\])', r"\1", quoted) or bare for name, quoted, bare in found}
    place = ":".join(filter(None, (fields.get("file"), fields.get("start"))))
    heading = []
    if fields.get("title"):
        heading.append(f"**{fields['title'].strip()}**")
    if place:
        heading.append(f"`{place}`")
    paragraphs = " ".join(heading), fields.get("body"), fields.get("summary"), fields.get("url")
    return "".join(f"\n{paragraph}\n" for paragraph in paragraphs if paragraph)
