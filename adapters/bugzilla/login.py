"""This module finds a site's API and how it takes a key, and confirms whose key it is."""

from dataclasses import replace
from pathlib import Path

from adapters.bugzilla.client import Client, KeyPlace
from adapters.bugzilla.errors import Declined, Denied, LoginRequired, UnknownUser, Unreadable
from adapters.bugzilla.site import Site
from adapters.tracker import Refused


def reach(site: Site) -> Client:
    """Return an anonymous client. /rest is an optional rewrite of /rest.cgi, and some sites lack it."""
    failures = []
    for api in ("rest", "rest.cgi"):
        client = Client(replace(site, api_path=api))
        try:
            client.connect()
        except LoginRequired:
            return client
        except Unreadable:
            failures.append(Refused(f"{site.root} does not answer as Bugzilla does. Set url to its front page."))
        except Refused as error:
            failures.append(error)
        else:
            return client
    raise failures[0]


def log_in(site: Site, login: str | None, key: str | None) -> Client:
    """Without a key the client is anonymous. A key that is refused once is not sent again."""
    if site.ca_file and not Path(site.ca_file).exists():
        raise Refused(f"The ca_file {site.ca_file} for {site.root} does not exist. Correct the path.")
    if key is None:
        return reach(site)
    if not (key.isascii() and key.isprintable()):
        raise Refused(f"The API key for {site.root} holds characters that no key has. Copy it again.")
    site = reach(site).site
    failure: Declined | Refused
    for key_place in _list_key_places(site):
        client = Client(site, key, key_place)
        failure = Refused(f"Bugzilla at {site.root} ignores the API key. Check that no proxy strips it from requests.")
        try:
            if login and client.is_login(login):
                return client
            if not _is_logged_in(client):
                continue
        except LoginRequired:
            continue
        except (Declined, Denied) as error:  # the site, or a proxy before it, may object to this way alone
            failure = error
            continue
        if login:
            raise Refused(f"The API key for {site.root} is not {login}'s. Set login to its account, in the same case.")
        return client
    raise failure


def _list_key_places(site: Site) -> tuple[KeyPlace, ...]:
    """Mozilla and Red Hat take headers. Stock Bugzilla needs the query, which comes last as access logs record it."""
    return ("bearer", "header", "query") if site.host.endswith(".redhat.com") else ("header", "bearer", "query")


def _is_logged_in(client: Client) -> bool:
    """Only accounts may look people up by id; for others this raises `LoginRequired`."""
    try:
        client.read_users("ids", ["1"])
    except Declined as error:
        return isinstance(error, UnknownUser)
    return True
