"""`triagist check` on resolutions, and on names that would silently do nothing."""

import pytest
from typer.testing import CliRunner

from bot.cli import app
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.github import GitHubDouble
from tests.harness import Bot


def check(folder, *trackers, anonymous=False, tracker=None, **tables):
    """The lines of each verdict."""
    bot = Bot(folder, *trackers)
    bot.configure("dry-run" if anonymous else "post", tracker, embeddings={"enabled": False}, **tables)
    if anonymous:
        bot.path.write_text(bot.path.read_text().replace("token_env", "# token_env"))
    result = CliRunner().invoke(app, ["check", "--config", str(bot.path)], catch_exceptions=False)
    lines = result.stdout.splitlines()
    found = {verdict: [line[5:] for line in lines if line.startswith(verdict)] for verdict in ("ok", "note", "FAIL")}
    assert result.exit_code == bool(found["FAIL"]), result.output
    return found


def fill(double):
    id = double.file("Crash", reporter="ruth", component="Charts", labels=["regression", "os:Linux"])
    double.assign(id, "alice")
    return "@example.org" if isinstance(double, BugzillaDouble) else ""


@pytest.fixture
def site():
    with BugzillaDouble() as site:
        fill(site)
        yield site


@pytest.fixture
def github():
    with GitHubDouble() as github:
        fill(github)
        yield github


def test_right_names_pass_as_the_bot_would_match_them(double, tmp_path):
    at = fill(double)
    people = {"away": [f"@ALICE{at}"], "excluded": ["ali*"], "aliases": {f"Ruth{at}": f"alice{at}"}}
    found = check(tmp_path, double, people=people, skip={"labels": ["OS:linux", "regr*"], "authors": [f"ruth{at}"]})
    assert (found["FAIL"], found["note"]) == ([], [])
    assert "Every name in [people] and [skip] matches something." in found["ok"]


def test_each_misspelt_name_fails_with_the_nearest(double, tmp_path):
    at = fill(double)
    people = {key: [f"alcie{at}"] for key in ("away", "excluded", "placeholders")}
    people["aliases"] = {f"ruht{at}": f"@alice{at}"}
    skip = {"labels": ["regresion", "Linux", "zzz"], "authors": [f"ruht{at}"]}
    assert check(tmp_path, double, people=people, skip=skip)["FAIL"] == [
        f'people.away: "alcie{at}" matches no account. Did you mean "alice{at}"?',
        f'people.excluded: "alcie{at}" matches no account. Did you mean "alice{at}"?',
        f'people.placeholders: "alcie{at}" matches no account. Did you mean "alice{at}"?',
        f'people.aliases: "ruht{at}" matches no account. Did you mean "ruth{at}"?',
        f'people.aliases: "@alice{at}" matches no account. Did you mean "alice{at}"?',
        'skip.labels: "regresion" matches no label. Did you mean "regression"?',
        'skip.labels: "Linux" matches no label. Did you mean "os:Linux"?',
        'skip.labels: "zzz" matches no label. Correct or remove it.',
        f'skip.authors: "ruht{at}" matches no account. Did you mean "ruth{at}"?',
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["triagist.toml"]


def test_a_name_needs_to_match_on_one_tracker_only(site, github, tmp_path):
    tables = {"people": {"away": ["alice", "alice@example.org"]}, "skip": {"components": ["charts", "Chrats"]}}
    assert check(tmp_path, site, github, **tables)["FAIL"] == [
        'skip.components: "Chrats" matches no component. Did you mean "Charts"?'
    ]
    assert len(check(tmp_path, github, skip={"components": ["Charts"]})["FAIL"]) == 1


def test_a_login_without_its_domain_is_given_in_full(site, tmp_path):
    site.user("jo")
    assert check(tmp_path, site, people={"away": ["jo", "*@example.com"]})["FAIL"] == [
        'people.away: "jo" matches no account. Did you mean "jo@example.org"?',
        'people.away: "*@example.com" matches no account. Correct or remove it.',
    ]


def test_behind_the_email_filter_an_anonymous_bot_knows_logins_without_domains(site, tmp_path):
    site.email_filter = True
    found = check(tmp_path, site, anonymous=True, people={"away": ["alice", "alice@example.org", "zoe"]})
    assert found["FAIL"] == ['people.away: "alice@example.org" matches no account. Did you mean "alice"?']
    assert ['"zoe" was not checked' in line for line in found["note"]] == [True]


def test_what_could_not_be_checked_does_not_fail(site, github, tmp_path):
    site.redhat = True
    found = check(tmp_path, site, anonymous=True, people={"away": ["alcie@example.org", "zoe*"]})
    assert (found["FAIL"], ["was not checked" in line for line in found["note"]]) == ([], [True, True])
    github.revoke()
    found = check(tmp_path, site, github, skip={"labels": ["regression", "zzz"]})
    assert ["revoked" in line for line in found["FAIL"]] == [True]
    assert ['"zzz" was not checked' in line for line in found["note"]] == [True]


def test_an_alias_may_be_a_login_that_only_history_has(site, tmp_path):
    site.rename("alice", "alicia")
    people = {"aliases": {"alice@example.org": "alicia@example.org"}}
    assert check(tmp_path, site, people=people)["FAIL"] == []


def test_a_strangers_login_fails_only_as_a_slip_for_a_colleagues(github, tmp_path):
    github.outsiders |= {"alicee", "spammer"}
    found = check(tmp_path, github, people={"away": ["alicee", "spammer"]}, skip={"authors": ["alicee"]})
    assert found["FAIL"] == [
        'people.away: "alicee" is an account, but not one seen in this project. Did you mean "alice"?'
    ]
    assert len(found["note"]) == 2


def test_the_mirror_knows_people_whom_the_tracker_does_not_list(github, tmp_path):
    github.fix(1, "fiona")
    github.disable("fiona")
    tables = {"people": {"excluded": ["fio*", "foina*"]}}
    found = check(tmp_path, github, **tables)
    assert (len(found["note"]), found["FAIL"]) == (2, [])
    assert Bot(tmp_path, github).once()
    found = check(tmp_path, github, **tables)
    assert (found["note"], found["FAIL"]) == (
        [],
        ['people.excluded: "foina*" matches no account. Did you mean "fiona"?'],
    )


def test_each_resolution_is_shown_as_it_is_read(site, tmp_path):
    site.resolutions = ["ERRATA", "SHIPPED", "DUPLICATE", "NOTABUG", "EOL"]
    found = check(tmp_path, site, tracker={"name": "bugs", "resolutions": {"shipped": "fixed", "NOTBUG": "other"}})
    assert [line for line in found["ok"] if "read as" in line] == [
        "bugs: read as fixed: ERRATA, SHIPPED.",
        "bugs: read as duplicate: DUPLICATE.",
        "bugs: read as other: NOTABUG, EOL.",
    ]
    assert found["FAIL"] == ['bugs has no resolution "NOTBUG", which `resolutions` names. Did you mean "NOTABUG"?']


@pytest.mark.parametrize(("offered", "said"), [(["DONE"], "no resolution counts as fixed"), (None, "not checked")])
def test_a_site_with_no_known_fix_is_pointed_out(site, tmp_path, offered, said):
    site.resolutions = offered
    found = check(tmp_path, site)
    assert ([said in line for line in found["note"]], found["FAIL"]) == ([True], [])


def test_resolutions_are_for_bugzilla_and_have_three_meanings(site, github, tmp_path):
    for double, meaning, said in ((github, "fixed", "has no key resolutions"), (site, "done", "'duplicate'")):
        result = Bot(tmp_path, double, tracker={"resolutions": {"SHIPPED": meaning}}).command("check")
        assert result.returncode != 0 and said in result.stderr


def test_the_teams_names_and_the_labels_of_replies_are_checked(double, tmp_path):
    at = fill(double)
    people, replies = {"team": [f"alcie{at}"], "outsiders": [f"ruht{at}"]}, {"old": {"text": "Hi", "label": "regr*"}}
    found = check(tmp_path, double, people=people, replies=replies, tracker={"needs_info_label": "Regression"})
    assert found["FAIL"][0].endswith('needs_info_label "Regression" matches no label. Did you mean "regression"?')
    assert [line.partition(":")[0] for line in found["FAIL"][1:]] == [
        "people.team",
        "people.outsiders",
        "replies.old.label",
    ]


@pytest.mark.parametrize(
    ("label", "failing"), [({}, ["close"]), ({"needs_info_label": "regression"}, ["reply", "close"])]
)
def test_replying_needs_a_role_only_to_add_its_label(double, tmp_path, label, failing):
    fill(double)
    double.forbid_editing()
    found = check(tmp_path, double, tracker={"actions": ["reply", "close"], **label})
    assert [line.split('"')[1] for line in found["FAIL"]] == failing


def test_each_triagers_token_is_tried_and_its_owner_named(double, tmp_path, monkeypatch):
    fill(double)
    login, token = double.give_token("ann")
    monkeypatch.setenv("ANN", token)
    monkeypatch.setenv("BOB", "wrong-secret-0123456789")
    triagers = {name: {"token_env": name.upper(), "login": login} for name in ("ann", "bob", "cat")}
    triagers["dan"] = {"token_env": "ANN", "login": "dan"}
    found = check(tmp_path, double, tracker={"actions": ["reply"], "triagers": triagers})
    assert any(line.endswith(f"triager ann: the token works, and belongs to {login}.") for line in found["ok"])
    assert [line.partition(", triager ")[2][:3] for line in found["FAIL"]] == ["bob", "cat", "dan"]
    assert token not in str(found)


def test_the_resolution_for_each_reason_to_close_is_shown(site, tmp_path):
    site.resolutions = ["FIXED", "NOTABUG", "WONTFIX"]
    found = check(tmp_path, site, tracker={"actions": ["close"]})
    assert any("closes fixed as FIXED, not-planned as WONTFIX, invalid as NOTABUG." in line for line in found["ok"])
    assert ["no resolution for cannot-reproduce" in line for line in found["note"]] == [True]


def test_without_a_token_it_says_how_to_set_one_and_that_a_dry_run_needs_none(tmp_path, double):
    bot = Bot(tmp_path, double)
    bot.configure("review", embeddings={"enabled": False})
    bot.path.write_text(bot.path.read_text().replace("token_env", "# token_env"))
    said = bot.command("check").stdout
    assert '`token_env = "' in said
    assert '`mode = "dry-run"`' in said
    assert check(tmp_path, double, anonymous=True)["FAIL"] == []
