"""Which column gives which field, by the headings that trackers and data sets use."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

_PERSON_FORMS = ("username", "login", "", "name", "display name", "full name", "real name", "email", "email address")
_TIME_FORMS = ("{} at", "{} on", "{} date", "{} time", "{} date time", "{} timestamp", "{} ts", "date {}", "{}")


def _people(roles: str) -> str:
    """A login is better than a name, and a name than an account's number."""
    named = (f"{role} {form}{s}" for role in roles.split(", ") for form in _PERSON_FORMS for s in ("", "s"))
    return ", ".join([*named, *(f"{role} id" for role in roles.split(", "))])


def _times(verbs: str) -> str:
    return ", ".join(form.format(verb) for verb in verbs.split(", ") for form in _TIME_FORMS)


NAMES = {
    "id": "issue key, key, iid, id readable, identifier, bug id, number, num, issue id, ticket id, id, ticket, no, nr",
    "created_at": _times("created, creation, create, opened, reported, submitted, submission, filed")
    + ", open date, open time, report date, report time, submit date, date, time",
    "title": "title, short desc, summary, subject, short description, headline, name",
    "body": "body, description, long desc, long description, repro steps, desc, content, details, text",
    "product": "product, product name, project name, project, team project, repository, repo, repository name, "
    "repo name",
    "component": "component, components, component name, subsystem, category, area path",
    "labels": "labels, keywords, tags, label names, label, label links",
    "reporter": _people("reporter, creator, author, created by, reported by, opened by, submitter, submitted by, user"),
    "assignee": _people("assignee, assigned to, assignees, handler, assigned user, owner, developer, responsible")
    + ", assigned",
    "assigned_at": "assigned at, assigned on, assigned date, assigned time, date assigned",
    "resolution": "resolution, resolution name, resolved reason",
    "status": "state reason, status, state, status name, state name, status category, is closed",
    "closed_at": "closed at, cf last resolved, last resolved, resolution date, "
    + _times("resolved, closed, completed, canceled, cancelled, fixed")
    + ", close date, close time, closing date, resolve date, resolve time, completion date, fix date",
    "fixer": _people("fixer, fixed by"),
    "duplicate_of": "duplicate of, outward issue link duplicate, dupe of, dup of, dup id, dupe id, duplicate id, "
    "duplicated issue, duplicate issue, duplicate bug id, related issues",
    "changed_at": _times("changed, updated, modified, last change, last updated, last modified, last changed")
    + ", change time, update time, last update, mod date, delta ts",
    "restricted": "",
}
"""Each field's usual headings, the preferred first. Spaces do not count. `privacy` knows those of the last."""
_KEYS = {
    field: [*dict.fromkeys(name.replace(" ", "") for name in names.split(", ") if name)]
    for field, names in NAMES.items()
}
_SEVERAL = ("status", "closed_at")
"""Trackers spread these over columns, of which a row may fill any."""
_PADDING = re.compile(r"^(?:system|microsoft vsts \w+|fields|issue|bug|ticket|task|work item) | utc$")


def fold(text: str) -> str:
    """The words of a heading or a value, however they are joined."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text)).replace("#", " no ")
    return " ".join(re.findall(r"[^\W_]+", parted.casefold()))


def squeeze(text: str) -> str:
    return fold(text).replace(" ", "")


def find_places(headings: Sequence[str], chosen: Mapping[str, str]) -> dict[str, list[int]]:
    """Each field's columns, the best first. `chosen` gives the user's own heading for some, or "" for none."""
    exact: dict[str, list[int]] = {}
    bare: dict[str, list[int]] = {}
    for place, heading in enumerate(map(fold, headings)):
        exact.setdefault(heading.replace(" ", ""), []).append(place)
        bare.setdefault(_PADDING.sub("", heading).replace(" ", ""), []).append(place)
    if exact.keys() & {"repo", "repository", "reponame", "repositoryname"}:  # then the owner is the repository's
        exact, bare = ({key: each[key] for key in each if not key.startswith("owner")} for each in (exact, bare))
    places = {}
    for field, keys in _KEYS.items():
        if field in chosen:
            found = exact.get(squeeze(chosen[field]), []) if chosen[field] else []
            groups = [[place for place in found if headings[place] == chosen[field]] or found]
        else:
            matches = {key: group for key in keys if (group := exact.get(key) or bare.get(key))}
            groups = [group for rank, (key, group) in enumerate(matches.items()) if not rank or _adds(field, key)]
        if found := [place for group in groups if group for place in _plainest(group, headings)]:
            places[field] = [*dict.fromkeys(found)]
    return places


def _adds(field: str, key: str) -> bool:
    """Whether a column is read where a better one is blank."""
    return field in _SEVERAL or (field == "assignee" and key.startswith("assignees") and not key.endswith("id"))


def _plainest(places: list[int], headings: Sequence[str]) -> list[int]:
    """`id` rather than `_id`. Jira repeats one heading for each value."""
    best = min((headings[place].strip().casefold() for place in places), key=len)
    return [place for place in places if headings[place].strip().casefold() == best]
