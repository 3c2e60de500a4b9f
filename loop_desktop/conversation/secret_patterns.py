"""Finding the secrets in a text by their shape, or by the name that they are given.

Each search begins with a literal, which is what makes searching 100 MB affordable.
"""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_SHAPES = {
    "sk-": r"(?<![A-Za-z]sk-)(?=[\w-]*\d)[\w-]{20,}",
    "k_live_": r"\w{16,}",
    "gh": r"[pousr]_[\w-]{20,}",
    "github_pat_": r"[\w-]{20,}",
    "glpat-": r"[\w-]{20,}",
    **dict.fromkeys(("hf_", "npm_", "gsk_", "xai-"), r"[A-Za-z0-9]{30,}"),
    **dict.fromkeys(("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    "AIza": r"[\w-]{30,}",
    "xox": r"[abpr]-[\w-]{10,}",
    "eyJ": r"[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]+",
    "-----BEGIN ": r"[A-Z ]*PRIVATE KEY-----(?:[\w+/=\s:,>\\]|-(?!----))*(?:-----END [A-Z ]*-----)?",
}
_AFTER = {
    "://": r"""[^\s/:@"'<>]{0,100}:(?P<value>[^\s/"<>]{1,200})@(?=[\w\[])""",
    "Bearer ": r"(?=[\w+/=.~-]{0,200}\d)(?P<value>[\w+/=~-]{12,}(?:\.[\w-]+)*)(?![\w(\[])",
    "uthorization": r"""\\?["']?\]? ?[:=,] ?\\?["']?(?i:basic|bearer|token) """
    r"(?=[a-z]*[A-Z\d_-])(?P<value>[\w+/=.~-]{6,})",
    "curl ": r"""[^\n]{0,200}?(?<= )(?:-u|--user) ["']?[^\s:"']+:(?P<value>[^\s"']+)""",
    "mysql": r"""(?:dump|admin)? [^\n|;&]{0,200}?(?<= )-p["']?(?P<value>[^\s"'`]{4,})""",
    "sshpass -p": r""" ?["']?(?P<value>[^\s"'`]+)""",
    "PASSWORD '": r"(?<= PASSWORD ')(?P<value>[^'\s]{4,})'",
    "IDENTIFIED BY '": r"(?P<value>[^'\n]+)'",
    "_PASSWORD'": r", ?'(?P<value>[^'\s]{4,})' ?\);",
    "ENV ": r"""[A-Z_]*(?:PASSWORD|SECRET|SECRET_KEY|API_KEY|TOKEN) +["']?(?P<value>[^\s"'=]{4,})""",
    "<password>": r"(?P<value>[^<\s]{4,})</password>",
    "machine ": r"\S+\s+login \S+\s+password (?P<value>\S+)",
    "ookie: ": r"""[^\n"']{0,200}?(?i:sess\w*|sid|token)=(?P<value>[\w%+/=.:-]{16,})""",
    "https://": r"(?=[A-Za-z_-]*\d)(?P<value>[\w-]{20,})@(?=\w)",
    "hooks.slack.com/services/": r"\w+/\w+/(?P<value>\w{20,})",
    "discord.com/api/webhooks/": r"\d+/(?P<value>[\w-]{20,})",
    "--password ": r"""["']?(?=[^\s"']*\d)(?P<value>[^\s"'-][^\s"']{3,})""",
}
_ASSIGNED = (
    r"""(?:\\?["']\]?|\*\*|`)?(?P<operator>[ \t]{0,20}(?::=|=>|=(?!=)|:(?!:))[ \t]{0,20})"""
    r"""(?:\\"(?P<escaped>(?:(?!\\").){1,300})\\"|[br]?"(?P<double>(?:\\.|[^"\\\n]){1,300})["]"""
    r"""|[br]?'(?P<single>[^'\n]{1,300})'"""
    r"""|`(?P<ticked>[^`\s]{1,300})`|(?P<bare>(?![\\bfru]?["'`])(?:[^\s\\`]|\\(?![nrt"]))+))"""
)
_WORDS = {"pass": "(?:word|wd|phrase)?", "pwd": "", "secret": "(?:_key_base)?", "token": "", "key": ""}
_SHAPE_PATTERNS = [(start, re.compile(f"{start}{rest}")) for start, rest in _SHAPES.items()]
_AFTER_PATTERNS = [(start, re.compile(f"{start}{rest}")) for start, rest in _AFTER.items()]
_NAME_PATTERNS = [
    (start, re.compile(f"(?P<name>{start}(?i:{ending})){_ASSIGNED}"))
    for word, ending in _WORDS.items()
    for start in (word, word.title(), word.upper())
]

_START_OF_NAME = re.compile(r"[\w.-]*$")
_LONGEST_NAME = 60
_SECRET_NAME = re.compile(
    r"(?i:.*(password|passwd|passphrase|secret|(secret|api|access|private|signing|encryption|master|app)[_.-]?key(_base)?"
    r"|(access|auth|api|bot|refresh|session)[_.-]?token))|[A-Z0-9_]+_(PASS|PWD|TOKEN)"
    r"|(?i:(.*[_.-])?(db|smtp|mail|email|mysql|pg|redis|admin|user|root|ftp|proxy|auth)[_.-]?(pass|pwd))"
)
_MAYBE_SECRET_NAME = re.compile(r"(?i).*(key|token|secret|password)")
_LIKE_A_KEY = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?=.*[^\W_]{8})[\w+/=-]{16,}(\.[\w-]{8,})*")
_NOT_PUBLIC = re.compile(r"(?i)(?!.*(public|primary|foreign|cache|idempotency|partition|sort|page|next)).*")
_STAND_IN = re.compile(
    r"\$[{(]?[A-Za-z_]\w*\b([:)}].*)?|\$[{(].*|[<{\[(].*|%\w+%|%\(?\w*\)?s|[*x.…•_-]+|.*\[key\].*|.*\{\w*\}.*|#\{.*"
    r"|(~|\.\.?|[A-Za-z]:)?[/\\][\w.-]+([/\\][\w. -]+)*/?|\w+://[^@]*"
    r"|[A-Z][A-Z_]*_(KEY|TOKEN|SECRET|PASSWORD)"
    r"|(?i:true|false|null|none|nil|undefined|yes|no|required|optional|final|str|string|bool|boolean|int|bytes|text|any"
    r"|(your|my)[_-].*(key|token|here)|.*(\.\.|xxx))",
    re.S,
)
_CODE = re.compile(
    r"[&*!@]?[A-Za-z_][\w]*((\.|::|->|\?\.)[A-Za-z_]\w*)*([(\[<].*|!)|[&*]?[A-Za-z_]\w*((\??\.|::|->)[A-Za-z_]\w*)+"
)
_IDENTIFIER = re.compile(r"[^\W\d]+|[a-z]\w*_\w*[a-z]|[A-Z][A-Z0-9]*(_[A-Z0-9]+)+|[A-Z]\w*([A-Z][a-z]{2,}){2}")
_PASSWORD_LIKE_CODE = re.compile(r"\w+[(\[<]\w*[)\]>]\w\S*")
"""No language goes on with a letter straight after a closing bracket."""
_NAME_IN_CODE = re.compile(r"pass|pw|secret|hash|^(value|undefined|unknown|never|number|object)$")
_CONNECTION = re.compile(r"\b(host|user|dbname|port)=[\w.-]+ $")
_CLOSING = ",;:)]}\"'"
_SHORTEST = 4


def secrets_in(text: str) -> Iterator[Span]:
    """Yield where each secret is. Spans may overlap."""
    for literal, pattern in _SHAPE_PATTERNS:
        if literal in text:
            yield from (found.span() for found in pattern.finditer(text))
    for literal, pattern in _AFTER_PATTERNS:
        if literal in text:
            yield from (
                found.span("value") for found in pattern.finditer(text) if not _STAND_IN.fullmatch(found["value"])
            )
    for literal, pattern in _NAME_PATTERNS:
        if literal in text:
            yield from filter(None, map(_assigned_secret, pattern.finditer(text)))


def is_secret_value(name: str, value: str) -> bool:
    """Judge a literal value, such as a string in JSON, by the name that it is given."""
    if len(value) < _SHORTEST or _STAND_IN.fullmatch(value) or value.lower() == name.lower():
        return False
    if _SECRET_NAME.fullmatch(name):
        # With spaces it is more likely a label or a description.
        return name.isupper() or " " not in value
    return bool(_MAYBE_SECRET_NAME.fullmatch(name) and _NOT_PUBLIC.fullmatch(name) and _LIKE_A_KEY.fullmatch(value))


def _assigned_secret(found: re.Match[str]) -> Span | None:
    before = _START_OF_NAME.search(found.string, max(0, found.start() - _LONGEST_NAME), found.start())
    assert before
    assert found.lastgroup
    name = before[0].lstrip("-") + found["name"]
    start, end = found.span(found.lastgroup)
    value = found[found.lastgroup]
    if found.lastgroup == "bare":
        opening = found.string[max(0, before.start() - 1) : before.start()]
        if not _is_setting(found, before.start(), name):
            value = _bare_value(value, name, found["operator"], is_in_address=opening in ("?", "&"))
        end = start + len(value)
    if is_secret_value(name, value):
        return start, end
    return None


def _is_setting(found: re.Match[str], start: int, name: str) -> bool:
    """Tell whether a plain word is a password in a settings file, where it needs no quotes, rather than code.

    That is `db.password=word` or an indented `password: word` with nothing else on the line, or a connection string.
    """
    word = found["bare"]
    if not (word.isascii() and word.isalpha() and word.islower()) or _NAME_IN_CODE.search(word):
        return False
    if not name.lower().endswith(("password", "passwd")):
        return False
    before = found.string[max(0, start - _LONGEST_NAME) : start].rpartition("\n")[2]
    if found["operator"] == "=" and _CONNECTION.search(before):
        return True
    if before.strip(" ") or found.string[found.end() : found.end() + 1] not in ("", "\r", "\n"):
        return False
    if before:
        return found["operator"] == ": "
    return found["operator"] == "="


def _bare_value(word: str, name: str, operator: str, *, is_in_address: bool) -> str:
    """Return a value that has no quotes, or nothing if it is code."""
    if is_in_address:
        return word.partition("&")[0].rstrip(_CLOSING)
    value = word.rstrip(_CLOSING).removesuffix(".")
    is_variable = name.isupper() and operator in ("=", ": ")
    if is_variable and operator == "=" and _PASSWORD_LIKE_CODE.fullmatch(value):
        return value
    if _CODE.fullmatch(value) and not (is_variable and value.endswith("!")):
        return ""
    if _IDENTIFIER.fullmatch(value) and (not is_variable or word.endswith((",", ")"))):
        return ""
    return value
