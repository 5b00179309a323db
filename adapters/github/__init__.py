"""GitHub Issues. `tracker` is the live adapter; `issues` and `claims` read JSON and text without any network."""
