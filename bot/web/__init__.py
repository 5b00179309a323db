"""What every page shares: the tracker of a request, rendering, and the check that reports are public."""
