"""A cheap prescore chooses the 32 people who get features."""

from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from models.learning.weights import Scopes, cubed, decay, log_share, sharpen, weigh_scopes
from models.state.arrays import NONE, Array, best
from models.tasks.assignees.uptake import MergedChanges, Uptake
from models.tasks.assignees.work import work_for
from models.text.corpus import Query

SIZE = 32
HALF_LIVES = (3, 14, 60, 240, 1000)  # days


class Shortlist:
    """The reporter and anyone mentioned are always listed, so that a newcomer can enter."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self.report = report = query.report
        self.table = table = query.corpus.table
        self.work = work = work_for(query)
        self.decay = {days: decay(work.days, days) for days in HALF_LIVES}
        self.text, self.clues = (query.cosines(field)[work.positions] for field in ("text", "clues"))
        self.title, self.area = (query.cosines_with(field, work.positions) for field in ("title", "area"))
        self.meaning = query.meaning[work.positions]
        likeness = 3 * np.sqrt(self.text) + 6 * self.meaning + np.sqrt(self.title) + np.sqrt(self.clues)
        likeness += self.area + work.in_component + np.float32(0.5) * work.by_reporter
        self.similarity = sharpen(likeness, 2)
        self.self_owned = work.reporters == work.owners
        self.preassigned = table.preassigned.values[work.positions]
        self.assigned = table.assignee.values[work.positions] != NONE
        self.handed_over = work.fixed & ~self.preassigned & ~self.self_owned
        """A person other than the reporter took these after filing and fixed them, as the bot hopes for."""

        self.uptake, self.changes = Uptake(query), MergedChanges(query)
        self.uptake_similarity = sharpen(self.uptake.likeness, 2)
        prescore = work.shares(self._work_weights()) + self._other_prescore()
        self.mentioned = [code for key in report.mentions if (code := table.people.find(key)) != NONE]
        prescore[self.mentioned] += 0.2
        prescore[self.changes.cited_authors] += 0.2
        always = {key: table.people.find(key) for key in (report.reporter,) if key is not None}
        prescore[[code for code in always.values() if code != NONE]] += 1
        known, new = best(prescore, SIZE), [key for key, code in always.items() if code == NONE]
        self.codes = np.append(known, np.full(len(new), NONE))
        self.keys = [table.people.names[code] for code in known.tolist()] + new
        self.is_reporter = np.array([key == report.reporter for key in self.keys], bool)
        self._slots = np.full(len(table.people) + 1, len(self.keys))
        self._slots[self.codes] = np.arange(len(self.keys))
        self._slots[NONE] = len(self.keys)
        self._rows = self._slots[work.owners]
        self._theirs = np.zeros((len(self._rows), len(self.keys) + 1), np.float32)
        self._theirs[np.arange(len(self._rows)), self._rows] = 1

    def sums(self, weights: ArrayLike) -> Array:
        """For each row of weights over `work`, return each candidate's sum and, last, everyone else's."""
        sums: Array = np.asarray(weights, np.float32) @ self._theirs
        return sums

    def shares(self, scopes: Scopes) -> dict[str, Array]:
        """Return each candidate's log share of the work for each scope and half-life, and each scope's total."""
        names, weights = weigh_scopes(scopes, self.decay)
        sums = self.sums(weights)
        totals = sums.sum(axis=1, keepdims=True)
        columns = dict(zip(names, log_share(sums[:, :-1] / (totals + 1e-9)), strict=True))
        amounts, ends = np.log(totals + 1e-3) / 5, accumulate(len(half_lives) for _, half_lives in scopes.values())
        return columns | {f"{name}, amount": amounts[end - 1] for name, end in zip(scopes, ends, strict=True)}

    def sums_by(self, people: Array, weights: Array) -> Array:
        """Do as `sums` does, where `people` holds each weight's person code."""
        slots = self._slots[people]
        return np.array([np.bincount(slots, each, len(self.keys) + 1) for each in weights])

    def by_person(self, people: Array, weights: Array) -> Array:
        return np.bincount(self._slots[people], weights, len(self.keys) + 1)[:-1]

    def days_since(self, among: Array) -> Array:
        """Return the log of the days since each candidate last got one of the masked reports."""
        days = np.full(len(self.keys) + 1, 3000, np.float32)
        np.minimum.at(days, self._rows[among], self.work.days[among])
        logs: Array = np.log1p(days[:-1]) / 4
        return logs

    def _other_prescore(self) -> Array:
        """Score people who answer reports or write changes, and may never have been assigned a report."""
        uptake, changes, count = self.uptake, self.changes, len(self.table.people)
        lately = decay(uptake.days, 60)
        answers = sum(
            view * np.float32(1 / (view.sum() + 1e-9))
            for view in (uptake.in_component * lately, self.uptake_similarity * lately)
        )
        merges = (changes.text**2 + cubed(changes.area) / 10) * changes.weights * decay(changes.days, 240)
        votes = (uptake.people, np.asarray(answers)[uptake.rows], 0.15), (changes.authors, merges, 0.4)
        prescore: Array = sum(
            np.bincount(people, view, count) * (weight / (view.sum() + 1e-9)) for people, view, weight in votes
        ) + np.zeros(count)
        return prescore

    def _work_weights(self) -> Array:
        work, lately, this_year = self.work, self.decay[60], self.decay[240]
        weighted = [
            (work.latest * lately, 0.5),
            (work.in_product * lately, 0.5),
            (work.in_component * lately, 1),
            (work.in_component * self.handed_over * this_year, 0.7),
            (work.by_reporter * this_year, 0.3),
            (self.text**2 * this_year, 1),
            (cubed(self.area) * this_year, 0.5),
            (self.similarity * lately, 1),
            (self.similarity * self.handed_over * this_year, 1),
        ]
        prescore: Array = sum(view * np.float32(weight / (view.sum() + 1e-9)) for view, weight in weighted) + 0 * lately
        return prescore
