"""The waits that failed requests have earned. They are stored, so that starting again does not end them."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

from bot.store import codec
from bot.store.database import Database
from bot.store.problems import Kind


@dataclass(frozen=True, slots=True)
class Hold:
    scope: str
    writing: bool
    kind: Kind
    failures: int
    """In a row."""
    since: float
    """By this machine's clock, since the tracker's cannot be asked meanwhile."""
    seconds: float
    message: str


class Holds:
    def __init__(self, database: Database) -> None:
        self.database = database

    def of(self, scopes: Sequence[str]) -> list[Hold]:
        sql = "select * from holds where scope in (select value from json_each(?))"
        return [Hold(*row) for row in self.database.rows(sql, codec.dump(scopes))]

    def put(self, hold: Hold) -> None:
        self.database.write("replace into holds values (?, ?, ?, ?, ?, ?, ?)", *astuple(hold))

    def lift(self, hold: Hold) -> None:
        self.database.write("delete from holds where scope = ? and writing = ?", hold.scope, hold.writing)

    def shorten(self, seconds: float) -> None:
        """All but rate limits, which are the tracker's to end."""
        self.database.write("update holds set seconds = min(seconds, ?) where kind != 'limited'", seconds)
