"""Mermaid labels as models write them, reworded so that Mermaid draws what they say."""

import re

_IS_FLOWCHART = re.compile(r"^\s*(?:flowchart|graph)\b", re.M)
_TAGS = "a b br center code del div em font hr i img li ol p s script small span strong style sub sup u ul"
_GENERIC = re.compile(rf"<(?!/?(?:{'|'.join(_TAGS.split())})(?:\s[^<>]*)?/?>)(?=\w)")
_SHAPES = [
    *(("[(", ")]"), ("([", "])"), ("[[", "]]"), ("((", "))"), ("{{", "}}"), ("[/", "/]")),
    *(("[", "]"), ("(", ")"), ("{", "}")),
]
_LINE_START = r"^\s*(?:%%|style |classDef |linkStyle |click ).*"
_OPENER = re.compile(rf'{_LINE_START}|"[^"]*"|(?<=\w)[\[({{]|(?<=[->.=ox])\|(?P<edge>[^|"\n]+)\|', re.M)
_LABEL = re.compile(r'"[^"]*"|(?<=\w)\[[^\]\n"]*\]|(?<=\w)\([^)\n"]*\)|(?<=\w)\{[^}\n"]*\}|\|[^|\n"]*\|')


def with_literal_labels(source: str) -> str:
    """Keep a `<T>`, which would be dropped as a tag, and TeX, which would need another library."""
    source = re.sub(r"\$\$(.+?)\$\$", r"$\1$", source)
    if not _IS_FLOWCHART.search(source):
        return source
    return _LABEL.sub(lambda label: _GENERIC.sub("#lt;", label[0]), source)


def with_quoted_labels(source: str) -> str:
    """Quote a flowchart's bare labels, in which Mermaid takes brackets for shapes."""
    if not _IS_FLOWCHART.search(source):
        return source
    pieces = []
    done = 0
    position = 0
    while found := _OPENER.search(source, position):
        position = found.end()
        span = found.span("edge") if found["edge"] else None
        if found[0] in "[({":
            span = _label_at(source, found.start())
        if span:
            start, end = span
            pieces += [source[done:start], '"', source[start:end].replace('"', "#quot;"), '"']
            done = end
            position = max(position, end)
    return "".join(pieces) + source[done:]


def _label_at(source: str, position: int) -> tuple[int, int] | None:
    """Return where the bare label of the shape that opens here starts and ends."""
    line = source[position:].partition("\n")[0]
    depth = 0
    for end, character in enumerate(line, 1):
        depth += (character in "[({") - (character in "])}")
        if depth == 0:
            shape = line[:end]
            sizes = (len(opener) for opener, closer in _SHAPES if shape.startswith(opener) and shape.endswith(closer))
            size = next(sizes, 0)
            label = shape[size:-size]
            if not label.strip() or (label.startswith('"') and label.endswith('"')):
                return None
            return position + size, position + end - size
    return None
