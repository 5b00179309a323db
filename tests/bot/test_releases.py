"""A database of each release opens whole. Its reports are synthetic."""

import json
import shutil
from pathlib import Path

import pytest

from bot.cli.options import open_app
from bot.config.schema import Site
from bot.site.app import create_app
from bot.site.view import Section, View
from tests.harness import CRASH, triagist

RELEASES = sorted((Path(__file__).parents[1] / "releases").glob("*.sqlite"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_a_released_database_opens_whole(release, tmp_path):
    path = Path(shutil.copy(release, tmp_path))
    [status] = json.loads(triagist("status", "--db", path, "--json").stdout)["trackers"]
    [bot] = open_app(None, path).stored()
    store, site = bot.store, create_app(View(Site(), [Section(bot)])).test_client()

    assert (status["reports"], status["duplicates"]["live"]["accepted"]) == (16, 1)
    assert [store.actions.comment_on(id).state for id in (14, 15, 16)] == ["posted", "rejected", "waiting"]
    assert store.mirror.record(14).changes[-1].duplicate_of == 13
    assert all(store.journal.suggestion(id) for id in store.mirror.ids())
    assert CRASH[0] in site.get("/").text
    assert "rejected by reviewer (Not needed)" in site.get("/report?id=15").text
