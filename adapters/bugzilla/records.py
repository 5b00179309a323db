"""This module turns a bug's JSON into a `Record`, offline. Only `id` and `creation_time` are required."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from adapters.bugzilla.attachments import select_attachments
from adapters.bugzilla.comments import list_confirmations, read_replies
from adapters.bugzilla.defaults import Defaults
from adapters.bugzilla.history import Fields, Json, Step, Timeline, parse_time, rewind, split_keywords
from adapters.bugzilla.needinfo import read_asked_at
from adapters.bugzilla.people import is_automation, is_same_login, read_person
from adapters.bugzilla.resolutions import Resolutions
from adapters.tracker import Record, in_order, name_own_commenter
from models.domain.events import Assigned, Attached, Change, Commented, Edited, Labelled, Moved, Reopened, Resolved
from models.domain.reports import UNDATED, Person, Report

MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
"""The functions here raise these errors for JSON that is not a bug."""

LABEL_FIELDS = {"os": "op_sys", "platform": "platform", "version": "version", "severity": "severity"}

TAKEN = ("ASSIGNED", "IN_PROGRESS")
"""These statuses say that the assignee has accepted the bug."""

_UNSET = {"", "--", "---", "unspecified"}
_USUAL = Resolutions()


def is_public(bug: Json) -> bool:
    """A bug without the field `groups` counts as restricted."""
    return bug.get("groups") == []


def read_description(comments: Sequence[Json]) -> str:
    """Return comment 0 unless it is private. Outsiders' lists omit a private one, so position proves nothing."""
    first = next((comment for comment in comments if comment.get("count") == 0), {})
    text = "" if first.get("is_private") else first.get("text") or ""
    if not isinstance(text, str):
        raise TypeError("the description is not text")
    return text


def build_record(
    bug: Json,
    description: str = "",
    history: Sequence[Json] | None = None,
    comments: Sequence[Json] = (),
    *,
    attachments: Sequence[Json] = (),
    accounts: Mapping[str, Person] | None = None,
    actors_by_login: bool = False,
    own_login: str | None = None,
    defaults: Defaults | None = None,
    resolutions: Resolutions = _USUAL,
    root: str = "",
) -> Record:
    """The caller decides whether the bug and its `dupe_of` may be shown.

    History names people by login, which `accounts` resolves; a login that neither it nor the bug knows is its own key.
    With `actors_by_login`, so is that of whoever commented or made a change, unless they are the reporter.
    Without a history (None, not empty) nothing shows when the assignee came, so they count from the closing.
    """
    id = bug["id"]
    timeline = rewind(bug, history or ())
    defaults = defaults or Defaults()
    people = _People(bug, accounts or {}, defaults, actors_by_login, own_login)
    first, now = timeline.first, timeline.now
    closings = list(_read_resolutions(bug, timeline, people, resolutions))
    choices = _find_choices(timeline, comments, own_login)
    assignments = list(_read_assignments(id, timeline, people, defaults, choices, bool(own_login)))
    assignee = people.find_assignee(first["assigned_to"])
    default_assignee = None
    if defaults.is_default(first, timeline.created_at):
        assignee, default_assignee = None, assignee
    elif history is None and assignee:
        assignments = [Assigned(closings[-1].at if closings else UNDATED, id, assignee)]
        assignee = None
    report = Report(
        id=id,
        created_at=timeline.created_at,
        title=first["summary"],
        body=description,
        product=first["product"],
        component=first["component"],
        labels=_read_labels(first),
        reporter=people.name(people.reporter),
        assignee=assignee,
        default_assignee=default_assignee,
    )
    replies = [
        Commented(max(at, timeline.created_at), id, people.find_commenter(login, text), text)
        for at, login, text in read_replies(comments)
    ]
    files = [
        Attached(max(at, timeline.created_at), id, people.find_actor(bug["creator"]), key)
        for at, key in select_attachments(bug, attachments)
    ]
    changes = in_order([*replies, *files, *_read_edits(id, timeline, people), *assignments, *closings])
    return Record(
        report=report,
        changes=changes,
        title=now["summary"],
        component=now["component"],
        labels=_read_labels(now),
        people=tuple(people.named.values()),
        url=f"{root}/show_bug.cgi?id={id}" if root else "",
        asked_at=read_asked_at(bug, timeline) if now["resolution"] in _UNSET else None,
    )


class _People:
    def __init__(
        self, bug: Json, accounts: Mapping[str, Person], defaults: Defaults, actors_by_login: bool, own: str | None
    ) -> None:
        self._actors_by_login = actors_by_login
        self._own = own
        self.named: dict[str, Person] = {}
        self._accounts = accounts
        self._defaults = defaults
        self.reporter = self._read_role(bug, "creator")
        self._assignee = self._read_role(bug, "assigned_to")

    def find_assignee(self, login: str) -> str | None:
        """The present assignee is known by id, even where the e-mail filter cut their login short."""
        if self._assignee and login == self._assignee.login:
            return self._name_owner(self._assignee)
        return self.find_owner(login)

    def find_owner(self, login: str) -> str | None:
        """Return the login's key, or None for a placeholder, a shared mailbox or a bot."""
        if not login:
            return None
        return self._name_owner(self._accounts.get(login) or _match(login, self._assignee, self.reporter))

    def find_actor(self, login: str) -> str | None:
        """Return the key of whoever acted, or None for a placeholder, a shared mailbox or a bot."""
        return self._name_owner(self._identify(login)) if login else None

    def find_commenter(self, login: str, text: str) -> str | None:
        """If we have no login, as in a dump, any bot's account may have been ours."""
        if not (is_same_login(login, self._own) if self._own else is_automation(login)):
            return self.find_actor(login)
        key = self._identify(login).key
        return self.find_actor(login) if (actor := name_own_commenter(text, key)) == key else actor

    def _identify(self, login: str) -> Person:
        if self._actors_by_login:
            return _match(login, self.reporter)
        return self._accounts.get(login) or _match(login, self.reporter, self._assignee)

    def _read_role(self, bug: Json, role: str) -> Person | None:
        if "id" in (detail := bug.get(f"{role}_detail") or {}):
            return read_person({"name": bug.get(role), **detail})
        login = bug.get(role)
        return self._accounts.get(login, Person(login, login)) if login else None

    def _name_owner(self, person: Person) -> str | None:
        return None if self._defaults.is_nobody(person) else self.name(person)

    def name(self, person: Person | None) -> str | None:
        """Add the person to `named`, and return their key."""
        return self.named.setdefault(person.key, person).key if person else None


def _match(login: str, *people: Person | None) -> Person:
    """Return the first of the people who has this login, or else a new person whose key is the login."""
    return next((person for person in people if person and is_same_login(person.login, login)), Person(login, login))


def write_label(prefix: str, value: str) -> str | None:
    """Return the label for a field's value, or None if the field is unset."""
    return None if value.lower() in _UNSET else f"{prefix}:{value}"


def _read_labels(fields: Fields) -> tuple[str, ...]:
    values = (write_label(prefix, fields[name]) for prefix, name in LABEL_FIELDS.items())
    return (*sorted(split_keywords(fields["keywords"])), *filter(None, values))


def _read_edits(id: int, timeline: Timeline, people: _People) -> Iterator[Change]:
    for step in timeline.steps:
        before, after = step.before, step.after
        if before["summary"] != after["summary"]:
            yield Edited(step.at, id, after["summary"], people.find_actor(step.who))
        if (before["product"], before["component"]) != (after["product"], after["component"]):
            yield Moved(step.at, id, after["product"], after["component"], people.find_actor(step.who))
        old, new = _read_labels(before), _read_labels(after)
        for label in (*old, *new):
            if (label in old) != (label in new):
                yield Labelled(step.at, id, label, label in new, people.find_actor(step.who))


def _read_assignments(
    id: int, timeline: Timeline, people: _People, defaults: Defaults, choices: Collection[float], has_login: bool
) -> Iterator[Assigned]:
    """Yield each change of owner. If the bot has a login, a handover between non-owners counts too."""
    by_default = defaults.is_default(timeline.first, timeline.created_at)
    owner = None if by_default else people.find_assignee(timeline.first["assigned_to"])
    for step in timeline.steps:
        by_default = _is_default_after(step, by_default, defaults, choices)
        new_owner = None if by_default else people.find_assignee(step.after["assigned_to"])
        is_handed_on = has_login and "assigned_to" in step.changed and not by_default and new_owner is None
        if new_owner != owner or is_handed_on:
            owner = new_owner
            yield Assigned(step.at, id, owner, people.find_actor(step.who))


def is_held_by_default(timeline: Timeline, comments: Sequence[Json], defaults: Defaults, own_login: str | None) -> bool:
    choices = _find_choices(timeline, comments, own_login)
    by_default = defaults.is_default(timeline.first, timeline.created_at)
    for step in timeline.steps:
        by_default = _is_default_after(step, by_default, defaults, choices)
    return by_default


def _find_choices(timeline: Timeline, comments: Sequence[Json], own: str | None) -> set[float]:
    """Return when a `TAKEN` status was set by the assignee or for a triager, which shows that the assignee is chosen.

    A person's account does it for a triager only if a comment says so. Our account always does, if it is a bot's.
    """
    confirmations, times = list_confirmations(comments), set()
    for step in timeline.steps:
        if "status" in step.changed and step.after["status"] in TAKEN:
            choosers = [step.after["assigned_to"], *(login for at, login in confirmations if at == step.at)]
            choosers += [own] if own and is_automation(own) else []
            if any(login and is_same_login(step.who, login) for login in choosers):
                times.add(step.at)
    return times


def _is_default_after(step: Step, before: bool, defaults: Defaults, choices: Collection[float]) -> bool:
    """Return whether the assignee has the bug only by default after the step, given whether that was so `before`.

    That ends at one of the `choices`, or when someone chooses an assignee.
    """
    if "status" in step.changed and step.at in choices:
        return False
    if "assigned_to" in step.changed:
        moved = not step.changed.isdisjoint(("product", "component"))
        return moved and defaults.is_default(step.after, step.at)
    return before


def _changes_outcome(step: Step, resolutions: Resolutions) -> bool:
    """Going from one fixed resolution to another, as when a fix ships, leaves the fix with whoever made it."""
    before, after = step.before["resolution"], step.after["resolution"]
    return before != after and not resolutions.read(before) == resolutions.read(after) == "fixed"


def _read_resolutions(
    bug: Json, timeline: Timeline, people: _People, resolutions: Resolutions
) -> Iterator[Resolved | Reopened]:
    """History does not name a duplicate's original, so only the last closing can have one."""
    id, original = bug["id"], bug.get("dupe_of")
    steps = [step for step in timeline.steps if _changes_outcome(step, resolutions)]
    if not steps and timeline.now["resolution"] not in _UNSET:
        closed = bug.get("cf_last_resolved") or bug.get("last_change_time")  # imported, or filed as resolved
        at = max(parse_time(closed), timeline.created_at) if closed else UNDATED
        steps = [Step(at, "", frozenset(), {"resolution": ""}, timeline.now)]
    for step in steps:
        if step.after["resolution"] in _UNSET:
            yield Reopened(step.at, id, people.find_actor(step.who))
            continue
        resolution = resolutions.read(step.after["resolution"])
        is_fix = resolution == "fixed" != resolutions.read(step.before["resolution"])
        fixer = people.find_owner(step.who) if is_fix else None
        linked = resolution == "duplicate" and step is steps[-1]
        yield Resolved(step.at, id, resolution, fixer, original if linked else None, people.find_actor(step.who))
