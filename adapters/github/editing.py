"""An edit is one write, and is confirmed from the reply, since GitHub silently drops some."""

from collections.abc import Callable
from functools import partial

from adapters.github import queries
from adapters.github.client import Reply
from adapters.github.fields import BOT_SUFFIX, Json, dig, is_refusal, list_nodes, parse_number, read_human
from adapters.github.issues import read_labels
from adapters.github.names import find_label, index_types
from adapters.github.repository import Repository
from adapters.github.timeline import read_type
from adapters.tracker import Edit, EditKind, Refused, Rejected, Unavailable, find_fault_in_reply
from models.domain.reports import ReportId

Write = Callable[[], None]

_VERBS: dict[EditKind, str] = {
    "assign": "assign issues",
    "duplicate": "close issues as duplicates",
    "component": "label issues",
    "label": "label issues",
    "unlabel": "take labels off issues",
    "close": "close issues",
}
"""These edits need a role in the repository. Anyone may reply."""
_STATE_REASONS = {"fixed": "COMPLETED", **dict.fromkeys(("not-planned", "invalid", "cannot-reproduce"), "NOT_PLANNED")}
_TRIAGING = ("triage", "push", "maintain", "admin")
_REFUSALS = frozenset(range(300, 500)) - {401, 408}
_IGNORED = "GitHub ignored the change, as it does when the account lacks the right to make it"


def check_editing(repository: Repository, kind: EditKind) -> None:
    """An App has no role: GitHub shows it none of a person's permissions, whatever it may do."""
    repository.refresh()
    if repository.archived:
        raise Refused(f"{repository.name} is archived, so nobody can {_VERBS.get(kind, 'reply')}. Remove `actions`.")
    login, permissions = repository.login or "", repository.permissions
    if kind in _VERBS and permissions and not login.endswith(BOT_SUFFIX) and not any(map(permissions.get, _TRIAGING)):
        advice = f'Give it the Triage role or a higher one, or remove "{kind}" from `actions`.'
        raise Refused(f"{login} may not {_VERBS[kind]} in {repository.name}. {advice}")


class Editor:
    """An editor makes one edit. An assignee or a label that is already as wanted costs no write."""

    def __init__(self, repository: Repository, edit: Edit) -> None:
        self._repository, self._client, self._edit = repository, repository.client, edit

    def prepare(self) -> Write:
        edit = self._edit
        if edit.kind == "component":
            raise self._reject("GitHub has no components")
        if edit.kind == "unask":  # GitHub has no flag for needed information.
            return lambda: None
        self._repository.refresh()
        if self._repository.archived:
            raise self._reject("the repository is archived")
        issue = self._read_issue(edit.id, "it was deleted or transferred")
        plans = {
            "assign": self._assign,
            "duplicate": self._mark_duplicate,
            "label": self._label,
            "unlabel": self._unlabel,
            "reply": self._reply,
            "ask": self._reply,
            "close": self._close,
        }
        return plans[edit.kind](issue, str(edit.value))

    def _assign(self, issue: Json, login: str) -> Write:
        """Whoever has the issue loses it, since a record names only the one who has had it longest."""
        assignees, url = _list_assignees(issue), f"{self._repository.path}/issues/{issue['number']}"
        if assignees == [login.casefold()]:
            return lambda: None
        if not self._repository.can_assign(login):
            raise self._reject(f"{login} cannot be assigned in this repository")

        def write() -> None:
            verb, address = ("PATCH", url) if assignees else ("POST", f"{url}/assignees")
            changed = self._write(verb, address, {"assignees": [login]}).data
            if dig(changed, "assignees") is None:
                raise self._unconfirmed()
            now = _list_assignees(changed)
            if login.casefold() not in now or (assignees and now == assignees):
                raise self._reject(f"{_IGNORED} or {login} cannot be assigned")

        return write

    def _reply(self, issue: Json, text: str) -> Write:
        """GitHub lets people with write access comment on a locked issue, so the decision is left to it."""
        if fault := find_fault_in_reply(text):
            raise self._reject(fault)

        def write() -> None:
            reply = self._write("POST", f"{self._repository.path}/issues/{issue['number']}/comments", {"body": text})
            if dig(reply.data, "id") is None:
                raise self._unconfirmed()

        return write

    def _close(self, issue: Json, reason: str) -> Write:
        if reason not in _STATE_REASONS:
            raise self._reject(f'"{reason}" is not a reason for closing')
        self._require_open(issue)

        def write() -> None:
            if self._mutate(queries.CLOSE, issue, _STATE_REASONS[reason]).get("stateReason") != _STATE_REASONS[reason]:
                raise self._reject(f"{_IGNORED} or the issue was closed meanwhile")

        return write

    def _require_open(self, issue: Json) -> None:
        if issue.get("state") == "closed":
            raise self._reject("it is closed already")

    def _mark_duplicate(self, issue: Json, value: str) -> Write:
        original = self._read_issue(value, f"the original, {value}, is not an issue of this repository")
        if original["number"] == issue["number"]:
            raise self._reject("it cannot be a duplicate of itself")
        self._require_open(issue)

        def write() -> None:
            changed = self._mutate(queries.CLOSE_AS_DUPLICATE, issue, original["node_id"])
            if dig(changed, "duplicateOf", "number") != original["number"]:
                raise self._reject(f"{_IGNORED} or the issue was closed meanwhile")

        return write

    def _label(self, issue: Json, name: str) -> Write:
        """The label is sent by its id, since GitHub creates a label that it is given by name."""
        present = read_type(issue.get("type"))
        if name and name in (*read_labels(issue), present):
            return lambda: None
        if label := find_label(self._repository, name):
            return partial(self._relabel, queries.ADD_LABEL, issue, label)
        if not (type := index_types(self._repository).get(name)):
            raise self._reject(f'the repository has no label or issue type "{name}"')
        if present:
            raise self._reject(f"an issue has one type, and it has {present}")
        return partial(self._relabel, queries.SET_TYPE, issue, type)

    def _unlabel(self, issue: Json, name: str) -> Write:
        if name in read_labels(issue) and (label := find_label(self._repository, name)):
            return partial(self._relabel, queries.REMOVE_LABEL, issue, label)
        if name and name == read_type(issue.get("type")):
            return partial(self._relabel, queries.SET_TYPE, issue, None)
        return lambda: None

    def _relabel(self, mutation: str, issue: Json, node: str | None) -> None:
        changed = self._mutate(mutation, issue, node)
        is_present = str(self._edit.value) in (*read_labels(changed), read_type(changed.get("issueType")))
        if is_present != (self._edit.kind == "label"):
            raise self._reject(_IGNORED)

    def _read_issue(self, id: ReportId, absent: str) -> Json:
        number = parse_number(id)
        issue = self._repository.read_issue(number) if number else None
        if issue is None:
            raise self._reject(absent)
        return issue

    def _mutate(self, mutation: str, issue: Json, value: str | None) -> Json:
        """Return the issue as the mutation left it. An error below the mutation's own field comes after the write."""
        body = {"query": mutation, "variables": {"issue": issue["node_id"], "value": value}}
        reply = self._write("POST", self._client.graphql_url, body)
        changed = dig(reply.data, "data", "edit", "issue")
        if isinstance(changed, dict) and not dig(reply.data, "errors"):
            return changed
        if changed:
            raise self._unconfirmed(reply.all_messages)
        _, errors = self._client.read_graphql(reply)
        if errors and all(is_refusal(error) and len(error.get("path") or ()) <= 1 for error in errors):
            raise self._reject(f"GitHub refused{self._client.quote(reply.all_messages)}")
        if errors and "data" not in reply.data and all(map(is_refusal, errors)):
            raise self._reject(f"this server cannot do it{self._client.quote(reply.all_messages)}")
        raise self._unconfirmed(reply.all_messages)

    def _write(self, verb: str, url: str, body: Json) -> Reply:
        reply = self._client.write(verb, url, body, expect=_REFUSALS)
        if reply.status in _REFUSALS:
            raise self._reject(f"GitHub answered {reply.status}{self._client.quote(reply.all_messages)}")
        return reply

    def _reject(self, reason: str) -> Rejected:
        return Rejected(f"Issue {self._edit.id} of {self._repository.name} was not changed: {reason}.")

    def _unconfirmed(self, words: str = "") -> Unavailable:
        where = f"issue {self._edit.id} of {self._repository.name}"
        return Unavailable(
            f"GitHub did not confirm the change to {where}{self._client.quote(words)}. Look at it later."
        )


def _list_assignees(issue: Json) -> list[str]:
    return [
        person.login.casefold() for account in list_nodes(issue.get("assignees")) if (person := read_human(account))
    ]
