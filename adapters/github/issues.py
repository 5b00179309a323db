"""This module turns an issue's JSON, from REST or `gh issue list --json`, into a `Record`, offline."""

from collections.abc import Callable
from dataclasses import replace

from adapters.github.changes import NEAR_CLOSE, derive_changes, name_actor
from adapters.github.fields import (
    Json,
    dig,
    is_same_name,
    list_nodes,
    pick,
    read_human,
    read_person,
    read_repository,
    read_text,
    read_time,
)
from adapters.github.labels import means_declined, means_duplicate
from adapters.github.timeline import Step, is_by_maintainer, read_original, read_steps, read_type
from adapters.github.uploads import list_uploads
from adapters.tracker import Record, TrackerError, in_order
from models.domain.events import Assigned, Change, Resolved
from models.domain.reports import UNDATED, Person, Report

FILING_SECONDS = 10
"""GitHub may take this long to stamp the labels and assignees that an issue was filed with."""


class MalformedIssue(ValueError):
    """The JSON is not an issue that can be read. The message never quotes the issue's text."""


def read_issue(
    issue: Json,
    history: Json | None = None,
    *,
    repository: str = "",
    archived: bool = False,
    own_login: str = "",
    site: str = "",
    has_role: Callable[[str], bool] = lambda login: False,
) -> Record:
    """Only the number and the filing time are required. The caller drops pull requests.

    `history` is the issue's GraphQL node, as `queries` asks for it. Without one, the present title stands for the
    first, labels count as filed only on an untouched issue, there is no fixer, and the comments are those that the
    issue itself lists, as it does in the JSON of `gh`. Without `site`, the address of the web pages, it has
    no attachments. `has_role` is asked whether a login is one of the team, where only that would make a claim count.
    """
    try:
        return _build_record(issue, history, repository or read_repository(issue), archived, own_login, site, has_role)
    except (MalformedIssue, TrackerError):
        raise
    except Exception as error:
        problem = type(error).__name__
    raise MalformedIssue(f"a field has an unexpected form ({problem})")


def _build_record(
    issue: Json,
    history: Json | None,
    repository: str,
    archived: bool,
    own_login: str,
    site: str,
    has_role: Callable[[str], bool],
) -> Record:
    number, created_at = issue.get("number"), read_time(issue, "created_at", "createdAt")
    if not isinstance(number, int) or created_at is None:
        raise MalformedIssue("it lacks its number or its creation time")
    reporter = read_person(pick(issue, "user", "author"))
    title, type = read_text(issue.get("title")), read_type(pick(issue, "type", "issueType"))
    labels = (*read_labels(issue), *([type] if type else []))
    steps = _complete_last_close(read_steps(issue, history or {}, repository), issue, history or {}, repository)
    later = [step for step in steps if not _is_part_of_filing(step, created_at, reporter)]
    filing = [step for step in steps if _is_part_of_filing(step, created_at, reporter)]
    assignees = [step.person.key for step in filing if step.person]
    untouched = (read_time(issue, "updated_at", "updatedAt") or UNDATED) <= created_at + FILING_SECONDS
    report = Report(
        id=number,
        created_at=created_at,
        title=next((step.previous for step in steps if step.kind == "renamed" and step.previous), title),
        body=read_text(issue.get("body")),
        product=repository,
        labels=_undo_labelling(labels, filing, later) if history is not None or untouched else (),
        reporter=reporter.key if reporter else None,
        assignee=assignees[0] if assignees else None,
    )
    changes = derive_changes(number, created_at, list(dict.fromkeys(assignees)), later, own_login, has_role)
    edited_by_other = _is_edited_by_other(history or {}, reporter)
    if site:
        by = name_actor(reporter)
        changes = in_order([*changes, *list_uploads(report, reporter, later, site, by, not edited_by_other)])
    people = _list_people(report, changes, [reporter, *(each for s in steps for each in (s.person, s.actor))])
    members = {name_actor(step.actor) for step in steps if step.kind == "commented" and step.by_maintainer}
    members |= {name_actor(step.actor) for step in later if _needs_role(step, reporter)}
    members |= {name_actor(reporter)} if is_by_maintainer(issue) else set()
    return Record(
        report=report,
        changes=changes,
        title=title,
        labels=labels,
        people=people,
        url=read_text(pick(issue, "html_url", "url")),
        locked=archived or bool(issue.get("locked")),
        edited_by_other=edited_by_other,
        members=tuple(person.key for person in people if person.key in members),
    )


def _needs_role(step: Step, reporter: Person | None) -> bool:
    """GitHub shows a private member as an outsider, but only someone with a role can label another's issue."""
    return step.kind in ("labeled", "unlabeled") and reporter is not None and not step.is_by(reporter)


def _is_edited_by_other(history: Json, reporter: Person | None) -> bool:
    """An editor whose account is deleted cannot be shown to be the reporter."""
    editor = read_person(history.get("editor"))
    if editor and reporter:
        return not is_same_name(editor.login, reporter.login)
    return bool(editor or history.get("lastEditedAt"))


def read_labels(issue: Json) -> tuple[str, ...]:
    names = (label if isinstance(label, str) else label.get("name") for label in list_nodes(issue.get("labels")))
    return tuple(read_text(name) for name in names if name)


def _is_part_of_filing(step: Step, created_at: float, reporter: Person | None) -> bool:
    if step.kind not in ("assigned", "labeled") or step.inferred or step.previous:
        return False
    by_reporter = step.actor is None or step.is_by(reporter)
    return step.at <= created_at + (FILING_SECONDS if by_reporter else 0)


def _undo_labelling(labels: tuple[str, ...], filing: list[Step], later: list[Step]) -> tuple[str, ...]:
    """Return the labels at filing, in an order that later labelling does not disturb."""
    held = set(labels)
    for step in reversed(later):
        if step.kind == "labeled":
            held = held - {step.text} | {step.previous}
        elif step.kind == "unlabeled":
            held.add(step.text)
    return tuple(filter(None, dict.fromkeys([*(step.text for step in filing), *sorted(held)])))


def _complete_last_close(steps: list[Step], issue: Json, history: Json, repository: str) -> list[Step]:
    index = max((i for i, step in enumerate(steps) if step.kind in ("closed", "reopened")), default=None)
    if index is None or steps[index].kind != "closed":
        return steps
    close = replace(steps[index], text=_read_reason(issue, steps[index]))
    if not close.by_change and (merged := _find_merged_fix(history, close.at)):
        close = replace(close, by_change=True, person=read_human(merged.get("author")))
    target = history.get("duplicateOf")
    marked_later = any(step.kind == "marked" for step in steps[index:])
    marks = [Step("marked", close.at, original=read_original(target, repository))] if target else []
    return [*steps[:index], *([] if marked_later else marks), close, *steps[index + 1 :]]


def _read_reason(issue: Json, close: Step) -> str:
    """Before GitHub had reasons for closing, projects used labels. A closing commit or pull request outweighs them."""
    reason = read_text(pick(issue, "state_reason", "stateReason")).lower() or close.text
    labels = () if close.by_change else read_labels(issue)
    if any(map(means_duplicate, labels)):
        return "duplicate"
    if reason != "duplicate" and any(map(means_declined, labels)):
        return "not_planned"
    return reason


def _find_merged_fix(history: Json, closed_at: float) -> Json | None:
    """Find the last linked pull request that was merged by the time of the close."""
    merged = [pull for pull in list_nodes(history.get("closedByPullRequestsReferences")) if dig(pull, "merged")]
    timed = [(read_time(pull, "mergedAt") or closed_at, pull) for pull in merged]
    in_time = [pair for pair in timed if pair[0] <= closed_at + NEAR_CLOSE]
    return max(in_time, key=lambda pair: pair[0])[1] if in_time else None


def _list_people(report: Report, changes: tuple[Change, ...], seen: list[Person | None]) -> tuple[Person, ...]:
    keys = {report.reporter, report.assignee, *(change.by for change in changes)}
    keys |= {change.assignee for change in changes if isinstance(change, Assigned)}
    keys |= {change.fixer for change in changes if isinstance(change, Resolved)}
    named_last = sorted((person for person in seen if person and person.key in keys), key=lambda p: bool(p.name))
    return tuple({person.key: person for person in named_last}.values())
