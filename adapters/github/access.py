"""Signing in finds the API, whose credentials these are, and what they may do."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from github import Auth

from adapters.github import queries
from adapters.github.app import App, InstallationAuth
from adapters.github.client import Client, Reply
from adapters.github.fields import BOT_SUFFIX, dig, is_same_name
from adapters.tracker import Refused

Connect = Callable[[str, Auth.Auth | None], Client]

NO_TOKEN = (
    'There is no GitHub token, so the bot cannot write. Add `token_env = "GITHUB_TOKEN"` to the [[trackers]] table, '
    'and put a token in that environment variable. To only read, set `mode = "dry-run"`, which needs no token.'
)


@dataclass(frozen=True, slots=True)
class Access:
    client: Client
    repository: Reply
    login: str | None
    write_problem: str | None = None
    """This says why the account cannot write to issues and how to mend that, if it is known."""


def sign_in(
    connect: Connect, roots: tuple[str, ...], repository: str, login: str | None, token: str | None, app_id: int | None
) -> Access:
    token = (token or "").strip()
    if app_id is not None:
        access = _sign_in_as_app(connect, roots, repository, App(app_id, token, connect(roots[0], None)))
    elif token:
        access = _sign_in_with_token(connect, roots, repository, login, token)
    else:
        client, reply = _find_repository(connect, roots, repository, None)
        return Access(client, reply, None, NO_TOKEN)
    if login and access.login and not any(is_same_name(name, access.login) for name in (login, login + BOT_SUFFIX)):
        raise Refused(f"The GitHub credentials are those of {access.login}, not {login}. Correct or remove `login`.")
    return access


def _sign_in_with_token(
    connect: Connect, roots: tuple[str, ...], repository: str, login: str | None, token: str
) -> Access:
    if "PRIVATE KEY" in token:
        raise Refused("The GitHub token is a private key. Set `app_id` to the id of the App that it belongs to.")
    if not re.fullmatch(r"[!-~]+", token):
        raise Refused("The GitHub token holds spaces or other characters that no token has. Copy it again.")
    client, reply = _find_repository(connect, roots, repository, Auth.Token(token))
    user = client.send("GET", "/user", expect=(401, 403, 404))
    own = dig(user.data, "login") or _name_installation(client, login)
    return Access(client, reply, own, _find_missing_scope(reply, token))


def _name_installation(client: Client, configured: str | None) -> str:
    """Installation and Actions tokens cannot call /user, but GraphQL may name their bot."""
    data, _ = client.ask_graphql(queries.VIEWER, {})
    login = dig(data, "viewer", "login") or configured
    if not login:
        raise Refused('GitHub does not say whose token this is. Set `login`, such as "github-actions[bot]".')
    return login.removesuffix(BOT_SUFFIX) + BOT_SUFFIX


def _find_missing_scope(repository: Reply, token: str) -> str | None:
    """Only classic tokens have scopes; the rights of the others show when they are used."""
    scopes = set(repository.headers.get("x-oauth-scopes", "").replace(",", " ").split())
    is_classic = bool(scopes) or (token.startswith("ghp_") and "x-oauth-scopes" in repository.headers)
    needed = "repo" if dig(repository.data, "private") else "public_repo"
    if is_classic and not scopes & {"repo", needed}:
        return f"The GitHub token may not comment or edit. Add the `{needed}` scope to it."
    return None


def _sign_in_as_app(connect: Connect, roots: tuple[str, ...], repository: str, app: App) -> Access:
    auth = app.auth
    found = _find_root(connect, roots, f"/repos/{repository}/installation", auth)
    if found is None:
        raise Refused(f"GitHub App {auth.app_id} is not installed on {repository} at {roots[0]}. Install it there.")
    installation = found[1].data
    client, reply = _find_repository(connect, (found[0].root,), repository, InstallationAuth(app, installation["id"]))
    may_write = dig(installation, "permissions", "issues") == "write"
    write_problem = f"GitHub App {auth.app_id} may not comment or edit. Give it read and write permission for issues."
    return Access(client, reply, f"{installation.get('app_slug')}{BOT_SUFFIX}", None if may_write else write_problem)


def _find_repository(
    connect: Connect, roots: tuple[str, ...], name: str, auth: Auth.Auth | None
) -> tuple[Client, Reply]:
    found = _find_root(connect, roots, f"/repos/{name}", auth)
    if found is None:
        advice = "Check `url` and `repository`; a private one needs a token that can read it."
        raise Refused(f"GitHub at {roots[0]} shows no repository {name}. {advice}")
    return found


def _find_root(
    connect: Connect, roots: tuple[str, ...], path: str, auth: Auth.Auth | None
) -> tuple[Client, Reply] | None:
    """Find the first root at which `path` is an API object. Web pages answer with HTML, a redirect or 404."""
    for root in roots:
        client = connect(root, auth)
        reply = client.send("GET", path, expect=(302, 404, 406))
        if reply.status == 200 and (dig(reply.data, "id") or dig(reply.data, "full_name")):
            return client, reply
        if reply.status == 200 and len(roots) == 1:
            raise client.report_unreadable()
    return None
