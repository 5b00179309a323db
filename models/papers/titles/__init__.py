"""The models of Sehra et al. compare reports by their titles."""

SPACES = {name.lower(): f"{__name__}.spaces:{name}" for name in ("Tfidf", "Word2Vec", "Glove", "Lda")}
"""Each class turns a title into a vector, and is imported only when used."""
