"""`triagist convert` and `triagist seed`."""

import json

import pytest

from tests.harness import CRASH, Bot, read_lines, synthetic_history, toml, triagist, write_history


def test_convert_writes_every_key_and_says_what_it_found(tmp_path):
    (tmp_path / "bugs.csv").write_text(
        "Bug ID;Summary;Assignee;Resolution;Opened;Changed\n2;B;ann;FIXED;2024-01-02;2024-01-05\n"
    )
    result = triagist("convert", "bugs.csv", "--out", "h.jsonl", "--timezone", "Asia/Tokyo", cwd=tmp_path)
    [row] = read_lines(tmp_path / "h.jsonl")
    assert row.keys() == synthetic_history(1)[0].keys()
    assert (row["created_at"], row["closed_at"]) == ("2024-01-01T15:00:00Z", "2024-01-04T15:00:00Z")
    assert "Read 1 report from 1 file: 1 fixed by 1 owner, and 0 duplicate links." in result.stderr
    assert "flattering" in result.stderr
    assert "would overwrite" in triagist("convert", ".", "--out", "bugs.csv", cwd=tmp_path).stderr


def test_convert_says_how_it_read_each_column_and_resolution(tmp_path):
    (tmp_path / "bugs.csv").write_text(
        "Nr,Subject,Handler,Resolution,Filed,Mood\n1,A,ann,MENDED,2024-01-02,\n2,B,,WONTFIX,2024-01-03,\n"
    )
    said = " ".join(triagist("convert", "bugs.csv", "--out", "h.jsonl", cwd=tmp_path).stderr.split())
    assert "id Nr created_at Filed title Subject assignee Handler resolution Resolution Columns not used: Mood." in said
    assert "With an assignee or fixer: 1. Closed: 2. With a duplicate link: 0." in said
    assert "other 2: MENDED (1), WONTFIX (1)" in said
    assert "No closed report reads as fixed, so the bot learns no owners. None of their resolutions" in said

    said = triagist("convert", "bugs.csv", "--out", "h.jsonl", "--resolution", "mended=fixed", cwd=tmp_path).stderr
    assert [row["resolution"] for row in read_lines(tmp_path / "h.jsonl")] == ["fixed", "other"]
    assert "No closed report" not in said
    assert "NAME=fixed" in triagist("convert", "bugs.csv", "--out", "h", "--resolution", "A=b", cwd=tmp_path).stderr


def test_a_table_with_only_a_status_says_why_a_report_counts_as_fixed(tmp_path):
    (tmp_path / "bugs.csv").write_text(
        "id,title,assignee,status,created\n1,A,ann,Closed,2024-01-02\n2,B,ann,Rejected,2024-01-03\n3,C,,New,2024-01-04\n"
    )
    said = triagist("convert", "bugs.csv", "--out", "h.jsonl", cwd=tmp_path).stderr
    assert "Closed: 2." in said
    assert "1 of the reports is counted as fixed for having an owner." in said
    assert "2 of the reports have an outcome but no time" in said
    assert "Every report lacks a description" in said
    assert "resolution" not in said


def test_a_dump_is_read_with_the_only_trackers_resolutions_unless_overruled(tmp_path):
    (tmp_path / "bugs.csv").write_text("id,title,owner,resolution,created\n1,A,ann,MENDED,2024-01-02\n")
    tracker = {"kind": "bugzilla", "url": "http://127.0.0.1:1", "products": ["A"], "resolutions": {"Mended": "fixed"}}
    (tmp_path / "triagist.toml").write_text(toml({}, [tracker]))
    assert "1 fixed by 1 owner" in triagist("evaluate", "bugs.csv", cwd=tmp_path).stderr
    assert "0 fixed by" in triagist("evaluate", "bugs.csv", "--resolution", "mended=other", cwd=tmp_path).stderr


def test_a_seed_spares_the_first_sync_but_proves_nothing_public(double, tmp_path):
    rows = synthetic_history(300)
    for row in rows:
        row |= {
            key: f"{row[key]}@example.org"
            for key in ("reporter", "assignee", "fixer")
            if row[key] and hasattr(double, "bugs")
        }
    rows[5] |= {"title": "Zanzibar token forgery"}
    double.load(rows)
    double.hide(rows[5]["id"])
    bot, dump = Bot(tmp_path, double), write_history(tmp_path / "h.jsonl", rows[:280])
    assert "279 of them are public" in bot.command("seed", dump).stdout
    assert b"Zanzibar" not in bot.stored()

    double.edit(10, title="Edited since")
    new, before = double.file("Sorting hangs", component="Grid"), bot.store.mirror.record(20)
    assert bot.once()

    assert (len(bot.store.mirror), bot.store.mirror.record(10).title) == (300, "Edited since")
    assert bot.store.mirror.record(20) == before
    logins = [
        bot.store.mirror.person(each.key).login
        for each in bot.store.suggestions.suggestion(new).primary("assignees").candidates
    ]
    assert len(set(logins)) == len(logins)
    assert "might take this" in double.bot_comments(new)[0]
    assert "synced already" in bot.command("seed", dump).stderr


def test_another_trackers_dump_is_no_seed(double, tmp_path):
    double.file(*CRASH)
    bot = Bot(tmp_path, double)
    result = bot.command("seed", write_history(tmp_path / "h.jsonl", [synthetic_history(1)[0] | {"product": None}]))
    assert "another tracker's dump" in result.stderr
    assert len(bot.store.mirror) == 0


def test_convert_writes_merged_changes_beside_the_history(tmp_path):
    merge = {"merged_at": "2024-02-02T00:00:00Z", "author": "ann", "title": "Mend", "body": ""}
    write_history(tmp_path / "h.jsonl", synthetic_history(1))
    (tmp_path / "m.jsonl").write_text(f"{json.dumps(merge)}\n{json.dumps(merge | {'id': '7'})}")
    said = triagist("convert", "h.jsonl", "m.jsonl", "--out", "new.jsonl", cwd=tmp_path).stderr
    assert read_lines(tmp_path / "new.merged.jsonl") == [merge, merge | {"id": "7"}]
    assert "Merged changes: 2." in said and "are in new.merged.jsonl" in said
    assert "would overwrite" in triagist("convert", "h.jsonl", "new.merged.jsonl", "--out", "new", cwd=tmp_path).stderr


def test_a_seed_leaves_to_polling_the_merged_changes_that_it_would_not_know_again(double, tmp_path):
    rows = synthetic_history(20)
    double.load(rows)
    old, late = ({"merged_at": rows[place]["created_at"], "author": "ann"} for place in (0, -1))
    merges = [old | {"title": "Old"}, late | {"title": "Late"}, late | {"title": "Numbered", "id": 77}]
    (tmp_path / "m.jsonl").write_text("\n".join(map(json.dumps, merges)))
    bot = Bot(tmp_path, double)
    bot.command("seed", write_history(tmp_path / "h.jsonl", rows), tmp_path / "m.jsonl")
    expected = ["Old", "Late", "Numbered"] if hasattr(double, "bugs") else ["Old", "Numbered"]
    assert [each.title for each in bot.store.mirror.merged.all()] == expected


def test_a_nested_flag_keeps_a_confidential_report_out(tmp_path):
    marks = [{"flags": {"confidential": True}}, {"security": {"level": "private"}}, {"flags": {"confidential": False}}]
    rows = [{"id": id, "title": "Crash", "created": "2024-03-14"} | mark for id, mark in enumerate(marks, 1)]
    assert triagist("convert", write_history(tmp_path / "in.json", rows), "--out", tmp_path / "out").returncode == 0
    assert [row["id"] for row in read_lines(tmp_path / "out")] == [3]


def test_convert_says_how_it_read_privacy_and_what_it_left_unread(tmp_path):
    rows = [{"id": id, "title": "A", "created": "2024-03-14", "Kreis": who} for id, who in ((1, "alle"), (2, "Team"))]
    (tmp_path / "in.json").write_text(json.dumps({"issues": rows, "comments": [{"issue": 1}]}))

    def convert(*options):
        return triagist("convert", "in.json", "--out", "out", *options, cwd=tmp_path).stderr

    said = convert()
    assert "every row is read as public" in said and "Parts not read, with their entries: comments (1)." in said
    assert "--privacy Kreis:alle=public or --privacy Kreis:alle=private" in convert("--column", "restricted=Kreis")
    said = convert("--privacy", "Kreis:alle=public", "--privacy", "kreis:team=Private")
    assert "Privacy column Kreis: alle is public (1), Team is private (1)." in said
    assert [row["id"] for row in read_lines(tmp_path / "out")] == [1]
    assert "--privacy takes HEADING:VALUE=public" in convert("--privacy", "alle=public")


@pytest.mark.parametrize("command", ["replay", "evaluate", "seed"])
def test_every_command_that_reads_dumps_takes_privacy_values(command, double, tmp_path):
    rows = [row | {"Visibility": "crew"} for row in synthetic_history(3)]
    bot, dump = Bot(tmp_path, double), write_history(tmp_path / "h.jsonl", rows)
    assert "skipped restricted reports: 3" in bot.command(command, dump, "--privacy", "Visibility:crew=private").stderr
