"""A database of each release opens whole. Its reports are synthetic."""

import json
import shutil
from pathlib import Path

import pytest

from bot.config.schema import Config
from bot.site.app import create_app
from bot.site.view import View
from bot.store.database import Store
from bot.store.desk import Desk
from tests.harness import CRASH, triagist

RELEASES = sorted((Path(__file__).parents[1] / "releases").glob("*.sqlite"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_a_released_database_opens_whole(release, tmp_path):
    path = Path(shutil.copy(release, tmp_path))
    [status] = json.loads(triagist("status", "--db", path, "--json").stdout)["trackers"]
    desk = Desk(Store(path), "synthetic")
    site = create_app(View.of_desks(Config(), [desk])).test_client()

    assert (status["reports"], status["duplicates"]["live"]["accepted"]) == (16, 1)
    assert [desk.outbox.get(id).state for id in (14, 15, 16)] == ["posted", "rejected", "waiting"]
    assert desk.mirror.record(14).changes[-1].duplicate_of == 13
    assert all(desk.journal.suggestion(id) for id in desk.mirror.ids())
    assert CRASH[0] in site.get("/").text
    assert "rejected by reviewer (Not needed)" in site.get("/report?id=15").text
