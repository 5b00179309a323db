"""The client sends one request at a time, never twice, and turns every failure into a `TrackerError`."""

import json
import math
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import requests
from github import Auth, Github, GithubException
from requests.exceptions import RequestException, SSLError, Timeout
from requests.utils import parse_header_links

from adapters.github.fields import Json, dig, list_nodes
from adapters.tracker import BadKey, Clock, RateLimited, Refused, TrackerError, Unavailable
from models.domain.reports import DAY, HOUR

PAGE_SIZE = 100
USER_AGENT = "Triagist"
DEFAULT_PAUSE = 60.0
RESERVE = 0.2
"""Background work leaves this share of each hourly quota to polls and actions."""
_RATE_LIMIT_WORDS = ("rate limit", "abuse detection", "submitted too quickly")


@dataclass(frozen=True, slots=True)
class Reply:
    """`data` is None where the body is not JSON. Header names are in lower case."""

    status: int
    headers: Mapping[str, str]
    data: Any

    @property
    def message(self) -> str:
        return str(dig(self.data, "message") or "")

    @property
    def all_messages(self) -> str:
        """Join GitHub's own messages. The rest of a reply may hold a report's text."""
        errors = list_nodes(dig(self.data, "errors"))
        messages = [self.message, *(error if isinstance(error, str) else dig(error, "message") for error in errors)]
        return "; ".join(str(message) for message in messages if message)

    @property
    def speaks_of_limit(self) -> bool:
        return any(words in self.all_messages.lower() for words in _RATE_LIMIT_WORDS)

    @property
    def sent_at(self) -> float:
        """Return the server's time, or ours if it does not tell."""
        date = parsedate_tz(self.headers.get("date", ""))
        return mktime_tz(date) if date else time.time()

    @property
    def next_url(self) -> str | None:
        links = parse_header_links(self.headers.get("link", ""))
        return next((link["url"] for link in links if link.get("rel") == "next"), None)

    @property
    def pause_seconds(self) -> float:
        retry_after, reset = self.headers.get("retry-after", ""), self.headers.get("x-ratelimit-reset", "")
        if retry_after.replace(".", "", 1).isdecimal():
            return min(float(retry_after), DAY)
        if reset.isdecimal() and self.headers.get("x-ratelimit-remaining", "0") == "0":
            return min(max(float(reset) - self.sent_at, 1), DAY)
        return DEFAULT_PAUSE

    @property
    def reserved_seconds(self) -> float | None:
        """Return for how long only the reserve of this request's quota is left, or None if the reply does not tell."""
        told = [self.headers.get(f"x-ratelimit-{name}", "") for name in ("limit", "remaining", "reset")]
        if not all(each.isdecimal() for each in told):
            return None
        limit, remaining, reset = map(int, told)
        return min(reset - self.sent_at + 1, HOUR) if remaining < RESERVE * limit else 0


class Client:
    """Threads may share a client. A URL's host is ignored, so credentials go only to the host of `root`."""

    def __init__(self, root: str, auth: Auth.Auth | None, ca_file: str | None, timeout: float) -> None:
        self.root = root
        self.clock = Clock()
        self._reserved_until = {"rest": 0.0, "graphql": 0.0}
        self._auth, self._ca_file, self._timeout = auth, ca_file, timeout
        self._secret = auth.token if isinstance(auth, Auth.Token) else None
        self._lock = threading.Lock()  # the requester keeps the request in flight on a shared object
        self._requester = Github(
            auth=auth,
            base_url=root,
            timeout=math.ceil(timeout),
            user_agent=USER_AGENT,
            verify=ca_file or True,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester
        self.graphql_url: str = self._requester.graphql_url

    def send(
        self, verb: str, url: str, query: Json | None = None, body: Json | None = None, expect: Collection[int] = ()
    ) -> Reply:
        """Raise unless the reply is a success or has an expected status. A rate limit is always raised."""
        reply = self._exchange(lambda: self._requester.requestJson(verb, url, dict(query or {}), input=body))
        return self._accept(reply, url, expect)

    def write(self, verb: str, url: str, body: Json, expect: Collection[int] = ()) -> Reply:
        """Send to a path or to `graphql_url` without PyGithub, which would send the request again after a 301."""
        return self._accept(self._exchange(lambda: self._send_once(verb, url, body)), url, expect)

    def _send_once(self, verb: str, url: str, body: Json) -> tuple[int, dict[str, str], str]:
        headers = {"User-Agent": USER_AGENT}
        if self._auth:
            self._auth.authentication(headers)
        response = requests.request(
            verb,
            url if url == self.graphql_url else self.root + url,
            headers=headers,
            json=body,
            auth=ignore_netrc,
            allow_redirects=False,
            timeout=self._timeout,
            verify=self._ca_file or True,
        )
        return response.status_code, {name.lower(): value for name, value in response.headers.items()}, response.text

    def _accept(self, reply: Reply | TrackerError, url: str, expect: Collection[int]) -> Reply:
        if isinstance(reply, TrackerError):
            raise reply  # outside any handler: the library's exceptions hold the request, token and all
        self.clock.set(reply.sent_at)
        if (seconds := reply.reserved_seconds) is not None:
            self._reserved_until["graphql" if url == self.graphql_url else "rest"] = time.monotonic() + seconds
        if _is_rate_limit(reply) or not (200 <= reply.status < 300 or reply.status in expect):
            raise self.explain(reply, url)
        return reply

    def seconds_until_spare_quota(self) -> float:
        return max(max(self._reserved_until.values()) - time.monotonic(), 0)

    def read_clock(self, expect: Collection[int] = (404,)) -> float:
        """Any reply tells the time, and this request counts toward no quota."""
        return self.send("GET", "/rate_limit", expect=expect).sent_at

    def read_pages(self, url: str, query: Json | None = None, expect: Collection[int] = ()) -> Iterator[Reply]:
        """Yield each page of a list, or nothing if the first has an expected failure."""
        reply = self.send("GET", url, query, expect=expect)
        if reply.status in expect:
            return
        while True:
            if not isinstance(reply.data, list):
                raise self.report_unreadable()
            yield reply
            if reply.next_url is None:
                return
            reply = self.send("GET", reply.next_url)

    def ask_graphql(self, query: str, variables: Json) -> tuple[Json, list[Json]]:
        """Return the data and the errors, since a reply may hold both."""
        return self.read_graphql(self.send("POST", self.graphql_url, body={"query": query, "variables": variables}))

    def read_graphql(self, reply: Reply) -> tuple[Json, list[Json]]:
        if not isinstance(reply.data, dict):
            raise self.report_unreadable()
        errors: list[Json] = [error for error in list_nodes(reply.data.get("errors")) if isinstance(error, dict)]
        if reply.speaks_of_limit or any(error.get("type") in ("RATE_LIMITED", "RATE_LIMIT") for error in errors):
            raise self._report_rate_limit(reply)
        return reply.data.get("data") or {}, errors

    def explain(self, reply: Reply, url: str) -> TrackerError:
        if _is_rate_limit(reply):
            return self._report_rate_limit(reply)
        where = url.removeprefix(self.root).partition("?")[0]
        said = f"GitHub at {self.root} answered {reply.status} to {where}{self.quote(reply.message)}."
        if reply.status >= 500 or reply.status in (408, 409):
            return Unavailable(f"{said} Try again later.")
        if reply.status == 401:
            advice = "put a valid one in the environment variable that `token_env` names"
            return BadKey(f"{said} The token or key is wrong, expired or revoked; {advice}.")
        if reply.status == 403:
            return Refused(f"{said} Give the token access to the repository, with write permission for issues.")
        return Refused(f"{said} Check `url` and `repository`, and that the token can read the repository.")

    def quote(self, message: str) -> str:
        """Return the server's message in brackets, on one line and without the token."""
        if self._secret:
            message = message.replace(self._secret, "…")
        return f" ({' '.join(message.split())[:200]})" if message else ""

    def report_unreadable(self) -> Unavailable:
        return Unavailable(
            f"GitHub at {self.root} sent an unreadable reply. If it persists, check `url` and any proxy."
        )

    def _report_rate_limit(self, reply: Reply) -> RateLimited:
        seconds = reply.pause_seconds
        return RateLimited(f"GitHub at {self.root} is limiting requests. Wait {seconds:.0f} seconds.", seconds)

    def _exchange(self, request: Callable[[], tuple[int, dict[str, Any], str]]) -> Reply | TrackerError:
        try:
            with self._lock:
                status, headers, text = request()
        except GithubException as error:  # only the renewal of an App's token raises this
            return self.explain(Reply(error.status, error.headers or {}, error.data), "the App's request for a token")
        except RequestException as error:
            return self._explain_network(error)
        except OSError:
            return Refused(f"The certificate file for GitHub at {self.root} cannot be read. Correct `ca_file`.")
        except RuntimeError:
            return Refused(f"GitHub at {self.root} redirects to another site. Set `url` to its present address.")
        except (AssertionError, AttributeError, TypeError, ValueError):  # the library met a reply it cannot parse
            return self.report_unreadable()
        return Reply(status, headers, _parse(text))

    def _explain_network(self, error: RequestException) -> TrackerError:
        if isinstance(error, SSLError) and "CERTIFICATE_VERIFY_FAILED" in str(error):
            return Refused(f"The certificate of {self.root} is not trusted. Name its authority's file in `ca_file`.")
        if isinstance(error, Timeout):
            return Unavailable(f"GitHub at {self.root} did not answer in time. Try again later.")
        cause = type(error).__name__
        return Unavailable(f"The connection to GitHub at {self.root} failed ({cause}). Check `url` and the network.")


def ignore_netrc(request: requests.PreparedRequest) -> requests.PreparedRequest:
    """Given no `auth`, requests signs in with whatever ~/.netrc holds for the host."""
    return request


def _is_rate_limit(reply: Reply) -> bool:
    if reply.status not in (403, 422):
        return reply.status == 429
    if reply.speaks_of_limit:
        return True
    return reply.status == 403 and ("retry-after" in reply.headers or reply.headers.get("x-ratelimit-remaining") == "0")


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (RecursionError, ValueError):
        return None
