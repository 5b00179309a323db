"""This writes a history as each tracker would export it, with the fields that Triagist reads."""

import csv
import json
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, TextIO
from xml.sax.saxutils import escape

Rows = Sequence[dict[str, Any]]
RESOLUTIONS = {"fixed": "FIXED", "duplicate": "DUPLICATE", "other": "WONTFIX", None: ""}


def history(rows: Rows, file: TextIO) -> None:
    file.writelines(f"{json.dumps(row)}\n" for row in rows)


def bugzilla_json(rows: Rows, file: TextIO) -> None:
    def bug(row: dict[str, Any]) -> dict[str, Any]:
        ending = {"field_name": "resolution", "removed": "", "added": RESOLUTIONS[row["resolution"]]}
        return {
            "id": row["id"],
            "creation_time": row["created_at"],
            "summary": row["title"],
            "product": row["product"],
            "component": row["component"],
            "creator": row["reporter"],
            "assigned_to": row["assignee"] or "nobody",
            "dupe_of": row["duplicate_of"],
            "resolution": ending["added"],
            "comments": [{"creation_time": at, "creator": by, "text": text} for at, by, text in _posts(row)],
            "history": [{"when": row["closed_at"], "who": "triager", "changes": [ending]}] if row["closed_at"] else [],
        }

    json.dump({"bugs": list(map(bug, rows))}, file)


def bugzilla_xml(rows: Rows, file: TextIO) -> None:
    def tags(**values: object) -> str:
        return "".join(f"<{name}>{escape(str(value))}</{name}>\n" for name, value in values.items() if value)

    file.write("<bugzilla>\n")
    for row in rows:
        fields = tags(bug_id=row["id"], creation_ts=_spell(row["created_at"]), short_desc=row["title"])
        fields += tags(product=row["product"], component=row["component"], reporter=row["reporter"])
        fields += tags(assigned_to=row["assignee"], resolution=RESOLUTIONS[row["resolution"]])
        posts = (tags(who=by, bug_when=_spell(at), thetext=text) for at, by, text in _posts(row))
        file.write(f"<bug>\n{fields}{''.join(f'<long_desc>{each}</long_desc>' for each in posts)}</bug>\n")
    file.write("</bugzilla>\n")


def bugzilla_csv(rows: Rows, file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(("bug_id", "short_desc", "product", "component", "assigned_to", "resolution", "opendate"))
    for row in rows:
        fields = (row[key] for key in ("id", "title", "product", "component", "assignee"))
        writer.writerow((*fields, RESOLUTIONS[row["resolution"]], _spell(row["created_at"], "%Y-%m-%d %H:%M:%S")))


def github_rest(rows: Rows, file: TextIO) -> None:
    issues = [
        _issue(row, "user", "created_at", "closed_at") | {"state": "closed" if row["closed_at"] else "open"}
        for row in rows
    ]
    comments = [
        {"issue_url": f"issues/{row['id']}", "created_at": at, "user": {"login": by}, "body": text}
        for row in rows
        for at, by, text in _posts(row)[1:]
    ]
    json.dump([*issues, *comments], file)


def github_cli(rows: Rows, file: TextIO) -> None:
    issues = [
        _issue(row, "author", "createdAt", "closedAt")
        | {"state": "CLOSED" if row["closed_at"] else "OPEN"}
        | {"comments": [{"createdAt": at, "author": {"login": by}, "body": text} for at, by, text in _posts(row)[1:]]}
        for row in rows
    ]
    json.dump(issues, file)


def jira_csv(rows: Rows, file: TextIO) -> None:
    writer, form = csv.writer(file), "%d/%b/%y %I:%M %p"
    writer.writerow(
        ("Issue key", "Summary", "Description", "Assignee", "Reporter", "Resolution", "Created", "Resolved")
    )
    for row in rows:
        fields = (row[key] for key in ("title", "body", "assignee", "reporter"))
        times = (row[key] and _spell(row[key], form) for key in ("created_at", "closed_at"))
        writer.writerow((f"BUG-{row['id']}", *fields, RESOLUTIONS[row["resolution"]].title(), *times))


FORMATS: dict[str, Callable[[Rows, TextIO], None]] = {
    "history file": history,
    "Bugzilla REST JSON": bugzilla_json,
    "Bugzilla XML": bugzilla_xml,
    "Bugzilla CSV": bugzilla_csv,
    "GitHub REST": github_rest,
    "GitHub CLI": github_cli,
    "Jira CSV": jira_csv,
}


def _posts(row: dict[str, Any]) -> list[tuple[str, str, str]]:
    comments = ((each["at"], each["author"], each["body"]) for each in row["comments"])
    return [(row["created_at"], row["reporter"], row["body"] or ""), *comments]


def _issue(row: dict[str, Any], author: str, created: str, closed: str) -> dict[str, Any]:
    return {
        "number": row["id"],
        "title": row["title"],
        "body": row["body"],
        author: {"login": row["reporter"]},
        created: row["created_at"],
        closed: row["closed_at"],
        "assignees": [{"login": row["assignee"]}] if row["assignee"] else [],
        "labels": [{"name": name} for name in row["labels"]],
    }


def _spell(time: str, form: str = "%Y-%m-%d %H:%M:%S %z") -> str:
    return datetime.fromisoformat(time).strftime(form)
