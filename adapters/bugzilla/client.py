"""Each call here is one request through python-bugzilla. It is never retried, and raises only tracker errors.

Where a call goes past the library's public interface to `_backend`, its docstring says why.
"""

import logging
import re
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, TypeVar, cast

import requests
from bugzilla import Bugzilla

from adapters.bugzilla.attachments import FIELDS as ATTACHMENT_FIELDS
from adapters.bugzilla.errors import Declined, Denied, NoMethod, translate, translate_edit
from adapters.bugzilla.history import Json, parse_time
from adapters.bugzilla.pacing import wait_for_turn
from adapters.bugzilla.site import Site
from adapters.tracker import Clock, TrackerError

T = TypeVar("T")
U = TypeVar("U")

KeyPlace = Literal["header", "bearer", "query"]

_Translator = Callable[[Exception, str, str | None], TrackerError]

_KEY_IN_URL = re.compile(r"(Bugzilla_api_key=)[^&\s\"']+")


def _redact_key(record: logging.LogRecord) -> bool:
    record.msg, record.args = _KEY_IN_URL.sub(r"\1...", record.getMessage()), ()
    return True


# These log a request's address, or a reply that may repeat it. A logger's filter does not reach its children.
for _name in ("urllib3.connectionpool", "urllib3.connection", "urllib3.util.retry", "bugzilla._backendrest"):
    logging.getLogger(_name).addFilter(_redact_key)


class _Session(requests.Session):
    """This session follows no redirect, since one would carry the key away or repeat a write."""

    def __init__(self, site: Site) -> None:
        super().__init__()
        self._site = site

    def request(self, *args: Any, **options: Any) -> requests.Response:
        options.update(timeout=self._site.timeout, verify=self._site.ca_file, allow_redirects=False)
        response = super().request(*args, **options)
        if response.is_redirect:
            raise requests.HTTPError(response=response)
        return response


class Client:
    """A client acts as one account, or anonymously without a key. Its first call opens the connection."""

    def __init__(self, site: Site, key: str | None = None, key_place: KeyPlace = "query") -> None:
        self.site = site
        self.clock = Clock()
        self._key = key
        self._key_place = key_place

    @property
    def is_anonymous(self) -> bool:
        return self._key is None

    def connect(self) -> None:
        self._call("connecting", lambda api: None)

    def is_login(self, login: str) -> bool:
        """Tell whether we are this account; case matters. The library's `logged_in` does not say which we are."""
        return self._call(
            "checking the login", lambda api: bool(api._backend._get("/valid_login", {"login": login})["result"])
        )

    def read_clock(self) -> float:
        """Return the database's time, which stamps changes. The library has no call for it."""
        reading = self._call("reading the time", lambda api: parse_time(api._backend._get("/time")["db_time"]))
        return self.clock.set(reading)

    def read_products(self, names: Sequence[str], *, with_versions: bool = False) -> list[Json]:
        """Return the products that we may see, with their components. `with_versions` also adds milestones."""
        unused = ["components.flag_types", *([] if with_versions else ["milestones", "versions"])]
        return self._call("reading products", lambda api: list(api.product_get(names=names, exclude_fields=unused)))

    def read_flag_types(self, product: str, component: str | Sequence[str]) -> list[Json]:
        """Return the flag types of a component's bugs. Red Hat's variant gives a bug a list of components."""
        names = [component] if isinstance(component, str) else component

        def read(api: Bugzilla) -> list[Json]:
            products = api.product_get(names=[product], include_fields=["components"])
            components = (each for found in products for each in found["components"] if each["name"] in names)
            return [type for each in components for type in each.get("flag_types", {}).get("bug", ())]

        return self._call("reading flag types", read)

    def list_products(self) -> list[str]:
        """The library's `product_get` would put every product's id in one address."""
        query = {"type": "accessible", "include_fields": "name"}
        return self._call(
            "listing products", lambda api: [each["name"] for each in api._backend._get("/product", query)["products"]]
        )

    def identify(self, logins: Sequence[str]) -> list[Json]:
        """One unknown login fails them all."""
        return self._call(
            "reading accounts",
            lambda api: [{"id": u.userid, "name": u.name, "real_name": u.real_name} for u in api.getusers(logins)],
        )

    def read_users(self, by: str, values: Sequence[str]) -> list[Json]:
        """`by` is "names" or "ids". `getusers` takes no ids, and reads a missing `can_login` as disabled."""
        return self._call("reading accounts", lambda api: list(api._backend.user_get({by: values})["users"]))

    def search_users(self, part: str, limit: int) -> list[Json]:
        """Find a part of a login or name. `searchusers` has no limit, and omits disabled accounts."""
        query = {"match": part, "include_disabled": 1, "limit": limit}
        return self._call("searching accounts", lambda api: list(api._backend.user_get(query)["users"]))

    def read_values(self, field: str, *, active_only: bool = False) -> list[str] | None:
        """Return a database column's legal values, if the site tells. `getbugfields` gives only field names."""

        def read(api: Bugzilla) -> list[str] | None:
            values = api._backend._get(f"/field/bug/{field}")["fields"][0].get("values")
            return None if values is None else list_named(values, active_only=active_only)

        try:
            return self._call(f"reading the field {field}", read)
        except (Declined, Denied, NoMethod):
            return None

    def read_next_statuses(self, status: str, *, closed_only: bool = False) -> dict[str, bool]:
        """Map each status that may follow this one to whether the change needs a comment."""

        def read(api: Bugzilla) -> dict[str, bool]:
            values = api._backend._get("/field/bug/bug_status")["fields"][0]["values"]  # `getbugfields` lacks the steps
            steps = (step for value in values if value["name"] == status for step in value["can_change_to"])
            unwanted = {value["name"] for value in values if closed_only and value["is_open"]}
            return {step["name"]: bool(step.get("comment_required")) for step in steps if step["name"] not in unwanted}

        return self._call("reading the workflow", read)

    def needs_comment_to_resolve(self) -> bool:
        """Tell whether every resolution needs a comment. A site that does not say is taken to require one."""

        def read(api: Bugzilla) -> bool:
            return api._backend._get("/parameters")["parameters"].get("commentonchange_resolution") not in (0, "0")

        try:
            return self._call("reading the parameters", read)
        except (Declined, Denied, NoMethod):
            return True

    def search(self, fields: Sequence[str], **terms: object) -> list[Json]:
        """The site silently cuts the results off at its limit."""
        query = {"include_fields": list(fields), **terms}
        return self._call("searching", lambda api: [bug.get_raw_data() for bug in api.query(query)])

    def read_bug(self, id: int, fields: Sequence[str]) -> Json:
        """Read one bug without the search index. Raise `Absent` if it is hidden or gone."""
        self._pace("bug")
        return self._call(f"reading bug {id}", lambda api: dict(api.getbug(id, list(fields)).get_raw_data()))

    def read_comments(self, ids: Sequence[int]) -> dict[int, Any]:
        """One absent bug fails them all. `get_comments` would send one request for each bug."""

        def read(api: Bugzilla) -> dict[int, Any]:
            bugs = api._backend._get(f"/bug/{ids[0]}/comment", {"ids": ids[1:]})["bugs"]
            return {int(id): bug.get("comments") for id, bug in bugs.items()}

        self._pace("comments")
        return self._call("reading comments", read)

    def read_histories(self, ids: Sequence[int]) -> dict[int, Any]:
        """One absent bug fails them all. `bugs_history_raw` would send one request for each bug."""

        def read(api: Bugzilla) -> dict[int, Any]:
            bugs = api._backend._get(f"/bug/{ids[0]}/history", {"ids": ids[1:]})["bugs"]
            return {int(bug["id"]): bug.get("history") for bug in bugs}

        return self._call("reading history", read)

    def list_attachments(self, ids: Sequence[int]) -> dict[int, Any]:
        """One absent bug fails them all. `get_attachments` would send one request for each bug."""

        def read(api: Bugzilla) -> dict[int, Any]:
            query = {"ids": ids[1:], "include_fields": ",".join(ATTACHMENT_FIELDS)}
            bugs = api._backend._get(f"/bug/{ids[0]}/attachment", query)["bugs"]
            return {int(id): attachments for id, attachments in bugs.items()}

        self._pace("attachments")
        return self._call("listing attachments", read)

    def read_attachment(self, key: int) -> Json | None:
        def read(api: Bugzilla) -> Json | None:
            reply = api.get_attachments(None, [key], include_fields=[*ATTACHMENT_FIELDS, "data"])
            found = reply.get("attachments", {}).get(str(key))
            return {**found, "data": b64decode(found.get("data") or "")} if found else None

        self._pace("attachments")
        return self._call(f"reading attachment {key}", read)

    def update_bug(self, id: int, fields: Json) -> bool:
        """Set these fields, and return whether anything changed."""
        return self._call(
            f"editing bug {id}",
            lambda api: bool(api.update_bugs([id], dict(fields))["bugs"][0]["changes"]),
            translate_edit,
        )

    def post_comment(self, id: int, text: str) -> int:
        """Add a comment and return its id, which `update_bugs` does not give."""
        comment = {"comment": text, "is_markdown": False}  # Mozilla's variant would render it as Markdown
        return self._call(
            f"commenting on bug {id}", lambda api: int(api._backend._post(f"/bug/{id}/comment", comment)["id"])
        )

    @cached_property
    def _api(self) -> Bugzilla:
        session = _Session(self.site)
        if self._key and self._key_place == "header":
            session.headers["X-BUGZILLA-API-KEY"] = self._key
        if self._key and self._key_place == "bearer":
            session.headers["Authorization"] = f"Bearer {self._key}"
        return Bugzilla(
            f"{self.site.root}/{self.site.api_path}/",
            api_key=self._key if self._key_place == "query" else None,
            force_rest=True,
            use_creds=False,
            requests_session=session,
        )

    def _pace(self, kind: str) -> None:
        if self.is_anonymous:
            wait_for_turn(self.site.host, kind)

    def _call(self, action: str, call: Callable[[Bugzilla], T], explain: _Translator = translate) -> T:
        try:
            return cast(T, _make_storable(call(self._api)))
        except Exception as error:
            failure = explain(error, f"Bugzilla at {self.site.root}, {action}", self._key)
        raise failure  # outside the handler, so that the library's error, which holds the key, is not chained


def _make_storable(value: Any) -> Any:
    """JSON allows half a surrogate pair, which neither a database nor a later request can hold."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode("utf-8", "replace").decode("utf-8")
    if isinstance(value, list):
        return [_make_storable(item) for item in value]
    if isinstance(value, dict):
        return {name: _make_storable(item) for name, item in value.items()}
    return value


def list_named(values: Iterable[Json] | None, *, active_only: bool = False) -> list[str]:
    """Return the names of components, versions or a field's values. They are active by default."""
    return [each["name"] for each in values or () if each["name"] and (each.get("is_active", True) or not active_only)]


def split(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    """No items give no batch, since Bugzilla reads an empty list as no restriction."""
    return (items[start : start + size] for start in range(0, len(items), size))


def read_halving(failure: type[TrackerError], read: Callable[[Sequence[T]], U], items: Sequence[T]) -> list[U]:
    """Return the replies to `read`, halving any batch that raises `failure`. Leave out items that fail alone."""
    if not items:
        return []
    try:
        return [read(items)]
    except failure:
        if len(items) == 1:
            return []
    middle = len(items) // 2
    return read_halving(failure, read, items[:middle]) + read_halving(failure, read, items[middle:])
