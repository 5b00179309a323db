"""The catalogue lists the components, labels, people and reports that a triager can choose from."""

import json

from adapters.tracker import Choices
from bot.store.files import codec
from bot.store.files.database import TrackerTable
from models.domain.reports import Person, ReportId, component_key

SAMPLE = 3000
"""Where the tracker does not tell its components or labels, those of this many of the latest reports stand in."""


class Catalogue(TrackerTable):
    def save(self, choices: Choices | None, now: float) -> None:
        """If `choices` is None, store only the time of asking."""
        if choices is None:
            sql = "insert into choices values (?1, ?2, 'null', 'null') on conflict do update set at = ?2"
            self.database.write(sql, self.tracker, now)
            return
        places = None if choices.components is None else [component_key(*each) for each in choices.components]
        lists = (codec.dump(None if names is None else sorted(names)) for names in (places, choices.labels))
        self.database.write("replace into choices values (?, ?, ?, ?)", self.tracker, now, *lists)

    def saved_at(self) -> float:
        return float(self.database.value("select at from choices where tracker = ?", self.tracker) or 0)

    def listed(self, kind: str) -> frozenset[str] | None:
        """Return the components' keys or the labels, as the tracker last listed them."""
        column = {"component": "components", "label": "labels"}.get(kind, "null")
        sql = f"select {column} from choices where tracker = ?"
        names = json.loads(self.database.value(sql, self.tracker) or "null")
        return None if names is None else frozenset(names)

    def names(self, kind: str) -> list[str]:
        return self.used(kind) if (listed := self.listed(kind)) is None else sorted(listed)

    def used(self, kind: str) -> list[str]:
        """Return the labels of the latest reports, or the components that they were filed in."""
        latest = "(select * from reports where tracker = ? order by created_at desc limit ?)"
        if kind == "label":
            sql = f"select distinct labels from {latest}"
            return sorted({each for row in self.database.column(sql, self.tracker, SAMPLE) for each in json.loads(row)})
        sql = f"""select distinct json_quote(json_extract(filed, '$.product')),
                  json_quote(json_extract(filed, '$.component')) from {latest}"""
        places = ([json.loads(each) or "" for each in row] for row in self.database.rows(sql, self.tracker, SAMPLE))
        return sorted({component_key(*place) for place in places if place[1]})

    def find_people(self, text: str, count: int) -> list[Person]:
        """An exact login comes first, then addresses with that name, then the people with the most open reports."""
        sql = """select key, login, name from people p
                 left join (select holder, count(*) as load from open_reports where tracker = ?1 group by 1)
                 on holder = key where tracker = ?1 and assignable and instr(lower(login || ' ' || name), lower(?2))
                 order by login != ?2 collate nocase, instr(lower(login), lower(?2) || '@') != 1,
                 load desc, length(login) limit ?3"""
        return [Person(*row) for row in self.database.rows(sql, self.tracker, text.removeprefix("@"), count)]

    def find_titles(self, text: str, count: int) -> list[ReportId]:
        """Return the latest reports whose titles have all the words."""
        words = text.split()[:20]
        sql = f"""select id from reports indexed by reports_by_filing where tracker = ?
                  {" and instr(lower(title), lower(?))" * len(words)} order by created_at desc limit ?"""
        return self.database.column(sql, self.tracker, *words, count)
