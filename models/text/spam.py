"""This module recognises advertisements, so that the bot never repeats one."""

import re
import unicodedata

_DIGITS = re.compile(
    r"(?<![^\W_])(?<![.:/\\-])\+?\d(?:[^\w\n]{0,3}\d){9,12}(?!\w)|(?<=[a-z])\d(?:[^\w\n]{0,3}\d){10}(?!\w)"
)
_TELEPHONE = re.compile(
    r"(?<![^\W_])(?<!\d[.:])(?:[2-9]\d\d[\W_]{1,3}\d{3}[\W_]{1,3}\d{4}|1?8(?:00|33|44|55|66|77|88)\d{7}"
    r"|(?<=\+)\d(?:[ ()-]{0,2}\d){9,12})(?![^\W_]|\.\d)"
)
"""Sizes, ports and error codes can have this shape too, so it takes a second sign to make a title spam."""
_DIALLED = re.compile(
    r"(?<!\d)(?:1[^\d,/]{0,3}8(?:00|33|44|55|66|77|88)[^\d,/]{0,3}\d{3}|8(?:00|33|44|55|66|77|88)[^\w\s,/]{1,3}\d{3})"
    r"[^\d,/]{0,3}\d{4}|\(\d{3}\) ?\d{3}-\d{4}|\+\d{1,3}[ (-]{1,2}\d"
)
"""Only a telephone number is written with a country code, a toll-free prefix or an area code in brackets."""
_INVITATION = re.compile(r"\b(?:call|dial|ring|tel|helpdesk|hotline)\b\W{0,4}\d|[☎✆📞]")
_LETTER_FOR_ZERO = re.compile(r"(?<=\d)o+|o+(?=\d)")
_DATE = re.compile(r"(?:19|20)\d\d[-/.][01]?\d[-/.][0-3]?\d|\d\d?:\d\d:\d\d")
_CONTACT = re.compile(
    r"\b(?:(?:phone|support|service|care|contact|helpline|helpdesk|booking|reservations?) (?:number|no)|help ?line"
    r"|toll.?free|whats ?app|call (?:us|now|girls?)|customer (?:care|service|support)|tech(?:nical)? support)\b"
)
_PITCH = re.compile(
    r"\b(?:(?:watch|download|stream)\b.{0,60}\b(?:full (?:movie|episode)|online free|free online)"
    r"|live ?stream(?:ing)? free|buy\b.{0,40}\b(?:online|cheap|followers|reviews)|escorts?|casinos?|viagra"
    r"|payday loans?|weight loss|(?:coupon|promo|referral) codes? \S{0,20}\d"
    r"|(?:recover|claim) (?:your )?(?:lost |stolen |free )?(?:crypto|bitcoin|airdrop))\b"
)
_SPACED_OUT = re.compile(r"(?<=\b[a-z])[._*-](?=[a-z]\b)")
READ = 4000


def is_spam(title: str, body: str) -> bool:
    """A title is spam if it has or offers a telephone number, or a sales pitch that the body repeats or links to."""
    title, body = (_SPACED_OUT.sub("", unicodedata.normalize("NFKC", text[:READ]).casefold()) for text in (title, body))
    numbers, offers = _numbers(title), len(_CONTACT.findall(body))
    digits = _LETTER_FOR_ZERO.sub(lambda found: "0" * len(found[0]), title)
    if _TELEPHONE.search(digits) and (
        offers or any(sign.search(digits) for sign in (_DIALLED, _INVITATION, _CONTACT, _PITCH))
    ):
        return True
    if _CONTACT.search(title):
        return bool(numbers) or offers >= 5 or (offers > 0 and bool(_numbers(body)))
    if numbers and offers and set(numbers) & set(_numbers(body)):
        return True
    return bool(_PITCH.search(title)) and len(_PITCH.findall(body)) + body.count("http") >= 2


def _numbers(text: str) -> list[str]:
    return [re.sub(r"\D", "", found)[-10:] for found in _DIGITS.findall(text) if not _DATE.search(found)]
