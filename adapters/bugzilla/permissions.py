"""Whether an account can edit bugs, as far as its groups tell."""

from contextlib import suppress

from adapters.bugzilla.client import Client
from adapters.bugzilla.errors import Declined

_POWERLESS = {
    "admin",
    "canconfirm",
    "creategroups",
    "editclassifications",
    "editcomponents",
    "editkeywords",
    "editusers",
    "everyone",
    "tweakparams",
}
"""Built-in groups, like those named `bz_...`. One that includes editbugs is listed together with it."""


def cannot_edit(client: Client, login: str) -> bool:
    """A product can grant editbugs to any of the site's own groups. The API does not show that, so they may suffice."""
    with suppress(Declined):
        for user in client.read_users("names", [login]):
            if (groups := user.get("groups")) is not None:
                names = (str(group.get("name")) for group in groups)
                return all(name in _POWERLESS or name.startswith("bz_") for name in names)
    return False
