"""Which uploaded files a record lists, and reading them as a stranger."""

import pytest

from adapters.github.address import find_site
from adapters.github.downloads import is_storage
from adapters.github.uploads import find_keys
from adapters.tracker import LARGEST_ATTACHMENT
from models.domain.events import Attached
from models.domain.reports import HOUR, NEW_FOR
from tests.doubles import github_fixtures
from tests.doubles.base import Fault
from tests.doubles.github import GitHubDouble
from tests.doubles.github_fixtures import connect, shift_clock

double, tracker = github_fixtures.double, github_fixtures.tracker

SITE, KEY = "https://github.com", "user-attachments/files/12/crash.log"


def list_attached(tracker, id):
    return [change for change in tracker.fetch([id])[id].changes if isinstance(change, Attached)]


def upload(double, content):
    return double.upload(content)[1].removeprefix(f"{double.url}/")


@pytest.mark.parametrize("enterprise", [False, True])
def test_the_reporters_early_files_are_listed_until_they_are_taken_away(enterprise):
    with GitHubDouble(enterprise=enterprise) as double:
        tracker, (_, url) = connect(double), double.upload("First")
        id = double.file("Crash", f"See [log.txt]({url}).")
        shift_clock(double, HOUR)
        handle = double.attach(id, "Second", name="my run.log")
        double.comment(id, f"Again: {url}", "rita")
        double.attach(id, "Another's", by="bob")
        double.attach(id, "An archive", name="logs.zip")
        shift_clock(double, NEW_FOR + HOUR)
        double.attach(id, "Late")
        issue, rita = double.issues[id], double.key("rita")
        assert [(each.at, each.by, tracker.read_attachment(id, each.key)) for each in list_attached(tracker, id)] == [
            (issue.created_at, rita, "First"),
            (issue.comments[0].at, rita, "Second"),
        ]
        key = list_attached(tracker, id)[1].key
        double.hide_attachment(id, handle)
        double.edit(id, body="Nothing to see")
        double.hide_comment(id, issue.comments[0].id)
        assert (list_attached(tracker, id), tracker.read_attachment(id, key)) == ([], None)


def test_only_the_first_few_are_listed(double, tracker):
    id = double.file("Crash")
    for number in range(5):
        double.attach(id, str(number))
    assert [tracker.read_attachment(id, each.key) for each in list_attached(tracker, id)] == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (f"> Quoted\r\nIt is at {SITE}/{KEY}.", [KEY]),
        (f'<a href="{SITE}/acme/widget/files/3/A.TXT">', ["acme/widget/files/3/A.TXT"]),
        (f" > [log]({SITE}/{KEY})", []),
        (f"<!-- Such as\n{SITE}/{KEY} -->", []),
        (f"{SITE}/{KEY}.gz {SITE}/{KEY}/more {SITE}/{KEY}?raw=1", []),
        (f"{SITE}.example/{KEY} {SITE}@example.org/{KEY} https://example.org/?to={SITE}/{KEY}", []),
        (f"{SITE}/acme/widget/raw/files/3/a.txt {SITE}/acme/../files/3/a.txt {SITE}/a/b/files/3/..%2Fa.txt", []),
    ],
)
def test_only_the_sites_own_upload_addresses_count(text, keys):
    assert find_keys(text, SITE) == keys


@pytest.mark.parametrize(
    ("root", "url", "expected"),
    [
        ("https://api.github.com", "https://objects.githubusercontent.com/a?b", True),
        ("https://api.github.com", "https://github.com/a", True),
        ("https://api.github.com", "http://objects.githubusercontent.com/a", False),
        ("https://api.github.com", "https://raw.githubusercontent.com/a", False),
        ("https://api.github.com", "https://github.com@example.org/a", False),
        ("https://api.acme.ghe.com", "https://acme.ghe.com/a", True),
        ("https://git.example.org/api/v3", "https://media.git.example.org/a", True),
        ("https://git.example.org/api/v3", "https://git.example.org:8443/a", False),
    ],
)
def test_which_addresses_are_the_sites_storage(root, url, expected):
    assert is_storage(url, find_site(root)) is expected


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (b"caf\xc3\xa9 \xff", "café \ufffd"),
        (b"x" * LARGEST_ATTACHMENT, "x" * LARGEST_ATTACHMENT),
        (b"x" * (LARGEST_ATTACHMENT + 1), None),
        (b"PK\x03\x04\x00", None),
    ],
    ids=["text", "largest", "too large", "binary"],
)
def test_only_small_text_is_read(double, tracker, content, text):
    assert tracker.read_attachment(1, upload(double, content)) == text


def test_no_credentials_are_sent_so_a_private_file_is_not_read(double, tracker, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login ann password made-up")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    key, sent = upload(double, "Text"), []
    double.fault = lambda request: sent.append(request.headers.get("Authorization"))
    assert (tracker.read_attachment(1, key), sent) == ("Text", [None, None])
    double.private = True
    assert tracker.read_attachment(1, key) is None


def test_a_key_that_names_no_upload_is_not_asked_for(double, tracker):
    double.requests.clear()
    for key in ("user", f"../{KEY}", f"{double.url}/{KEY}", f"{KEY}\n", ""):
        assert tracker.read_attachment(1, key) is None
    assert double.requests == []


def test_a_redirect_elsewhere_to_a_login_or_in_a_circle_gives_nothing(double, tracker):
    key = upload(double, "Text")
    with GitHubDouble() as other:
        for target in (other.upload("Other")[1], "/login", f"/{key}"):
            double.upload_redirect = target
            assert tracker.read_attachment(1, key) is None
        assert other.requests == []


@pytest.mark.parametrize("kind", ["error", "disconnect", "rate-limit"])
def test_a_failure_of_the_file_host_raises_nothing(double, tracker, kind):
    key, faults = upload(double, "Text"), [Fault(kind)]
    double.fault = lambda request: faults.pop() if faults else None
    assert [tracker.read_attachment(1, key) for _ in range(2)] == [None, "Text"]


def test_a_stalled_file_host_is_waited_for_once(double):
    tracker, key, id = connect(double, timeout=0.3), upload(double, "Text"), double.file("Crash")
    double.fault = lambda request: Fault("stall") if "/files/" in request.path else None
    assert [tracker.read_attachment(id, key) for _ in range(3)] == [None] * 3
    assert sum("/files/" in path for _, path in double.requests) == 1
    assert tracker.visible([id]) == {id}
