"""REST, GraphQL and the `gh` command each spell these values differently. Absent and null are alike."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from models.domain.reports import Person

Json = Mapping[str, Any]

BOT_SUFFIX = "[bot]"
LARGEST_NUMBER = 2**31 - 1  # GraphQL's Int
_DELETED_ACCOUNTS = {"ghost", "app/"}
_ACTIONS = "github-actions"  # `gh` does not say which authors of comments are bots
_REFUSALS = ("FORBIDDEN", "INSUFFICIENT_SCOPES", "NOT_FOUND", "UNPROCESSABLE", "ARCHIVED")
_ISSUE_URL = re.compile(r"/([^/]+/[^/]+)/issues/\d+$")


def pick(item: Json, *names: str) -> Any:
    return next((item[name] for name in names if item.get(name) is not None), None)


def dig(item: Any, *path: str) -> Any:
    for name in path:
        item = item.get(name) if isinstance(item, Mapping) else None
    return item


def list_nodes(value: Any) -> list[Any]:
    """Return the items of a list or GraphQL connection, without those that the token may not see."""
    items = value.get("nodes") if isinstance(value, Mapping) else value
    return [item for item in items if item is not None] if isinstance(items, list) else []


def read_text(value: Any) -> str:
    """JSON allows half a surrogate pair, which UTF-8 cannot store."""
    return "" if value is None else str(value).encode("utf-8", "replace").decode("utf-8")


def read_time(item: Json, *names: str) -> float | None:
    """Raise ValueError for a time that is there but unreadable."""
    value = pick(item, *names)
    if not value:
        return None
    moment = datetime.fromisoformat(str(value))
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def write_time(at: float) -> str:
    return datetime.fromtimestamp(max(at, 0), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def read_person(account: Any) -> Person | None:
    """Return None for a deleted account. A bot's login ends in `[bot]`, as it does over REST."""
    login = read_text(dig(account, "login"))
    if not login or login in _DELETED_ACCOUNTS:
        return None
    if pick(account, "type", "__typename") == "Bot" or account.get("is_bot") or login == _ACTIONS:
        login = login.removeprefix("app/").removesuffix(BOT_SUFFIX) + BOT_SUFFIX
    number = account.get("databaseId") or account.get("id")
    key = str(number) if number and isinstance(number, int) else login
    return Person(key, login, read_text(account.get("name")))


def read_human(account: Any) -> Person | None:
    person = read_person(account)
    return None if person is None or person.login.endswith(BOT_SUFFIX) else person


def read_repository(issue: Json) -> str:
    """Return the issue's current `owner/name`, or "" if it does not say."""
    for name in ("html_url", "url"):
        if match := _ISSUE_URL.search(str(issue.get(name))):
            return match[1]
    return str(dig(issue, "repository", "nameWithOwner") or "")


def read_number(value: Any) -> int | None:
    return value if isinstance(value, int) and 0 < value <= LARGEST_NUMBER else None


def parse_number(id: object) -> int | None:
    return read_number(int(str(id))) if re.fullmatch(r"\d{1,10}", str(id)) else None


def is_refusal(error: Json) -> bool:
    """A refusal is a plain no, or a fault in the query. Any other GraphQL error may be temporary."""
    is_invalid = "type" not in error and bool(dig(error, "extensions", "code") or dig(error, "extensions", "problems"))
    return is_invalid or error.get("type") in _REFUSALS


def is_pull_request(issue: Json) -> bool:
    return issue.get("pull_request") is not None or bool(re.search(r"/pull/\d+$", str(pick(issue, "html_url", "url"))))


def is_same_name(one: str, other: str) -> bool:
    """GitHub ignores case in logins and repository names."""
    return one.casefold() == other.casefold()
