"""These tables hold what triagers have declared: who is away, and who owns what."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from bot.store.files.database import TrackerTable
from models.domain.reports import component_key


@dataclass(frozen=True, slots=True)
class Absence:
    login: str
    since: float
    until: float
    """This is infinite for someone who has left."""
    who: str


@dataclass(frozen=True, slots=True)
class Ownership:
    login: str
    kind: str
    """This is `component` or `label`."""
    name: str
    """A component's name may leave out the product."""
    since: float
    who: str

    def covers(self, product: str, component: str, labels: Iterable[str]) -> bool:
        names = labels if self.kind == "label" else (component, component_key(product, component))
        return self.name.casefold() in map(str.casefold, names)


class Team(TrackerTable):
    def absences(self) -> list[Absence]:
        sql = "select login, since, until, who from absences where tracker = ?"
        return [Absence(*row) for row in self.database.rows(sql, self.tracker)]

    def set_absent(self, absence: Absence) -> None:
        self.database.write("replace into absences values (?, ?, ?, ?, ?)", self.tracker, *astuple(absence))

    def set_back(self, login: str, now: float) -> None:
        sql = "update absences set until = min(until, ?) where tracker = ? and login = ?"
        self.database.write(sql, now, self.tracker, login)

    def ownerships(self) -> list[Ownership]:
        sql = "select login, kind, name, since, who from owners where tracker = ? order by kind, name, login"
        return [Ownership(*row) for row in self.database.rows(sql, self.tracker)]

    def declare(self, ownership: Ownership) -> None:
        self.database.write("insert or ignore into owners values (?, ?, ?, ?, ?, ?)", self.tracker, *astuple(ownership))

    def retract(self, login: str, kind: str, name: str) -> None:
        sql = "delete from owners where tracker = ? and login = ? and kind = ? and name = ?"
        self.database.write(sql, self.tracker, login, kind, name)
