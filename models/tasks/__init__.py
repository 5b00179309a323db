"""Each task has a folder here. The modules beside them are shared."""
