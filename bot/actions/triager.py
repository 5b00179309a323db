"""A triager logs one person's decisions, and can undo anyone's."""

import getpass
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from adapters.tracker import Record
from bot.actions.decided import LoggedDecision, describe
from bot.actions.fields import ASIDE, COMMENT, DISMISSED_FINDING, RESOLUTION, THREAD, Seen, changes_in, count_changes
from bot.actions.kind import Context
from bot.actions.kinds import offered_kinds, triager_kinds
from bot.actions.triager_kind import Request
from bot.common.errors import UserError
from bot.common.wording import plain_environment
from bot.store.actions.decisions import Decision, Step
from bot.store.actions.log import Action
from bot.store.notices import why_absent
from models.domain.reports import HOUR, ReportId


class Conflict(UserError):
    """The report or its comment is not as the triager saw it. Nothing was changed."""


def local_user() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "local"


def verdicts() -> Any:
    """Return the template macros that put a decision, and the way to reverse it, into words."""
    return plain_environment().get_template("verdicts.txt").module


class Triager:
    """Each method is one transaction. Without `seen`, the triager is taken to have seen the report as it is stored."""

    def __init__(self, context: Context, who: str) -> None:
        self.context, self.store, self.allowed, self.who = context, context.store, context.allowed, who
        self.undo_seconds = context.config.review.undo_seconds
        self.expire_seconds = context.config.comments.expire_hours * HOUR

    def log_of(self, id: ReportId) -> list[LoggedDecision]:
        """Return the decisions on a report, the latest first."""
        decisions = (each for each in reversed(self.store.decisions.on(id)) if each.verb != "undone")
        return [LoggedDecision(self.store, each, self.expire_seconds) for each in decisions]

    def act(self, id: ReportId, wishes: Mapping[str, str], seen: Seen | None = None) -> LoggedDecision:
        """Make one decision from what the triager typed for each kind of action."""
        kinds = offered_kinds()
        for name in (kinds[name].permission if name in kinds else name for name in wishes):
            if name not in self.allowed:
                advice = "Add it to `actions` under [[trackers]]."
                raise UserError(f'The action "{name}" is not allowed on {self.store.name}. {advice}')
        wishes = {name: kinds[name].look_up(self.context, typed) for name, typed in wishes.items()}
        with self.store.database.transaction():
            record = self._open(id)
            resolved = ((kinds[name], kinds[name].resolve(self.context, record, wishes[name])) for name in wishes)
            return self.decide(record, [(kind.permission, each) for kind, found in resolved for each in found], seen)

    def decide(
        self, record: Record, requests: Sequence[tuple[str, Request]], seen: Seen | None = None
    ) -> LoggedDecision:
        """Log the requests, each with the permission that it needs, as one decision. A close is sent last."""
        store, id = self.store, record.report.id
        with store.database.transaction():
            requests = sorted(requests, key=lambda each: each[1].kind.field(each[1].value) == RESOLUTION)
            fields = [kind.field(value) for _, (kind, value, *_) in requests]
            if fields.count(RESOLUTION) > 1 or fields.count(THREAD) > 1:
                raise UserError("One decision can have only one reply, and only one way of closing the report.")
            if RESOLUTION in fields and any(request.kind.needs_open_report for _, request in requests):
                raise UserError("One decision cannot both close a report and ask for more on it.")
            bearing = {field for _, (kind, value, *_) in requests for field in kind.depends_on(value)}
            counts = self._refuse_unseen(record, bearing, seen)
            steps = self._replace_earlier(id, [request for _, request in requests])
            decision = self._log(id, "acted", fields=fields, seen=counts, page=seen and seen.page)
            steps += [self._create(decision, *each) for each in requests]
            return LoggedDecision(store, store.decisions.change(decision, steps=steps), self.expire_seconds)

    def set_aside(self, id: ReportId, seconds: float = math.inf, seen: Seen | None = None) -> LoggedDecision:
        """Set the report aside until someone writes, or for `seconds`. With no limit, reject its waiting comment."""
        store, is_final = self.store, seconds == math.inf
        with store.database.transaction():
            self._refuse_unseen(self._open(id), {ASIDE, THREAD}, seen)
            comment = store.actions.comment_on(id)
            is_rejected = is_final and comment and store.actions.move(comment, "reject")
            decision = self._log(
                id,
                "dismissed" if is_final else "put off",
                fields=[ASIDE, COMMENT] if is_rejected else [ASIDE],
                steps=[Step(comment.id, "reject", comment.state)] if comment and is_rejected else [],
                earlier={"aside": store.aside.until(id)},
                page=seen and seen.page,
            )
            store.aside.put(id, decision.at + seconds)
        return LoggedDecision(store, decision, self.expire_seconds)

    def dismiss_findings(self, id: ReportId, findings: Sequence[str]) -> LoggedDecision:
        """Take the findings off the backlog. The models learn that the changes in them did not fix the report."""
        with self.store.database.transaction():
            decision = self._log(self._open(id).report.id, DISMISSED_FINDING, fields=list(dict.fromkeys(findings)))
            self._tell_models(decision, undone=False)
        return LoggedDecision(self.store, decision, self.expire_seconds)

    def review(
        self, comment: Action, event: str, verb: str, remark: str | None = None, /, **columns: Any
    ) -> LoggedDecision:
        """Move the bot's comment by `event`, a key of `TRANSITIONS`, and log the decision as `verb`.

        Of two triagers who act on the same revision of the comment, only the first succeeds.
        """
        wording = {name: getattr(comment, name) for name in ("text", "edited", "arguments") if event == "reword"}
        with self.store.database.transaction():
            if not self.store.actions.move(comment, event, note=None, **columns):
                raise Conflict(
                    f"The comment on report {comment.report} has changed since you saw it. Look at it again."
                )
            steps = [Step(comment.id, event, comment.state)]
            decision = self._log(comment.report, verb, note=remark, fields=[COMMENT], steps=steps, earlier=wording)
        return LoggedDecision(self.store, decision, self.expire_seconds)

    def undo(self, id: ReportId, number: int | None = None) -> LoggedDecision:
        """Restore what stood before the decision with that id, or else before the latest one that is not undone."""
        store = self.store
        with store.database.transaction():
            in_force = (each for each in self.log_of(id) if not each.decision.undone)
            if (decided := next((each for each in in_force if number in (None, each.decision.id)), None)) is None:
                raise Conflict(f"There is no decision on report {id} to undo.")
            if not decided.can_undo:
                raise Conflict(f"That decision on report {id} can no longer be undone. {verdicts().reversal(decided)}")
            earlier = dict(decided.decision.earlier)
            if "aside" in earlier:
                store.aside.put(id, earlier.pop("aside"))
            for step, action in decided.reversible:
                if step.source == "waiting":
                    store.actions.change(action, state=step.source, approver=None, not_before=0, **earlier)
                else:  # An action that is ready again gets its full time to be undone in.
                    store.actions.change(action, state=step.source, not_before=store.now() + self.undo_seconds)
            store.decisions.change(decided.decision, undone=True)
            self._tell_models(decided.decision, undone=True)
            self._log(id, "undone")
        return decided

    def _tell_models(self, decision: Decision, undone: bool) -> None:
        for change in filter(self.store.mirror.merged.get, changes_in(decision.fields)):
            self.store.fixes.dismiss(decision.report, change, self.store.today(), undone)

    def _open(self, id: ReportId) -> Record:
        """Return the report's record. Raise if it is closed or the bot may not see it."""
        if (record := self.store.mirror.record(id)) is None:
            raise Conflict(why_absent(self.store, id))
        if not record.is_open:
            raise Conflict(f"Report {id} is closed.")
        return record

    def _refuse_unseen(self, record: Record, fields: Collection[str], seen: Seen | None) -> dict[str, int]:
        """Raise if a field was changed or decided since the triager saw it. Return how often each has changed."""
        id, counts = record.report.id, count_changes(record.changes)
        if seen and (changed := [field for field in sorted(fields) if counts[field] != seen.changes.get(field, 0)]):
            what = "wrote on" if changed[0] == THREAD else f"changed the {changed[0]} of"
            raise Conflict(f"Someone {what} report {id} since you saw it. Look at it again.")
        for other in self.log_of(id) if seen else ():
            decision = other.decision
            is_own = seen and (decision.who, decision.page) == (self.who, seen.page)
            was_seen = is_own or (seen and decision.id <= seen.last_decision)
            if not was_seen and other.stands and set(fields) & set(decision.fields):
                what = verdicts().decided(other)
                raise Conflict(f"{decision.who} has decided on report {id} since you saw it: {what}. Look at it again.")
        return {field: counts[field] for field in sorted(fields)}

    def _replace_earlier(self, id: ReportId, requests: Sequence[Request]) -> list[Step]:
        """Replace the triager's own earlier choices. Raise if a colleague's has yet to show on the tracker."""
        steps = []
        for action in (each for each in self.store.actions.pending(self.store.state) if each.report == id):
            if action.arguments is None or not (bearing := _depending_on(action, requests)):
                continue
            field, what = triager_kinds()[action.kind].field(action.arguments), describe(action.kind, action.arguments)
            if action.approver != self.who:
                raise Conflict(f"{action.approver} has just decided on report {id}: {what}. Wait until that is sent.")
            same_field = [each for each in bearing if each.kind.field(each.value) == field]
            is_replaced = any(each.kind.replaces(each.value, action) for each in same_field)
            if is_replaced and self.store.actions.move(action, "replace"):
                steps.append(Step(action.id, "replace", action.state))
            elif field == RESOLUTION:
                raise Conflict(f"You have just decided to close report {id}: {what}. Undo that first.")
        return steps

    def _create(self, decision: Decision, permission: str, request: Request) -> Step:
        actions, event = self.store.actions, "decide" if self.store.state.sends else "note"
        action = actions.add(
            *(request.kind.name, decision.report, decision.at, "undone"),
            decision=decision.id,
            permission=permission,
            approver=self.who,
            arguments=request.value,
            cites=request.cites,
            text=request.text,
            not_before=decision.at + self.undo_seconds,
        )
        assert action
        actions.move(action, event)
        return Step(action.id, event, action.state)

    def _log(self, id: ReportId, verb: str, **details: Any) -> Decision:
        return self.store.decisions.add(Decision(id, self.store.now(), self.who, verb, **details))


def _depending_on(action: Action, requests: Iterable[Request]) -> list[Request]:
    """Return the requests that depend on the field which the action changes."""
    field = triager_kinds()[action.kind].field(action.arguments)
    return [each for each in requests if field in each.kind.depends_on(each.value)]
