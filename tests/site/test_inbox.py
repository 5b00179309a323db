"""What the inbox lists, the people page and the backlog, over HTTP."""

import csv
import io
import json
import re
from datetime import UTC, datetime, timedelta

import requests

from tests.harness import ACTIONS, CRASH, Bot, eventually, file_storm, synthetic_history, triagist, write_history


def guessed(site, id, kind="assign"):
    return re.findall(rf'aria-label="{kind} [^"]*?(\S+)"', site.get("entry", id=id).text)


def test_it_lists_the_untriaged_whether_or_not_the_bot_spoke_until_someone_handles_them(site):
    double = site.double
    ids = [double.file(f"Zz{n}", reporter=f"user{n}", component="Grid") for n in range(6)]
    site.run()
    assert set(ids) < set(site.listed())
    double.assign(ids[0], "dev1")
    double.move(ids[1], "Charts")
    double.label(ids[2], "crash")
    double.close(ids[3])
    double.label(ids[4], "needs-triage")
    double.comment(ids[5], "Me too", "ruth")
    for id in ids:
        if site.bot.state(id) == "waiting":
            site.bot.invoke("reject", id)
    site.run()
    assert [id for id in site.listed() if id in ids] == [ids[5], ids[4]]
    assert site.listed(label="NEEDS-triage") == [ids[4]]
    assert site.original not in site.listed(component="Charts")
    assert (site.listed(product="Other"), site.listed(view="waiting")) == ([], [site.original, site.copy])


def test_a_comment_that_only_names_people_goes_when_someone_takes_the_report(site):
    site.double.assign(site.original, "dev1")
    site.run()
    assert (site.original in site.listed(), site.bot.state(site.original)) == (False, "withdrawn")


def test_none_of_these_and_putting_off_set_a_report_aside_and_can_be_undone(site):
    dismissed = site.act(site.copy, action="dismiss").json()
    site.act(site.original, action="tomorrow")
    assert (site.listed(view="aside"), site.bot.state(site.copy)) == ([site.original, site.copy], "rejected")
    assert not {site.original, site.copy} & set(site.listed())
    site.post(undo=dismissed["undo"])
    site.bot.store.database.write("update set_aside set until = until - 86400")
    assert (site.listed()[:2], site.bot.state(site.copy)) == ([site.original, site.copy], "waiting")


def test_a_page_that_is_out_of_date_overwrites_nothing(site):
    stale = site.seen(site.copy)
    site.double.skew += 2
    site.double.assign(site.copy, "dev4")
    site.run()
    assert site.post(report=stale, edit='["assign", "dev3"]').status_code == 409


def test_a_refused_action_comes_back_first_with_the_reason(site):
    site.double.disable("stranger")
    assert site.act(site.copy, edit='["assign", "stranger@example.org"]').ok
    assert site.act(site.copy, edit='["component", "Charts"]').ok
    assert site.copy not in site.listed()
    site.run()
    assert site.listed()[0] == site.copy
    assert re.search("Not done: the tracker refused it: .*stranger", site.get().text)


def test_a_storm_is_one_entry_and_is_marked_in_one_step_but_for_the_unticked(site):
    first, *repeats = file_storm(site.double)
    site.run()
    assert [id for id in site.listed() if id >= first] == [first]
    members = [site.seen(id) for id in repeats]
    site.post(edit=json.dumps(["duplicate", first]), member=members, report=members[:2])
    site.run()
    site.run()
    assert [site.bot.store.mirror.record(id).is_open for id in repeats] == [False, False, True]
    assert [id for id in site.listed() if id >= first] == [first, repeats[2]]


def test_until_actions_are_allowed_it_ranks_links_and_says_how(site):
    site.bot.configure("review")
    with site.bot.serving(site.bot.daemon()) as url:
        page = requests.get(url, {"id": site.copy}).text
    assert all(text in page for text in ('actions = ["assign", "duplicate",', "show_bug.cgi", "Possible duplicates"))
    assert 'name="edit"' not in page


def test_long_reports_are_compared_by_what_they_share_and_the_whole_text_is_in_reach(site):
    padding = "".join(f"Step {chr(97 + n % 26) * (n // 26 + 1)} was to wait a while.\n" for n in range(600))
    shared = "The ledger checksum disagrees with its shadow copy"
    one = site.double.file("Checksum", f"Version 4.2\n{'Filler text here. ' * 200}\n{shared}", component="Sync")
    two = site.double.file("Checksum", f"Version 4.3\n{shared}\n{padding}The very end", "ruth", "Grid")
    site.run()
    page = site.get("compare", id=two, other=one).text
    assert page.index(f"<mark>{shared}</mark>") < page.index("<td>Version 4.3</td>") < page.index("Filler")
    assert all(text in page for text in ("<td>Sync</td>", "more lines", "The whole text"))
    assert site.get("text", id=two).text.endswith("The very end\n")


def test_a_rare_entry_of_a_pasted_about_box_is_no_shared_passage(site):
    entries = [
        f"Plug-in {name} provides tools for the {name} workload" for name in ("ab", "cd", "ef", "gh", "ij", "kl")
    ]
    rare, shared = "Hive query language service for remote clusters", "The ledger checksum disagrees with its copy"
    for name in ("Sorting", "Printing", "Zooming", "Pasting"):
        site.double.file(f"{name} hangs", "\n".join(entries), name)
    body = "\n".join([shared, *entries[:3], rare, *entries[3:]])
    one, two = (site.double.file(title, body, title) for title in ("Checksum", "Mismatch"))
    site.run()
    page = site.get("compare", id=two, other=one).text
    assert f"<mark>{shared}</mark>" in page
    assert rare in page and "<mark>Hive" not in page


def test_someone_away_or_gone_is_not_suggested_without_a_restart(site):
    first, second = guessed(site, site.original)[:2]
    back = f"{datetime.now(UTC) + timedelta(days=3):%Y-%m-%d}"
    assert f"away until {back}" in site.post("people", action="away", login=first, until=back).text
    site.post("people", action="gone", login=second)
    id = site.double.file("Sorting hangs", reporter="ruth", component="Grid")
    site.decide(site.original, action="approve")
    site.run()
    assert not {first, second} & {*guessed(site, site.original), *guessed(site, id)}
    assert not any(first.split("@")[0] in text for text in site.double.bot_comments(site.original))
    site.post("people", action="back", login=first)
    assert guessed(site, site.original)[0] == first
    assert site.post("people", action="away", login=first, until="2001-01-01").status_code == 400


def test_a_declared_owner_is_suggested_on_a_tracker_with_no_history(double, tmp_path):
    double.add_label("docs")
    double.file("An old question", reporter="dora")
    before = double.file("Typo in the guide", "The second heading is misspelt.", labels=["docs"])
    bot = Bot(tmp_path, double, mode="review", tracker=ACTIONS, base={"site": {"port": 0}})
    daemon = bot.daemon()
    assert daemon.run_once()
    with bot.serving(daemon) as url:
        token = re.search(r'name="token" value="(\w+)"', requests.get(url).text)[1]
        form = {"token": token, "action": "own", "login": "dora", "kind": "label", "name": "Docs"}
        assert requests.post(f"{url}people", form | {"name": "nonesuch"}).status_code == 400
        assert requests.post(f"{url}people", form).ok
        double.skew += 2
        after = double.file("Broken link", "The tutorial points nowhere.", labels=["docs"])
        assert daemon.run_once()
        pages = [requests.get(url, {"id": id}).text for id in (before, after)]
    assert all("is the declared owner of docs" in page for page in pages)


def test_the_backlog_is_ranked_when_shown_and_touches_no_comment_or_figure(tmp_path):
    rows = synthetic_history(300)
    opened = {"resolution": None, "closed_at": None, "assignee": None, "assigned_at": None, "duplicate_of": None}
    pivot = "Pivot refresh loses the slicer", "After a refresh of the pivot cache every slicer forgets its selection."
    for id, text in ((201, CRASH), (204, CRASH), (211, pivot), (213, pivot)):
        rows[id - 1] |= {"title": f"={text[0]}", "body": text[1], "fixer": None} | opened
    rows[212] |= {"resolution": "fixed", "fixer": "dev1", "closed_at": rows[220]["created_at"]}
    assert triagist("replay", write_history(tmp_path / "h.jsonl", rows), "--db", "r.db", cwd=tmp_path).returncode == 0
    before = triagist("status", "--db", "r.db", "--json", cwd=tmp_path).stdout
    bot = Bot(tmp_path)
    with bot.running("review", "--db", "r.db", "--port", "0"):
        url = bot.site() + "backlog"
        eventually(lambda: "Seeking duplicates" not in requests.get(url).text)
        exported = requests.get(f"{url}.csv").content
    result = triagist("backlog", "--db", "r.db", "--csv", "b.csv", cwd=tmp_path)
    found = list(csv.DictReader(io.StringIO(exported.decode("utf-8-sig"))))
    assert {("204", "duplicate", "201"), ("211", "fixed", "213")} < {
        (e["report"], e["finding"], e["suggested"]) for e in found
    }
    assert [each["finding"] == "owner" for each in found] == sorted(each["finding"] == "owner" for each in found)
    assert all(not each["title"].startswith("=") for each in found)
    assert ((tmp_path / "b.csv").read_bytes(), "duplicate of 201" in result.stdout) == (exported, True)
    assert triagist("status", "--db", "r.db", "--json", cwd=tmp_path).stdout == before
