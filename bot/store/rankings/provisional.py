"""Rankings that were made on part of the history are provisional. They serve the inbox, and then leave no trace."""

from bot.store.files.database import TrackerTable
from models.tasks.registry import TASKS

_BACKLOG = ("backlog", "backlog_rankings", "backlog_guesses")
_RECORD = (
    *("suggestions", "rankings", "outcomes", "second_looks", "second_rankings", "storms", "retrains"),
    *("change_rankings", "change_outcomes", "change_guesses"),
)


class Provisional(TrackerTable):
    def discard(self) -> None:
        """Call this in a transaction. What people have decided is in other tables, and stays."""
        self._empty(*_RECORD, *_BACKLOG)

    def end(self) -> None:
        """Call this once the models have learned from the whole history.

        The backlog was ranked by the earlier models until now. An outcome that a triager made meanwhile is prompted.
        """
        sql = """update outcomes set prompted = 1 where tracker = ?1 and +task = ?2
                 and report in (select report from actions where tracker = ?1 and state = 'posted' and kind = ?3)"""
        with self.database.transaction():
            self._empty(*_BACKLOG)
            self.database.write_many(sql, [(self.tracker, name, task.edit) for name, task in TASKS.items()])
            self.database.write("update trackers set is_provisional = 0 where key = ?", self.tracker)

    def _empty(self, *tables: str) -> None:
        for table in tables:
            self.database.write(f"delete from {table} where tracker = ?", self.tracker)
