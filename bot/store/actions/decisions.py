"""This table logs what triagers decided. A decision changes a group of actions, and is undone as a whole."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from bot.store.actions.transitions import State
from bot.store.files import codec
from bot.store.files.database import TrackerTable
from models.domain.events import TRIAGER
from models.domain.reports import ReportId

_JSON = ("fields", "seen", "steps", "earlier")


class Step(NamedTuple):
    """A decision made this transition of this action, which was in this state before."""

    action: int
    event: str
    source: State


@dataclass(frozen=True, slots=True)
class Decision:
    report: ReportId
    at: float
    who: str
    verb: str
    note: str | None = None
    fields: Sequence[str] = ()
    """It changes these fields of the report."""
    seen: Mapping[str, int] = field(default_factory=dict)
    """For each field that bears on it, this is how many changes by others its triager had seen."""
    page: str | None = None
    """This names the view of the report in which it was made."""
    steps: Sequence[Step] = ()
    earlier: Mapping[str, Any] = field(default_factory=dict)
    """Undoing it restores these: the comment's wording, or until when the report was set aside."""
    undone: bool = False
    id: int = 0


class Decisions(TrackerTable):
    def add(self, decision: Decision) -> Decision:
        """Call this within a transaction. It returns the decision with its id."""
        row = asdict(decision) | {"id": None, "tracker": self.tracker}
        values = [
            codec.dump(v) if k in _JSON else codec.storable(v) if isinstance(v, str) else v for k, v in row.items()
        ]
        sql = f"insert into decisions ({', '.join(row)}) values ({', '.join('?' * len(row))}) returning id"
        return replace(decision, id=self.database.value(sql, *values))

    def change(self, decision: Decision, **columns: Any) -> Decision:
        values = (codec.dump(value) if name in _JSON else value for name, value in columns.items())
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self.database.write(f"update decisions set {assignments} where id = ?", *values, decision.id)
        return replace(decision, **columns)

    def on(self, id: ReportId) -> list[Decision]:
        return self._where("report = ?", id)

    def with_verb(self, verb: str) -> list[Decision]:
        return self._where("verb = ? and not undone", verb)

    def latest_time(self) -> float:
        """Return when anyone last decided anything in this database, or 0."""
        return float(self.database.value("select at from decisions order by id desc limit 1") or 0)

    def latest_reports(self, count: int) -> list[ReportId]:
        sql = "select report from decisions where +tracker = ? order by id desc limit ?"
        return list(dict.fromkeys(self.database.column(sql, self.tracker, count)))

    def redact(self, redact_note: Callable[[ReportId, str], str], quotes: Callable[[ReportId, str], bool]) -> None:
        """Rewrite each note, and drop each earlier wording that `quotes` erased text. Both are given the report."""
        for each in self._where("(note not null or json_extract(earlier, '$.text') not null)"):
            if each.note and (note := redact_note(each.report, each.note)) != each.note:
                self.change(each, note=note)
            if (text := each.earlier.get("text")) and quotes(each.report, text):
                self.change(each, earlier={**each.earlier, "text": None})

    def remove(self, id: ReportId) -> None:
        """Keep only who decided on a hidden report, and when."""
        sql = "update decisions set note = null, fields = '[]', seen = '{}', steps = '[]', earlier = '{}'"
        self.database.write(f"{sql} where tracker = ? and report = ?", self.tracker, id)

    def _where(self, condition: str, *parameters: Any) -> list[Decision]:
        sql = f"select * from decisions where tracker = ? and {condition} order by id"
        return [_load(dict(row).items()) for row in self.database.rows(sql, self.tracker, *parameters)]


def _load(columns: Iterable[tuple[str, Any]]) -> Decision:
    row = {name: json.loads(value) if name in _JSON else value for name, value in columns if name != "tracker"}
    row["steps"] = [Step(*each) for each in row["steps"]]
    return Decision(**row)


class Aside(TrackerTable):
    """This holds the reports that triagers set aside. The time is infinite if one needs no answer."""

    def all(self, now: float) -> dict[ReportId, float]:
        sql = "select report, until from set_aside where tracker = ? and until > ? order by rowid desc"
        return self.database.mapping(sql, self.tracker, now)

    def until(self, id: ReportId) -> float:
        sql = "select until from set_aside where tracker = ? and report = ?"
        return float(self.database.value(sql, self.tracker, id) or 0)

    def put(self, id: ReportId, until: float) -> None:
        self.database.write("replace into set_aside values (?, ?, ?)", self.tracker, id, until)

    def end_for_new_comments(self, mark: int, written_since: float) -> None:
        """Bring back each report on which a person's recent comment or file was stored after the mark."""
        sql = """delete from set_aside where tracker = ?1 and report in (select report from events where seq > ?2
                 and +tracker = ?1 and kind in ('commented', 'attached') and actor != ?3 and at >= ?4)"""
        self.database.write(sql, self.tracker, mark, TRIAGER, written_since)

    def remove(self, id: ReportId) -> None:
        self.database.write("delete from set_aside where tracker = ? and report = ?", self.tracker, id)
