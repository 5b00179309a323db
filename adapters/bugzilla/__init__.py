"""Bugzilla over REST. `records`, `history`, `people` and `defaults` use no network, so dump readers can share them."""
