"""Writing a first configuration, and testing one."""
