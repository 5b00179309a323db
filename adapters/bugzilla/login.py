"""Finding how a site takes an API key, and confirming whose key it is."""

from pathlib import Path

from adapters.bugzilla.client import Client
from adapters.bugzilla.errors import Declined, LoginRequired, UnknownUser, Unreadable
from adapters.bugzilla.site import Site
from adapters.tracker import Refused


def log_in(site: Site, login: str | None, key: str | None) -> Client:
    """A client for the account, or an anonymous one without a key.

    The header comes first, since it stays out of access logs. Stock Bugzilla ignores it and needs the query.
    """
    if site.ca_file and not Path(site.ca_file).exists():
        raise Refused(f"The ca_file {site.ca_file} for {site.root} does not exist. Correct the path.")
    if key is None:
        return _reach(Client(site))
    if not (key.isascii() and key.isprintable()):
        raise Refused(f"The API key for {site.root} holds characters that no key has. Copy it again.")
    for in_header in (True, False):
        try:
            client = _reach(Client(site, key, in_header=in_header))
            if login and client.is_login(login):
                return client
            if not _is_logged_in(client):
                continue
        except LoginRequired:
            continue
        if login:
            raise Refused(f"The API key for {site.root} is not {login}'s. Set login to its account, in the same case.")
        return client
    raise Refused(f"Bugzilla at {site.root} ignores the API key. Check that no proxy strips it from requests.")


def _reach(client: Client) -> Client:
    try:
        client.connect()
    except Unreadable:
        raise Refused(f"{client.site.root} does not answer as Bugzilla does. Set url to its front page.") from None
    return client


def _is_logged_in(client: Client) -> bool:
    """Only accounts may look people up by id; for others this raises `LoginRequired`."""
    try:
        client.read_users("ids", ["1"])
    except Declined as error:
        return isinstance(error, UnknownUser)
    return True
