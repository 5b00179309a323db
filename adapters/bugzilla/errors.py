"""This module turns failures of python-bugzilla and requests into tracker errors that hold no key."""

from email.utils import mktime_tz, parsedate_tz

import requests
from bugzilla import BugzillaError

from adapters.tracker import BadKey, RateLimited, Refused, Rejected, TrackerError, Unavailable
from models.domain.reports import DAY, HOUR

BLOCK = HOUR + 300
"""We wait this long if a rate limit names no time. Mozilla's lasts an hour, and any request restarts it."""


class LoginRequired(Refused):
    """The site took the request as anonymous, and answers it only for accounts."""


class Denied(Refused):
    """The web server or a proxy turned the request away."""


class NoMethod(Refused):
    """The site does not have this part of the API."""


class Absent(Rejected):
    """A bug in the request is hidden from the caller or does not exist."""


class Declined(Unavailable):
    """Bugzilla answered with an error that has no class of its own. Its mail can fail after a write has landed."""


class UnknownUser(Declined):
    """An account in the request does not exist or is hidden from the caller."""


class Unclassified(Declined):
    """Bugzilla gives code 32000 to errors that have none, such as those that a site has added."""


class Unreadable(Unavailable):
    """The reply is not what Bugzilla's REST API sends."""


_NO_ACCESS = (Rejected, "Ask an administrator to let the bot's account comment on this product.")
_CODES: dict[int, tuple[type[TrackerError], str]] = {
    50: (Rejected, "Check that the comment template does not give an empty comment."),
    **dict.fromkeys((51, 304), (UnknownUser, "Leave that account out.")),
    **dict.fromkeys((100, 101, 102), (Absent, "The bug is hidden or gone; leave it out.")),
    **dict.fromkeys((106, 109, 113, 115), _NO_ACCESS),
    114: (Rejected, "Shorten the comment template."),
    301: (BadKey, "Ask an administrator to enable the bot's account."),
    306: (BadKey, "Make a new key under Preferences, API Keys."),
    **dict.fromkeys((410, 505), (LoginRequired, "Set `login`, and `token_env` to a variable with its API key.")),
    32000: (Unclassified, "Try again later."),
    32614: (NoMethod, "Check the url, and that the site runs Bugzilla 5.0 or later."),
}

_EDIT_REFUSALS = {*range(50, 200), 304, 504, 32000}
"""These codes come before an edit commits. 32000 covers a retired value and a missing comment. What fails
after the commit, such as mail, has a negative code."""
_LACKS_PERMISSION = {106, 109, 115}


def translate(error: Exception, where: str, key: str | None) -> TrackerError:
    """`where` names the site and the action, as in "Bugzilla at X, searching"."""
    if isinstance(error, BugzillaError):
        message = _clean(str(error), key)
        kind, advice = _CODES.get(error.code, (Declined, "Try again later."))
        if kind in (Declined, Unclassified) and "rate limit" in message.lower():  # the others may quote what we sent
            return _ask_for_pause(where, BLOCK)
        return kind(f"{where}: {message}. {advice}")
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return _translate_status(error.response, where, key)
    if isinstance(error, requests.exceptions.SSLError) and "CERTIFICATE_VERIFY_FAILED" in str(error):
        return Refused(f"{where}: the TLS certificate is not trusted. Check the url, or set ca_file to the site's CA.")
    if isinstance(error, requests.exceptions.ProxyError):
        return Unavailable(f"{where}: the proxy failed. Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.")
    if isinstance(error, requests.Timeout):
        return Unavailable(f"{where}: no reply in time. Try again later, or allow a longer timeout.")
    if isinstance(error, OSError):
        return Unavailable(f"{where}: the connection failed. Check the url and the network, then try again.")
    return Unreadable(f"{where}: the reply is not Bugzilla's JSON. Check the url, or try again later.")


def translate_edit(error: Exception, where: str, key: str | None) -> TrackerError:
    """An edit's refusal may quote a name such as "Rate limiting", which must not be read as a rate limit."""
    if isinstance(error, BugzillaError) and error.code in _EDIT_REFUSALS:
        message = _clean(str(error), key)
        if error.code in _LACKS_PERMISSION:
            return Rejected(
                f"{where}: {message}. Ask an administrator to let the bot's account edit this product's bugs."
            )
        if not (error.code == 32000 and "exceeded the rate limit" in message.lower()):
            return Rejected(f"{where}: {message}. Choose another value, or make the change in Bugzilla.")
    return translate(error, where, key)


def _translate_status(response: requests.Response, where: str, key: str | None) -> TrackerError:
    status = response.status_code
    if status == 429:
        return _ask_for_pause(where, _read_pause(response))
    if response.is_redirect:
        target = _clean(response.headers["Location"].partition("?")[0], key)
        return Refused(f"{where}: redirected to {target}. Set url to the site's present address.")
    if status in (401, 403, 407):
        return Denied(f"{where}: HTTP {status}, access denied. Ask an administrator to let the bot reach /rest.")
    if status in (404, 405, 410):
        return NoMethod(
            f"{where}: HTTP {status}, no REST API here. Set url to the front page of Bugzilla 5.0 or later."
        )
    return Unavailable(f"{where}: HTTP {status}. The site may be down for maintenance; try again later.")


def _ask_for_pause(where: str, seconds: float) -> RateLimited:
    return RateLimited(f"{where}: too many requests. Wait {seconds:.0f} seconds, and poll less often.", seconds)


def _read_pause(response: requests.Response) -> float:
    retry_after = response.headers.get("Retry-After", "")
    if retry_after.isdecimal():
        return min(float(retry_after), DAY)
    until, sent = parsedate_tz(retry_after), parsedate_tz(response.headers.get("Date", ""))
    return min(max(0.0, mktime_tz(until) - mktime_tz(sent)), DAY) if until and sent else BLOCK


def _clean(text: str, key: str | None) -> str:
    return " ".join((text.replace(key, "...") if key else text).split())[:300]
