"""The Bugzilla double's REST API, with the real one's quirks."""

import json
import re
from base64 import b64encode
from bisect import bisect_right
from datetime import datetime, timedelta, timezone
from itertools import islice

from werkzeug import Response

from tests.doubles.bugzilla_data import RestError, to_text
from tests.doubles.bugzilla_updates import CLOSED_STATUSES, Update

SERVER_ZONE = timezone(timedelta(hours=-8))
STATUSES = dict.fromkeys((51, 101, 32614), 404) | dict.fromkeys((102, 106, 109, 113, 115, 301, 304, 410, 505), 401)


def answer(site, request):
    api = r"rest(?:\.cgi)?" if site.rewrite else r"rest\.cgi"
    if not (match := re.fullmatch(f"{site.path}/{api}(/.*)", request.path)):
        return Response("<html>Not Found</html>", 404, content_type="text/html")
    try:
        body, status = Call(site, request).run(match[1]), 201 if request.method == "POST" else 200
    except RestError as error:
        body = {"error": True, "code": error.code, "message": error.message, "documentation": f"{site.url}/docs"}
        status = STATUSES.get(error.code, 400)
    return Response(json.dumps(body), status, content_type="application/json; charset=UTF-8")


def list_assignees(bug, side):
    return [
        change[side] for _, _, changes in bug.history for change in changes if change["field_name"] == "assigned_to"
    ]


class Call:
    """One request. Unknown parameters are ignored, as they are by Bugzilla."""

    def __init__(self, site, request):
        self.site, self.request, self.args = site, request, request.args
        self.wanted = set(self.list("include_fields"))
        self.logged_in = False
        self.user = site.bot

    def run(self, path):
        route = f"{self.request.method} {path}"
        if route == "GET /version":
            if self.site.mozilla:
                self.check_key()
            return {"version": "5.2+"}
        for pattern, handle in (
            ("GET /time", self.time),
            ("GET /parameters", self.parameters),
            ("GET /valid_login", self.valid_login),
            ("GET /product(?:/get)?", self.products),
            ("GET /field/bug/([^/]+)", self.field),
            ("GET /user", self.users),
            ("GET /bug", self.search),
            ("GET /bug/([^/]+)", self.bug),
            ("GET /bug/([^/]+)/comment", self.comments),
            ("GET /bug/([^/]+)/history", self.history),
            ("GET /bug/([^/]+)/attachment", self.attachments),
            ("GET /bug/attachment/([^/]+)", self.attachment),
            ("POST /bug/([^/]+)/comment", self.add_comment),
            ("PUT /bug/([^/]+)", self.update),
        ):
            if match := re.fullmatch(pattern, route):
                self.log_in()
                return handle(*match.groups())
        raise RestError(32614, f"No such resource: {route}")

    def read_key(self):
        headers, in_query = self.request.headers, self.args.get("Bugzilla_api_key")
        if self.site.redhat and in_query:
            raise RestError(32000, "Keys go in the Authorization header.")
        if self.site.redhat:
            return headers.get("Authorization", "").removeprefix("Bearer ")
        return in_query or (headers.get("X-Bugzilla-API-Key") if self.site.mozilla else None)

    def check_key(self):
        key = self.read_key()
        self.user = self.site.keys.get(key, self.site.bot)
        if key and key not in self.site.keys and (key != self.site.token or self.site.revoked):
            self.count("key")
            raise RestError(306, "That API key is not valid.")
        if key and not self.user.enabled:
            raise RestError(301, "This account\nis disabled.")
        self.logged_in = bool(key)

    def count(self, kind):
        if not self.logged_in and self.site.count(kind):
            raise RestError(32000, "You have exceeded the rate limit.")

    def log_in(self):
        self.check_key()
        if self.site.requirelogin:
            self.require_login()

    def require_login(self):
        if not self.logged_in:
            raise RestError(410, "Log in first.")

    def list(self, name):
        return [part for value in self.args.getlist(name) for part in value.split(",")]

    def keep_wanted(self, item):
        """Asking for a person brings their details too."""
        if not self.wanted:
            return item
        return {name: value for name, value in item.items() if {name, name.removesuffix("_detail")} & self.wanted}

    def address(self, user):
        return user.login.partition("@")[0] if self.site.email_filter and not self.logged_in else user.login

    def detail(self, user):
        return {"id": user.id, "name": self.address(user), "email": self.address(user), "real_name": user.name}

    def can_see(self, bug):
        return not bug.fields["groups"] or (self.logged_in and (self.site.insider or bug.bot_on_cc))

    def check(self, id):
        if not id.isdecimal():
            raise RestError(100, f"{id} is no bug number.")
        if int(id) not in self.site.bugs:
            raise RestError(101, f"There is no bug {id}.")
        if not self.can_see(bug := self.site.bugs[int(id)]):
            raise RestError(102, f"You may not see bug {id}.")
        return bug

    def check_all(self, id):
        """One absent bug fails the batch."""
        return [self.check(id) for id in dict.fromkeys([id, *self.args.getlist("ids")])]

    def time(self):
        now = to_text(self.site.now())
        zone = {"tz_name": "UTC", "tz_short_name": "UTC", "tz_offset": "+0000"}
        return {"db_time": now, "web_time": now, "web_time_utc": now, **zone}

    def parameters(self):
        shown = {"commentonchange_resolution": str(int(self.site.comment_on_resolution))} if self.logged_in else {}
        return {"parameters": {"requirelogin": str(int(self.site.requirelogin)), **shown}}

    def valid_login(self):
        return {"result": self.logged_in and self.args.get("login") == self.user.login}

    def products(self):
        names = {name.lower() for name in self.args.getlist("names")}
        flag_types = {"bug": self.site.flag_types, "attachment": []}
        return {
            "products": [
                {
                    "id": number,
                    "name": product,
                    "is_active": True,
                    "versions": [
                        {"name": name, "is_active": True} for name in self.site.list_values("version", product)
                    ],
                    "milestones": [
                        {"name": name, "is_active": True} for name in self.site.list_values("target_milestone", product)
                    ],
                    "default_milestone": "---",
                    "components": [
                        {
                            "id": place,
                            "name": name,
                            "is_active": (product, name) not in self.site.retired,
                            "default_assigned_to": self.address(user),
                            **({} if "exclude_fields" in self.args else {"flag_types": flag_types}),
                        }
                        for place, (name, user) in enumerate(components.items(), 1000 * number)
                    ],
                }
                for number, (product, components) in enumerate(self.site.components.items(), 1)
                if product.lower() in names or self.args.get("type") == "accessible"
            ]
        }

    def field(self, name):
        used = {"op_sys": "op_sys", "rep_platform": "platform", "bug_severity": "severity", "keywords": "keywords"}
        if name == "bug_status":
            required = self.site.comment_on_steps
            workflow = {to: [] for new in self.site.workflow.values() for to in new} | self.site.workflow
            values = [
                {
                    "name": old,
                    "is_open": old not in CLOSED_STATUSES,
                    "can_change_to": [{"name": to, "comment_required": (old, to) in required} for to in new],
                }
                for old, new in workflow.items()
            ]
            return {"fields": [{"name": name, "values": values}]}
        if name in used:
            values = self.site.list_values(used[name])
        elif name == "resolution" and self.site.resolutions is not None:
            values = ["", *self.site.resolutions]
        else:
            raise RestError(51, f"There is no field {name}.")
        return {"fields": [{"name": name, "values": [{"name": value} for value in values]}]}

    def users(self):
        if self.site.redhat and not self.logged_in:
            raise RestError(32000, "Only accounts may call User.get.")
        names, ids = [name.lower() for name in self.args.getlist("names")], self.args.getlist("ids")
        part = self.args.get("match", "").lower()
        for name in names:
            if name not in map(str.lower, self.site.users):
                raise RestError(51, f"Nobody is called {name}.")
        if (ids or part) and not self.logged_in:
            raise RestError(505, "Log in to look people up by id.")
        users = [
            user
            for user in self.site.users.values()
            if user.login.lower() in names or str(user.id) in ids or (part and part in user.login.lower())
        ]
        if self.logged_in:
            return {
                "users": [
                    {**self.detail(user), "can_login": user.enabled, "groups": self.groups(user), **self.requests(user)}
                    for user in users
                ]
            }
        return {"users": [{"id": user.id, "name": self.address(user), "real_name": user.name} for user in users]}

    def requests(self, user):
        return {"requests": {"needinfo": {"blocked": user.blocks_needinfo, "pending": 0}}} if self.site.mozilla else {}

    def groups(self, user):
        """An account is shown only its own."""
        names = self.site.bot_groups if user is self.user else ()
        return [{"id": id, "name": name, "description": name} for id, name in enumerate(names, 1)]

    def search(self):
        if "offset" in self.args and "limit" not in self.args:
            raise RestError(50, "An offset needs a limit.")
        limit = self.args.get("limit", 0, int)
        offset = self.args.get("offset", 0, int) if limit else 0
        ids = sorted(self.site.bugs.keys() & map(int, self.list("id"))) if "id" in self.args else self.site.ids
        if (self.args.get("f1"), self.args.get("o1")) == ("bug_id", "greaterthan"):
            ids = ids[bisect_right(ids, int(self.args["v1"])) :]
        if self.args.get("f1") == "assigned_to":
            side = {"changedto": "added", "changedfrom": "removed"}[self.args["o1"]]
            ids = [id for id in ids if self.args["v1"] in list_assignees(self.site.bugs[id], side)]
        if self.site.redhat:
            limit = min(limit or 20, 1000 if self.logged_in else 20)
        if self.args.get("order") == "bug_id DESC":
            ids = ids[::-1]
        if self.args.get("resolution") == "---":
            ids = [id for id in ids if not self.site.bugs[id].fields["resolution"]]
        if self.args.get("order") == "changeddate DESC":
            ids = sorted(ids, key=lambda id: -self.site.bugs[id].changed)
        products = {name.lower() for name in self.args.getlist("product")}
        since = datetime.fromisoformat(self.args.get("last_change_time", "1970-01-01T00:00:00Z"))
        since = (since if since.tzinfo else since.replace(tzinfo=SERVER_ZONE)).timestamp()
        matches = (
            bug
            for bug in map(self.site.bugs.get, ids)
            if bug.changed >= since
            and self.can_see(bug)
            and (not products or bug.fields["product"].lower() in products)
        )
        page = islice(matches, offset, offset + min(limit or self.site.cap, self.site.cap))
        return {"bugs": [self.describe(bug) for bug in page]}

    def bug(self, id):
        self.count("bug")
        return {"bugs": [self.describe(bug) for bug in self.check_all(id)], "faults": []}

    def describe(self, bug):
        item = {
            **bug.fields,
            "id": bug.id,
            "assigned_to": self.address(bug.fields["assigned_to"]),
            "assigned_to_detail": self.detail(bug.fields["assigned_to"]),
            "creator": self.address(bug.creator),
            "creator_detail": self.detail(bug.creator),
            "creation_time": to_text(bug.created),
            "last_change_time": to_text(bug.changed),
            "is_open": not bug.fields["resolution"],
            "dupe_of": bug.dupe_of,
            "flags": bug.flags,
            **({name: [bug.fields[name]] for name in ("component", "version")} if self.site.redhat else {}),
            **bug.overrides,
        }
        return self.keep_wanted({name: value for name, value in item.items() if value is not ...})

    def comments(self, id):
        self.count("comments")
        insider = self.logged_in and self.site.insider
        bugs = {
            str(bug.id): {
                "comments": [
                    self.describe_comment(bug, number, comment)
                    for number, comment in enumerate(bug.comments)
                    if insider or not comment.private
                ]
            }
            for bug in self.check_all(id)
        }
        return {"bugs": bugs, "comments": {}}

    def describe_comment(self, bug, number, comment):
        item = {"id": comment.id, "bug_id": bug.id, "count": number, "creator": self.address(comment.author)}
        item |= {"time": to_text(comment.at), "creation_time": to_text(comment.at), "text": comment.text}
        item |= {"is_private": comment.private, "attachment_id": comment.attachment, "tags": comment.tags}
        return self.keep_wanted(item)

    def history(self, id):
        def describe(bug):
            entries = [{"when": to_text(at), "who": who.login, "changes": changes} for at, who, changes in bug.history]
            return {"id": bug.id, "alias": [], "history": entries}

        return {"bugs": [describe(bug) for bug in self.check_all(id)]}

    def attachments(self, id):
        self.count("attachments")
        bugs = {
            str(bug.id): [self.describe_attachment(bug, each) for each in bug.attachments if self.can_read(each)]
            for bug in self.check_all(id)
        }
        return {"bugs": bugs, "attachments": {}}

    def attachment(self, key):
        self.count("attachments")
        for bug in self.site.bugs.values():
            for attachment in (each for each in bug.attachments if str(each.id) == key):
                self.check(str(bug.id))
                if not self.can_read(attachment):
                    raise RestError(304, f"You may not see attachment {key}.")
                return {"bugs": {}, "attachments": {key: self.describe_attachment(bug, attachment)}}
        return {"bugs": {}, "attachments": {}}

    def can_read(self, attachment):
        return not attachment.private or (self.logged_in and self.site.insider)

    def describe_attachment(self, bug, attachment):
        item = {"id": attachment.id, "bug_id": bug.id, "creator": self.address(attachment.author)}
        item |= {"creation_time": to_text(attachment.at), "file_name": attachment.name}
        item |= {"content_type": attachment.content_type, "size": len(attachment.data)}
        item |= {f"is_{flag}": int(getattr(attachment, flag)) for flag in ("private", "obsolete", "patch")}
        return self.keep_wanted(item | {"data": b64encode(attachment.data).decode()})

    def update(self, id):
        self.require_login()
        bug = self.check(id)
        changes = Update(self.site, bug, json.loads(self.request.get_data()), self.check, self.user).run()
        return {"bugs": [{"id": bug.id, "alias": [], "last_change_time": to_text(bug.changed), "changes": changes}]}

    def add_comment(self, id):
        self.require_login()
        sent = json.loads(self.request.get_data())
        text = sent.get("comment", "").replace("\r\n", "\n").rstrip()
        if not text:
            raise RestError(50, "A comment is required.")
        bug = self.check(id)
        if bug.fields["product"] in self.site.read_only:
            raise RestError(109, "You may not edit bugs in this product.")
        if sent.get("is_private") and not self.site.insider:
            raise RestError(113, "Only insiders write private comments.")
        if len(text) > 65_535:
            raise RestError(114, "That comment is too long.")
        markdown = self.site.mozilla and sent.get("is_markdown", True)
        private = sent.get("is_private", False)
        return {"id": self.site.comment(bug.id, text, self.user.login, private=private, markdown=markdown)}
