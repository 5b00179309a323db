"""The tables. A released migration is never edited: a change is a new one.

Columns for report ids have no type, so that SQLite keeps 812 and "812" apart. Times are seconds since the epoch.
"""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING

from bot.store.files import codec
from models.text.quotes import fold, quotable

if TYPE_CHECKING:
    from sqlite_utils import Database as Tables

FIRST_SCHEMA = """
create table trackers (
    name text primary key, kind text not null, markup text not null, mode text not null, scope text not null,
    cursor text, first_run_at real, synced_at real, swept_at real, judged_through integer not null default 0,
    paused integer not null default 0, held text, trusted_at real not null default 0, error text, standing text,
    notified_at real not null default 0
);
create table people (
    tracker text not null, key text not null, login text not null, name text not null,
    assignable integer not null default 1,
    primary key (tracker, key)
);
create index people_by_login on people (tracker, login collate nocase);
create table reports (
    tracker text not null, id not null, created_at real not null, title text not null, component text not null,
    labels text not null, url text not null, locked integer not null, filed text not null, body text not null,
    primary key (tracker, id)
);
create index reports_by_filing on reports (tracker, created_at, id, title, component);
create table forgotten (tracker text not null, report not null, primary key (tracker, report));
create table events (
    seq integer primary key autoincrement, tracker text not null, report not null, at real not null,
    kind text not null, data text not null
);
create index events_by_report on events (report, tracker);
create table suggestions (
    tracker text not null, report not null, filed_at real not null, speaks integer not null, fate text,
    primary key (tracker, report)
);
create index suggestions_by_filing on suggestions (tracker, filed_at);
create index suggestions_undecided on suggestions (tracker) where fate is null;
create index suggestions_live on suggestions (tracker, filed_at) where fate not in ('replay', 'backlog');
create table rankings (
    tracker text not null, report not null, task text not null, model text not null, version integer not null,
    shadow integer not null, confidence real, silence text, picks text not null, candidates text not null,
    primary key (tracker, report, task, model)
);
create table outcomes (
    tracker text not null, report not null, task text not null, model text not null, shadow integer not null,
    filed_at real not null, spoke integer not null, confidence real, probability real,
    judged integer not null default 0, reciprocal_rank real, hit integer, provisional integer, owner text,
    primary key (tracker, report, task, model)
);
create index outcomes_by_model on outcomes (tracker, task, shadow, model, reciprocal_rank, provisional, spoke, hit);
create index outcomes_spoken on outcomes (tracker, report, hit, spoke) where spoke;
create index outcomes_unjudged on outcomes (tracker) where not judged;
create table outbox (
    tracker text not null, report not null, state text not null, revision integer not null default 0,
    queued_at real not null, not_before real not null default 0, attempts integer not null default 0,
    approver text, dropped text not null default '[]', edited integer not null default 0, text text, note text,
    sent_at real, comment text, thumbs_up integer not null default 0, thumbs_down integer not null default 0,
    primary key (tracker, report)
);
create index outbox_by_state on outbox (tracker, state);
create table decisions (
    tracker text not null, report not null, at real not null, who text not null, action text not null, note text
);
create index decisions_by_report on decisions (tracker, report);
create table retrains (
    tracker text not null, task text not null, model text not null, at real not null, version integer not null,
    reports integer not null, result text not null, note text
)
"""

IDENTITY_AND_BACKOFF = """
alter table trackers rename column name to key;
alter table trackers add column name text not null default '';
update trackers set name = key;
alter table trackers add column address text;
alter table trackers add column skew real not null default 0;
alter table trackers add column added text not null default '{}';
alter table trackers add column review_until real;
alter table trackers add column erased_at real;
update trackers set erased_at = 1 where mode != 'replay';
alter table trackers drop column error;
create table problems (
    tracker text not null, subject text not null, kind text not null, message text not null,
    primary key (tracker, subject)
);
create table failures (
    tracker text not null, report not null, stage text not null, error text not null, primary key (tracker, report)
)
"""

EVENT_AND_ACTION_LOGS = """
alter table events add column actor text;
alter table events add column position integer;
update events set position = place from (
    select seq as old, row_number() over (
        partition by tracker order by kind != 'hidden', at, kind != 'filed', iif(kind = 'filed', 0, report), seq
    ) as place from events where tracker in (select key from trackers where synced_at not null or mode = 'replay')
) where seq = old;
create index events_in_order on events (tracker, position);
alter table trackers add column log_length integer not null default 0;
alter table trackers add column log_id text not null default '';
alter table trackers add column ranked_from real;
alter table trackers add column backfill text;
alter table trackers add column saved_through integer not null default 0;
update trackers set
    log_length = (select coalesce(max(position), 0) from events where tracker = key), log_id = hex(randomblob(8)),
    ranked_from = (select min(filed_at) from suggestions where tracker = key),
    backfill = iif(mode != 'replay' and cursor not null, '', null);
update trackers set judged_through = iif(mode = 'replay', log_length, 0);
alter table outcomes rename column owner to answer;
create table actions (
    id integer primary key, tracker text not null, report not null, kind text not null, state text not null,
    revision integer not null default 0, queued_at real not null, not_before real not null default 0,
    attempts integer not null default 0, approver text, arguments text not null default '[]',
    edited integer not null default 0, text text, note text, sent_at real, receipt text,
    thumbs_up integer not null default 0, thumbs_down integer not null default 0
);
insert into actions select
    null, tracker, report, 'comment', state, revision, queued_at, not_before, attempts, approver, dropped, edited, text,
    note, sent_at, comment, thumbs_up, thumbs_down from outbox order by rowid;
drop table outbox;
create unique index one_comment_a_report on actions (tracker, report) where kind = 'comment';
create index actions_by_report on actions (tracker, report);
create index actions_by_state on actions (tracker, state, sent_at);
create index outcomes_open on outcomes (tracker, task, filed_at)
    where not shadow and hit is null and confidence not null
"""

COMMENT_MEASURES = """
alter table outcomes add column lines integer not null default 0;
alter table outcomes add column right_lines integer not null default 0;
alter table outcomes add column level real;
update outcomes set judged = 0, lines = (
    select json_array_length(picks) from rankings k
    where (k.tracker, k.report, k.task, k.model) = (outcomes.tracker, outcomes.report, outcomes.task, outcomes.model)
) where not shadow;
update outcomes set right_lines = 1 where hit;
drop index outcomes_open;
create index outcomes_open on outcomes (tracker, task, filed_at) where not shadow and hit is null and lines
"""

_RANKING = """
    tracker text not null, report not null, task text not null, model text not null, version integer not null,
    shadow integer not null, confidence real, silence text, picks text not null, candidates text not null,
    primary key (tracker, report, task, model)
"""
_LATEST = """(select {} from events e indexed by events_by_report where e.report = r.id and e.tracker = r.tracker
             and ({}) order by at desc, seq desc limit 1)"""
_LABEL = "json_extract(data, '$.label')"
_SORTING = f"""actor not null and (kind = 'moved' and actor is not json_extract(filed, '$.reporter')
    or kind = 'labelled' and json_extract(data, '$.added') = ({_LABEL} not like '%triage%' or {_LABEL} like 'triaged%')
    and (actor is not json_extract(filed, '$.reporter') or at > created_at + 60 and {_LABEL} not like '%:%'))"""
"""A person sorted the report: moved it, gave it a label, or took off one that asks for triage."""
_LIST_OPEN = f"""insert into open_reports select tracker, id, created_at,
    coalesce({_LATEST.format("json_extract(data, '$.product')", "kind = 'moved'")},
             json_extract(filed, '$.product'), ''),
    component, labels,
    coalesce({_LATEST.format("coalesce(json_extract(data, '$.assignee'), '')", "kind = 'assigned'")},
             json_extract(filed, '$.assignee'), ''),
    coalesce({_LATEST.format("actor", _SORTING)}, '')
    from reports r where {_LATEST.format("kind", "kind in ('resolved', 'reopened')")} is not 'resolved'"""

INBOX = f"""
create table open_reports (
    tracker text not null, report not null, filed_at real not null, product text not null, component text not null,
    labels text not null, holder text not null, sorter text not null, primary key (tracker, report)
) without rowid;
{_LIST_OPEN};
create table storms (tracker text not null, report not null, original not null, primary key (tracker, report));
create table set_aside (tracker text not null, report not null, until real not null, primary key (tracker, report));
create table absences (
    tracker text not null, login text not null collate nocase, since real not null, until real not null,
    who text not null, primary key (tracker, login)
);
create table owners (
    tracker text not null, login text not null collate nocase, kind text not null, name text not null collate nocase,
    since real not null, who text not null, primary key (tracker, login, kind, name)
);
create table choices (tracker text primary key, at real not null, components text not null, labels text not null);
create table backlog_rankings ({_RANKING});
create table backlog (
    tracker text not null, report not null, ranked_at real not null, finding text, task text, key, chance real,
    primary key (tracker, report)
);
alter table trackers add column backlog_asked_at real;
alter table actions add column reason text;
alter table decisions add column target integer;
alter table decisions add column undone integer not null default 0;
alter table outcomes add column prompted integer not null default 0;
drop index outcomes_by_model;
create index outcomes_by_model on outcomes (
    tracker, task, shadow, model, prompted, reciprocal_rank, provisional, spoke, hit
);
create index outcomes_prompted on outcomes (tracker, task) where prompted
"""

SECOND_LOOKS = f"""
create table second_rankings ({_RANKING});
create table second_looks (
    tracker text not null, report not null, task text not null, position integer not null, filed_at real not null,
    said text not null, reciprocal_rank real, hit integer, right_lines integer not null default 0,
    primary key (tracker, report, task)
)
"""

PAGE_INDEXES = """
drop index outcomes_spoken;
create index outcomes_spoken on outcomes (tracker, report, task, hit, prompted, level, filed_at, spoke) where spoke;
create index people_unassignable on people (tracker, key, assignable) where not assignable
"""

OUTCOMES_IN_TIME = """
drop index outcomes_by_model;
create index outcomes_in_time on outcomes (
    tracker, task, shadow, filed_at, spoke, model, reciprocal_rank, prompted, level, hit, provisional, lines,
    right_lines, probability
)
"""

DECISIONS_AS_GROUPS = """
alter table suggestions rename column fate to handling;
create table new_decisions (
    id integer primary key autoincrement, tracker text not null, report not null, at real not null, who text not null,
    verb text not null, note text, fields text not null, seen text not null, page text, steps text not null,
    earlier text not null, undone integer not null
);
insert into new_decisions select d.rowid, d.tracker, d.report, at, who, action, d.note,
    case when action = 'acted' then iif(a.id is null, '[]', json_array(field_of(arguments)))
         when action in ('dismissed', 'put off') then '["aside"]'
         when action in ('approved', 'rejected') then '["automatic comment"]' else '[]' end,
    iif(action = 'acted' and a.id not null, json_object(field_of(arguments), json_extract(arguments, '$[2]')), '{}'),
    null,
    case when a.id is null then '[]'
         when action = 'acted' then json_array(json_array(a.id, iif(state = 'noted', 'note', 'decide'), 'undone'))
         else json_array(json_array(a.id, iif(action = 'approved', 'approve', 'reject'), 'waiting')) end,
    iif(action in ('dismissed', 'put off'), '{"aside":0}', '{}'), undone
    from decisions d left join actions a on (a.tracker, a.report) = (d.tracker, d.report)
    and (kind = 'comment') = (action != 'acted') and (a.id = target or action in ('approved', 'rejected'));
create table new_actions (
    id integer primary key autoincrement, tracker text not null, report not null, kind text not null,
    state text not null, revision integer not null default 0, queued_at real not null,
    not_before real not null default 0, attempts integer not null default 0, approver text,
    arguments text not null default '[]', edited integer not null default 0, text text, note text, sent_at real,
    receipt text, thumbs_up integer not null default 0, thumbs_down integer not null default 0, reason text,
    decision integer, permission text, cites, earlier_changes integer, effect_at real, effect_by text
);
insert into new_actions select *, null, null, null, null, null, null from actions;
update new_actions set
    decision = coalesce((select max(rowid) from decisions where (tracker, report) = (new_actions.tracker,
        new_actions.report) and target = new_actions.id and action = 'acted'), 0),
    permission = kind, kind = json_extract(arguments, '$[0]'),
    arguments = json_quote(nullif(json_extract(arguments, '$[1]'), '')),
    cites = iif(kind = 'duplicate', nullif(json_extract(arguments, '$[1]'), ''), null),
    earlier_changes = iif(state in ('sending', 'posted') or attempts, 0, null)
    where kind != 'comment';
drop table actions;
drop table decisions;
alter table new_actions rename to actions;
alter table new_decisions rename to decisions;
create unique index one_comment_a_report on actions (tracker, report) where decision is null;
create index actions_by_report on actions (tracker, report);
create index actions_by_state on actions (tracker, state, sent_at);
create index decisions_by_report on decisions (tracker, report)
"""

THREADS = """
create table comments (tracker text not null, report not null, at real not null, author text, text text not null);
create index comments_by_report on comments (report, tracker);
update trackers set backfill = '' where mode != 'replay' and cursor not null
"""

TURNS = """
alter table open_reports drop column sorter;
alter table open_reports add column asked_at real;
create index open_reports_asked on open_reports (tracker, asked_at) where asked_at not null;
alter table people add column member integer not null default 0;
create index people_members on people (tracker, key, member) where member
"""

ALTERNATIVE_HITS = """
alter table outcomes add column alternative_hit integer;
drop index outcomes_in_time;
update outcomes set judged = 0 where not shadow and tracker in (select key from trackers where mode != 'replay');
create index outcomes_in_time on outcomes (
    tracker, task, shadow, filed_at, spoke, model, reciprocal_rank, prompted, level, hit, provisional, lines,
    right_lines, probability, alternative_hit
)
"""

CHANGE_LINKS = """
create table change_links (
    tracker text not null, change text not null, kind text not null, target not null, project text not null,
    primary key (tracker, kind, target, change, project)
) without rowid
"""

BACKLOG_EVIDENCE = """
create table statements (
    tracker text not null, report not null, stated text not null, primary key (tracker, report)
) without rowid;
create table backlog_guesses (
    tracker text not null, report not null, task text not null, key not null, chance real not null,
    primary key (tracker, report, task, key)
) without rowid;
insert into backlog_guesses select tracker, report, task, key, chance from backlog b where finding not null
    and (finding != 'owner' or not exists (select 1 from backlog_rankings r where (r.tracker, r.report, r.task) =
    (b.tracker, b.report, b.task) and instr(candidates, '["declared",')));
update backlog set ranked_at = 0;
alter table backlog drop column finding;
alter table backlog drop column task;
alter table backlog drop column key;
alter table backlog drop column chance
"""
"""A declaration used to raise an owner's chance, so such guesses are left out. The rest are ranked again when shown."""

CHANGE_RANKINGS = """
create table change_rankings (
    tracker text not null, change text not null, task text not null, model text not null, reports text not null,
    primary key (tracker, change, task, model)
) without rowid;
create table change_outcomes (
    tracker text not null, report not null, task text not null, model text not null, closed_at real not null,
    reciprocal_rank real not null, prompted integer not null, primary key (tracker, report, task, model)
) without rowid;
create table change_guesses (
    tracker text not null, report not null, change text not null, task text not null, probability real not null,
    reasons text not null, primary key (tracker, report, change, task)
) without rowid;
create index change_guesses_by_change on change_guesses (tracker, change)
"""

CLONES = """
create table clones (
    tracker text not null, clone text not null, tip text, conditions text not null, rewritten_at real,
    needs_rebuild integer not null, primary key (tracker, clone)
) without rowid;
create table clone_commits (
    tracker text not null, hash text not null, clone text not null, at real not null, pull text,
    primary key (tracker, hash, clone)
) without rowid;
create index links_by_change on change_links (tracker, change)
"""

BACKGROUND_SYNC = """
alter table trackers add column is_provisional integer not null default 0;
alter table trackers add column backfill_share real;
alter table trackers add column backfill_due_at real
"""


def _script(statements: str) -> Callable[["Tables"], None]:
    def run(db: "Tables") -> None:
        for statement in statements.split(";"):
            db.execute(statement)

    return run


def _drop_stale_quotes(db: "Tables") -> None:
    """Reasons kept the words that they quoted after those were edited out of the report."""
    rankings = """select k.rowid, candidates, title, body from trackers t join rankings k on k.tracker = t.key
                  join reports r on r.tracker = k.tracker and r.id = k.report where mode != 'replay' and not shadow"""
    changed = []
    for row, stored, title, body in db.execute(rankings):
        candidates, text = json.loads(stored), quotable(title, body)
        for candidate in (each for each in candidates if "reasons" in each):
            kept = [(reason, [word for word in reason[4] if fold(word) in text]) for reason in candidate["reasons"]]
            candidate["reasons"] = [[*reason[:4], words] for reason, words in kept if words or not reason[4]]
        if candidates != json.loads(stored):
            changed.append((json.dumps(candidates, separators=(",", ":")), row))
    for change in changed:
        db.execute("update rankings set candidates = ? where rowid = ?", change)


def _list_candidates(db: "Tables") -> None:
    """The names of a candidate's fields took two fifths of the room."""

    def as_lists(stored: str) -> str:
        lists = [
            [each["key"], each["score"], each.get("probability"), each.get("reasons", []), *map(each.get, later)]
            for each in json.loads(stored)
        ]
        return json.dumps(lists, separators=(",", ":"))

    later = "state", "passed_over", "chance"
    db.conn.create_function("as_lists", 1, as_lists)
    db.execute("update rankings set candidates = as_lists(candidates)")


def _group_decisions(db: "Tables") -> None:
    """An edit's arguments were its kind, its value, and how many changes of its field the triager had seen."""

    def field_of(arguments: str) -> str:
        kind, value, _ = json.loads(arguments)
        fields = {"assign": "assignee", "duplicate": "resolution", "component": "component"}
        return fields.get(kind) or f"label {str(value).partition(':')[0].casefold()}"

    db.conn.create_function("field_of", 1, field_of)
    _script(DECISIONS_AS_GROUPS)(db)


def _link_changes(db: "Tables") -> None:
    _script(CHANGE_LINKS)(db)
    for row in db.query("select * from events where kind = 'merged'"):
        links = [(row["tracker"], *link) for link in codec.links_of(codec.load_merge(row))]  # type: ignore[arg-type]
        db.conn.executemany("insert or ignore into change_links values (?, ?, ?, ?, ?)", links)


MIGRATIONS = {
    "first_schema": _script(FIRST_SCHEMA),
    "identity_and_backoff": _script(IDENTITY_AND_BACKOFF),
    "drop_stale_quotes": _drop_stale_quotes,
    "event_and_action_logs": _script(EVENT_AND_ACTION_LOGS),
    "comment_measures": _script(COMMENT_MEASURES),
    "inbox": _script(INBOX),
    "second_looks": _script(SECOND_LOOKS),
    "list_candidates": _list_candidates,
    "page_indexes": _script(PAGE_INDEXES),
    "outcomes_in_time": _script(OUTCOMES_IN_TIME),
    "sweep_cursor": _script("alter table trackers add column sweep_cursor text"),
    "decisions_as_groups": _group_decisions,
    "threads": _script(THREADS),
    "turns": _script(TURNS),
    "alternative_hits": _script(ALTERNATIVE_HITS),
    "change_links": _link_changes,
    "backlog_evidence": _script(BACKLOG_EVIDENCE),
    "change_rankings": _script(CHANGE_RANKINGS),
    "clones": _script(CLONES),
    "background_sync": _script(BACKGROUND_SYNC),
}
"""They are applied in this order."""


def migrate(db: "Tables") -> None:
    from sqlite_utils import Migrations

    migrations = Migrations("triagist")
    for name, step in MIGRATIONS.items():
        migrations(name=name)(step)
    migrations.apply(db)
