"""Two triagers, a person on the tracker, undo, lost replies, restarts and purges, in any order.

Every value that is chosen is used only once, so each write on the tracker can be traced to its decision.
"""

import random
from contextlib import suppress
from functools import partial
from itertools import count

import pytest

from bot.actions.comments.review import Review
from bot.actions.fields import Seen, count_changes
from bot.common.errors import UserError
from tests.doubles.base import Fault
from tests.doubles.bugzilla import BugzillaDouble
from tests.harness import ACTIONS, CRASH, Bot

NUMBERS = count(1000)


class Triage:
    def __init__(self, bot, double):
        self.bot, self.double = bot, double
        self.first_edit = len(double.edits)
        self.restart()
        self.file()

    def file(self):
        self.id = self.double.file(*CRASH, reporter=f"user{next(NUMBERS)}")
        self.jobs.guard(self.jobs.poll)
        self.seen_by_chooser = {}  # For each chosen value, this has the values that its triager had seen.
        self.writes = {"assign": [], "label": []}  # The values in the order in which they reached the tracker.
        self.undone, self.decisions, self.pages, self.is_approved = set(), [], {}, False
        for who in ("ann", "ben"):
            self.open_page(who)

    def new_value(self, kind):
        value = f"dev{next(NUMBERS)}@example.org" if kind == "assign" else f"severity:s{next(NUMBERS)}"
        self.double.user(value) if kind == "assign" else self.double.add_label(value)
        return value

    def open_page(self, who):
        store, page = self.jobs.store, str(next(NUMBERS))
        record, log = store.mirror.record(self.id), self.jobs.bot.triager(who).log_of(self.id)
        shown = {action.arguments for each in log for action in each.actions}
        for change in record.changes:
            shown.add(getattr(change, "label", None) or store.mirror.login_of(getattr(change, "assignee", "") or ""))
        self.pages[who] = Seen(count_changes(record.changes), log[0].decision.id if log else 0, page), shown

    def decide(self, who, kinds, reloads):
        if reloads:
            self.open_page(who)
        wishes, (seen, shown) = {kind: self.new_value(kind) for kind in sorted(kinds)}, self.pages[who]
        with suppress(UserError):
            decided = self.jobs.bot.triager(who).act(self.id, wishes, seen)
            self.decisions.append((decided.decision.id, set(wishes.values())))
            self.seen_by_chooser |= dict.fromkeys(wishes.values(), frozenset(shown))
            shown.update(wishes.values())

    def approve(self, who):
        with suppress(UserError):
            self.decisions.append((Review(self.jobs.bot.triager(who), self.id).approve().decision.id, None))
            self.is_approved = True

    def undo(self, who, back):
        with suppress(UserError, IndexError):
            number, values = self.decisions[-back]
            self.jobs.bot.triager(who).undo(self.id, number)
            self.undone |= values or set()
            self.is_approved &= values is not None

    def change_on_the_tracker(self, kind):
        self.double.skew += 2
        value = self.new_value(kind)
        self.double.assign(self.id, value) if kind == "assign" else self.double.label(self.id, value)
        self.writes[kind].append(value)

    def poll(self):
        self.bot.let_waits_pass()
        self.jobs.guard(self.jobs.poll)

    def send(self, fault, waits):
        def interfere(request):
            is_write = self.double.is_edit(request) or self.double.is_comment_post(request)
            self.double.skew += 2 * is_write
            return fault if is_write else None

        if waits:
            self.bot.let_unknown_writes_settle()
        self.bot.let_waits_pass()
        self.double.fault = interfere
        self.jobs.guard(self.jobs.execute)
        self.double.fault = lambda request: None

    def restart(self):
        self.jobs = self.bot.daemon().jobs[0]
        self.poll()

    def purge(self):
        self.double.hide(self.id)
        self.jobs.store.purge([self.id])
        self.send(None, waits=True)
        assert self.double.edits[self.first_edit :] == []
        self.file()

    def check_new_writes(self):
        """Each write is still wanted, is no repeat, and overwrites only a value that its triager saw."""
        for id, fields in self.double.edits[self.first_edit :]:
            kind = "assign" if "assigned_to" in fields else "label"
            value, earlier = fields.get("assigned_to") or f"severity:{fields['severity']}", self.writes[kind]
            assert (id, value in earlier) == (self.id, False)
            assert not earlier or earlier[-1] in self.seen_by_chooser[value]
            earlier.append(value)
        self.first_edit = len(self.double.edits)
        assert not self.undone & {*self.writes["assign"], *self.writes["label"]}
        assert len(self.double.bot_comments(self.id)) <= self.is_approved


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_sent_twice_or_after_an_undo_and_nothing_is_overwritten_unseen(tmp_path, monkeypatch, seed):
    monkeypatch.setattr("adapters.bugzilla.editor.GAP", 0)
    monkeypatch.setattr("adapters.bugzilla.pacing.GAP", 0)
    monkeypatch.setattr("bot.actions.names.MISSPELT", 1)
    chance = random.Random(seed)
    with BugzillaDouble() as double:
        double.file(*CRASH)
        bot = Bot(tmp_path, double, mode="review", tracker=ACTIONS, comments={"settle_seconds": 1800})
        assert bot.once()
        triage = Triage(bot, double)
        for _ in range(250):
            who, kinds = chance.choice(["ann", "ben"]), chance.sample(["assign", "label"], chance.choice([1, 1, 2]))
            fault = chance.choice([None] * 4 + [Fault("error"), Fault("error", landed=True)])
            steps = {
                partial(triage.decide, who, kinds, reloads=chance.random() < 0.6): 9,
                partial(triage.send, fault, waits=chance.random() < 0.7): 7,
                triage.poll: 5,
                partial(triage.undo, who, back=chance.choice([1, 1, 2])): 3,
                partial(triage.change_on_the_tracker, kinds[0]): 2,
                partial(triage.open_page, who): 2,
                partial(triage.approve, who): 1,
                triage.restart: 1,
                triage.purge: 1,
            }
            chance.choices(list(steps), list(steps.values()))[0]()
            triage.check_new_writes()
        assert len(double.edits) >= 10
