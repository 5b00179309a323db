"""This module tells people from placeholders, bots and shared mailboxes."""

import re

from adapters.bugzilla.history import Json
from models.domain.reports import Person

_PLACEHOLDER = re.compile(
    r"""
    (nobody|noone|unassigned|inbox)([-_.+][^@]*)?(@.*)?
    | [^@]*[-_.](inbox|triaged?|unassigned|bugs|maint|maintainers)(@.*)?
    | .*\.bugs
    """,
    re.IGNORECASE | re.VERBOSE,
)
_AUTOMATION = re.compile(
    r"""
    ([^@]*[-_.+])?((bug|build|pulse|ro)?bot|triagist|automation|daemon|no-?reply)(@.*)?
    | (errata-xmlrpc|(cvs|svn|git)-commits?|commit-(hook|queue)|gitlab-migration)(@.*)?
    | updates@fedoraproject\.org | genie@eclipse\.org | .*@bots\.tld
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SHARED_MAILBOX = re.compile(
    r"([^@]*[-_.])?(bugs|bugzilla|triage|issues|default|team|list|devel|devs?|developers|maintainers|qa|support)(@.*)?",
    re.IGNORECASE,
)


def read_person(user: Json) -> Person:
    return Person(str(user["id"]), str(user.get("name") or user.get("email") or ""), str(user.get("real_name") or ""))


def is_placeholder(person: Person) -> bool:
    return bool(_PLACEHOLDER.fullmatch(person.login) or re.match(r"nobody\b", person.name, re.IGNORECASE))


def is_automation(login: str) -> bool:
    return bool(_AUTOMATION.fullmatch(login))


def looks_shared(login: str) -> bool:
    """People use such addresses too, so ask this only of a component's default assignee."""
    return bool(_SHARED_MAILBOX.fullmatch(login))


def is_same_login(one: str, other: str) -> bool:
    """Compare logins as Bugzilla does, allowing for the e-mail filter having cut the domain off either."""
    if "@" not in one or "@" not in other:
        one, other = strip_domain(one), strip_domain(other)
    return one.lower() == other.lower()


def strip_domain(login: str) -> str:
    return login.partition("@")[0]
