"""Private reports stay out of a dump, in any language, and no privacy value is guessed."""

import json

import pytest

from adapters.dumps.source import DumpError
from tests.adapters.dumps import BASE, FILED, as_csv, as_json, read, save
from tests.shared import shared

either = pytest.mark.parametrize("form", [as_csv, as_json])


def dump(tmp_path, heading, *values, form=as_csv):
    return save(tmp_path, form(*(BASE | {"id": id, heading: value} for id, value in enumerate(values, 1))))


@either
@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(
    ("heading", "public", "private"),
    [
        ("Видимость", "публичная", "приватная"),
        ("ВИДИМОСТЬ", "ПУБЛИЧНЫЙ", "Приватный"),
        ("Рівень доступу", "спільна", "закрита"),
        ("Sichtbarkeit", "öffentlich", "nicht öffentlich"),
        ("Zichtbaarheid", "openbaar", "intern"),
        ("Widoczność", "publiczny", "niepubliczny"),
        ("Visibilite du ticket", "publique", "privée"),
        ("공개/비공개", "공개", "비공개"),
        ("公開設定", "公開", "非公開"),
        ("Soukromý", "Ne", "Ano"),
        ("Özel", "HAYIR", "EVET"),
        ("Tarea privada", "No", "Sí"),
        ("Private (Yes/No)", "Ei", "Kyllä"),
        ("是否公开", "是", "否"),
        ("Openbaar", "Ja", "Nee"),
        ("Публичная", "Да", ""),
        ("No público", "No", "Sí"),
        ("Benutzerdefinierte Felder (Vertraulich)", "", "Ja"),
        ("Уровень безопасности", "", "Сотрудники"),
        ("セキュリティ レベル", "公開", "社員"),
        ("Information type", "Public Security", "Private Security"),
        ("Who", "julkinen", "yksityinen"),
        ("Who", "Public", "Internal"),
        ("Who", "", "Confidential"),
    ],
)
def test_only_the_public_row_is_read(form, named, heading, public, private, tmp_path):
    path = dump(tmp_path, heading, public, private, form=form)
    rows, findings = read(path, columns={"restricted": heading} if named else {})
    assert (list(rows), findings.skipped["restricted reports"]) == ([1], 1)
    assert findings.privacy[heading][private, True] == 1 and heading not in findings.unused


def test_a_privacy_column_may_share_its_heading_with_the_status(tmp_path):
    text = f"id,title,created,Tila,Tila\n1,A,{FILED},julkinen,uusi\n2,B,{FILED},yksityinen,suljettu"
    assert list(read(save(tmp_path, text), columns={"status": "Tila"})[0]) == [1]


def test_a_column_is_judged_by_all_the_files_of_a_dump(tmp_path):
    for id, value in enumerate(["public", "private"], 1):
        save(tmp_path, json.dumps(BASE | {"id": id, "who": value}), f"all/{id}.json")
    assert list(read(tmp_path / "all")[0]) == [1]


@either
@pytest.mark.parametrize(
    ("heading", "public", "private", "named", "unknown"),
    [
        ("Видимость", "для всех", "приватная", False, "для всех"),
        ("Visibility", "public", "Public after release", False, "Public after release"),
        ("Visibility", "public", "none", False, "none"),
        ("view_state", "10", "50", False, "10"),
        ("Private", "", "🔒", False, "🔒"),
        ("Kreis", "alle", "Team", True, "alle"),
        ("Visible to customer", "yes", "no", True, "yes"),
        ("Visible to customer", "yes", "no", False, "yes"),
        ("Holds confidential data", "no", "yes", False, "no"),
        ("Class", "Normal", "Confidential", False, "Normal"),
        ("Audience", "Public", "Staff", False, "Staff"),
        ("Customer visibility", "All", "Staff", False, "All"),
    ],
)
def test_an_unknown_value_is_an_error_until_it_is_declared(form, heading, public, private, named, unknown, tmp_path):
    path, columns = dump(tmp_path, heading, public, private, form=form), {"restricted": heading} if named else {}
    with pytest.raises(DumpError, match=f"'{unknown}'.*--privacy '?{heading}:{unknown}=public"):
        read(path, columns=columns)
    declared = {f"{heading}:{public}": "public", f"{heading.upper()}: {private}": "private"}
    assert list(read(path, columns=columns, privacy=declared)[0]) == [1]
    assert list(read(path, privacy={heading: "ignore"})[0]) == [1, 2]


def test_declaring_a_yes_settles_the_no_in_that_column_alone(tmp_path):
    cells = [("yes", "no"), ("no", "no"), ("", "no"), ("yes", "yes")]
    rows = (BASE | {"id": id, "Extern": one, "Private": other} for id, (one, other) in enumerate(cells, 1))
    assert list(read(save(tmp_path, as_csv(*rows)), privacy={"Extern:yes": "public"})[0]) == [1]


def test_a_declaration_with_a_misspelt_heading_is_an_error(tmp_path):
    with pytest.raises(DumpError, match="no column has the heading in --privacy Taem:core"):
        read(dump(tmp_path, "Team", "web", "core"), privacy={"Taem:core": "private"})


@either
@pytest.mark.parametrize(
    ("heading", "values", "pointed_out"),
    [
        ("Source", ("Internal", "Customer"), True),
        ("Falinna", ("yes", "no"), True),
        ("Public URL", ("https://example.org/1", ""), True),
        ("Component", ("Public", "Private"), False),
        ("Publication", ("Spring", "Autumn"), False),
        ("Закрита", ("2024-01-02", ""), False),
        ("Network", ("Internet", "Local"), False),
    ],
)
def test_other_columns_hide_nothing(form, heading, values, pointed_out, tmp_path):
    rows, findings = read(dump(tmp_path, heading, *values, form=form))
    assert (list(rows), findings.possible_privacy) == ([1, 2], [heading] * pointed_out)


@pytest.mark.parametrize(("name", "id"), [("local-privacy.csv", 71), ("local-public-word.csv", 81)])
def test_mantis_in_russian(name, id):
    columns = {"id": "Номер", "title": "Тема", "created_at": "Создан"}
    assert list(read(shared(f"cases/open/{name}"), columns=columns)[0]) == [id]
