import gzip

from adapters.dumps.dump import Dump
from adapters.dumps.history import to_fields
from adapters.dumps.intake import Options


def read(*paths, **options):
    """The reports as history lines by id, and the findings."""
    dump = Dump(paths, Options(**options))
    return {fields["id"]: fields for fields in map(to_fields, dump.records())}, dump.findings


def save(folder, text, name="dump"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return path
