"""The `fulltext` baseline ranks by the TF-IDF cosine of title and body."""

from models.learning.ranker import Ranked, Ranker
from models.tasks.duplicates.listing import list_candidates
from models.text.corpus import Query


class Fulltext(Ranker):
    def rank(self, query: Query, explain: bool) -> Ranked:
        return Ranked(list_candidates(query, zip(*(each.tolist() for each in query.similar), strict=True), explain))
