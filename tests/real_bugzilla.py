"""A fresh product on a real, disposable Bugzilla, with the verbs of the double.

The site needs `makeproductgroups` on, since REST cannot otherwise give a product a group that hides its bugs, and
the administrator in its `insidergroup`. Edits need the bot in `editbugs`. Nothing is removed afterwards: REST cannot
delete.
"""

import os
import secrets
from base64 import b64encode
from contextlib import contextmanager

import pytest
import requests
from werkzeug import Response

from tests.doubles.bugzilla import BugzillaDouble

VARIABLES = [f"TRIAGIST_TEST_BUGZILLA_{name}" for name in ("URL", "ADMIN_KEY", "BOT_LOGIN", "BOT_KEY")]


class Relay(BugzillaDouble):
    """A loopback proxy to the real site, with the double's request log and faults."""

    def __init__(self, target, *, rewrite=True):
        super().__init__(rewrite=rewrite)
        self.target = target

    def answer(self, request):
        if not self.rewrite and request.path.startswith("/rest/"):
            return super().answer(request)
        headers = {"Content-Type": "application/json"}
        url = self.target.rstrip("/") + request.full_path
        reply = requests.request(request.method, url, data=request.get_data(), headers=headers, timeout=60)
        return Response(reply.content, reply.status_code, content_type=reply.headers["Content-Type"])


class RealBugzilla:
    """Skips the test unless `VARIABLES` are set. `rita` is an account of this product's own, with that real name."""

    def __init__(self, version="unspecified"):
        if missing := [name for name in VARIABLES if not os.environ.get(name)]:
            pytest.skip(f"no real Bugzilla: {', '.join(missing)} not set")
        self.url, self._admin_key, self.login, self.token = (os.environ[name] for name in VARIABLES)
        self.product = f"test-{secrets.token_hex(4)}"
        self._password = f"Aa1!{secrets.token_hex(8)}"
        self._version = version
        self._users = set()
        self._components = set()
        self._call("POST", "product", name=self.product, description="For tests", version=version)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def settings(self):
        return {"kind": "bugzilla", "url": self.url, "products": [self.product], "login": self.login}

    def user(self, name):
        """The login of an account that may edit bugs, created if need be."""
        login = f"{name}@{self.product}.example"
        if name not in self._users:
            self._call("POST", "user", email=login, full_name=name, password=self._password)
            self._call("PUT", f"user/{login}", groups={"add": ["editbugs"]})
            self._users.add(name)
        return login

    def add_component(self, name, default="nobody"):
        fields = {"name": name, "description": name, "default_assignee": self.user(default)}
        self._call("POST", "component", product=self.product, **fields)
        self._components.add(name)

    def file(self, title, body="", reporter="rita", component=None, *, assignee=None):
        component = component or "General"
        if component not in self._components:
            self.add_component(component)
        fields = {"product": self.product, "component": component, "summary": title, "description": body}
        fields |= {"version": self._version, "op_sys": "All", "platform": "All", "groups": []}
        if assignee:
            fields["assigned_to"] = self.user(assignee)
        return self._call("POST", "bug", reporter, **fields)["id"]

    def change(self, id, who=None, **fields):
        """Set fields by their REST names, as someone or as the administrator."""
        self._call("PUT", f"bug/{id}", who, **fields)

    def assign(self, id, login):
        self.change(id, assigned_to=self.user(login or "nobody"))

    def fix(self, id, login):
        self.change(id, login, status="RESOLVED", resolution="FIXED")

    def resolve(self, id, resolution, login=None):
        """Skips the test if the site lacks the resolution, which REST cannot add."""
        if resolution not in (
            each["name"] for each in self._call("GET", "field/bug/resolution")["fields"][0]["values"]
        ):
            pytest.skip(f"the real Bugzilla has no resolution {resolution}")
        self.change(id, login, status="RESOLVED", resolution=resolution)

    def rename(self, login, new_login):
        self._call("PUT", f"user/{self.user(login)}", email=f"{new_login}@{self.product}.example")
        self._users.add(new_login)

    def fix_all(self, ids, login):
        self.change(ids[0], login, ids=ids, status="RESOLVED", resolution="FIXED")

    def mark_duplicate(self, id, original):
        self.change(id, dupe_of=original)

    def close(self, id):
        self.change(id, status="RESOLVED", resolution="WONTFIX")

    def reopen(self, id):
        self.change(id, status="CONFIRMED")

    def hide(self, id):
        self.change(id, groups={"add": [self.product]})

    def reveal(self, id):
        self.change(id, groups={"remove": [self.product]})

    def comment(self, id, text, login="rita"):
        return self._call("POST", f"bug/{id}/comment", login, comment=text)["id"]

    def hide_comment(self, id, comment):
        self.change(id, comment_is_private={comment: True})

    def hide_description(self, id):
        self.hide_comment(id, self._read_comments(id)[0]["id"])

    def disable(self, login):
        self._call("PUT", f"user/{self.user(login)}", login_denied_text="Has left")

    def bot_comments(self, id):
        texts = (comment["text"] for comment in self._read_comments(id) if comment["creator"] == self.login)
        return [text for text in texts if not text.endswith(" ***")]  # Bugzilla's notes on duplicates

    def attach(self, id, text, by=None, name="log.txt", *, content_type="text/plain", patch=False):
        data = b64encode(text.encode() if isinstance(text, str) else text).decode()
        fields = {"data": data, "file_name": name, "summary": name, "content_type": content_type, "is_patch": patch}
        return int(self._call("POST", f"bug/{id}/attachment", by or "rita", **fields)["ids"][0])

    def hide_attachment(self, id, handle):
        self.change_attachment(id, handle, private=True)

    def change_attachment(self, id, handle, **flags):
        self._call("PUT", f"bug/attachment/{handle}", **{f"is_{name}": value for name, value in flags.items()})

    def add_label(self, name):
        """Skips the test if the site lacks the keyword, which REST cannot add."""
        if name not in (each["name"] for each in self._call("GET", "field/bug/keywords")["fields"][0]["values"]):
            pytest.skip(f"the real Bugzilla has no keyword {name}")

    def add_flag_type(self, name="needinfo", **details):
        """The type applies to this product only."""
        switches = dict.fromkeys(("is_requestable", "is_specifically_requestable", "is_multiplicable"), True)
        fields = {"name": name, "description": name, "target_type": "bug", "inclusions": [self.product]}
        self._call("POST", "flag_type", **fields, **switches | details)

    def tag_comment(self, id, comment, tag):
        self._call("PUT", f"bug/comment/{comment}/tags", comment_id=comment, add=[tag])

    def thread(self, id):
        return [(comment["creator"], comment["text"]) for comment in self._read_comments(id)[1:]]

    def read(self, id):
        return self._call("GET", f"bug/{id}")["bugs"][0]

    @contextmanager
    def without_editbugs(self):
        """The bot's account is shared, so other tests on the site cannot edit meanwhile."""
        self._call("PUT", f"user/{self.login}", groups={"remove": ["editbugs"]})
        try:
            yield
        finally:
            self._call("PUT", f"user/{self.login}", groups={"add": ["editbugs"]})

    def count_one_search(self):
        """How many of the product's bugs a single search returns, which is fewer than all under a cap."""
        return len(self._call("GET", "bug", product=self.product, include_fields="id")["bugs"])

    def _read_comments(self, id):
        return self._call("GET", f"bug/{id}/comment")["bugs"][str(id)]["comments"]

    def _call(self, method, path, who=None, /, **fields):
        if who:
            fields |= {"Bugzilla_login": self.user(who), "Bugzilla_password": self._password}
        else:
            fields |= {"Bugzilla_api_key": self._admin_key}
        sent = {"params" if method == "GET" else "json": fields}
        response = requests.request(method, f"{self.url.rstrip('/')}/rest/{path}", timeout=60, **sent)
        assert response.ok, f"{method} {path}: {response.text[:300]}"
        return response.json()
