"""The corpus holds the searchable text of a tracker's reports. All of the tracker's rankers share it."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Literal

import numpy as np

from models.domain.references import references
from models.domain.reports import DAY, Report, ReportId
from models.state.arrays import NONE, Array, Column, best
from models.state.report_table import ReportTable, State
from models.state.snapshots import Stateful
from models.text.boilerplate import Boilerplate
from models.text.clues import error_key
from models.text.failures import have_other_errors
from models.text.index import TermIndex
from models.text.merges import Merges
from models.text.reading import FIELDS, LONGEST_TITLE, read
from models.text.vectors import VectorIndex
from models.text.words import spellings, term

NEIGHBOURS = 100
VERBATIM = 0.95
FEWEST_TERMS = 2
"""A report with fewer distinct terms of its own matches nothing."""
FEWEST_IN_COPY = 6
"""A report needs this many terms to count as a copy, since shorter ones are alike by chance."""
NEW_TERMS, NEW_SHARE = 4, 0.3
"""An addition says more if it has a new frame or error, or at least 4 new terms and 30% more."""
FLOOD = 0.9
"""A report is part of a flood if it shares 90% of its terms with two by the same reporter within a day."""
DISTINCTIVE = 3
"""A stack trace is distinctive if one of its frames is in at most this many reports with another trace."""
MOST_READ = 30
"""The errors of at most this many open reports with the same trace are read."""
SAME_TITLE = 0.9
PREFILLED = 3
"""A title is taken for a form's once this many people's reports with it were closed, neither fixed nor duplicates."""

PendingVector = Callable[[], Array | None]
"""Calling this waits for a report's int8 vector, or returns None if it will have none."""
Embed = Callable[[Report, str, bool], PendingVector]
"""Calling this starts to embed a report's gist. The flag says whether the report is about to join the corpus."""
LookUp = Callable[[ReportId, float], Report | None]
"""Calling this returns a report as it was before a given time. The indexes keep only hashes of its text."""


def no_embedding(report: Report, gist: str, joining: bool) -> PendingVector:
    return lambda: None


class Corpus(Stateful):
    kept = ("boilerplate", "indexes", "vectors", "has_content", "areas", "merges", "traces")

    def __init__(self, table: ReportTable, embed: Embed = no_embedding, look_up: LookUp = lambda id, at: None) -> None:
        self.look_up = look_up
        self.table = table
        self.embed = embed
        self.boilerplate = Boilerplate()
        self.indexes = {field: TermIndex() for field in FIELDS}
        self.vectors = VectorIndex()
        self.merges = Merges()
        self.has_content = Column(bool)
        self.areas = Column(np.int32)
        self.traces = Column(np.uint32)

    def prepare(self, report: Report, keeps_vector: bool = False) -> "Query":
        """Read a report and start to embed it, ahead of `put`. Reports must come in order."""
        self.boilerplate.forget(report.id)
        query = Query(self, report, joining=True, keeps_vector=keeps_vector)
        self.boilerplate.learn(report.id, query.reading.title_key, query.reading.line_keys)
        return query

    def put(self, position: int, query: "Query | None") -> None:
        """Index or reindex the report at this position. A query of None erases it."""
        reading = query.reading if query else read(Report("", 0, ""), self.boilerplate)
        for field, index in self.indexes.items():
            index.put(position, reading.bags[field])
        self.vectors.put(position, query.vector() if query else None)
        self.has_content.put(position, reading.own_terms >= FEWEST_TERMS)
        self.traces.put(position, reading.trace_key)
        self.areas.put(position, reading.area_key)

    def stored_vector(self, id: ReportId) -> Array | None:
        position = self.table.positions.get(id)
        return None if position is None else self.vectors.get(position)


class Query:
    """A query runs each search for one report once, for all rankers. It is valid until the report table changes."""

    def __init__(self, corpus: Corpus, report: Report, joining: bool = False, keeps_vector: bool = False) -> None:
        self.corpus = corpus
        self.report = report
        self.reading = read(report, corpus.boilerplate)
        stored = partial(corpus.stored_vector, report.id)
        self.vector = stored if keeps_vector else corpus.embed(report, self.reading.gist, joining)
        self._cosines: dict[str, Array] = {}

    @cached_property
    def filing(self) -> tuple[int, float]:
        """Return the position and real filing time. An old report ranked anew has today's `created_at`."""
        table = self.corpus.table
        position = table.positions.get(self.report.id)
        if position is None:
            return len(table), self.report.created_at
        return position, table.created_at.values[position]

    @cached_property
    def before(self) -> Array:
        return self.corpus.table.filed_before(self.report)

    @cached_property
    def matchable(self) -> Array:
        """Return a mask of the earlier reports that this one may be matched with."""
        table = self.corpus.table
        mask: Array = self.before & self.corpus.has_content.values
        if self.filing[1] < self.report.created_at:
            mask[table.group_positions(self.report.id)] = False
        return mask if self.reading.own_terms >= FEWEST_TERMS else np.zeros_like(mask)

    def cosines(self, field: str) -> Array:
        """Return the similarity in one field to every report, or zero where a report is not matchable."""
        if field not in self._cosines:
            self._cosines[field] = self.corpus.indexes[field].cosines(self.reading.bags[field]) * self.matchable
        return self._cosines[field]

    def cosines_with(self, field: str, positions: Array) -> Array:
        index, bag = self.corpus.indexes[field], self.reading.bags[field]
        cosines: Array = index.cosines_with(bag, positions) * self.matchable[positions]
        return cosines

    @cached_property
    def meaning(self) -> Array:
        """Return similarities by embedding. Where a report has none, shared words stand in, on about the same scale."""
        cosines = self.corpus.vectors.cosines(self.vector())
        if len(lacking := np.flatnonzero(cosines == 0)):
            cosines[lacking] = np.sqrt(self.cosines("text")[lacking])
        positive: Array = cosines * (self.matchable & (cosines > 0))
        return positive

    @cached_property
    def in_component(self) -> Array:
        table, report = self.corpus.table, self.report
        mask: Array = table.component.values == table.components.find((report.product, report.component))
        return mask

    @cached_property
    def in_area(self) -> Array:
        areas = self.corpus.areas.values
        mask: Array = areas == self.reading.area_key if self.reading.area else np.zeros(len(areas), bool)
        return mask

    @cached_property
    def by_reporter(self) -> Array:
        table = self.corpus.table
        code = table.people.find(self.report.reporter)
        return np.flatnonzero((table.reporter.values == code) & self.before) if code != NONE else np.zeros(0, int)

    @cached_property
    def references(self) -> set[ReportId]:
        found = references(f"{self.report.title} {self.report.text}")
        return {*found, *map(str, found)}

    @cached_property
    def cited(self) -> Array:
        """Return the positions of the matchable reports that the text refers to."""
        positions = self.corpus.table.positions
        found = np.array(sorted(positions[id] for id in self.references if id in positions), int)
        return np.compress(self.matchable[found], found)

    @cached_property
    def similar(self) -> tuple[Array, Array]:
        """Return the positions and cosines of the reports nearest in title and body, best first."""
        found = np.sort(best(self.cosines("text"), NEIGHBOURS))
        cosines = self.cosines_with("text", found)
        order = np.argsort(-cosines, kind="stable")
        return found[order], cosines[order]

    @cached_property
    def component_shares(self) -> Array:
        """Return each component's share of the nearest reports, by where they are now."""
        table, (found, cosines) = self.corpus.table, self.similar
        weights = cosines**2 * (1 + self.in_component[found])
        return np.bincount(table.component_now.values[found], weights / (weights.sum() or 1), len(table.components))

    @cached_property
    def terms(self) -> set[int]:
        return set(self.reading.bags["text"].terms.tolist())

    @cached_property
    def spellings(self) -> dict[int, str]:
        return spellings(f"{self.report.title}\n{self.reading.prose[:3000]}")

    @cached_property
    def title_spellings(self) -> dict[int, str]:
        """Return one term for each word of the title, so that the parts of one identifier count once."""
        return spellings(self.report.title[:LONGEST_TITLE])

    @cached_property
    def same_title(self) -> Array:
        """Return the positions of the matchable reports with the same title, or nearly."""
        return np.flatnonzero(self.cosines("grams") >= SAME_TITLE)

    @cached_property
    def has_prefilled_title(self) -> bool:
        """Return whether the title reads as a form's, or the tracker's record shows it to be one."""
        table, same = self.corpus.table, self.same_title
        dropped = same[(table.state.values[same] == State.OTHER.value) & (table.group_size.values[same] == 1)]
        is_usual = len(set(table.reporter.values[dropped].tolist())) >= PREFILLED and 2 * len(dropped) > len(same)
        is_shared_prefix = len(same) > 0 and self.report.title.rstrip().endswith(":")
        return self.reading.is_untitled or is_usual or is_shared_prefix

    @cached_property
    def original(self) -> int | None:
        """Return the position of the first open report that this one copies, word for word or nearly."""
        if self.reading.own_terms < FEWEST_IN_COPY or self.has_prefilled_title:
            return None
        found, cosines = self.similar
        close = found[(cosines >= VERBATIM / 2) & (self.corpus.table.state.values[found] == State.OPEN.value)]
        return next((position for position in sorted(close.tolist()) if self._is_copy_of(position)), None)

    @cached_property
    def any_with_trace(self) -> Array:
        """Return the positions of all reports with the same stack trace, even later ones."""
        key = self.reading.trace_key
        return np.flatnonzero(self.corpus.traces.values == key) if key else np.empty(0, int)

    @cached_property
    def same_trace(self) -> Array:
        """Return the positions of the matchable reports with the same stack trace, if it is distinctive."""
        if not self.reading.trace_key:
            return np.empty(0, int)
        found = self.any_with_trace[self.matchable[self.any_with_trace]]
        counts = self.corpus.indexes["clues"].frequency([term(frame.casefold()) for frame in self.reading.clues.frames])
        return found if counts.min() <= len(self.any_with_trace) + DISTINCTIVE else found[:0]

    @cached_property
    def exact_match(self) -> int | None:
        """Return the position of the first open report that this one copies, or that has the same trace and error."""
        is_open = self.corpus.table.state.values[self.same_trace] == State.OPEN.value
        found = [*self.same_trace[is_open][:MOST_READ].tolist(), *([] if self.original is None else [self.original])]
        return next((each for each in sorted(found) if not self._has_other_error(each)), None)

    def earlier(self, id: ReportId) -> Report | None:
        """Return another report as it reads now."""
        return self.corpus.look_up(id, max(self.corpus.table.now, self.report.created_at))

    @cached_property
    def noise(self) -> Literal["spam", "flood"] | None:
        """Return why the report gets no comment and is not learned from. An account's first copy is not a flood."""
        if self.reading.is_spam:
            return "spam"
        table, theirs = self.corpus.table, self.by_reporter[-20:]
        alike = [each for each in theirs.tolist() if self._is_near_copy_of(each)]
        lately = [each for each in alike if table.created_at.values[each] > self.report.created_at - DAY]
        copies = [each for each in alike if self._is_copy_of(each)]
        is_later_copy = len(copies) > 1 or (bool(copies) and self.original not in (None, copies[0]))
        return "flood" if len(lately) > 1 or is_later_copy else None

    def is_same_crash(self, earlier: Report) -> bool:
        """Return whether another person reported the same stack trace."""
        return (
            earlier.reporter != self.report.reporter and self.corpus.table.positions.get(earlier.id) in self.same_trace
        )

    def says_more(self) -> bool:
        """Return whether the report says enough more than when it was last indexed to be ranked again."""
        position = self.corpus.table.positions[self.report.id]
        old, clues = self.corpus.indexes["text"].bag(position).terms, self.reading.clues
        exact = {term(each) for each in (*map(str.casefold, clues.frames), *map(error_key, clues.errors))}
        is_longer = len(self.terms.difference(old.tolist())) >= max(NEW_TERMS, NEW_SHARE * len(old))
        return is_longer or bool(exact.difference(self.corpus.indexes["clues"].bag(position).terms.tolist()))

    def _has_other_error(self, position: int) -> bool:
        earlier = self.earlier(self.corpus.table.ids[position])
        return earlier is not None and have_other_errors(self.report, earlier)

    def _is_near_copy_of(self, position: int) -> bool:
        """Count shared terms without weights, since a flood makes its own words common."""
        ours, theirs = self.terms, self.corpus.indexes["text"].bag(position).terms.tolist()
        shared, fewer = len(ours.intersection(theirs)), min(len(ours), len(theirs))
        return shared > FEWEST_TERMS + 1 and shared >= min(fewer - 1, FLOOD * fewer)

    def _is_copy_of(self, position: int) -> bool:
        indexes, bags = self.corpus.indexes, self.reading.bags
        return all(indexes[field].exact_cosine(bags[field], position) >= VERBATIM for field in ("text", "grams"))


def blank_query() -> Query:
    return Query(Corpus(ReportTable()), Report(0, 0, ""))
