"""These modules open, lock and migrate the SQLite files."""
