"""The labels and issue types that an issue can be given, spelt as in a `Record`."""

from adapters.github import queries
from adapters.github.fields import Json, dig, list_nodes, read_text
from adapters.github.names import read_all
from adapters.github.repository import Repository
from adapters.github.timeline import read_type
from adapters.tracker import Choices


def list_choices(repository: Repository) -> Choices:
    labels = read_all(repository, "labels")
    if labels is None:
        return Choices(components=frozenset())
    names = {read_text(dig(label, "name")) for label in labels if not dig(label, "archived_at")}
    return Choices(frozenset(), frozenset(names.union(index_types(repository))))


def index_types(repository: Repository) -> dict[str, str]:
    """The node id of each enabled type. There are none where the server, the owner or the token has no types."""
    nodes = list_nodes(_look_up(repository, queries.ISSUE_TYPES, {}).get("issueTypes"))
    return {read_type(node): node["id"] for node in nodes if node.get("isEnabled")}


def find_label(repository: Repository, name: str) -> str | None:
    """Its node id. GitHub would also match a name in another case, which a record spells otherwise."""
    label = _look_up(repository, queries.LABEL, {"label": name}).get("label")
    return str(label["id"]) if label and label.get("name") == name else None


def _look_up(repository: Repository, query: str, variables: Json) -> Json:
    return repository.graph.look_up(repository.name, query, variables) if repository.graph else {}
