"""What the tracker doubles share: a loopback server, a request log, injected faults, and the verbs tests use."""

import socket
import threading
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime

from werkzeug import Request, Response
from werkzeug.serving import WSGIRequestHandler, make_server


@dataclass(frozen=True)
class Fault:
    """How one request goes wrong. With `landed`, the request takes effect first and only the reply is spoilt."""

    kind: str  # "error" (502), "disconnect", "stall" or "rate-limit"
    landed: bool = False
    seconds: float = 1  # how long a stall lasts, or the wait that a rate limit asks for
    until: threading.Event | None = None  # a stall also lasts until this is set


def list_changes(row):
    """A row's `changes` in time order. Its `assignee` has the last word; one that it was filed with, the only word."""
    changes = sorted(row.get("changes") or (), key=lambda change: datetime.fromisoformat(change["at"]))
    assignee, at = row.get("assignee"), row.get("assigned_at") or row.get("closed_at")
    last = {"at": at, "new": None}
    if assignee and row.get("assigned_at") == row["created_at"]:
        changes = [change for change in changes if change["field"] != "assignee"]
    last = next((change for change in reversed(changes) if change["field"] == "assignee"), last)
    if at and (last.get("new") or None) != assignee:
        changes.append({"at": max(at, last["at"], key=datetime.fromisoformat), "field": "assignee", "new": assignee})
    return sorted(changes, key=lambda change: datetime.fromisoformat(change["at"]))


class QuietHandler(WSGIRequestHandler):
    def log(self, *_):
        pass

    def date_time_string(self, timestamp=None):
        return super().date_time_string(time.time() + self.server.double.skew)


class Double(ABC):
    """A stateful tracker on loopback; a context manager. People are given by their login in a history file."""

    token = "double-secret-0123456789"

    def __init__(self):
        self.requests = []  # (method, path with query)
        self.fault = lambda request: None  # tests replace this with a function that returns a Fault
        self.skew = 0  # seconds by which the server's clock is ahead
        self.delay = 0  # Each request takes this many seconds longer.
        self.lock = threading.RLock()
        self._server = make_server("127.0.0.1", 0, self._serve, threaded=True, request_handler=QuietHandler)
        self._server.double = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _serve(self, environ, start_response):
        request = Request(environ)
        request.get_data()
        time.sleep(self.delay)
        with self.lock:
            self.requests.append((request.method, request.full_path))
            fault = self.fault(request)
            response = self.answer(request) if fault is None or fault.landed else None
        if fault is not None:
            response = self._spoil(fault, environ["werkzeug.socket"])
        return response(environ, start_response)

    def _spoil(self, fault, connection):
        if fault.kind == "rate-limit":
            return self.rate_limit(fault.seconds)
        if fault.kind == "stall":
            time.sleep(fault.seconds)
            if fault.until:
                fault.until.wait(120)
        if fault.kind == "disconnect":
            connection.shutdown(socket.SHUT_RDWR)
        return Response("<html>Bad Gateway</html>", 502, content_type="text/html")

    @abstractmethod
    def answer(self, request):
        """The tracker's reply to one request."""

    @abstractmethod
    def rate_limit(self, seconds):
        """The tracker's way of asking for a pause."""

    @abstractmethod
    def is_comment_post(self, request):
        """Whether the request writes a comment."""

    @abstractmethod
    def settings(self):
        """The keys of a [[trackers]] table that reach this double, but for `token_env` and `mode`."""

    @abstractmethod
    def load(self, rows):
        """Add the rows of a history file, as dictionaries, keeping their ids, times, comments and changes.

        What a row attributes to no one is done by a bot.
        """

    @abstractmethod
    def file(self, title, body="", reporter="rita", component=None, labels=()):
        """File a report now and return its id."""

    @abstractmethod
    def edit(self, id, title=None, body=None, login=None):
        """Change the report's text."""

    @abstractmethod
    def move(self, id, component, product=None, login=None):
        """Put the report in another component, where the tracker has such."""

    @abstractmethod
    def label(self, id, name, present=True, login=None):
        """Add a label, or take it off."""

    @abstractmethod
    def comment(self, id, text, login=None):
        """Add a comment now and return its id."""

    @abstractmethod
    def hide_comment(self, id, comment):
        """Take a comment out of public view, though the bot's account may still be sent it."""

    @abstractmethod
    def delete_comment(self, id, comment):
        """Remove a comment for everyone."""

    @abstractmethod
    def assign(self, id, login):
        """Give the report to someone."""

    @abstractmethod
    def fix(self, id, login):
        """Close the report as fixed by someone."""

    @abstractmethod
    def mark_duplicate(self, id, original):
        """Close the report as a duplicate."""

    @abstractmethod
    def close(self, id):
        """Close the report without a fix."""

    @abstractmethod
    def reopen(self, id):
        """Open the report again."""

    @abstractmethod
    def hide(self, id):
        """Take the report out of public view."""

    @abstractmethod
    def reveal(self, id):
        """Bring a hidden report back, with its old id and filing time."""

    @abstractmethod
    def disable(self, login):
        """Make someone unassignable."""

    @abstractmethod
    def give_token(self, login):
        """Give a person a token of their own. Return their login as the tracker spells it, and the token."""

    @abstractmethod
    def thread(self, id):
        """Return the author's login and the text of each comment after the description."""

    @abstractmethod
    def revoke(self, revoked=True):
        """Refuse the bot's key from now on, or with False take it again."""

    @abstractmethod
    def bot_comments(self, id):
        """The texts that the bot's account has posted on the report."""
