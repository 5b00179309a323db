"""Holds the adapter's requests and the double's replies to GitHub's published OpenAPI description and schema."""

import json
import re
from contextlib import suppress
from pathlib import Path

import graphql
import pytest
from jsonschema import Draft4Validator, ValidationError

from adapters.github import queries
from adapters.github.histories import LARGEST_BATCH
from adapters.tracker import Edit, TrackerError
from models.domain.reports import Person
from tests.doubles import github_graphql
from tests.doubles.github import GitHubDouble
from tests.doubles.github_fixtures import OURS, connect, make_rows

PUBLISHED = Path(__file__).parents[2] / ".schemas/node_modules/@octokit"

pytestmark = pytest.mark.skipif(not PUBLISHED.exists(), reason="GitHub's schemas are not installed: see docs/github.md")


def allow_null(schema):
    """OpenAPI 3.0's `nullable`, in JSON Schema's terms."""
    if schema.get("nullable") is True:
        return {"anyOf": [{"type": "null"}, schema]}
    return schema


@pytest.fixture(scope="module")
def description():
    text = (PUBLISHED / "openapi/generated/api.github.com.json").read_text(encoding="utf-8")
    return json.loads(text, object_hook=allow_null)


@pytest.fixture(scope="module")
def schema():
    """graphql-core would fault the schema itself, for deprecating fields that its interfaces do not."""
    text = (PUBLISHED / "graphql-schema/schema.json").read_text(encoding="utf-8")
    return graphql.build_client_schema(json.loads(text), assume_valid=True)


class RecordingDouble(GitHubDouble):
    def __init__(self):
        super().__init__()
        self.exchanges = []

    def answer(self, request):
        response = super().answer(request)
        self.exchanges.append((request, response))
        return response


def fill(double):
    """Issues that between them have every kind of event."""
    double.load(make_rows(4, step=2))
    double.merge(commit="9f31c0aa77" * 4)
    ids = [double.file(f"Report {number}", labels=["bug"], assignees=["ann"]) for number in range(7)]
    for id, how in zip(ids, ["pull", "commit", "link"], strict=False):
        double.fix(id, "agent[bot]" if how == "pull" else "bob", how)
    for id, how in zip(ids[3:], ["field", "event", "comment"], strict=False):
        double.mark_duplicate(id, 1, how)
    double.reopen(ids[0])
    double.edit(ids[0], title="Renamed")
    double.edit(ids[0], body="Reworded", login="bob")
    double.assign(ids[0], "bob")
    double.hide_comment(ids[0], double.comment(ids[0], "Buy now", "spammer"))
    for type in ("Bug", None, "Task", "Feature"):
        double.set_type(ids[0], type)
    double.mark(ids[4], 1, marked=False)
    for turn in range(105):
        double.label(ids[6], "waiting", present=turn % 2 == 0)
    double.hide(3, "deleted")
    double.hide(5, "transferred")
    for number in range(100):
        double.account(f"member{number}")


@pytest.fixture(scope="module")
def exchanges():
    """Every kind of request that the adapter sends, with the double's reply."""
    with RecordingDouble() as double:
        fill(double)
        tracker = connect(double)
        list(tracker.scan(list(tracker.scan(None))[-1].cursor))
        tracker.has_more_than(5)
        for order in ("filed", "active"):
            tracker.read_latest(order, None)
        tracker.fetch([1, 3, 5, 99])
        tracker.visible([1, 3])
        tracker.assignable([Person("1", "member99"), Person("2", "stranger")])
        tracker.thumbs(tracker.prepare_post(1)(OURS))
        tracker.find_comment(1)
        double.outsiders.add("olga")
        tracker.list_names(["olga", "no-one"])
        with suppress(TrackerError):
            tracker.prepare_post(1)("x" * 70_000)
        double.add_label("new")
        tracker.list_choices()
        for kind, value in [("assign", "ann"), ("assign", "bob"), ("label", "new"), ("label", "type:Bug")]:
            tracker.prepare_edit(Edit(kind, 1, value))()
        for kind, value in [("unlabel", "new"), ("unlabel", "type:Bug"), ("reply", "Thanks"), ("close", "invalid")]:
            tracker.prepare_edit(Edit(kind, 1, value))()
        double.reopen(1)
        tracker.prepare_edit(Edit("duplicate", 1, 7))()
        connect(double, token=double.install_app(), app_id=double.app_id)
        connect(double)
        return double.exchanges


def find_operation(description, request):
    asked = request.path.replace("/repositories/1/", "/repos/acme/widget/")  # as links to later pages spell it
    paths = [path for path in description["paths"] if re.fullmatch(re.sub(r"{\w+}", "[^/]+", path), asked)]
    path = min(paths, key=lambda path: path.count("{"))
    return path, description["paths"][path][request.method.lower()]


def resolve(description, item):
    if "$ref" not in item:
        return item
    _, _, section, name = item["$ref"].split("/")
    return description["components"][section][name]


def check(description, schema, value):
    Draft4Validator({**schema, "components": description["components"]}).validate(value)


def test_rest_requests_and_replies_follow_the_description(description, exchanges):
    seen = set()
    for request, response in exchanges:
        if request.path == "/graphql":
            continue
        path, operation = find_operation(description, request)
        seen.add((request.method, path))
        assert set(request.args) <= {resolve(description, item)["name"] for item in operation.get("parameters", [])}
        if request.method != "GET":
            check(description, operation["requestBody"]["content"]["application/json"]["schema"], request.get_json())
        documented = resolve(description, operation["responses"][str(response.status_code)])
        if "content" in documented:
            check(description, documented["content"]["application/json"]["schema"], response.get_json())
    assert len(seen) == 16


def test_the_checks_can_fail(description, schema):
    assert graphql.validate(schema, graphql.parse(queries.VIEWER.replace("login", "nickname")))
    with pytest.raises(ValidationError, match="required"):
        check(description, {"$ref": "#/components/schemas/issue"}, {"number": 1})


def test_every_query_is_valid(schema, exchanges):
    sent = {request.get_json()["query"] for request, _ in exchanges if request.path == "/graphql"}
    assert {queries.VIEWER, queries.LABEL, queries.ISSUE_TYPES} < sent
    assert any("$after" in query for query in sent)
    assert {queries.ADD_LABEL, queries.REMOVE_LABEL, queries.SET_TYPE, queries.CLOSE, queries.CLOSE_AS_DUPLICATE} < sent
    older = queries.write_history_query([1], optional=()), queries.write_timeline_query(1, optional=())
    for query in {*sent, *older, queries.REPOSITORY}:
        assert graphql.validate(schema, graphql.parse(query)) == []


def test_a_batch_of_histories_costs_one_point():
    """The published formula: a request for each connection of each issue, divided by a hundred."""
    assert len(re.findall(r"\b(?:first|last):", queries.write_history_query([1]))) * LARGEST_BATCH <= 100


def resolve_field(source, info, **arguments):
    """The double takes only the arguments that a query spells out, not the schema's defaults."""
    field, given = source[info.field_name], {node.name.value for node in info.field_nodes[0].arguments or ()}
    return field(**{name: arguments[name] for name in given}) if callable(field) else field


def test_the_doubles_graphql_replies_are_what_the_published_schema_would_give(schema):
    with GitHubDouble() as double:
        fill(double)
        root, variables = github_graphql.build_root(double), {"owner": "acme", "name": "widget"}
        for query, more in [
            (queries.write_history_query(double.issues), {}),
            (queries.write_presence_query(double.issues), {}),
            (queries.write_timeline_query(max(double.issues)), {"after": "100"}),
            (queries.REPOSITORY, {}),
            (queries.VIEWER, {}),
            (queries.LABEL, {"label": "bug"}),
            (queries.ISSUE_TYPES, {}),
            (queries.ADD_LABEL, {"issue": "I_1", "value": "LA_bug"}),
            (queries.ADD_LABEL, {"issue": "I_1", "value": "LA_deleted"}),
            (queries.SET_TYPE, {"issue": "I_1", "value": "IT_Bug"}),
            (queries.SET_TYPE, {"issue": "I_1", "value": None}),
            (queries.REMOVE_LABEL, {"issue": "I_1", "value": "LA_bug"}),
            (queries.CLOSE_AS_DUPLICATE, {"issue": "I_1", "value": "I_7"}),
            (queries.CLOSE, {"issue": "I_6", "value": "NOT_PLANNED"}),
        ]:
            ours = github_graphql.execute(root, query, variables | more)
            theirs = graphql.execute_sync(
                schema, graphql.parse(query), root, variable_values=variables | more, field_resolver=resolve_field
            )
            assert ours["data"] == theirs.data
            assert [error["path"] for error in ours.get("errors", [])] == [error.path for error in theirs.errors or []]
