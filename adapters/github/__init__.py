"""This package talks to GitHub Issues. `issues` and `claims` use no network, so dump readers share them."""
