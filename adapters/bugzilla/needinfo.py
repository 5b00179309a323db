"""This module reads whether a bug's `needinfo` flag or status says that its reporter owes information."""

import re
from collections.abc import Mapping

from adapters.bugzilla.history import Json, Timeline, parse_time
from adapters.bugzilla.people import is_same_login

_NAME = re.compile(r"needs?[-_ ]?info(_reporter)?", re.IGNORECASE)


def is_needinfo(flag_or_type: Json) -> bool:
    return bool(_NAME.fullmatch(str(flag_or_type.get("name"))))


def list_open_flags(bug: Json) -> list[Json]:
    """Return the requests that name the reporter, and those that name no one, which the reporter may answer."""
    flags = bug["flags"] if isinstance(bug.get("flags"), list) else ()
    requests = (each for each in flags if isinstance(each, Mapping) and is_needinfo(each) and each.get("status") == "?")
    reporter = bug.get("creator") or ""
    return [each for each in requests if is_same_login(each.get("requestee") or reporter, reporter)]


def read_asked_at(bug: Json, timeline: Timeline) -> float | None:
    """Return the time of the latest open request. One without a date counts from the bug's last change."""
    last_change = bug.get("last_change_time") or bug["creation_time"]
    dates = (flag.get("modification_date") or flag.get("creation_date") or last_change for flag in list_open_flags(bug))
    times = [parse_time(date) for date in dates]
    if _NAME.fullmatch(timeline.now["status"]):
        changes = [step.at for step in timeline.steps if "status" in step.changed]
        times.append(changes[-1] if changes else parse_time(last_change))
    return max(times, default=None)
