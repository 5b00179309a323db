"""The models of Sehra et al., which compare reports by their titles."""

SPACES = {name.lower(): f"{__name__}.spaces:{name}" for name in ("Tfidf", "Word2Vec", "Glove", "Lda")}
"""The ways to make a title a vector. They are imported when built."""
