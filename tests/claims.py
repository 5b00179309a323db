"""Looks up in the history each claim that a replay's comments make. It shares no code with the bot."""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from datetime import datetime, timedelta

from models.text.titles import is_request

PERSON = re.compile(r"(\S+) (?:might take this|knows this area): (.*)")
WORD_TALLY = re.compile(
    r"(was the assignee or fixer of|answered|wrote) (\d+) of \d+ recent.*? mention (.*?)(?:, such as bug \d+)?"
)
REPORT = re.compile(
    r"(Likely duplicate of|Possibly related to|Possible regression of) bug (\d+) \((\w+)\): (.*)\n"
    r"  (?:Has|Its duplicate bug (\d+) has) (.*); filed (.*) earlier\."
)
SUCCESSOR = re.compile(
    r"See also bug (\d+) \(open\): (.*)\n  (Refers to|Is named in a comment on) bug (\d+), which was closed"
)
TALLY = re.compile(
    r"(was the assignee or fixer of|answered|wrote) (\d+) of the last (\d+) (?:fixed reports|reports|merged changes)"
    r"(?: (filed in|in|from this reporter) ?(.*?))?(?:, such as bug (\d+))?"
)
DAY = 86400
COMMON = 0.02
"""No reason may rest on something that a larger share of the reports has."""


def seconds(stamp):
    return datetime.fromisoformat(stamp).timestamp() if stamp else float("inf")


def plain(text):
    """Its letters and digits, since quoting changes the rest."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", html.unescape(text)).casefold())


def is_quoted(quote, text):
    return plain(text).startswith(plain(quote))


def area_of(title):
    found = re.match(r"\s*(?:\[(.*?)\]|([^:]*):(?!\S))", title)
    return (found[1] or found[2] or "").strip().lower() if found else None


def added_to(row):
    """What the reporter wrote in the first four days."""
    end = datetime.fromisoformat(row["created_at"]) + timedelta(days=4)
    own = (each for each in row.get("comments", ()) if each["author"] == row["reporter"])
    return "".join(f" {each['body']}" for each in own if datetime.fromisoformat(each["at"]) <= end)


class Sceptic:
    def __init__(self, rows, merged=()):
        self.rows = {row["id"]: row for row in rows}
        self.texts = {row["id"]: plain(row["title"] + (row["body"] or "") + added_to(row)) for row in rows}
        self.merged = sorted(merged, key=lambda change: change["merged_at"])
        self.links = defaultdict(list)
        for row in rows:
            if row["duplicate_of"]:
                self.links[row["id"]].append((row["duplicate_of"], row["closed_at"]))
                self.links[row["duplicate_of"]].append((row["id"], row["closed_at"]))
        self.checked, self.false = Counter(), []

    def read(self, id, comment):
        self.new, self.now = self.rows[id], self.rows[id]["created_at"]
        people, reports = PERSON.findall(comment), REPORT.findall(comment)
        claims = [claim for each in people for claim in self.about_person(*each)]
        claims += [claim for each in reports for claim in self.about_report(*each)]
        reports += (successors := SUCCESSOR.findall(comment))
        claims += [claim for each in successors for claim in self.about_successor(*each)]
        lines = [line for line in comment.splitlines()[:-1] if line and not line.startswith(" ")]
        for kind, holds in [*claims, ("every line is read", len(lines) == len(people) + len(reports))]:
            self.checked[kind] += 1
            if not holds:
                self.false.append((id, kind, comment))

    def about_person(self, person, reason):
        yield "not the reporter", person != self.new["reporter"]
        if found := TALLY.fullmatch(reason):
            yield "more than activity", found[4] is not None
            yield from self.about_tally(person, *found.groups())
        elif found := WORD_TALLY.fullmatch(reason):
            yield from self.about_word(person, *found.groups())
        elif found := re.fullmatch(r"(fixed|was assigned|answered) bug (\d+), (.*)", reason):
            row, words = self.rows[int(found[2])], found[3]
            did = {"fixed": self.fixed, "was assigned": self.assigned, "answered": self.answered}[found[1]]
            yield found[1], person in did(row)
            if words == "which this report refers to":
                yield "refers to", found[2] in self.texts[self.new["id"]]
            else:
                yield "title", is_quoted(words, row["title"])
        elif title := reason.partition("wrote the merged change ")[2]:
            yield "merged", any(each["author"] == person and is_quoted(title, each["title"]) for each in self.changes())
        else:
            yield "a known reason", False

    def about_word(self, person, verb, count, word):
        """Another form of the word counts too, so only its start is looked for."""
        start = plain(word)[: max(len(plain(word)) - 5, 3)]
        if verb == "wrote":
            texts = [f"{each['title']} {each['body']}" for each in self.changes() if each["author"] == person]
        else:
            did = self.answered if verb == "answered" else lambda row: self.assigned(row) | self.fixed(row)
            texts = [row["title"] for row in self.earlier() if person in did(row)]
        yield "word", plain(word) in plain(self.new["title"]) and sum(start in plain(t) for t in texts) >= int(count)

    def about_tally(self, person, verb, count, total, where, place, example):
        def belongs(row):
            if where == "in":
                return area_of(row["title"]) == area_of(self.new["title"]) and plain(place) in plain(row["title"])
            keys = {"filed in": ("product", "component"), "from this reporter": ("reporter",), None: ()}[where]
            return all(row[key] == self.new[key] for key in keys)

        if verb == "wrote":
            hits = [each["author"] == person for each in self.changes() if belongs(each)]
        else:
            rows = [row for row in self.earlier() if belongs(row)]
            if verb == "answered":
                hits = [person in self.answered(row) for row in rows]
            else:
                rows = sorted((row for row in rows if self.state(row) == "fixed"), key=lambda row: row["closed_at"])
                hits = [person in self.assigned(row) | self.fixed(row) for row in rows]
        yield f"{verb} several", sum(hits[-int(total) :]) >= int(count) > 1 and len(hits) >= int(total)
        if example:
            row = self.rows[int(example)]
            yield "such as", belongs(row) and person in self.assigned(row) | self.fixed(row)

    def about_successor(self, id, title, how, closed):
        row, dead = self.rows[int(id)], self.rows[int(closed)]
        yield "title", is_quoted(title, row["title"])
        yield "state", (self.state(row), self.state(dead)) == ("open", "other")
        is_named = any(id in each["body"] for each in dead.get("comments", ()))
        yield "took its place", closed in self.texts[row["id"]] if how == "Refers to" else is_named

    def about_report(self, verdict, id, state, title, member, shared, age):
        row, matched = self.rows[int(id)], int(member or id)
        yield "title", is_quoted(title, row["title"])
        yield "state", state == self.state(row).replace("other", "closed")
        asks = is_request(self.new["title"], self.new.get("labels", ()))
        yield "regression", (verdict == "Possible regression of") == (state == "fixed" and not asks)
        days = (seconds(self.now) - seconds(row["created_at"])) / DAY
        number, unit = (0, "day") if age == "less than a day" else age.rstrip("s").split()
        yield "age", int(number) == days // {"day": 1, "month": 30, "year": 365}[unit]
        if member:
            yield "its duplicate", matched in self.group(row["id"])
        quoted = re.sub(r"^the(?:se)? (rare words?|same [a-z ]+,( through)?|words, [a-z ]+:) ", "", shared)
        if shared == "the same text, or nearly":
            ours, theirs = (set(re.findall(r"\w+", each["title"].lower())) for each in (self.new, self.rows[matched]))
            yield "copy", bool(ours & theirs)
            return
        words = [plain(word) for word in (quoted.split(", ") if "same" not in shared[:8] else [quoted])]
        holders = [each["id"] for each in self.earlier() if all(word in self.texts[each["id"]] for word in words)]
        yield "shared", matched in holders and all(word in self.texts[self.new["id"]] for word in words)
        if shared.startswith("the same"):
            yield "rare", len(set(holders) - self.group(row["id"])) <= max(COMMON * len(self.rows), 30)

    def earlier(self):
        return [row for row in self.rows.values() if row["created_at"] <= self.now and row is not self.new]

    def changes(self):
        return [change for change in self.merged if change["merged_at"] <= self.now]

    def state(self, row):
        return row["resolution"] if (row["closed_at"] or "9") <= self.now else "open"

    def fixed(self, row):
        return {row["fixer"]} if self.state(row) == "fixed" else set()

    def assigned(self, row):
        changes = [each for each in row.get("changes", ()) if each["field"] == "assignee" and each["at"] <= self.now]
        last = {row["assignee"]} if (row["assigned_at"] or row["closed_at"] or "9") <= self.now else set()
        return last | {each[key] for each in changes for key in ("old", "new")}

    def answered(self, row):
        return {each["author"] for each in row.get("comments", ()) if each["at"] <= self.now} - {row["reporter"]}

    def group(self, id):
        members = [id]
        for member in members:
            members += [other for other, at in self.links[member] if (at or "9") <= self.now and other not in members]
        return set(members)
