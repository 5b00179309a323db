"""This module makes an edit: reads decide which fields to send, and one write sends them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from time import monotonic, sleep

from adapters.bugzilla.asking import plan_clearing, plan_request
from adapters.bugzilla.client import list_named
from adapters.bugzilla.comments import ASSIGNMENT_COMMENT, CLOSING_COMMENT, DUPLICATE_COMMENT
from adapters.bugzilla.errors import Declined
from adapters.bugzilla.history import COLUMN_NAMES, Json, Timeline, rewind
from adapters.bugzilla.people import is_automation, read_person
from adapters.bugzilla.reader import FIELDS, Reader
from adapters.bugzilla.records import LABEL_FIELDS, MALFORMED, TAKEN, is_held_by_default, is_public, write_label
from adapters.bugzilla.resolutions import STOCK_NAMES
from adapters.tracker import Edit, Malformed, Rejected, find_fault_in_reply
from models.domain.reports import Person

LONGEST_VALUE = 255
GAP = 1.0
"""Our edits of one bug are this many seconds apart, since history merges those within a second."""
_VAGUE_VERSIONS = ("unspecified", "---", "--", "unknown", "other")
_USUAL_CLOSED_STATUSES = ("RESOLVED", "CLOSED")


class Editor:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._client = reader.client
        self._written: dict[int, float] = {}

    def prepare(self, id: int, edit: Edit) -> Callable[[], None]:
        self._written = {bug: at for bug, at in self._written.items() if monotonic() < at + GAP}
        if id in self._written:
            sleep(max(0, self._written[id] + GAP - monotonic()))
        try:
            fields = self._plan(id, edit)
        except MALFORMED:
            message = f"Bugzilla at {self._client.site.root} sent malformed data for bug {id}. Try later."
            raise Malformed(message, [edit.id]) from None
        return partial(self._write, id, fields) if fields else lambda: None

    def _plan(self, id: int, edit: Edit) -> Json:
        value = str(edit.value).strip()
        if edit.kind in ("reply", "ask"):
            if fault := find_fault_in_reply(value):
                raise self._reject(id, f"{fault}. Reword it.")
        elif edit.kind != "unask" and not (0 < len(value) <= LONGEST_VALUE and value.isprintable()):
            raise self._reject(id, "the value is empty, too long or not printable. Give another.")
        bug = self._client.read_bug(id, (*FIELDS, "target_milestone"))
        if not (is_public(bug) and self._reader.visibility.select([id])):
            raise self._reject(id, "the bug is not public. Make the change in Bugzilla.")
        if bug["product"] not in self._reader.products:
            raise self._reject(id, "the bug has left the configured products. Make the change in Bugzilla.")
        match edit.kind:
            case "assign":
                return self._assign(bug, value)
            case "duplicate":
                return self._mark_duplicate(bug, value)
            case "component":
                return self._move(bug, edit.product or bug["product"], value)
            case "label":
                return self._label(bug, value)
            case "unlabel":
                return self._unlabel(bug, value)
            case "reply":
                return {"comment": {"body": edit.value}}
            case "ask":
                return {"comment": {"body": edit.value}, **plan_request(self._client, bug, self._reader.login or "")}
            case "unask":
                return plan_clearing(bug)
            case "close":
                return self._close(bug, value)

    def _assign(self, bug: Json, login: str) -> Json:
        self._reader.refresh_defaults()
        self._check_assignee(bug["id"], login)
        if login.lower() == bug["assigned_to"].lower() and self._is_held_by_default(bug, self._rewind(bug)):
            return self._mark_taken(bug, login)
        return {"assigned_to": login}

    def _check_assignee(self, id: int, login: str) -> None:
        """Stock Bugzilla assigns to disabled accounts. An unknown one is left for it to refuse."""
        with suppress(Declined):
            for user in self._client.read_users("names", [login]):
                if not user.get("can_login", True):
                    raise self._reject(id, f"the account {login} is disabled. Choose someone else.")
                if self._reader.defaults.is_nobody(read_person(user)):
                    raise self._reject(id, f"{login} is a placeholder, a shared inbox or a bot. Choose a person.")

    def _mark_taken(self, bug: Json, login: str) -> Json:
        """Assigning a bug to whoever has it leaves no trace, so the status records that the default was chosen."""
        reachable = {} if bug["resolution"] else self._client.read_next_statuses(bug["status"])
        for status in TAKEN:
            if status in reachable:
                needs_comment = reachable[status] or not is_automation(self._reader.login or "")
                return {"status": status} | ({"comment": {"body": ASSIGNMENT_COMMENT}} if needs_comment else {})
        raise self._reject(
            bug["id"],
            f"{login} already has it as the component's default assignee, and its status cannot go from "
            f"{bug['status']} to {' or '.join(TAKEN)} to record the choice. Leave it as it is.",
        )

    def _mark_duplicate(self, bug: Json, original: str) -> Json:
        """Bugzilla's note on the bug would name a restricted original that our account can see."""
        self._require_open(bug)
        if not (original.isdecimal() and self._reader.visibility.select([int(original)])):
            raise self._reject(bug["id"], "the original is not a public bug. Choose another.")
        return {"dupe_of": int(original), "comment": {"body": DUPLICATE_COMMENT}}

    def _close(self, bug: Json, reason: str) -> Json:
        """A site that does not list its resolutions is taken to have the stock ones."""
        self._require_open(bug)
        offered = self._client.read_values("resolution", active_only=True) or STOCK_NAMES
        if (resolution := self._reader.resolutions.choose(reason, offered)) is None:
            names = ", ".join(offered)
            raise self._reject(bug["id"], f"none of the resolutions {names} means {reason}. Close it in Bugzilla.")
        reachable = self._client.read_next_statuses(bug["status"], closed_only=True)
        if (
            status := next((each for each in (*_USUAL_CLOSED_STATUSES, *reachable) if each in reachable), None)
        ) is None:
            raise self._reject(bug["id"], f"the workflow cannot close a bug that is {bug['status']}. Move it on first.")
        needs_comment = reachable[status] or self._client.needs_comment_to_resolve()
        comment = {"comment": {"body": CLOSING_COMMENT}} if needs_comment else {}
        return {"status": status, "resolution": resolution, **comment}

    def _require_open(self, bug: Json) -> None:
        if bug["resolution"]:
            raise self._reject(bug["id"], f"it is already resolved as {bug['resolution']}. Reopen it first.")

    def _move(self, bug: Json, product: str, component: str) -> Json:
        products = self._client.read_products(self._reader.products, with_versions=True)
        self._reader.defaults.update(products)
        target = next((each for each in products if each["name"].lower() == product.lower()), None)
        if target is None:
            raise self._reject(bug["id"], f"{product!r} is not a configured product. Choose another component.")
        timeline = self._rewind(bug)
        if (target["name"], component.lower()) == (bug["product"], timeline.now["component"].lower()):
            raise self._reject(bug["id"], f"it is already in {component}. Leave it as it is.")
        fields = _plan_move(bug, timeline.now["version"], target, component)
        return {**fields, "reset_assigned_to": True} if self._follows_component(bug, timeline) else fields

    def _follows_component(self, bug: Json, timeline: Timeline) -> bool:
        """Tell whether the assignee is the component's default, and not a person whom someone chose."""
        defaults, login = self._reader.defaults, bug["assigned_to"]
        assignee = Person(login, login, (bug.get("assigned_to_detail") or {}).get("real_name") or "")
        unchosen = defaults.is_nobody(assignee) or self._is_held_by_default(bug, timeline)
        return unchosen and defaults.is_present_default(timeline.now)

    def _label(self, bug: Json, label: str) -> Json:
        prefix, _, value = label.partition(":")
        if not (value and prefix in LABEL_FIELDS):
            return {"keywords": {"add": [label]}}
        if write_label(prefix, value) is None:
            raise self._reject(bug["id"], f"{label!r} would clear the field. Choose a value.")
        return {LABEL_FIELDS[prefix]: value}

    def _unlabel(self, bug: Json, label: str) -> Json:
        """A field always has a value, so it gets one such as "unspecified", or else the one that it had before."""
        prefix, _, value = label.partition(":")
        if not (value and prefix in LABEL_FIELDS):
            return {"keywords": {"remove": [label]}}
        field, timeline = LABEL_FIELDS[prefix], self._rewind(bug)
        if timeline.now[field].lower() != value.lower():
            raise self._reject(bug["id"], f"it does not have {label}. Leave it as it is.")
        unset = [each for each in self._list_values(bug, field) if write_label(prefix, each) is None]
        earlier = [step.before[field] for step in reversed(timeline.steps) if field in step.changed]
        if not (unset or earlier):
            raise self._reject(bug["id"], f"its {prefix} cannot be left empty. Give it another value.")
        return {field: [*unset, *earlier][0]}

    def _list_values(self, bug: Json, field: str) -> list[str]:
        if field == "version":
            products = self._client.read_products([bug["product"]], with_versions=True)
            return [name for each in products for name in list_named(each.get("versions"), active_only=True)]
        column = next((column for column, name in COLUMN_NAMES.items() if name == field), field)
        return self._client.read_values(column, active_only=True) or []

    def _rewind(self, bug: Json) -> Timeline:
        return rewind(bug, self._client.read_histories([bug["id"]])[bug["id"]])

    def _is_held_by_default(self, bug: Json, timeline: Timeline) -> bool:
        is_taken = any(step.after["status"] in TAKEN for step in timeline.steps)
        comments = self._client.read_comments([bug["id"]])[bug["id"]] if is_taken else ()
        return is_held_by_default(timeline, comments, self._reader.defaults, self._reader.login)

    def _write(self, id: int, fields: Json) -> None:
        """Bugzilla does not list a comment among the changes."""
        changed = self._client.update_bug(id, fields)
        self._written[id] = monotonic()
        if not (changed or "comment" in fields):
            raise self._reject(id, "nothing changed. The bug is already so, or the site ignores this field.")

    def _reject(self, id: int, reason: str) -> Rejected:
        return Rejected(f"Bugzilla at {self._client.site.root}, editing bug {id}: {reason}")


def _plan_move(bug: Json, version: str, product: Json, component: str) -> Json:
    """Another product needs a version and a milestone of its own. The bug keeps any that both products have."""
    if product["name"] == bug["product"]:
        return {"component": component}
    fields = {"product": product["name"], "component": component}
    fields["version"] = _choose_version(version, product.get("versions") or ())
    milestones = list_named(product.get("milestones"))
    if bug.get("target_milestone") not in milestones and product.get("default_milestone"):
        fields["target_milestone"] = product["default_milestone"]
    return fields


def _choose_version(present: str, versions: Sequence[Json]) -> str:
    """Prefer the same version, then one such as "unspecified", then the last listed, which is the newest."""
    if present in list_named(versions):
        return present
    active = {name.lower(): name for name in list_named(versions, active_only=True)}
    return next((active[name] for name in _VAGUE_VERSIONS if name in active), [present, *active.values()][-1])
