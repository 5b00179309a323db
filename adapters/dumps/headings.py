"""This module finds the column for each field, by the headings that trackers and data sets use."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

_PERSON_FORMS = ("username", "login", "", "name", "display name", "full name", "real name", "email", "email address")
_TIME_FORMS = ("{} at", "{} on", "{} date", "{} time", "{} date time", "{} timestamp", "{} ts", "date {}", "{}")


def _person_headings(roles: str) -> str:
    """The headings come in order of preference: a login, then a name, then an account's number."""
    named = (f"{role} {form}{s}" for role in roles.split(", ") for form in _PERSON_FORMS for s in ("", "s"))
    return ", ".join([*named, *(f"{role} id" for role in roles.split(", "))])


def _time_headings(verbs: str) -> str:
    return ", ".join(form.format(verb) for verb in verbs.split(", ") for form in _TIME_FORMS)


NAMES = {
    "id": "issue key, key, iid, id readable, identifier, bug id, number, num, issue id, ticket id, id, ticket, no, nr",
    "created_at": _time_headings("created, creation, create, opened, reported, submitted, submission, filed")
    + ", open date, open time, report date, report time, submit date, date, time",
    "title": "title, short desc, summary, subject, short description, headline, name",
    "body": "body, description, long desc, long description, repro steps, desc, content, details, text",
    "product": "product, product name, project name, project, team project, repository, repo, repository name, "
    "repo name",
    "component": "component, components, component name, subsystem, category, area path",
    "labels": "labels, keywords, tags, label names, label, label links",
    "reporter": _person_headings(
        "reporter, creator, author, created by, reported by, opened by, submitter, submitted by, user"
    ),
    "assignee": _person_headings(
        "assignee, assigned to, assignees, handler, assigned user, owner, developer, responsible"
    )
    + ", assigned",
    "assigned_at": "assigned at, assigned on, assigned date, assigned time, date assigned",
    "resolution": "resolution, resolution name, resolved reason",
    "status": "state reason, status, state, status name, state name, status category, is closed",
    "closed_at": "closed at, cf last resolved, last resolved, resolution date, "
    + _time_headings("resolved, closed, completed, canceled, cancelled, fixed")
    + ", close date, close time, closing date, resolve date, resolve time, completion date, fix date",
    "fixer": _person_headings("fixer, fixed by"),
    "duplicate_of": "duplicate of, outward issue link duplicate, dupe of, dup of, dup id, dupe id, duplicate id, "
    "duplicated issue, duplicate issue, duplicate bug id, related issues",
    "changed_at": _time_headings("changed, updated, modified, last change, last updated, last modified, last changed")
    + ", change time, update time, last update, mod date, delta ts",
    "restricted": "",
}
"""Each field lists its usual headings, the preferred one first. `privacy_words` has those of `restricted`."""
_KEYS = {
    field: [*dict.fromkeys(name.replace(" ", "") for name in names.split(", ") if name)]
    for field, names in NAMES.items()
}
_MULTI_COLUMN_FIELDS = ("status", "closed_at")
"""Trackers spread these fields over several columns, of which a row may fill any."""
_AFFIXES = re.compile(r"^(?:system|microsoft vsts \w+|fields|issue|bug|ticket|task|work item) | utc$")


def normalise(text: str) -> str:
    """The result has lower-case words with single spaces, so `createdAt` and `Created_At` both become `created at`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text)).replace("#", " no ")
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def compact(text: str) -> str:
    return normalise(text).replace(" ", "")


def find_indexes(headings: Sequence[str], chosen: Mapping[str, str]) -> dict[str, list[int]]:
    """Each field gets the indexes of its columns, the preferred one first. `chosen` is as in `Columns`."""
    exact: dict[str, list[int]] = {}
    stripped: dict[str, list[int]] = {}
    for index, heading in enumerate(map(normalise, headings)):
        exact.setdefault(heading.replace(" ", ""), []).append(index)
        stripped.setdefault(_AFFIXES.sub("", heading).replace(" ", ""), []).append(index)
    if exact.keys() & {"repo", "repository", "reponame", "repositoryname"}:
        # Beside a repository, Owner is that repository's owner and not the assignee.
        exact, stripped = (
            {key: each[key] for key in each if not key.startswith("owner")} for each in (exact, stripped)
        )
    indexes = {}
    for field, keys in _KEYS.items():
        if field in chosen:
            found = exact.get(compact(chosen[field]), []) if chosen[field] else []
            groups = [[index for index in found if headings[index] == chosen[field]] or found]
        else:
            matches = {key: group for key in keys if (group := exact.get(key) or stripped.get(key))}
            groups = [
                group for rank, (key, group) in enumerate(matches.items()) if not rank or _is_fallback(field, key)
            ]
        if found := [index for group in groups if group for index in _with_shortest_heading(group, headings)]:
            indexes[field] = [*dict.fromkeys(found)]
    return indexes


def _is_fallback(field: str, key: str) -> bool:
    """A fallback column is read where the preferred column is blank."""
    return field in _MULTI_COLUMN_FIELDS or (
        field == "assignee" and key.startswith("assignees") and not key.endswith("id")
    )


def _with_shortest_heading(indexes: list[int], headings: Sequence[str]) -> list[int]:
    """`id` is preferred to `_id`. Several indexes can remain, because Jira repeats a heading for each value."""
    best = min((headings[index].strip().casefold() for index in indexes), key=len)
    return [index for index in indexes if headings[index].strip().casefold() == best]
