"""This module decides how to set and clear the `needinfo` flag."""

from contextlib import suppress

from adapters.bugzilla.client import Client
from adapters.bugzilla.errors import Declined
from adapters.bugzilla.history import Json
from adapters.bugzilla.needinfo import is_needinfo, list_open_flags


def plan_request(client: Client, bug: Json, login: str) -> Json:
    """Return the fields that ask the reporter, or none if they are asked already or the account cannot set the flag."""
    types = client.read_flag_types(bug["product"], bug["component"])
    type = next((each for each in types if is_needinfo(each) and _may_request(client, each, login)), None)
    if type is None or list_open_flags(bug):
        return {}
    flag = {"type_id": type["id"], "new": True}
    present = [each for each in bug.get("flags") or () if each.get("type_id") == type["id"]]
    if present and not type.get("is_multiplicable"):
        if present[0]["status"] == "?":  # The bug's only flag of this type asks someone else.
            return {}
        flag = {"id": present[0]["id"]}
    requestee = {"requestee": bug["creator"]} if _may_name(client, type, bug["creator"]) else {}
    return {"flags": [{**flag, "status": "?", **requestee}]}


def plan_clearing(bug: Json) -> Json:
    """Return the fields that clear the requests to the reporter, or none if there is no request."""
    flags = [{"id": flag["id"], "status": "X"} for flag in list_open_flags(bug)]
    return {"flags": flags} if flags else {}


def _may_request(client: Client, type: Json, login: str) -> bool:
    """Bugzilla restricts requests only if the type has both groups, and then either group suffices."""
    if not (type.get("is_active", True) and type.get("is_requestable")):
        return False
    allowed = {type.get("grant_group"), type.get("request_group")}
    return not all(allowed) or any(group["id"] in allowed for group in _read_account(client, login).get("groups", ()))


def _may_name(client: Client, type: Json, reporter: str) -> bool:
    """Bugzilla refuses the whole write if the requestee is disabled, blocks requests, or is not in the grant group."""
    if not type.get("is_requesteeble") or type.get("grant_group"):
        return False
    account = _read_account(client, reporter)
    is_blocking = account.get("requests", {}).get("needinfo", {}).get("blocked")
    return bool(account) and account.get("can_login", True) and not is_blocking


def _read_account(client: Client, login: str) -> Json:
    with suppress(Declined):
        return next(iter(client.read_users("names", [login])), {})
    return {}
