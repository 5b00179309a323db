"""The fields that a move to another component sets."""

from collections.abc import Sequence

from adapters.bugzilla.client import list_named
from adapters.bugzilla.history import Json

_VAGUE_VERSIONS = ("unspecified", "---", "--", "unknown", "other")


def plan_move(bug: Json, version: str, product: Json, component: str) -> Json:
    """Another product needs a version and a milestone of its own. The bug keeps those that it has too."""
    if product["name"] == bug["product"]:
        return {"component": component}
    fields = {"product": product["name"], "component": component}
    fields["version"] = _choose_version(version, product.get("versions") or ())
    milestones = list_named(product.get("milestones"))
    if bug.get("target_milestone") not in milestones and product.get("default_milestone"):
        fields["target_milestone"] = product["default_milestone"]
    return fields


def _choose_version(present: str, versions: Sequence[Json]) -> str:
    """Failing the same one, one that claims nothing, else the last in Bugzilla's order, which is the newest."""
    if present in list_named(versions):
        return present
    active = {name.lower(): name for name in list_named(versions, active_only=True)}
    return next((active[name] for name in _VAGUE_VERSIONS if name in active), [present, *active.values()][-1])
