"""This package admits, reviews, rechecks and sends the writes to a tracker."""
