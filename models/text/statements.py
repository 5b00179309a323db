"""This module finds what a comment says of its own report: that it is fixed, is a duplicate, or still happens.

The phrases are English. A sentence counts only if it is about the whole report, so most of them must open it.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from models.domain.events import LONGEST_COMMENT
from models.text.markup import without_quotations

Kind = Literal["fixed", "duplicate", "persists", "request"]


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text.replace("_", r"\s+"), re.IGNORECASE | re.VERBOSE)


_UNSAID = re.compile(r"```.*?(?:```|\Z)|~~.*?~~|<!--.*?(?:-->|\Z)|^\s*[-*+] \[[ xX]\][^\n]*", re.DOTALL | re.MULTILINE)
"""Code, struck-out text and the items of a checklist say nothing of the whole report."""
_LINK = re.compile(r"\[([^\][\n]{0,200})\]\((https?://[^\s)]+)\)")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*\n|\n(?=[^a-z#])")

_OPENING = r"""^\W* (?:(?:@\S+|yes|yeah|ok(?:ay)?|thanks|oh|ah|so|and|well|actually|anyway|fyi|fwiw|btw|update|edit
    |in_any_case|afaict|i_(?:think|believe|suspect|guess|expect)(?:_that)?|(?:it_)?(?:looks|seems)_like|looks|seems
    |probably|possibly|maybe|apparently|presumably|hopefully|most_likely|confirmed|verified)\W+){0,3}"""
_SUBJECT = r"(?:(?:th(?:is|at|e)(?:_original)?_(?:issue|bug|problem|crash|error|one|ticket|report)|this|it|that)\s*)?"
_IS = r"""(?:(?:['’]s|is|was|has|have|been|got|should(?:_(?:now_)?be)?|must_have|(?:may|might)(?:_(?:actually_)?be)?
    |(?:seems?|appears?|looks?)(?:_to(?:_be)?)?|like|a|an|just|now|already|probably|possibly|most|likely|indeed|actually
    |also|recently|accidentally|basically|essentially)_){0,6}"""
_REFERENCE = r"(?:\#|gh-|bug\s*\#?|issue\s*\#?|https?://\S+?(?:/issues/|[?&]id=))(?P<report>\d{1,9})\b"
_WHERE = r"""(?:in|on|by|with|via|as_of|since|for)\W+(?:the_|a_|our_)?(?:
    (?:(?:git|current|latest|recent|newer|next|upcoming)_)*(?:master|main|trunk|head|nightly|tip|git|svn|releases?
    |versions?|builds?|commit|revision|rev|changeset|pr|pull_request|latest)\b
    | \#\d | gh-\d | https?:// | [0-9a-f]{7,40}\b | r\d{3} | (?:[\w.-]+[\s/])?v?\d+\.[\dx] )"""
_FIXED = _pattern(
    rf"""{_OPENING} (?:
        {_SUBJECT} {_IS} (?:fixed|resolved|solved|implemented|addressed) (?:_(?:now|already))? _{_WHERE}
      | {_SUBJECT} (?!should_be_fixed\W*$) {_IS} (?:fixed|resolved) (?:_(?:now|already))? \W*$
      | (?:i|we)(?:['’]ve|_have)?_(?:just_|now_)?fixed_(?:this|it) (?:_{_WHERE}|_now|\W*$)
      | (?:\#\d+|https?://\S+|[0-9a-f]{{7,40}})_{_IS}(?:fixed|resolved)_(?:this|it)\W*$
      | {_SUBJECT} {_IS} (?:now_works
        | works?(?:_(?:fine|correctly|for_me))?_(?:now\b|as_of\b|on_(?:master|main|nightly)))
      | {_SUBJECT} {_IS} no_longer_(?:happens|occurs|crashes|fails|reproduc|be_a_problem|an?_(?:issue|problem))
      | (?:i_)?(?:can_no_longer_repro|can(?:not|['’]t)_repro\w*(?:_(?:this|it))?_any\s?more)
      | {_SUBJECT} can_(?:probably_|now_)?be_closed
      | (?:(?:i|we)(?:['’]ve|_have)?_)?(?:just_)?(?:pushed|committed|merged|landed)_(?:a|the)_fix\b
      | (?:a|the)_fix_(?:for_this_)?{_IS}(?:landed|pushed|committed|merged|released|in_(?:master|main|trunk))\b
    )"""
)
_DUPLICATE = _pattern(rf"{_OPENING} {_SUBJECT} {_IS} dup(?:e|licate)?_of\W+?{_REFERENCE}")
_PERSISTS = _pattern(
    r"""\bstill_(?:(?:be|being|seems?_to(?:_be)?|an?|very|able_to)_){0,2}(?:happen|occur|repro|issue|problem|present|broke
        |fail|crash|there\b|see|get|exist|relevant|valid|hav|experienc|persist|the_case|open\b|does(?:n|_not)|need|want|hit)
    | (?:\bnot|n['’]t)_(?:(?:been|yet|quite|fully|really|actually|completely)_){0,2}(?:fix|resolv|a_dup)
    | (?:\bnot|n['’]t)_(?:help|change_anything|make_a(?:ny)?_difference|work_(?:for_me|either|here))
    | ^\W*nope\b | \b(?:is|['’]s|came|come)_back\b | \b(?:same|exactly|just)_as_before\b | \bregressed\b
    | \b(?:happen|crash|fail|broke|occur|seeing)\w*_(?:\w+_)?again\b | \bno_(?:change|difference|luck)\b
    | \bre-?open | \bpersists\b | \b(?:i|we)_can_(?:also_)?repro | \bsame_(?:issue|problem|error|bug|here)\b"""
)
_REQUEST = _pattern(
    r"""\b(?:(?:can|could|would)_you(?:_please)?|please)_(?:also_)?(?:provide|share|post|attach|give|send|upload|paste
        |confirm|re-?test|try|show|add_(?:a_|the_)?(?:minimal|repro|steps|log))\b
    | \b(?:do_you_still|is_(?:this|it)_still|does_(?:this|it)_still|can_you_still)\b
    | \b(?:what|which)_version\b | \bneed_(?:an?_|more_)?(?:minimal_)?(?:repro|steps|information)"""
)
_TO_REPORTER = _pattern(rf"{_OPENING} (?:do|did|does|have|are|were|can|could|which|what(?!_should))\b.*\byour?\b")
_OFFER = _pattern(
    r"""\b(?:send|open|submit|make|create|write|provide)_a_(?:pr|patch|pull_request|fix)\b | \bwork_on\b
    | \b(?:add|write)\b.{0,40}\btests\b | \byou_(?:seen|considered|reported|thought|looked|heard)\b"""
)
"""To ask someone for a change, or to point them elsewhere, is not to ask for information."""
_INVITATION = _pattern(r"[,;(-]\s*(?:but_|so_)?(?:please|feel_free|let_(?:us|me)_know|re-?open)\b.*")
"""An invitation to come back if the fix does not work takes nothing away from it."""
_PARTIAL = _pattern(
    r"\b(?:part(?:ly|ial|ially)?|except|but|however|though|only|if|once|when|after|before|unless|back|upstream)\b"
)
_HEDGED = _pattern(r"\b(?:think|believe|suspect|guess|expect|should|might|may(?:be)?|probably|possibly|likely|hope)")
_CONDITION = _pattern(r"\b(?:if|whether|unless|in_case|feel_free|please)\b")


class Statement(NamedTuple):
    kind: Kind
    sentence: str
    is_hedged: bool = False
    report: int | None = None
    """This is the original, if the statement is that the report is a duplicate."""


def statements_in(comment: str) -> list[Statement]:
    """Return the first statement of each kind, preferring one that is not hedged.

    A fix is not stated by a comment that also says the problem persists, or that only asks whether it may be gone.
    """
    found: dict[Kind, Statement] = {}
    for statement in filter(None, map(_statement, _sentences(comment))):
        if statement.kind not in found or (found[statement.kind].is_hedged and not statement.is_hedged):
            found[statement.kind] = statement
    if "fixed" in found and ("persists" in found or ("request" in found and found["fixed"].is_hedged)):
        del found["fixed"]
    return list(found.values())


def _sentences(comment: str) -> Iterator[str]:
    text = _UNSAID.sub("\n\n", without_quotations(comment[:LONGEST_COMMENT].replace("\r\n", "\n")))
    return (" ".join(each.split()) for each in _SENTENCE_END.split(_LINK.sub(r"\1 \2", text)))


def _statement(sentence: str) -> Statement | None:
    is_question = sentence.endswith("?")
    is_hedged = is_question or bool(_HEDGED.search(sentence))
    if found := _DUPLICATE.match(sentence):
        return Statement("duplicate", sentence, is_hedged, int(found["report"]))
    if _FIXED.match(sentence) and not is_question and not _PARTIAL.search(_INVITATION.sub("", sentence)):
        return Statement("fixed", sentence, is_hedged)
    is_request = _REQUEST.search(sentence)
    if (is_request or (is_question and _TO_REPORTER.match(sentence))) and not _OFFER.search(sentence):
        return Statement("request", sentence, is_hedged=not is_request)
    persists = _PERSISTS.search(sentence)
    if persists and not is_question and not _CONDITION.search(sentence[: persists.start()]):
        return Statement("persists", sentence)
    return None
