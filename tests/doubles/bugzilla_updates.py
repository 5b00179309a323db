"""The Bugzilla double's `PUT /bug/N`. Every check comes before any change, as on the real server."""

from tests.doubles.bugzilla_data import RestError, to_text

WORKFLOW = {
    "UNCONFIRMED": ["CONFIRMED", "IN_PROGRESS", "RESOLVED"],
    "CONFIRMED": ["IN_PROGRESS", "RESOLVED"],
    "IN_PROGRESS": ["CONFIRMED", "RESOLVED"],
    "RESOLVED": ["UNCONFIRMED", "CONFIRMED", "VERIFIED"],
}
CLOSED_STATUSES = ("RESOLVED", "VERIFIED", "CLOSED", "DONE")


def find(kind, name, known):
    """Names match in any letter case."""
    for each in known:
        if each.lower() == name.lower():
            return each
    raise RestError(51, f"There is no {kind} named '{name}'.")


def describe_flags(flags):
    return ", ".join(flag["name"] + flag["status"] for flag in flags)


class Update:
    """One request by `user`, who has the bot's groups. `check` gives a bug that the account can see."""

    def __init__(self, site, bug, sent, check, user):
        self.site, self.bug, self.check, self.user = site, bug, check, user
        self.sent = {name: value for name, value in sent.items() if name != "ids"}
        self.comment = sent.get("comment", {}).get("body", "").replace("\r\n", "\n").rstrip()

    def run(self):
        site, bug = self.site, self.bug
        if bug.fields["product"] in site.read_only:
            raise RestError(109, "You may not edit bugs in this product.")
        fields = self.read_place() | self.read_labels() | self.read_status()
        fields |= self.read_assignee(fields["product"], fields["component"])
        old = bug.fields | {"assigned_to": bug.fields["assigned_to"].login, "dupe_of": bug.dupe_of}
        fields = {name: value for name, value in (fields | self.read_original()).items() if value != old[name]}
        flags = self.read_flags()
        if not (fields or self.comment or flags != bug.flags):
            return {}
        if len(self.comment) > 65_535:
            raise RestError(114, "That comment is too long.")
        if fields and not self.may_edit():
            raise RestError(115, f"Only a user with the required permissions may change the {min(fields)} field.")
        if self.needs_comment(fields) and not self.comment:
            raise RestError(32000, "You have to specify a comment on this change.")
        changes = {name: {"removed": str(old[name] or ""), "added": str(value)} for name, value in fields.items()}
        if flags != bug.flags:
            changes["flagtypes.name"] = {"removed": describe_flags(bug.flags), "added": describe_flags(flags)}
            bug.flags = flags
        self.apply(dict(fields))
        return changes

    def may_edit(self):
        site, fields = self.site, self.bug.fields
        return "editbugs" in site.bot_groups or fields["product"] in site.editable or fields["assigned_to"] is self.user

    def needs_comment(self, fields):
        site, old = self.site, self.bug.fields["status"]
        if "dupe_of" in fields:
            return site.comment_on_duplicate or site.comment_on_resolution or (old, "RESOLVED") in site.comment_on_steps
        is_step_guarded = (old, fields.get("status")) in site.comment_on_steps
        return is_step_guarded or ("resolution" in fields and site.comment_on_resolution)

    def apply(self, fields):
        site, bug = self.site, self.bug
        if original := fields.pop("dupe_of", None):
            site.mark_duplicate(bug.id, original, self.user.login, self.comment)
            self.add_cc(site.bugs[original], bug.creator)
        elif self.comment:
            site.comment(bug.id, self.comment, self.user.login)
        if fields or not self.comment:
            site.change(bug.id, self.user.login, **fields)
        if fields and self.comment:
            bug.comments[-1].at = bug.history[-1][0]  # one request has one time
        site.edits.append((bug.id, self.sent))
        if site.mail_fails:
            raise RestError(-32000, "There was an error sending mail.")

    def add_cc(self, bug, user):
        if user is not bug.creator and user not in bug.cc and not bug.fields["groups"]:
            bug.cc.append(user)
            change = {"field_name": "cc", "removed": "", "added": user.login}
            bug.history.append((self.site.now(), self.user, [change]))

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
            added, removed = (
                [find("keyword", name, known("keywords")) for name in sent["keywords"].get(verb, ())]
                for verb in ("add", "remove")
            )
            keywords = dict.fromkeys([*self.bug.fields["keywords"], *added])
            fields["keywords"] = [name for name in keywords if name not in removed]
        return fields

    def read_status(self):
        old = self.bug.fields["status"]
        new = self.sent.get("status", old)
        if new != old and new not in self.site.workflow.get(old, ()):
            raise RestError(123, f"The status cannot go from {old} to {new}.")
        if new != old and new in CLOSED_STATUSES and "resolution" not in self.sent:
            raise RestError(121, f"A resolution is required to mark a bug as {new}.")
        if "resolution" in self.sent:
            known = self.site.resolutions or ["FIXED", "INVALID", "WONTFIX", "WORKSFORME"]
            return {"status": new, "resolution": find("resolution", self.sent["resolution"], known)}
        return {"status": new}

    def read_flags(self):
        """Return the bug's flags as the request would leave them."""
        flags, now = {flag["id"]: flag for flag in self.bug.flags}, to_text(self.site.now())
        for sent in self.sent.get("flags", ()):
            old = flags.pop(sent["id"]) if "id" in sent else {"id": next(self.site.flag_ids), "creation_date": now}
            if sent["status"] != "X":
                type = self.site.flag_types[sent.get("type_id", old.get("type_id")) - 1]
                self.check_flag(type, sent.get("requestee"), flags.values())
                flag = {"type_id": type["id"], "name": type["name"], "setter": self.user.login}
                flags[old["id"]] = old | flag | {"modification_date": now}
                flags[old["id"]] |= {name: sent[name] for name in ("status", "requestee") if name in sent}
        return list(flags.values())

    def check_flag(self, type, requestee, others):
        groups = range(1, len(self.site.bot_groups) + 1)
        if not (type["is_active"] and type["is_requestable"]):
            raise RestError(129, "The flag cannot be requested.")
        if all(type[name] and type[name] not in groups for name in ("grant_group", "request_group")):
            raise RestError(130, "You may not request this flag.")
        if not type["is_multiplicable"] and any(flag["type_id"] == type["id"] for flag in others):
            raise RestError(32000, "The flag can be set only once.")
        if user := requestee and self.site.users[requestee]:
            if not type["is_requesteeble"]:
                raise RestError(131, "The flag cannot be asked of a person.")
            if not user.enabled or user.blocks_needinfo or type["grant_group"]:
                raise RestError(32000, f"The flag cannot be asked of {requestee}.")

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
