"""Asking is a reply that also marks the report as needing information."""

from adapters.quoting import Dialect
from adapters.tracker import Record
from bot.actions.kind import Context
from bot.actions.kinds.label import LABEL
from bot.actions.kinds.reply import Reply
from bot.actions.triager_kind import Request
from models.text.forms import empty_parts


class Ask(Reply):
    name, option, help = "ask", "--ask", "Post this question, and mark the report as needing information"
    description, permission, edit_kind = "ask for information", "reply", "ask"
    needs_open_report = True

    def from_command(self, record: Record, typed: str) -> str:
        return f"{typed}\n\n{name_empty_parts(record)}".rstrip() if typed.strip() else typed

    def resolve(self, context: Context, record: Record, typed: str) -> list[Request]:
        label = context.settings and context.settings.needs_info_label
        labelling = [Request(LABEL, label)] if label and label not in record.labels else []
        return super().resolve(context, record, typed) + labelling


def name_empty_parts(record: Record) -> str:
    """Return a sentence that names the parts of the tracker's form which were left empty, or "" if none was."""
    parts = [f'"{Dialect().quote(each)}"' for each in empty_parts(record.report)]
    return f"These parts of the form were left empty: {', '.join(parts)}." if parts else ""


ASK = Ask()
