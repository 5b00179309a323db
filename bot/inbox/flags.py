"""This module tells which reports are likely urgent, and which are junk."""

import re
from typing import NamedTuple

from adapters.tracker import Record
from models.domain.events import Attached, Commented
from models.text.forms import is_unfilled
from models.text.markup import visible_text
from models.text.spam import is_spam

READ = 4000
"""This many characters of a description are searched."""

_REGRESSION = r"""
    (?<!linear\ )(?<!logistic\ )(?<!non-)(?<!not\ a\ ) regress(?:ion|ed)
    (?!\ (?:tests?|testing|suite|model|analysis|range|window))
"""
_EARLIER = r"(?:the\ )?(?:previous|earlier|older)\ (?:version|release)s? | (?:version\ |release\ )?v?\d+(?:\.\w+)+"
_USED_TO_WORK = rf"""
    (?<!\bis\ )(?<!\bbe\ )(?<!\bare\ ) used\ to\ (?:work(?!\ (?:out|around))|compile\ fine|build\ fine)
  | (?:worked|was\ working) (?:\ (?:fine|well|correctly|perfectly|ok))?
    \ (?:before\ (?:the\ )?(?:updat|upgrad)\w+ | (?:in|with|on|until|before)\ (?:{_EARLIER}))
"""
_SAYS_REGRESSION = rf"""
    (?:is|be|like|'s)\ a\ (?:\w+\ )?{_REGRESSION} | regression\ (?:from|since|in\ v?\d\S*) | regressed | {_USED_TO_WORK}
"""
_BROKE = r"""
    no\ longer\ (?:works?|working|compiles?|builds?|starts?|opens?|loads?) | stopped\ working
  | (?:broken?|breaks?|fails?|crash(?:es)?)\ (?:since|after\ (?:the\ )?(?:updat|upgrad)\w+)
"""
_ATTACK = r"""
    CVE-\d{4}-\d{4,} | security\ (?:issue|problem|bug|hole|flaw|risk|vulnerability)
  | (?:remote|arbitrary)\ code\ execution
  | (?:sql|command|shell)\ injection | cross-site\ (?:scripting|request\ forgery) | privilege\ escalation
  | (?:path|directory)\ traversal | auth(?:entication)?\ bypass
"""
_SECURITY = rf"""
    {_ATTACK} | vulnerab(?:le|ility|ilities) | xss | csrf | ssrf | rce | (?<![\w.])security(?=[]:])
  | (?:password|token|credential|secret)s?\ (?:is\ |are\ )?(?:leak\w*|exposed)
  | leaks?\ (?:the\ )?(?:password|credential)s?
"""


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE | re.VERBOSE)


class _Signs(NamedTuple):
    """A description is long and quotes much, so only plain statements count there."""

    label: re.Pattern[str]
    title: re.Pattern[str]
    description: re.Pattern[str]


_URGENT = {
    "security": _Signs(_words("security|vulnerability|sec-(?:critical|high)"), _words(_SECURITY), _words(_ATTACK)),
    "regression": _Signs(
        _words(_REGRESSION),
        _words(f"{_REGRESSION}|{_BROKE}|{_USED_TO_WORK}"),
        _words(_SAYS_REGRESSION),
    ),
}
_NOT_STATED = re.compile(r"```.*?(?:```|\Z)|^ *(?:#|>|[-*] \[[ xX]\])[^\n]*", re.DOTALL | re.MULTILINE)
"""Code, headings, quotations and check boxes are not the reporter's own statements."""
_DENIAL = re.compile(r"(?:\b(?:not|no|never|if|whether)|n't)\b[^.,;:!?\n]{0,25}\Z", re.IGNORECASE)
_QUESTION = re.compile(r"[^.!\n]{0,40}\?")


class Flags(NamedTuple):
    urgent: tuple[str, ...] = ()
    junk: str = ""


def flags_of(record: Record) -> Flags:
    """Junk is never urgent. A form counts as filled once its reporter has added to it."""
    report = record.report
    if is_spam(record.title, report.body):
        return Flags(junk="spam")
    writers = {each.by for each in record.changes if isinstance(each, Attached | Commented)}
    if report.reporter not in writers and is_unfilled(report):
        return Flags(junk="unfilled form")
    stated = _NOT_STATED.sub("", visible_text(report.body[:READ], report.markup))
    found = ((kind, _evidence(signs, record, stated)) for kind, signs in _URGENT.items())
    return Flags(tuple(f"{kind}: {evidence}" for kind, evidence in found if evidence))


def _evidence(signs: _Signs, record: Record, stated: str) -> str | None:
    if label := next(filter(signs.label.search, record.labels), None):
        return f'it has the label "{label}"'
    if found := signs.title.search(record.title):
        return f'the title says "{found[0]}"'
    for found in signs.description.finditer(stated):
        start, end = found.span()
        if not (_DENIAL.search(stated, max(start - 40, 0), start) or _QUESTION.match(stated, end)):
            return f'the description says "{found[0]}"'
    return None
