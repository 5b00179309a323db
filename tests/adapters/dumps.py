import csv
import gzip
import io
import json

from adapters.dumps.dump import Dump
from adapters.dumps.file_reader import Options

FILED, CLOSED = "2024-02-17T20:10:00Z", "2024-03-20T08:00:00Z"
BASE = {"id": 7, "title": "Oven is cold", "created_at": FILED}


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def as_json(*rows):
    return json.dumps(rows)


def read(*paths, **options):
    """The reports as history lines by id, and the findings."""
    dump = Dump(paths, Options(**options))
    return {fields["id"]: fields for fields in dump.lines()}, dump.findings


def save(folder, text, name="dump"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return path
