"""`init` writes a first configuration, and `check` tests one."""
