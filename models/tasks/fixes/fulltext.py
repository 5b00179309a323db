"""The `fulltext` baseline ranks by the TF-IDF cosine of title and body."""

from collections.abc import Sequence

from models.domain.rankings import PLACES, Candidate
from models.learning.change_ranker import ChangeRanker
from models.text.change_query import ChangeQuery


class Fulltext(ChangeRanker):
    def rank(self, query: ChangeQuery, explain: bool) -> Sequence[Candidate]:
        found = zip(*(each[: PLACES + len(query.named)].tolist() for each in query.similar), strict=True)
        return [Candidate(self.table.ids[each], cosine) for each, cosine in found if each not in query.named][:PLACES]
