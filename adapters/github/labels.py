"""These rules find a reason for closing in a label, however it is spelt."""

import re

_EMOJI_CODE = re.compile(r"(?<![\w:]):[a-z0-9_+-]+:(?![\w:])")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+|\?")
_SCOPE = re.compile(r".*[:/\]]")
_OTHER_SCOPES = {
    *("area", "component", "feature", "module", "topic", "needs", "has"),
    *("not", "non", "no", "maybe", "possible", "possibly", "potential", "probable", "likely", "suspected", "?"),
}
"""After one of these, "duplicate" is a subject or a guess."""
_FILLER = (
    "(?:resolution|resolved|res|result|outcome|status|stat|state|closed|close|reason|triage|triaged|type|kind"
    "|issue|bug|report|marked|confirmed|as|is|[a-z])"
)
_DUPLICATE = "duplicated?|dupe?"
_DECLINED = (
    "wont ?fix|will not fix|invalid|not ?a ?bug|not planned|works ?for ?me|by design|as designed"
    "|(?:cannot|can not|cant) repro(?:duce)?|no repro|not reproducible"
)


def means_duplicate(label: str) -> bool:
    return _says(label, _DUPLICATE)


def means_declined(label: str) -> bool:
    return _says(label, _DECLINED)


def _says(label: str, phrases: str) -> bool:
    """The label must hold one of the phrases and otherwise only filler, after any scope such as `triage/`."""
    label = re.sub("['’]", "", _EMOJI_CODE.sub(" ", label)).strip(" ]")
    scope = match[0] if (match := _SCOPE.match(label)) else ""
    if _OTHER_SCOPES.intersection(_list_words(scope)):
        return False
    name = " ".join(_list_words(label.removeprefix(scope)))
    return bool(re.fullmatch(f"(?:{_FILLER} )*(?:{phrases})(?: {_FILLER})*", name))


def _list_words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]
