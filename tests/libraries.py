"""Testing with and without gensim, which the newest Pythons do not have."""

import os
from importlib.util import find_spec

import pytest

NEEDS_GENSIM = pytest.mark.skipif(not find_spec("gensim"), reason="gensim has no wheel for this Python")


def needing_gensim(*values):
    return [pytest.param(value, marks=NEEDS_GENSIM) for value in values]


def without_gensim(folder):
    """The environment of a command that cannot import it."""
    (site := folder / "without-gensim").mkdir()
    (site / "sitecustomize.py").write_text("import sys\n\nsys.modules['gensim'] = None\n")
    return {"PYTHONPATH": os.pathsep.join(filter(None, (str(site), os.environ.get("PYTHONPATH"))))}
