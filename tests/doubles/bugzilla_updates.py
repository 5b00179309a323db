"""The Bugzilla double's `PUT /bug/N`. Every check comes before any change, as on the real server."""

from tests.doubles.bugzilla_data import RestError

WORKFLOW = {
    "UNCONFIRMED": ["CONFIRMED", "IN_PROGRESS", "RESOLVED"],
    "CONFIRMED": ["IN_PROGRESS", "RESOLVED"],
    "IN_PROGRESS": ["CONFIRMED", "RESOLVED"],
    "RESOLVED": ["UNCONFIRMED", "CONFIRMED", "VERIFIED"],
}


def find(kind, name, known):
    """Names match in any letter case."""
    for each in known:
        if each.lower() == name.lower():
            return each
    raise RestError(51, f"There is no {kind} named '{name}'.")


class Update:
    """One request by the bot's account. `check` gives a bug that the account can see."""

    def __init__(self, site, bug, sent, check):
        self.site, self.bug, self.check = site, bug, check
        self.sent = {name: value for name, value in sent.items() if name != "ids"}
        self.comment = sent.get("comment", {}).get("body", "").strip()

    def run(self):
        site, bug = self.site, self.bug
        if bug.fields["product"] in site.read_only:
            raise RestError(109, "You may not edit bugs in this product.")
        fields = self.read_place() | self.read_labels() | self.read_status()
        fields |= self.read_assignee(fields["product"], fields["component"])
        old = bug.fields | {"assigned_to": bug.fields["assigned_to"].login, "dupe_of": bug.dupe_of}
        fields = {name: value for name, value in (fields | self.read_original()).items() if value != old[name]}
        if not (fields or self.comment):
            return {}
        if fields and not self.may_edit():
            raise RestError(115, f"Only a user with the required permissions may change the {min(fields)} field.")
        if self.needs_comment(fields) and not self.comment:
            raise RestError(32000, "You have to specify a comment on this change.")
        self.apply(dict(fields))
        return {name: {"removed": str(old[name] or ""), "added": str(value)} for name, value in fields.items()}

    def may_edit(self):
        site, fields = self.site, self.bug.fields
        return "editbugs" in site.bot_groups or fields["product"] in site.editable or fields["assigned_to"] is site.bot

    def needs_comment(self, fields):
        site, old = self.site, self.bug.fields["status"]
        if "dupe_of" in fields:
            return site.comment_on_duplicate or site.comment_on_resolution or (old, "RESOLVED") in site.comment_on_steps
        return (old, fields.get("status")) in site.comment_on_steps

    def apply(self, fields):
        site, bug = self.site, self.bug
        if original := fields.pop("dupe_of", None):
            site.mark_duplicate(bug.id, original, site.login, self.comment)
            self.add_cc(site.bugs[original], bug.creator)
        elif self.comment:
            site.comment(bug.id, self.comment, site.login)
        if fields:
            site.change(bug.id, site.login, **fields)
        site.edits.append((bug.id, self.sent))
        if site.mail_fails:
            raise RestError(-32000, "There was an error sending mail.")

    def add_cc(self, bug, user):
        if user is not bug.creator and user not in bug.cc and not bug.fields["groups"]:
            bug.cc.append(user)
            change = {"field_name": "cc", "removed": "", "added": user.login}
            bug.history.append((self.site.now(), self.site.bot, [change]))

    def read_place(self):
        site, old = self.site, self.bug.fields
        new = old | self.sent
        product = find("product", new["product"], site.components)
        component = find("component", new["component"], site.components[product])
        if (product, component) in site.retired and component != old["component"]:
            raise RestError(32000, f"The component value '{component}' is not active.")
        fields = {"product": product, "component": component}
        for name in ("version", "target_milestone"):
            if name in self.sent or product != old["product"]:
                fields[name] = find(name, new[name], site.list_values(name, product))
        return fields

    def read_labels(self):
        sent, known = self.sent, self.site.list_values
        fields = {
            name: find(name, sent[name], known(name)) for name in ("op_sys", "platform", "severity") if name in sent
        }
        if "keywords" in sent:
            added = [find("keyword", name, known("keywords")) for name in sent["keywords"]["add"]]
            fields["keywords"] = list(dict.fromkeys([*self.bug.fields["keywords"], *added]))
        return fields

    def read_status(self):
        old = self.bug.fields["status"]
        new = self.sent.get("status", old)
        if new != old and new not in self.site.workflow.get(old, ()):
            raise RestError(123, f"The status cannot go from {old} to {new}.")
        return {"status": new}

    def read_assignee(self, product, component):
        """A disabled account is accepted."""
        if self.sent.get("reset_assigned_to"):
            return {"assigned_to": self.site.components[product][component].login}
        if "assigned_to" in self.sent:
            return {"assigned_to": find("user", self.sent["assigned_to"], self.site.users)}
        return {}

    def read_original(self):
        if "dupe_of" not in self.sent:
            return {}
        original = link = self.check(str(self.sent["dupe_of"])).id
        seen = set()
        while link in self.site.bugs and link not in seen:
            if link == self.bug.id:
                ending = "itself" if original == link else f"bug {original}, because it would create a duplicate loop"
                raise RestError(118, f"You cannot mark bug {link} as a duplicate of {ending}.")
            seen.add(link)
            link = self.site.bugs[link].dupe_of
        return {"dupe_of": original}
