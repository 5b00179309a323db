"""A stateful Bugzilla on loopback: its switches, and the verbs that change its bugs."""

import time
from bisect import insort
from datetime import datetime
from functools import wraps
from itertools import count, groupby

from werkzeug import Response

from tests.doubles.base import Double, list_changes
from tests.doubles.bugzilla_data import Attachment, Bug, Comment, User
from tests.doubles.bugzilla_rest import answer
from tests.doubles.bugzilla_updates import WORKFLOW

PRODUCT = "Widget"
COMPONENT = "General"
AUTOMATION = "automation"
LABEL_FIELDS = {"os": "op_sys", "platform": "platform", "version": "version", "severity": "severity"}
RESOLUTIONS = {"fixed": "FIXED", "duplicate": "DUPLICATE", "other": "WONTFIX"}
MOZILLA_LIMITS = {"key": 5, "bug": 75, "comments": 75, "attachments": 75}  # in a minute: bad keys, and anonymous reads


def locked(method):
    @wraps(method)
    def call(self, *args, **options):
        with self.lock:
            return method(self, *args, **options)

    return call


def to_login(name):
    return name if "@" in name else f"{name}@example.org"


def to_seconds(text):
    return int(datetime.fromisoformat(text).timestamp()) if text else None


def to_field(label):
    prefix, _, value = label.partition(":")
    if value and prefix in LABEL_FIELDS:
        return LABEL_FIELDS[prefix], value
    return "keywords", "-".join(label.replace(",", " ").split())  # keywords allow neither


def set_label(fields, label, present=True):
    name, value = to_field(label)
    if name == "keywords":
        fields[name] = [each for each in fields[name] if each != value] + [value] * present
    elif present or fields[name] == value:
        fields[name] = value if present else "unspecified"


class BugzillaDouble(Double):
    """`rita` is the account rita@example.org, with the real name "rita". The switches can be changed while it runs."""

    login = "bot@example.org"

    def __init__(
        self,
        *,
        cap=10_000,
        requirelogin=False,
        mozilla=False,
        redhat=False,
        rewrite=True,
        email_filter=False,
        insider=False,
        path="",
    ):
        super().__init__()
        self.cap = cap  # max_search_results
        self.requirelogin = requirelogin
        self.mozilla = mozilla  # takes the key in a header too, renders Markdown, blocks, and sends no Retry-After
        self.redhat = redhat  # takes only a Bearer key, hides accounts from visitors, and caps searches lower
        self.rewrite = rewrite  # serves /rest besides /rest.cgi
        self.resolutions = ["FIXED", "INVALID", "WONTFIX", "DUPLICATE", "WORKSFORME"]
        self.defined = set()  # (field, value), besides those that bugs have
        self.undefined = set()  # (field, value) that can no longer be set
        self.retired = set()  # (product, component)
        self.workflow = dict(WORKFLOW)
        self.bot_groups = ["editbugs"]
        self.editable = set()  # products that grant editbugs to one of the bot's groups
        self.comment_on_duplicate = False  # commentonduplicate
        self.comment_on_resolution = False  # commentonchange_resolution
        self.comment_on_steps = set()  # The workflow requires a comment for these pairs of an old and a new status.
        self.mail_fails = False  # an edit lands, and is answered with an error
        self.edits = []  # (id, the fields sent) for each request that changed a bug
        self.email_filter = email_filter  # anonymous replies lose domains, except in history
        self.insider = insider  # the bot sees restricted bugs and private comments
        self.path = path  # where the site is mounted, such as "/bugs"
        self.url += path
        self.revoked = False
        self.counted = {kind: [] for kind in MOZILLA_LIMITS}  # when each request came that Mozilla would count
        self._blocked_until = 0
        self.read_only = set()  # products where the bot may not comment or edit
        self.flag_types = []  # as the REST API gives them
        self.keys = {}  # a person's API key -> their account
        self.bugs = {}
        self.ids = []  # sorted
        self.users = {}
        self.components = {PRODUCT: {}}  # product -> component -> default assignee
        self._user_ids = count(1)
        self._comment_ids = count(1)
        self._attachment_ids = count(1)
        self.flag_ids = count(1)
        self._nobody = self.user("nobody")
        self.bot = self.user(self.login)

    def answer(self, request):
        if self.blocked:
            self.block()
            return self.rate_limit(3600)
        return answer(self, request)

    @property
    def blocked(self):
        """Whether Mozilla's block is in force. It goes by the server's clock, so `skew` can make the hour pass."""
        return self.now() < self._blocked_until

    def block(self):
        self._blocked_until = self.now() + 3600

    def count(self, kind):
        """Note a request, and return whether it starts a block."""
        self.counted[kind].append(self.now())
        if self.mozilla and sum(at >= self.now() - 60 for at in self.counted[kind]) >= MOZILLA_LIMITS[kind]:
            self.block()
        return self.blocked

    def rate_limit(self, seconds):
        headers = {} if self.mozilla else {"Retry-After": str(int(seconds))}
        return Response("<html>Too Many Requests</html>", 429, headers, content_type="text/html")

    def is_comment_post(self, request):
        return request.method == "POST" and request.path.endswith("/comment")

    def is_edit(self, request):
        return request.method == "PUT"

    @locked
    def settings(self):
        return {"kind": "bugzilla", "url": self.url, "products": list(self.components), "login": self.login}

    def now(self):
        return int(time.time() + self.skew)

    @locked
    def user(self, name):
        """The account, created if need be."""
        login = to_login(name)
        if login not in self.users:
            self.users[login] = User(next(self._user_ids), login, login.partition("@")[0])
        return self.users[login]

    @locked
    def load(self, rows):
        for row in rows:
            self._load(row)

    @locked
    def file(self, title, body="", reporter="rita", component=None, labels=(), *, product=None, assignee=None):
        """Without a product, it goes to that of the latest bug in this component, or of the latest bug of all."""
        latest = (self.bugs[id].fields for id in reversed(self.ids))
        product = product or next((old["product"] for old in latest if component in (None, old["component"])), PRODUCT)
        id = self.ids[-1] + 1 if self.ids else 1
        return self._create(id, self.now(), title, body, reporter, product, component, labels, assignee).id

    @locked
    def change(self, id, who="triager", at=None, **fields):
        """Set fields by their REST names, as one entry in the history."""
        bug = self.bugs[id]
        changes = []
        for name, value in fields.items():
            old, new = bug.fields[name], self.user(value) if name == "assigned_to" else value
            bug.fields[name] = new
            if name == "assigned_to":
                old, new = old.login, new.login
            elif name in ("keywords", "groups"):
                old, new = ", ".join(sorted({*old} - {*new})), ", ".join(sorted({*new} - {*old}))
            if old != new:
                changes.append({"field_name": name, "removed": old, "added": new})
        self._find_default(bug.fields["product"], bug.fields["component"])
        if changes:
            bug.history.append((self.now() if at is None else at, self.user(who), changes))
        self._touch(bug, at)

    @locked
    def edit(self, id, title=None, body=None, login="triager"):
        if body is not None:
            self.bugs[id].comments[0].text = body
        self.change(id, login, **({} if title is None else {"summary": title}))

    def move(self, id, component, product=None, login="triager"):
        self.change(id, login, component=component, **({"product": product} if product else {}))

    @locked
    def label(self, id, name, present=True, login="triager"):
        fields = {key: self.bugs[id].fields[key] for key in ("keywords", *LABEL_FIELDS.values())}
        set_label(fields, name, present)
        self.change(id, login, **fields)

    def assign(self, id, login):
        self.change(id, assigned_to=login or "nobody")

    def fix(self, id, login):
        self._resolve(id, "FIXED", login)

    def resolve(self, id, resolution, login="triager"):
        """Close the bug with any resolution, which the site gains if need be."""
        if resolution not in self.resolutions:
            self.resolutions.append(resolution)
        self._resolve(id, resolution, login)

    @locked
    def mark_duplicate(self, id, original, login="triager", text=""):
        self._resolve(id, "DUPLICATE", login, original=original)
        self._note(id, f"{text}\n\n*** This bug has been marked as a duplicate of bug {original} ***", login)
        if original in self.bugs:
            self._note(original, f"*** Bug {id} has been marked as a duplicate of this bug. ***", login)

    def close(self, id):
        self._resolve(id, "WONTFIX", "triager")

    @locked
    def reopen(self, id):
        self.bugs[id].dupe_of = None
        self.change(id, status="CONFIRMED", resolution="")

    def hide(self, id):
        self.change(id, groups=["security"])

    def reveal(self, id):
        self.change(id, groups=[])

    def disable(self, login):
        self.user(login).enabled = False

    @locked
    def give_token(self, login):
        token = f"key-{len(self.keys)}-{self.token}"
        self.keys[token] = self.user(login)
        return to_login(login), token

    @locked
    def thread(self, id):
        return [(comment.author.login, comment.text) for comment in self.bugs[id].comments[1:]]

    @locked
    def add_flag_type(self, name="needinfo", **details):
        """By default the type is as the Needinfo extension creates it."""
        switches = dict.fromkeys(("is_active", "is_requestable", "is_requesteeble", "is_multiplicable"), True)
        groups = {"grant_group": None, "request_group": None}
        self.flag_types.append({"id": len(self.flag_types) + 1, "name": name, **switches, **groups, **details})

    @locked
    def tag_comment(self, id, comment, tag):
        """As in Bugzilla, the bug does not count as changed."""
        next(each for each in self.bugs[id].comments if each.id == int(comment)).tags.append(tag)

    def revoke(self, revoked=True):
        self.revoked = revoked

    @locked
    def bot_comments(self, id):
        return [
            comment.text for comment in self.bugs[id].comments[1:] if comment.author is self.bot and not comment.note
        ]

    @locked
    def comment(self, id, text, login="rita", *, private=False, markdown=False, at=None):
        stamp = self.now() if at is None else at
        comment = Comment(next(self._comment_ids), self.user(login), stamp, text, private, markdown)
        self.bugs[id].comments.append(comment)
        self._touch(self.bugs[id], at)
        return comment.id

    @locked
    def hide_comment(self, id, comment):
        next(each for each in self.bugs[id].comments if each.id == int(comment)).private = True
        self._touch(self.bugs[id])

    @locked
    def delete_comment(self, id, comment):
        self.bugs[id].comments = [each for each in self.bugs[id].comments if each.id != int(comment)]
        self._touch(self.bugs[id])

    @locked
    def hide_description(self, id):
        self.bugs[id].comments[0].private = True
        self._touch(self.bugs[id])

    @locked
    def attach(self, id, text, by=None, name="log.txt", *, at=None, with_filing=False, **details):
        """Attach text or bytes, by default as the reporter, and return the attachment's id."""
        bug = self.bugs[id]
        author = self.user(by) if by else bug.creator
        stamp = bug.created if with_filing else self.now() if at is None else at
        data = text.encode() if isinstance(text, str) else text
        attachment = Attachment(next(self._attachment_ids), author, stamp, name, data, **details)
        bug.attachments.append(attachment)
        if not with_filing:
            self.comment(id, "", author.login, private=attachment.private, at=at)
        comment = bug.comments[0 if with_filing else -1]
        comment.attachment = attachment.id
        comment.text = f"Created attachment {attachment.id}\n{name}\n\n{comment.text}".rstrip()
        return attachment.id

    def hide_attachment(self, id, handle):
        """Its comment stays public."""
        self.change_attachment(id, handle, private=True)

    def delete_attachment(self, id, handle):
        self.change_attachment(id, handle, data=b"", content_type="text/plain", obsolete=True, patch=False)

    @locked
    def change_attachment(self, id, handle, **details):
        vars(next(each for each in self.bugs[id].attachments if each.id == int(handle))).update(details)
        self._touch(self.bugs[id])

    @locked
    def add_label(self, name):
        self.defined.add(to_field(name))
        self.undefined.discard(to_field(name))

    @locked
    def remove_label(self, name):
        """Bugs that have it keep it."""
        self.undefined.add(to_field(name))

    @locked
    def retire_component(self, name):
        self.retired |= {(product, name) for product, components in self.components.items() if name in components}

    def forbid_editing(self):
        self.bot_groups = []
        self.editable = set()

    @locked
    def list_values(self, field, product=None):
        """What the field can be set to: what is defined, and what bugs have."""
        used = (bug.fields[field] for bug in self.bugs.values() if product in (None, bug.fields["product"]))
        values = {value for name, value in self.defined if name == field}
        values.update(*(value if field == "keywords" else [value] for value in used))
        values.update({"version": ["unspecified"], "target_milestone": ["---"]}.get(field, ()))
        return sorted(value for value in values if (field, value) not in self.undefined)

    @locked
    def set_default(self, component, login, product=PRODUCT):
        self.components.setdefault(product, {})[component] = self.user(login)

    @locked
    def rename(self, login, new_login):
        """Change an account's login. As in Bugzilla, no bug counts as changed, and old assignments keep the old one."""
        user = self.users.pop(to_login(login))
        user.login = to_login(new_login)
        self.users[user.login] = user

    def _note(self, id, text, login):
        self.comment(id, text, login)
        self.bugs[id].comments[-1].note = True

    def _touch(self, bug, at=None):
        """The change time always advances, so that a poll can tell apart changes made within one second."""
        bug.changed = max(self.now(), bug.changed + 1) if at is None else max(at, bug.changed)

    @locked
    def _resolve(self, id, resolution, who, at=None, original=None):
        self.bugs[id].dupe_of = original
        self.change(id, who, at, status="RESOLVED", resolution=resolution)

    def _find_default(self, product, component):
        return self.components.setdefault(product, {}).setdefault(component, self._nobody)

    def _create(self, id, at, title, body, reporter, product, component, labels, assignee):
        component = component or COMPONENT
        default = self._find_default(product, component)
        fields = {"summary": title, "product": product, "component": component, "status": "CONFIRMED", "resolution": ""}
        fields |= {"assigned_to": self.user(assignee) if assignee else default, "groups": [], "keywords": []}
        fields |= dict.fromkeys(LABEL_FIELDS.values(), "unspecified") | {"target_milestone": "---"}
        for label in labels:
            set_label(fields, label)
        description = Comment(next(self._comment_ids), self.user(reporter), at, body)
        if id not in self.bugs:
            insort(self.ids, id)
        self.bugs[id] = Bug(id, description.author, at, at, fields, [description])
        return self.bugs[id]

    def _load(self, row):
        id, created, closed = int(row["id"]), to_seconds(row["created_at"]), to_seconds(row.get("closed_at"))
        changes, assignee = list_changes(row), None
        if row.get("assignee") and to_seconds(row.get("assigned_at")) == created:
            assignee = row["assignee"]
        bug = self._create(
            id,
            created,
            row["title"],
            row.get("body") or "",
            row.get("reporter") or "rita",
            row.get("product") or PRODUCT,
            row.get("component"),
            row.get("labels") or (),
            assignee,
        )
        for (at, by), entry in groupby(changes, lambda change: (to_seconds(change["at"]), change.get("by"))):
            self._load_entry(bug, at, by or AUTOMATION, entry)
        for comment in row.get("comments") or ():
            self.comment(
                id, comment.get("body") or "", comment.get("author") or AUTOMATION, at=to_seconds(comment["at"])
            )
        if row.get("resolution") and closed:
            original = int(row["duplicate_of"]) if row.get("duplicate_of") else None
            self._resolve(id, RESOLUTIONS[row["resolution"]], row.get("fixer") or "nobody", closed, original)
        bug.history.sort(key=lambda entry: entry[0])

    def _load_entry(self, bug, at, by, changes):
        """A row lists a label of the first minute as filed too. Bugzilla can tell only of the change."""
        fields = {key: value for key, value in bug.fields.items() if key != "assigned_to"}
        for change in changes:
            field, old, new = change["field"], change.get("old"), change.get("new")
            if field == "labels":
                for label, present in ((old, False), (new, True)):
                    if label:
                        set_label(bug.fields, label, not present)
                        set_label(fields, label, present)
            else:
                fields |= {"assigned_to": new or "nobody"} if field == "assignee" else {field: new}
        self.change(bug.id, by, at, **fields)
