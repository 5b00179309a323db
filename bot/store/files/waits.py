"""The waits after failed requests are stored, so that a restart does not end them."""

import os
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from bot.common.errors import UserError
from bot.store.files import codec
from bot.store.files.database import File
from bot.store.problems import Kind


@dataclass(frozen=True, slots=True)
class Wait:
    scope: str
    writing: bool
    kind: Kind
    failures: int
    since: float
    """This is by our own clock, since the tracker cannot be asked during the wait."""
    seconds: float
    message: str


class Waits(File):
    """Waits have a small file of their own, since `check` needs them before there is a database."""

    def __init__(self, database: Path) -> None:
        super().__init__(database.with_name(f"{database.name}.waits"))

    def of(self, scopes: Sequence[str]) -> list[Wait]:
        sql = "select * from holds where scope in (select value from json_each(?))"
        return [Wait(*row) for row in self.rows(sql, codec.dump(scopes))] if self._is_created() else []

    def put(self, wait: Wait) -> None:
        if self.path.parent.is_dir():
            self.db.table("holds").insert(asdict(wait), pk=("scope", "writing"), replace=True)

    def delete(self, wait: Wait) -> None:
        self.write("delete from holds where scope = ? and writing = ?", wait.scope, wait.writing)

    def shorten(self, seconds: float) -> None:
        """Shorten every wait except rate limits, which only the tracker can end."""
        if self._is_created():
            self.write("update holds set seconds = min(seconds, ?) where kind != 'limited'", seconds)

    def _is_created(self) -> bool:
        if self.path.exists() and not os.access(self.path, os.W_OK):  # Without waits, retries would never pause.
            raise UserError(f"{self.path} cannot be written, so nothing is asked of the tracker. Check its owner.")
        try:
            return self.path.exists() and bool(self.value("select count(*) from sqlite_master"))
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            self.close()
            self.path.unlink()
            return False
