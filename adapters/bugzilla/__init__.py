"""Bugzilla over REST. `records` and what it imports use no network, so dump readers can share them."""
