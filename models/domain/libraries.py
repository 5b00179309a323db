"""Some models need gensim, which is installed only with a Python for which it has a wheel."""

from importlib.util import find_spec

GET_GENSIM = "install Triagist on Python 3.13 (`uv tool install --python 3.13 .`)"


def can_fit(method: str) -> bool:
    """`method` is a kind of inference or the name of a title model."""
    return method not in ("online", "batch", "word2vec") or find_spec("gensim") is not None


def check_can_fit(method: str) -> str:
    """Return the method, or raise a ValueError that says what to do."""
    if not can_fit(method):
        other = "glove" if method == "word2vec" else "gibbs"
        raise ValueError(f"{method} needs gensim, which this Python does not have; choose {other}, or {GET_GENSIM}")
    return method
