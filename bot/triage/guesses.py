"""This module applies what the team has declared to a suggestion, each time that the suggestion is shown.

No model knows of a declared owner and no stored ranking is changed, so a declaration applies and stops applying at
once, and counts in no figure.
"""

from dataclasses import replace

from adapters.tracker import Record
from bot.triage.roster import BARRED, Roster
from models.domain.rankings import DECLARED, Candidate, Key, Ranking, Reason, Suggestion
from models.domain.reports import split_component
from models.tasks.naming import named_in
from models.tasks.registry import TASKS


def as_shown(suggestion: Suggestion, record: Record, roster: Roster) -> Suggestion:
    """Return the primary rankings with declared owners first, and without anyone or anything that is barred now."""
    stored = {each.task: each for each in suggestion.rankings if not each.shadow}
    rankings = []
    for name, task in TASKS.items():
        ranking = _without_barred(stored.get(name) or Ranking(name, task.defaults.model, (), silence="nothing"), roster)
        if task.subject == "person":
            ranking = _with_owners(ranking, record, roster, may_name=suggestion.speaks and name in stored)
        elif task.edit == "component":
            ranking = _with_unused_components(ranking, record, roster)
        if name in stored or ranking.candidates:
            rankings.append(_without_unlisted_picks(ranking))
    return Suggestion(suggestion.id, tuple(rankings))


def barred_picks(suggestion: Suggestion, roster: Roster) -> list[tuple[str, Key]]:
    """Return the task and key of each line of the comment that `as_shown` leaves out because it is barred."""
    picks = ((ranking.task, each.key) for ranking in suggestion.rankings for each in ranking.shown)
    return [(task, key) for task, key in picks if task in TASKS and roster.why_barred_now(task, key)]


def _without_barred(ranking: Ranking, roster: Roster) -> Ranking:
    """Someone who was barred when the report was ranked, and no longer is, counts as any other candidate."""
    allowed = (each for each in ranking.candidates if not roster.why_barred_now(ranking.task, each.key))
    candidates = (replace(each, passed_over=None) if each.passed_over in BARRED else each for each in allowed)
    return replace(ranking, candidates=tuple(candidates))


def _with_owners(ranking: Ranking, record: Record, roster: Roster, may_name: bool) -> Ranking:
    """A declaration starts no comment, but the owner leads the people of a comment that the bot makes anyway.

    Earlier releases let a declaration raise a stored score. Such a candidate is dropped, since the score is not earned.
    """
    report = record.report
    reporter, default = (key and roster.main_key(key) for key in (report.reporter, report.default_assignee))
    ranked = {each.key: each for each in ranking.candidates if all(reason.kind != DECLARED for reason in each.reasons)}
    owners = []
    for key, owned in roster.owners(record.product, record.component, record.labels).items():
        candidate = ranked.pop(key, Candidate(key, 0))
        reasons = Reason(DECLARED, name=owned), *candidate.reasons
        owners.append(replace(candidate, reasons=reasons, passed_over="reporter" if key == reporter else None))
    picks, is_taken = [each.key for each in ranking.shown], record.holder and not roster.is_placeholder(record.holder)
    ranking = replace(ranking, candidates=(*owners, *ranked.values()))
    named = [each.key for each in owners if each.key not in (reporter, default)]
    if named and may_name and not is_taken and ranking.silence != "off":
        return replace(ranking, picks=tuple(dict.fromkeys((*named, *picks))), silence=None)
    return ranking


def _with_unused_components(ranking: Ranking, record: Record, roster: Roster) -> Ranking:
    """The models know only the components that reports have had. Add any other that the title names, with no chance."""
    ranked = {each.key for each in ranking.candidates}
    added = [
        Candidate(key, 0, (reason,))
        for key in sorted(roster.listed("component") or ())
        if key not in ranked
        and record.product in ("", split_component(key)[0])
        and split_component(key)[1] != record.component
        and (reason := named_in(record.title, key))
        and key not in roster.used("component")
    ]
    likely = sum(each.is_likely for each in ranking.candidates)
    return replace(ranking, candidates=(*ranking.candidates[:likely], *added, *ranking.candidates[likely:]))


def _without_unlisted_picks(ranking: Ranking) -> Ranking:
    """No one takes the place of a pick that is gone, since no other candidate was found likely enough."""
    if ranking.picks and not ranking.silence and not ranking.shown:
        return replace(ranking, picks=(), silence="nothing")
    return ranking
