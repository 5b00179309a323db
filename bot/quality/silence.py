"""This module tells whether the bot is silent on a task, or nearly, and why."""

from typing import Any

from bot.quality.forecast import forecast
from bot.quality.tallies import Tallies, Tally

NEARLY_SILENT_SHARE = 0.02
RECENT_REPORTS = 500
MOST_REASONS = 3


def silence_of(tallies: Tallies, record: dict[str, Any], scored: Tally) -> dict[str, Any] | None:
    """Describe the latest reports, or the scored ones if it was silent only on those. Return None if it speaks."""
    if "by_line" not in record:
        return None
    tally = tallies.of(scope := tallies.latest(RECENT_REPORTS))
    lately = not record["speak"] or record["threshold"] is None or _is_quiet(tally)
    if not lately:
        if not _is_quiet(scored):
            return None
        tally, scope = scored, tallies.scored()
    shares = {each.target: each.share for each in forecast(tallies, scope, record)}
    worthwhile = max(NEARLY_SILENT_SHARE, 2 * (tally.share or 0))
    lower = [target for target, share in shares.items() if target < record["precision"] and share >= worthwhile]
    return {
        "lately": lately,
        "reports": tally.reports,
        "spoken": tally.spoken,
        "reasons": dict(list(tallies.silences(scope).items())[:MOST_REASONS]),
        "share_if_on": None if record["speak"] else shares.get(record["precision"]),
        "lower": {"target": lower[-1], "share": shares[lower[-1]]} if lower else None,
    }


def _is_quiet(tally: Tally) -> bool:
    return tally.spoken < NEARLY_SILENT_SHARE * tally.reports
