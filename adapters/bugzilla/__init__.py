"""This package talks to Bugzilla over REST. `records` uses no network, so dump readers share it."""
