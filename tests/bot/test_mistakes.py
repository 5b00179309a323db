"""A user's mistake gives one clear line and a non-zero exit, and loses nothing."""

import sqlite3

import pytest

from bot.common.errors import UserError
from bot.config.loading import load_config
from tests.harness import synthetic_history, triagist, write_history

TRACKER = '[[trackers]]\nkind = "bugzilla"\nurl = "http://127.0.0.1:1"\nproducts = ["Widget"]\n'


def one_line(result):
    assert result.returncode != 0
    [line] = result.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["run"], "triagist.toml does not exist"),
        (["status", "--db", "none.db"], "none.db does not exist"),
        (["replay", "none.jsonl"], "none.jsonl"),
        (["replay", "none.jsonl", "--assignee-model", "magic"], "no model 'magic' for assignees; choose from"),
    ],
)
def test_missing_things_are_named(arguments, expected, tmp_path):
    assert expected in one_line(triagist(*arguments, cwd=tmp_path))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TRACKER + 'mdoe = "post"', "unknown key trackers[1].mdoe; did you mean mode"),
        (TRACKER + 'database = "x.db"', "did you mean database"),
        (TRACKER + 'mode = "loud"', "'dry-run', 'review' or 'post'"),
        (TRACKER + TRACKER, "two trackers are called 127.0.0.1:1"),
        (TRACKER.replace("[[trackers]]", "[trackers]"), "double brackets"),
        (TRACKER.replace("products", "product"), "did you mean products"),
        ('[[trackers]]\nkind = "github"\nrepository = "widget"', "owner/name"),
        ('[[trackers]]\nkind = "github"', "needs the key repository"),
        ("[assignees]\nprecision = 65", "assignees.precision: should be less than or equal to 1"),
        ('[duplicates]\nshadow = ["magic"]', "no model 'magic'"),
        ("database = ", "not valid TOML"),
    ],
)
def test_bad_configuration_says_what_to_change(text, expected, tmp_path):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(UserError) as error:
        load_config(tmp_path / "c.toml")
    assert expected in str(error.value)


def test_a_secret_pasted_into_the_configuration_is_not_echoed(tmp_path):
    secret = "ghp_" + "aB3" * 12
    (tmp_path / "triagist.toml").write_text(f'{TRACKER}token_env = "{secret}"')
    line = one_line(triagist("run", cwd=tmp_path))
    assert "never the secret" in line
    assert secret not in line


def test_configuration_as_people_type_it(tmp_path):
    text = '\ufeffdatabase = "data/b.db"\r\n' + TRACKER.replace("bugzilla", "Bugzilla").replace(
        '["Widget"]', '"Widget"'
    )
    (tmp_path / "c.toml").write_text(text, encoding="utf-8")
    config = load_config(tmp_path / "c.toml")
    assert config.database == tmp_path / "data/b.db"
    assert (config.trackers[0].kind, config.trackers[0].products, config.trackers[0].mode) == (
        "bugzilla",
        ("Widget",),
        "review",
    )


def test_a_refused_key_loses_nothing(bot):
    line = one_line(bot.command("run", "--once", TRIAGIST_TEST_KEY_0="not-the-right-key"))
    assert "not-the-right-key" not in line
    for arguments in (["run"], ["run", "--once"]):
        assert "is not set" in one_line(bot.command(*arguments, TRIAGIST_TEST_KEY_0=""))
    assert bot.status()["reports"] == 160


def test_a_bad_dump_leaves_earlier_output_alone(tmp_path):
    dump = write_history(tmp_path / "h.jsonl", [*synthetic_history(2), {"id": 3, "title": "No date"}])
    (tmp_path / "out").write_text("earlier")
    line = one_line(triagist("replay", dump, "--out", "out", cwd=tmp_path))
    assert "line 3" in line
    assert "created_at" in line
    assert "would overwrite" in one_line(triagist("replay", dump, "--out", dump, cwd=tmp_path))
    assert (tmp_path / "out").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["h.jsonl", "out"]


def test_a_replay_overwrites_no_database_but_a_replay_s(bot):
    dump = write_history(bot.folder / "h.jsonl", synthetic_history(3))
    with sqlite3.connect(bot.folder / "other.db") as other:
        other.execute("create table precious (x)")
    assert "live bot's database" in one_line(bot.command("replay", dump, "--db", "triagist.db"))
    assert "other program's" in one_line(bot.command("replay", dump, "--db", "other.db"))
    assert "cannot be opened" in one_line(bot.command("replay", dump, "--db", "triagist.toml"))
    assert bot.status()["reports"] == 160


def test_a_database_from_a_newer_release_is_refused(bot):
    bot.store.database.write(
        "insert into _sqlite_migrations (migration_set, name, applied_at) values ('triagist', 'later', '')"
    )
    assert "newer Triagist" in one_line(bot.command("status"))
