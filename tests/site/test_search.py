"""What a triager types to name a report, a person or a component."""

import html
import json
import re

import pytest

from adapters.tracker import Choices
from bot.store.reports.addresses import read_address, site_of


def search(site, task, text):
    """Returns the choices, and the one that Enter would take."""
    page = site.get("choices", id=site.copy, task=task, text=text).text
    items = re.findall(r'<li( data-sure)?>.*?<button[^>]* value="([^"]+)"', page, re.DOTALL)
    values = [str(json.loads(html.unescape(value))[1]) for _, value in items]
    return values, values[0] if items and items[0][0] else None


def test_a_report_is_found_by_any_usual_spelling_but_not_by_another_sites_address(site):
    url, other = site.bot.store.mirror.record(17).url, "https://bugs.example.org/show_bug.cgi?id=17"
    for text in ("17", "#17", "bug 17", "Bug17", "issue #17", "gh-17", url, f"{url}#c3", f" <{url}> "):
        assert search(site, "duplicates", text) == (["17"], "17")
        assert 'href="/report?id=17"' in site.get("history", text=text).text
    for text in (other, "https://github.com/some/one/issues/17", url.replace("/show", "/other/show"), "some/one#17"):
        assert search(site, "duplicates", text) == ([], None)
        assert "No report matches" in site.get("history", text=text).text
        assert site.bot.store.mirror.find(text) is None
    site.bot.store.database.write("update reports set url = ''")
    assert search(site, "duplicates", other) == (["17"], None)
    assert site.bot.store.mirror.find(other) is None


def test_enter_takes_a_name_only_if_no_other_is_called_that(site):
    product, store = site.bot.store.mirror.record(site.copy).product, site.bot.store
    places = {(each, "General") for each in (product, "A", "B")} | {("A", "Tools"), ("A", "Tools and more")}
    store.catalogue.save(Choices(frozenset(places)), store.now())
    choices, sure = search(site, "components", "general")
    assert (len(choices), choices[0], sure) == (3, f"{product} :: General", None)
    assert search(site, "components", "b :: general")[1] == "B :: General"
    assert search(site, "components", "tools") == (["A :: Tools", "A :: Tools and more"], "A :: Tools")
    assert search(site, "components", "too")[1] is None
    assert search(site, "assignees", "dev1")[1].startswith("dev1@")
    assert search(site, "assignees", "dev")[1] is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://github.com/Some/One/issues/12#issuecomment-345", ("github.com/some/one", "12")),
        ("github.com/some/one/issues/12/", ("github.com/some/one", "12")),
        ("https://redirect.github.com/some/one/issues/12?x=1", ("github.com/some/one", "12")),
        ("http://www.example.org:80/bugs/show_bug.cgi?format=multiple&id=12&x=3", ("example.org/bugs", "12")),
        ("https://example.org/browse/KEY-12", ("example.org", "KEY-12")),
        ("https://example.org/attachment.cgi?id=12", None),
        ("https://github.com/some/one/pull/12", None),
    ],
)
def test_addresses(text, expected):
    address = read_address(text)
    assert (address and address[:2]) == expected


def test_a_history_file_has_a_site_only_if_it_names_a_repository():
    assert (site_of("", "Some/One"), site_of("", "Android")) == ("github.com/some/one", None)
